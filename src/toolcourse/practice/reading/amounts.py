"""Numbers that are not written as such: "6:45" for an hour, "d20", "the third grade", "half an hour"."""

import re
from collections.abc import Iterator
from contextlib import suppress

from dateutil import parser
from text_to_num import alpha2digit  # type: ignore[import-untyped]

from toolcourse.practice.reading.converting import UNDATED, unit_ratio
from toolcourse.practice.reading.slots import Slot
from toolcourse.practice.reading.values import Value
from toolcourse.practice.reading.words import Passage, Token

PARTS = {"time": ("hour", "minute"), "date": ("year", "month", "day")}


def find_amounts(passage: Passage, slot: Slot) -> Iterator[Value]:
    for index, token in enumerate(passage.tokens):
        for name, digits in _parts(token, slot):
            yield Value("part", index, index, digits, unit=name)
        before = passage.tokens[index - 1] if index else token
        cued = before.stem and slot.is_called(token) and not slot.is_called(before)
        if cued and (ordinal := re.fullmatch(r"(\d+)(st|nd|rd|th)", alpha2digit(before.word, "en", 0))):
            yield Value("ordinal", index - 1, index - 1, ordinal[1])
        lead, unit = [before.word, *token.word.split(" ")][-2:]
        if lead in ("a", "an", "next", "last", "past") and unit[-1:] != "s" and unit_ratio(unit, slot):
            around = " ".join(passage.word(i) for i in range(index - 3, index + 4))
            if not any(t.kind == "number" for t in passage.tokens[max(index - 3, 0) : index]):  # "$9 an hour"
                amount = "1.5" if "and a half" in around else "0.5" if "half a" in around else "1"
                yield Value("span", index, index, amount, unit=unit)


def _parts(token: Token, slot: Slot) -> Iterator[tuple[str, str]]:
    part = slot.name.split("_")[-1]
    if part in PARTS.get(token.kind, ()) and re.search(r"\d{4}" if part == "year" else r"\d", token.word):
        with suppress(ValueError, OverflowError):
            yield part, str(getattr(parser.parse(token.text, default=UNDATED), part))
    if glued := re.fullmatch(r"(?P<before>\d{0,4})[a-z](?P<after>\d{1,4})", token.word):
        counts = slot.means("count num quantity") and "x" not in token.word  # "d20" counts nothing
        yield from ((side, glued[side]) for side in ("before", "after")[: 2 - counts] if glued[side])
