"""Names and phrases. With no dictionary to say where one ends, every short run of words is a candidate."""

import re
from collections.abc import Container, Iterator

from toolcourse.practice.reading.english import (
    ACTING,
    ARTICLES,
    INSIDE_NAMES,
    LABELS,
    PREPOSITIONS,
    SMALL_WORDS,
)
from toolcourse.practice.reading.slots import Form
from toolcourse.practice.reading.units import quantity
from toolcourse.practice.reading.words import PLAIN, WEAK, Passage

ADVERB = re.compile(r"(?<![fpiu])(?<![eo]l)ly$")  # not "supply" or "jelly"
NOUNS = ("a rare word", "a word of the tool's")  # the word classes that may be one
DEFINITE = ("the", "my", "this")
LONGEST_NAME, LONGEST_PHRASE = 7, 4  # tokens


def word_classes(passage: Passage, form: Form) -> list[str]:
    options = {str(option).lower() for slot in form.slots for option in slot.options}
    classes = [
        "an option" if token.stem and token.text in options else _word_class(passage, index, form.known)
        for index, token in enumerate(passage.tokens)
    ]
    verb_like = classes[:1] == ["an opening capital"] or passage.opens(r"\w+ (on |off |up |down )?(the|my) ")
    if form.may_act and verb_like and not form.verbs & passage.meant:
        classes[0] = "a word of the tool's"  # it stands for the verb, as in "Reopen case 7"
    return classes


def _word_class(passage: Passage, index: int, known: Container[str]) -> str:
    """What a token is, as far as its spelling and the tool's `known` stems can tell."""
    token = passage.tokens[index]
    if token.kind in ("mark", "operator"):
        return {"-": "a hyphen", ",": "a comma", ":": "a colon"}.get(token.word, "a mark")
    if token.kind != "word" and not token.stem:
        return "a number" if token.kind in ("number", "code") else "another value"
    counted = passage.word(index - 1 - (passage.word(index - 1) in ("-", "°")))[-1:].isdigit()
    if counted and token.stem and (len(token.word) < 3 or quantity(token.word)):
        return "a unit"
    own = token.stem in known or (token.word in LABELS and passage.word(index - 1) in DEFINITE)
    shouted = passage.text.isupper() and len(passage.tokens) > 2
    if token.text.lower() != token.text and token.word != "i" and not shouted:
        opens = passage.word(index - 1) in ("", ".", "?", "!", "\n", '"')
        if not opens or token.text[1:] != token.text[1:].lower():
            return "a capital of the tool's" if own else "a capital"
        if token.stem and not own and token.stem not in PLAIN:
            return _opening_class(passage, index)
    if not index and passage.word(1) == "," and passage.word(2) in ACTING.split():  # "great, add two"
        return "an aside"
    if token.stem and ADVERB.search(token.word) and not own:
        return "an adverb"
    if token.stem:
        noun = token.word.endswith("ing") and passage.word(index - 1) in PREPOSITIONS | ARTICLES
        common = token.stem in PLAIN and not noun and not (index and token.word == "hello")
        return "a word of the tool's" if own else "a common word" if common else "a rare word"
    return next((name for name, words in SMALL_WORDS.items() if token.word in words), "a small word")


def _opening_class(passage: Passage, index: int) -> str:
    """Any sentence opens with a capital. What follows tells "Ada is 34" from "Ugh, is it late?"."""
    word, after = passage.word, passage.tokens[index + 1 : index + 3]
    capitals = [bool(token.stem) and token.text[0].isupper() for token in after]
    if word(index + 1) == ",":
        return "a capital" if any(capitals) else "an aside"
    does = any(t.stem not in ("", t.word) and (t.word.endswith("ed") or t.stem in PLAIN) for t in after[:1])
    if does or word(index + 1) == "and" or {word(index + 1), word(index + 2)} & {"is", "has", "was"}:
        return "a capital"
    if any(capitals[:1]):
        return "the first of two capitals"
    aside = after and not after[0].stem and word(index + 1) not in PREPOSITIONS | {"?", "."}
    return "an aside" if aside or ADVERB.search(word(index)) else "an opening capital"


def find_runs(passage: Passage, classes: list[str]) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each name ("Rio de Janeiro"), phrase ("oat milk") and pair ("Bern, CH")."""
    tokens = passage.tokens
    naming = ["capital" in each or each == "a number" for each in classes]
    solid = [
        name or (bool(token.stem) and token.kind == "word")
        for name, token in zip(naming, tokens, strict=True)
    ]
    # A common verb in -ing belongs to the noun after it: "meeting room".
    halves = {
        i
        for i, t in enumerate(tokens[:-1])
        if t.word.endswith("ing") and t.stem in PLAIN and classes[i + 1] in NOUNS
    }
    names = []
    for first in (index for index in range(len(tokens)) if solid[index]):
        for last in range(first, min(first + LONGEST_NAME, len(tokens))):
            if not solid[last] and tokens[last].word not in INSIDE_NAMES:
                break
            words = [
                i for i in range(first, last + 1) if i in (first, last) or tokens[i].word not in INSIDE_NAMES
            ]
            if not solid[last] or tokens[last].word == "the" or all(classes[i] == "a number" for i in words):
                continue
            joints = {tokens[i].word for i in range(first, last) if not solid[i]}
            telling = any(
                classes[i] == "a rare word"
                or (classes[i] not in ("a word of the tool's", "a number") and tokens[i].stem not in WEAK)
                for i in words
            )
            if all(naming[i] for i in words):
                names.append((first, last))
            elif telling and last - first < LONGEST_PHRASE and joints <= {"of", "-"} and last not in halves:
                yield "phrase", first, last
    for first, last in names:
        yield "name", first, last
        if passage.word(last + 1) == "," and (ends := [end for start, end in names if start == last + 2]):
            yield "pair", first, next((end for end in ends if not any(naming[end + 1 : end + 2])), ends[-1])
