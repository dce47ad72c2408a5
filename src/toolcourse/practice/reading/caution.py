"""Reasons not to call a tool, however well its words match. To mention a change is not to ask for it."""

import re
from collections.abc import Container
from itertools import pairwise

from toolcourse.practice.reading.english import ACTING, ENQUIRY, FILLERS, OPPOSITES, READING, WHETHER
from toolcourse.practice.reading.slots import Form
from toolcourse.practice.reading.words import Passage, abbreviates, stem, stems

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
    if _other_units(form, passage):
        return "it does not make that conversion"
    # "Is Monday free? Book it" and "Is 3 plus 4 seven?" do ask for the tool.
    operators = [token for token in passage.tokens if token.kind == "operator"]
    commanded = any(token.stem == verb for token in [*passage.openers, *operators])
    if passage.opens(WHETHER) and not commanded and (form.acts or (form.may_act and verb in said)):
        return "it would change something, and you only ask a question"
    if verb in CHANGES - said and (verb in DESTROYS or (form.acts and passage.opens(ENQUIRY))):
        return "it changes something, and you do not ask for that"
    return f"it does not {passage.word(0)} anything" if first in DESTROYS and first not in known else ""


def _other_units(form: Form, passage: Passage) -> bool:
    """Whether a tool named like `feet_to_metres` is given metres, or is asked for something else."""
    name = re.search(r"([a-z]+)_to_([a-z]+)$", form.tool.name)
    if not name or form.missing(()) != form.numeric[:1] or stem(name[1]) in stems(f"{ACTING} go"):
        return False
    source, target = name.groups()
    words = " ".join(token.word for token in passage.tokens if token.stem != "degre" and token.word != "°")
    given, wanted = (re.findall(rf"{lead} (\w+)", words) for lead in (r"\d", r"\b(?:to|into|in|many)"))
    targets = [target, *re.findall(r"\b(?:to|into) (?:degrees )?(\w+)", form.tool.description.lower())]
    given_target = _names(given, targets) and not _names(given, [source])
    wants_source = _names(wanted, [source]) and not _names(wanted, targets)
    wants_a_unit = any(word.isalpha() and word not in FILLERS for word in wanted)
    wants_another = wants_a_unit and not _names(words.split(), targets)
    return given_target or wants_source or wants_another or _given_another(form, words, source)


def _given_another(form: Form, words: str, source: str) -> bool:
    """A short word ("lbs") or one with the same initial ("centigrade") may be another name for the source."""
    if len(source) <= 3 or stem(source) in stems(READING):  # `convert_to_metres` names no source
        return False
    units = re.findall(r"\d ([a-z]{4,}) (?:in)?to\b", words)
    return any(unit[0] != source[0] and stem(unit) not in form.known for unit in units if stems(unit))


def _names(said: list[str], units: list[str]) -> bool:
    return any(abbreviates(word, unit) for word in said for unit in units)
