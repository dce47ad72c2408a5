"""Numbers that are not written as such: "6:45" for an hour, "d20", "the third grade", "half an hour"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from dateutil import parser

from toolcourse.practice.reading.converting import UNDATED, as_number
from toolcourse.practice.reading.slots import Form, Slot
from toolcourse.practice.reading.units import unit_ratio
from toolcourse.practice.reading.values import Value
from toolcourse.practice.reading.words import Passage, Token, ordinal

PARTS = {"time": ("hour", "minute"), "date": ("year", "month", "day")}
POWERS = {"a": "x^2", "b": "x", "c": ""}  # of a quadratic


def find_amounts(passage: Passage, slot: Slot) -> Iterator[Value]:
    tokens = passage.tokens
    for index, token in enumerate(tokens):
        is_unit = index > 0 and tokens[index - 1].kind == "number" and token.kind == "code"  # "140 m2"
        for name, digits in () if is_unit else _parts(token, slot):
            yield Value("part", index, index, digits, unit=name)
        if token.kind == "formula" and slot.name in POWERS:
            yield from _coefficient(passage, index, slot.name)
        if token.word == "twice" and slot.mentions("times"):
            yield Value("span", index, index, "2", unit="times")
        ranks = passage.word(index + 1) == "one" or any(map(slot.is_called, tokens[index + 1 : index + 3]))
        ranks = ranks and bool(token.stem and tokens[index + 1].stem) and not slot.is_called(token)
        if ranks and (place := ordinal(token.word)):
            yield Value("ordinal", index, index, place)
        lead, unit = [passage.word(index - 1), *token.word.split(" ")][-2:]
        if lead in ("a", "an", "next", "last", "past") and unit[-1:] != "s":
            yield from _span(passage, index, unit, slot)


def _span(passage: Passage, index: int, unit: str, slot: Slot) -> Iterator[Value]:
    """The amount in "next week" or "half a cup". The "an hour" of "$9 an hour" is none."""
    around = " ".join(passage.word(i) for i in range(index - 3, index + 4))
    amount = "1.5" if "and a half" in around else "0.5" if "half a" in around else "1"
    measures = unit_ratio(unit, slot.units) or (amount != "1" and slot.is_called(passage.tokens[index]))
    if measures and not any(t.kind == "number" for t in passage.tokens[max(index - 3, 0) : index]):
        yield Value("span", index, index, amount, unit=unit)


def added_up(passage: Passage, form: Form, values: list[Value]) -> list[Value]:
    """The values, with "1 hour 15 minutes" as one amount unless the tool has a slot for each part."""
    numbers = [value for value in values if value.kind == "number"]
    for big, small in pairwise(numbers):
        if small.first - big.last != 2 + (passage.word(small.first - 1) == "and") or big not in values:
            continue
        slots = [
            s for s in form.numeric if unit_ratio(big.unit, s.units) > unit_ratio(small.unit, s.units) > 0
        ]
        amounts = [as_number(big.text) or 0, as_number(small.text) or 0]
        if len(slots) == 1 and not slots[0].many and 0 < max(amounts) < 1e6:
            ratio = unit_ratio(big.unit, slots[0].units) / unit_ratio(small.unit, slots[0].units)
            text = f"{amounts[0] * ratio + amounts[1]:.12g}"
            total = Value("span", big.first, small.last, text, big.lead, small.unit)
            values = [total if value is big else value for value in values if value is not small]
    return values


def _parts(token: Token, slot: Slot) -> Iterator[tuple[str, str]]:
    part = slot.name.split("_")[-1]
    if part in PARTS.get(token.kind, ()) and re.search(r"\d{4}" if part == "year" else r"\d", token.word):
        with suppress(ValueError, OverflowError):
            yield part, str(getattr(parser.parse(token.text, default=UNDATED), part))
    if glued := re.fullmatch(r"(?P<before>\d{0,4})[a-z](?P<after>\d{1,4})", token.word):
        counts = slot.means("count num quantity") and "x" not in token.word  # "d20" counts nothing
        yield from ((side, glued[side]) for side in ("before", "after")[: 2 - counts] if glued[side])


def _coefficient(passage: Passage, index: int, name: str) -> Iterator[Value]:
    """The a, b or c of "2x^2 - 9", if the formula is a quadratic that stands alone or equals 0."""
    formula = passage.word(index).replace("**", "^").replace("y", "x").replace(" ", "")
    terms = re.findall(r"(?=.)([-+]?)([\d.]*)(x\^\d|x|)", formula)
    factors = {power: sign.strip("+") + (digits or "1") for sign, digits, power in terms}
    following = passage.word(index + 1), passage.word(index + 2)
    whole = following == ("=", "0") or following[0] not in ("=", "+", "-", "*", "/", "(", ")")
    if whole and "x^2" in factors and len(terms) == len(factors.keys() & POWERS.values()):
        yield Value("part", index, index, factors.get(POWERS[name], "0"), unit=name)
