"""Write a value as a slot wants it: a number, a list, a date in its layout, an ID like its example."""

import ast
import json
import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any

from dateutil import parser

from toolcourse.practice.reading.slots import Slot
from toolcourse.practice.reading.units import is_another, unit_ratio
from toolcourse.practice.reading.values import Value

SPEED = re.compile(r"(met(er|re)s?|km|miles|feet)[ _]per[ _]")  # only its first half would convert
NUMERIC = ("number", "quote", "part", "span", "ordinal")  # kinds of value
UNDATED = datetime(4, 1, 1)  # for the parts that a text leaves out; a leap year, so 29 February parses
RELATIVE_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}


def convert(value: Value, slot: Slot) -> Any:
    """The value as the slot wants it, or None if it cannot be that."""
    if slot.options:
        exact = [option for option in slot.options if str(option) == value.text]
        return next(iter(exact or [o for o in slot.options if str(o).lower() == value.text.lower()]), None)
    if value.kind == "literal":
        return _as_literal(value.text, slot)
    if slot.type in ("integer", "number") or (slot.type == "any" and value.kind == "number"):
        number = as_number(value.text) if value.kind in NUMERIC else None
        number = None if number is None else in_unit(number, value.unit, slot)
        return None if slot.type == "integer" and isinstance(number, float) else number
    if slot.type not in ("string", "any"):
        return None
    if slot.schema.get("format") == "date" and value.kind in ("number", "name", "phrase"):
        return None
    if value.kind == "date":
        return as_date(value.text, f"{slot.schema.get('format', '')} {slot.description}")
    if value.kind == "formula" and "x" in value.text:  # algebra is written as Python writes powers
        return value.text.replace("^", "**")
    if value.kind == "time" and re.search("HH:MM|24", slot.description, re.IGNORECASE):
        return as_date(value.text, "HH:MM")
    return like_example(value.text, slot.id_examples) if value.kind in ("number", "code") else value.text


def _as_literal(text: str, slot: Slot) -> Any:
    if text[0] == "(" or (text[0] == "{" and ":" not in text):  # a point or a set
        text = f"[{text[1:-1]}]"
    if not (slot.many if text[0] == "[" else slot.type == "object" and not slot.many):
        return None
    try:
        return json.loads(json.dumps(ast.literal_eval(text), allow_nan=False))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        words = slot.many and slot.type == "string"
        return [item.strip() for item in text[1:-1].split(",")] if words else None


@lru_cache(maxsize=5_000)
def as_number(text: str) -> int | float | None:
    if short := re.fullmatch(r"[$€£]([\d.]+)([km])", text):  # "$5k"
        text = short[1] + {"k": "e3", "m": "e6"}[short[2]]
    if fraction := re.fullmatch(r"(\d{1,3} )?(\d{1,3})/([1-9]\d?)", text):
        text = str(int(fraction[1] or 0) + int(fraction[2]) / int(fraction[3]))
    text = re.sub(r" ?[x×*] ?10\^", "e", text).replace("−", "-")
    digits = re.sub(r"[$€£,]|(?<=\d)(st|nd|rd|th)$", "", text)
    if not re.fullmatch(r"-?(\d{1,100}|\d{0,100}\.\d+)(e[-+]?\d\d?)?", digits):
        return None
    if digits.lstrip("-").isdecimal():
        return int(digits)
    return int(number) if (number := float(digits)).is_integer() and abs(number) < 1e15 else number


def in_unit(number: float, unit: str, slot: Slot) -> float | None:
    """5% as 0.05 for a slot that takes a fraction, 2 weeks as 14 days, and 68°F as None for one in Celsius."""
    if unit == "%":
        return round(number / 100, 12) if slot.takes_fraction else number
    if slot.type == "integer" and re.search("micro|nano|mega", unit + slot.name):
        return number  # "3 microservices" are three services
    ratio = 0 if SPEED.search(f"{slot.name} {slot.description}") else unit_ratio(unit, slot.units)
    if ratio in (0, 1) or abs(number) > 1e15:
        return None if not ratio and is_another(unit, slot.units) else number
    return as_number(f"{number * ratio:.12g}") or number


def as_date(text: str, wanted: str) -> str:
    """Write a date in the layout that `wanted` shows, else as ISO. A `date` with no year is in this one."""
    try:
        if wanted != "HH:MM" and not re.search(r"\d", text):
            if not re.search(r"^date|YY|ISO", wanted):
                return text
            today = datetime.combine(date.today(), time())
            days = RELATIVE_DAYS.get(text.lower())
            moment = (
                parser.parse(re.sub("(?i)next|this", "", text), default=today)
                if days is None
                else today + timedelta(days)
            )
        else:
            moment = parser.parse(text, default=UNDATED)
    except (ValueError, OverflowError):
        return text
    if wanted == "HH:MM":
        return f"{moment:%H:%M}"
    if moment.year == UNDATED.year:
        return as_date(f"{text} {date.today().year}", wanted) if wanted.startswith("date") else text
    if wanted.startswith("date-time") or "T" in text[10:11]:
        return moment.isoformat()
    lettered = wanted.upper().replace("YEAR", "YYYY").replace("MONTH", "MM").replace("DAY", "DD")
    layout = re.search(r"(?:YYYY|MM|DD)([-/.])(?:MM|DD)\1(?:Y{3,4}|DD)", lettered)
    pattern = re.sub("Y+", "%Y", layout[0] if layout else "Y-MM-DD")
    return moment.strftime(pattern.replace("MM", "%m").replace("DD", "%d"))


def like_example(text: str, examples: Sequence[str]) -> str:
    """Write an ID as the example does, if it differs only in letter case, punctuation or a missing prefix."""
    for shown in examples:
        prefix = shown.rstrip("0123456789")
        letters, digits = re.sub(r"[\W\d_]", "", text), re.sub(r"\D", "", text)
        bare = text.isdecimal() and len(text) == len(shown) - len(prefix)
        if bare or (
            letters.lower() == re.sub(r"[\W_]", "", prefix).lower() and digits and text.endswith(digits)
        ):
            return prefix + digits
    return text


def shape(text: str) -> str:
    return re.sub(r"\d+", "9", text.upper())
