"""Step 3: find the stretches of a text that could be values."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any

from toolcourse.practice.reading.english import (
    ARITHMETIC,
    ARTICLES,
    ASKING,
    LABELS,
    PADDING,
    POINTERS,
    PREPOSITIONS,
    ROLES,
)
from toolcourse.practice.reading.runs import find_runs
from toolcourse.practice.reading.slots import Form
from toolcourse.practice.reading.units import as_unit, quantity
from toolcourse.practice.reading.words import WEAK, Passage, Token, stem, stems, synonyms, tokenize

GLUED = re.compile(r"(?<![\w/:-])(?=[\w:.-]*[\d/])\w[\w/:.-]*\w")  # "12B", "fix/login"
STAND_INS = POINTERS | LABELS | ARTICLES | PADDING | {"result"}  # "the result" and "my sentence" are no text
LINKS = {",": ",", "and": "&", "or": "&", "to": "&"}
YEARLESS = re.compile(r"\D*\d\d?\D*")  # of a date
SYMBOLS = {stem(name): words.split()[0] for name, words in ARITHMETIC.items()} | {"power": "**"}


@dataclass(frozen=True)
class Value:
    kind: str  # a token's kind, or name, pair, phrase, stretch, rest, tail, whole, formula, option, or an amount's
    first: int  # token positions
    last: int
    text: str
    lead: str = ""  # the word before it, articles aside
    unit: str = ""  # of a number: "%", "money", "a year", or the word after it

    @property
    def span(self) -> range:
        return range(self.first, self.last + 1)

    def avoids(self, used: dict[int, "Value"]) -> bool:
        """No token serves twice, though the 6 and the 45 of "6:45" may each serve once."""
        if self.kind == "part" and (other := used.get(self.first)):
            return other.kind == "part" and other.unit != self.unit
        return used.keys().isdisjoint(self.span)

    def is_like(self, other: "Value") -> bool:
        kinds = {self.kind.replace("hint", "option"), other.kind.replace("hint", "option")}
        worded = "option" in kinds and kinds <= {"option", "name", "phrase", "quote"}
        return len(kinds) == 1 or worded or kinds == {"code", "number"}


def _unit(passage: Passage, index: int) -> str:
    """The word after a number. The numbers of "3, 4 and 5 days" share it."""
    following = [t for t in passage.tokens[index + 1 : index + 14] if t.word != "-"]
    outline = "".join("9" if t.kind == "number" else LINKS.get(t.word, "x") for t in following)
    listed = re.match("(?:,9)*,?&9", outline)
    start = listed.end() if listed else 0
    unit, scale, *_ = [as_unit(token.text) for token in following[start : start + 2]] + ["", ""]
    if unit in ("°", "degrees") and scale in ("c", "f", "celsius", "fahrenheit"):
        return f"°{scale[0]}"
    return unit


def _value(passage: Passage, kind: str, first: int, last: int) -> Value:
    text, unit = passage.text[passage.tokens[first].start : passage.tokens[last].end], ""
    if kind == "number":
        text, unit = passage.word(first), _unit(passage, last)
        marks = {
            "%": unit == "percent",
            "money": re.match("-?[$€£]", text),
            "of us": (unit, passage.word(last + 2)) == ("of", "us"),
            "a year": re.fullmatch(r"(1[5-9]|20)\d\d", text) and not quantity(unit),
        }
        unit = next((mark for mark in marks if marks[mark]), unit)
    if kind == "date" and YEARLESS.fullmatch(text):  # "from 5 June to 9 June 2031"
        years = (re.search(r" \d{4}$", t.text) for t in passage.tokens[last:] if t.kind == "date")
        text += next((year[0] for year in years if year), "")
    lead = passage.word(first - 1 - (passage.word(first - 1) in ARTICLES))
    return Value(
        kind, first, last, text[1:-1] if kind == "quote" else re.sub(r"['’]s$", "", text), lead, unit
    )


def find_values(passage: Passage, form: Form, classes: list[str]) -> list[Value]:
    tokens = passage.tokens
    spans = [(t.kind, i, i) for i, t in enumerate(tokens) if t.kind not in ("word", "mark", "operator")]
    outline = "".join("9" if token.kind == "number" else token.text[0].replace("9", "x") for token in tokens)
    spans += [("literal", point.start(), point.end() - 1) for point in re.finditer(r"\(9(,9)+\)", outline)]
    if all(slot.options or slot.type not in ("string", "any") for slot in form.slots):
        return [_value(passage, *span) for span in spans]
    ends = {token.end: index for index, token in enumerate(tokens)}
    for first, token in enumerate(tokens):
        glued = GLUED.match(passage.text, token.start, token.start + 60)
        if glued and ends.get(glued.end(), first) > first:
            spans.append(("code", first, ends[glued.end()]))
    spans += find_runs(passage, classes)
    return [*(_value(passage, *span) for span in spans), *_texts(passage, form), *find_formulas(passage)]


def _texts(passage: Passage, form: Form) -> Iterator[Value]:
    """Free text: what follows a colon, the stretches between the tool's own words, or the whole question."""
    tokens = passage.tokens
    asked = next((index for index, token in enumerate(tokens) if token.stem in form.known), None)
    marks = [i for i, t in enumerate(tokens[:-1]) if t.word in (":", "saying", "says") and i >= (asked or 0)]
    labelled = [i for i in marks[1:] if tokens[i - 1].stem in form.slot_words]  # "title: A, text: B"
    for mark, end in pairwise([*marks[:1], *labelled, len(tokens) + 1]):
        last = end - 2 - (passage.word(end - 2) in (",", ";", "and"))
        if mark < last and tokens[mark + 1].kind not in ("quote", "literal", "mark"):
            yield _value(passage, "tail", mark + 1, last)
    if tokens and not any(
        t.stem in stems(f"{form.tool.name.split('_')[0]} search find look") for t in tokens
    ):
        # It claims one token only, which leaves the other words to other slots.
        yield replace(_value(passage, "whole", 0, len(tokens) - 1), last=0)

    spoken_for = form.known.union(stems(ASKING), [""])
    free = {i for i, token in enumerate(tokens) if token.kind == "word" and token.stem not in spoken_for}
    if any(slot.sort == "query" for slot in form.slots):  # "search for refunds" may name the tool's own topic
        free = free | {
            i for i in range(len(tokens)) if passage.word(i - 1) in ("for", "about") and tokens[i].stem
        }

    def divides(index: int) -> bool:
        token = tokens[index]
        if token.word in PREPOSITIONS or token.word == "top":
            others = (slot for slot in form.slots if slot.sort not in ("prose", "query"))
            ahead = (
                t.stem in form.known or t.kind in ("date", "time") for t in tokens[index + 1 : index + 4]
            )
            role = ROLES.get(token.word, "")
            return any(slot.means(role) for slot in others) or any(ahead) or passage.word(index - 1) == "and"
        labels = any(token.stem in slot.words for slot in form.slots)
        return labels or token.word in ",.;:?!" or token.kind in ("quote", "address", "date", "time")

    if asked is None:
        return
    start = asked if max(free, default=0) > asked else 0
    for group in (list(g) for divider, g in groupby(range(start, len(tokens)), key=divides) if not divider):
        yield from _rest(passage, form, group)
        run = [i for i in group if tokens[i].kind == "word" and tokens[i].word not in PADDING]
        run = [
            i for i in run if i in free or (i > asked and (not tokens[i].stem or passage.word(i - 1) == "to"))
        ]
        if any(index in free and tokens[index].stem not in WEAK for index in run):
            # A number that no slot wants belongs to the text: "search for Apollo 11".
            end = max([run[-1], *(i for i in group if tokens[i].kind == "number" and not form.numeric)])
            starts = [run[0], *(i for i in run[1:] if passage.word(i - 1) in ("for", "about", "on"))]
            yield from (_value(passage, "stretch", first, end) for first in starts)


def _rest(passage: Passage, form: Form, group: list[int]) -> Iterator[Value]:
    """All that follows the tool's words, however plain: the "how are you" of "whisper how are you"."""
    tokens = passage.tokens
    first = max([group[0], *(index + 1 for index in group if tokens[index].stem in form.known)])
    first += passage.word(first) in PREPOSITIONS | {"is"}
    first += 2 * (passage.word(first) == "the" and passage.word(first + 1) in LABELS)
    last = max((index for index in group if passage.word(index) not in ("please", "and", "then")), default=-1)
    said = {token.word for token in tokens[first : last + 1]}
    describes = any(token.stem in form.known for token in tokens[last + 1 : last + 2])  # "add a new task"
    if first > 0 and not describes and said - STAND_INS:
        yield _value(passage, "rest", first, last)


def find_formulas(passage: Passage) -> Iterator[Value]:
    """Arithmetic for a tool that takes it whole: "3 times 4" becomes "3 * 4"."""

    def symbol(token: Token) -> str:
        if token.word in ("squared", "cubed"):
            return "** 2" if token.word == "squared" else "** 3"
        if token.kind == "number" or token.word in ("(", ")", "+", "-", "*", "/", "**", "^", "%"):
            return token.word
        return SYMBOLS.get(token.stem, "")

    # "Add 1, 2 and 3" and "multiply 3 by 4" name the operation first.
    words = " ".join(symbol(token) or token.word for token in passage.tokens)
    if re.match(r"[^\d]*[+*/] (the )?[+*] of", words):  # "divide the sum of 8 and 4 by 3"
        words = re.sub(r"(?:the )?([+*]) of ([\d.]+) and ([\d.]+)", r"(\2\1\3)", words)
    operand = r"(?:-?[\d.]+|\(\S+\))"
    if match := re.fullmatch(
        rf"[^\d]*([+*/]) (?:of |up |together )?({operand}(?:(?: ,| and| by)+ {operand})+)\D*", words
    ):
        spelt = re.sub("(?: ,| and| by)+", f" {match[1]}", match[2])
        yield replace(_value(passage, "formula", 0, len(passage.tokens) - 1), text=spelt)
    parts = [(i, symbol(t)) for i, t in enumerate(passage.tokens) if t.word not in ("by", "to", "the", "of")]
    for is_formula, group in groupby(parts, key=lambda part: bool(part[1])):
        places, symbols = zip(*group, strict=True)
        spelt = " ".join(symbols)
        if is_formula and re.fullmatch(r"[-(\d.].*[-+*/^%].*[\d)]", spelt):
            written = _value(passage, "formula", places[0], places[-1])
            yield replace(written, text=spelt) if re.search("[a-zA-Z×÷]", written.text) else written


def find_options(passage: Passage, options: list[Any]) -> Iterator[Value]:
    """The places where the text names one of an enum's options, in any form of the words."""
    said = [token.stem or token.word.strip("'\"“”‘’`") for token in passage.tokens]
    places = [index for index, word in enumerate(said) if word != "-"]
    for option in map(str, options):
        wanted = _spelling(option)
        for at, index in enumerate(places):
            run = places[at : at + len(wanted)]
            token = passage.tokens[index]
            exact = token.kind != "word" and said[index] in (option.lower(), " ".join(wanted))
            in_date = token.kind == "date" and len(option) > 2 and f" {option.lower()}" in f" {token.word}"
            meant = token.stem or run[1:] or token.text == option  # the word "a" is not the option "A"
            if exact or in_date:
                yield replace(_value(passage, "option", index, index), text=option)
            elif wanted and meant and tuple(said[i] for i in run) == wanted:
                yield replace(_value(passage, "option", index, run[-1]), text=option)


def find_hints(passage: Passage, options: list[Any], known: Container[str]) -> Iterator[Value]:
    """Words that point at just one option without spelling it: "month" for `last_month`, "avg" for `average`."""
    owners = defaultdict(set)
    for option in map(str, options):
        for word in set(stems(option)) - WEAK:
            for other in synonyms(word):
                owners[other].add(option)
    for index, token in enumerate(passage.tokens if owners else []):
        word = stem(token.word.split()[-1]) if token.kind == "date" else token.stem
        if word not in owners:  # it may be written as two words
            word = stem(token.word + passage.word(index + 1 + (passage.word(index + 1) == "-")))
        if len(owners.get(word, ())) == 1 and word not in known:
            yield replace(_value(passage, "hint", index, index), text=min(owners[word]))


@lru_cache(maxsize=5_000)
def _spelling(option: str) -> tuple[str, ...]:
    return tuple(t.stem or t.word for t in tokenize(option.replace("_", " ")) if t.word != "-")
