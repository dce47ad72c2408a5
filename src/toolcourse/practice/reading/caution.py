"""Reasons not to call a tool, however well its words match. To mention a change is not to ask for it."""

from collections.abc import Container
from itertools import pairwise

from toolcourse.practice.reading.english import ENQUIRY, OPPOSITES, WHETHER
from toolcourse.practice.reading.slots import Form
from toolcourse.practice.reading.words import Passage, stem, stems

DESTROYS = frozenset(stems("cancel close delete remove"))
CHANGES = DESTROYS.union(stems("book create send set update"))


def objection(form: Form, passage: Passage, known: Container[str]) -> str:
    """Why the tool must not be called, or nothing. `known` holds the stems that speak for it."""
    verb, first = next(iter(stems(form.tool.name)), ""), stem(passage.word(0))
    said = passage.meant | {token.word for token in passage.tokens}
    if any(a.word in ("don't", "not", "never") and b.stem == verb != "" for a, b in pairwise(passage.tokens)):
        return "you said not to use it"
    named = set(map(stem, form.tool.name.split("_")))
    pairs = [[verb, f"un{verb}"], *map(str.split, OPPOSITES.split("|"))]
    for ours, theirs in [*pairs, *map(reversed, pairs)]:
        opposed = ours in named - said and theirs in said - named and theirs not in known
        if opposed and (form.may_act or f"{verb} {theirs} " in passage.said):
            return "you ask for its opposite"
    # "Is Monday free? Book it" and "Is 3 plus 4 seven?" do ask for the tool.
    operators = [token for token in passage.tokens if token.kind == "operator"]
    commanded = any(token.stem == verb for token in [*passage.openers, *operators])
    if passage.opens(WHETHER) and not commanded and (form.acts or (form.may_act and verb in said)):
        return "it acts, and you only ask a question"
    if verb in CHANGES - said and (verb in DESTROYS or (form.acts and passage.opens(ENQUIRY))):
        return "it changes something, and you do not ask for that"
    return f"it does not {passage.word(0)} anything" if first in DESTROYS and first not in known else ""
