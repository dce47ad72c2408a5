"""Write a value as a slot wants it: a number, a list, a date in its layout, an ID like its example."""

import ast
import json
import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

from dateutil import parser

from toolcourse.practice.reading.english import SECONDS
from toolcourse.practice.reading.slots import Slot
from toolcourse.practice.reading.values import Value

RELATIVE_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}


def convert(value: Value, slot: Slot) -> Any:
    """The value as the slot wants it, or None if it cannot be that."""
    if slot.options:
        exact = [option for option in slot.options if str(option) == value.text]
        return next(iter(exact or [o for o in slot.options if str(o).lower() == value.text.lower()]), None)
    if value.kind == "literal":
        return _as_literal(value.text, slot)
    if slot.type in ("integer", "number") or (slot.type == "any" and value.kind == "number"):
        number = as_number(value.text) if value.kind in ("number", "quote") else None
        return None if slot.type == "integer" and isinstance(number, float) else number
    if slot.type not in ("string", "any"):
        return None
    if value.kind == "date":
        return as_date(value.text, f"{slot.schema.get('format', '')} {slot.description}")
    if value.kind == "formula" and "x" in value.text:  # algebra is written as Python writes powers
        return value.text.replace("^", "**")
    if value.kind == "time" and re.search("HH:MM|24", slot.description, re.IGNORECASE):
        return as_date(value.text, "HH:MM")
    return like_example(value.text, slot.id_examples) if value.kind in ("number", "code") else value.text


def _as_literal(text: str, slot: Slot) -> Any:
    if not (slot.many if text[0] == "[" else slot.type == "object" and not slot.many):
        return None
    try:
        return json.loads(json.dumps(ast.literal_eval(text), allow_nan=False))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        words = slot.many and slot.type == "string"
        return [item.strip() for item in text[1:-1].split(",")] if words else None


def as_number(text: str) -> int | float | None:
    if short := re.fullmatch(r"[$€£]([\d.]+)([km])", text):  # "$5k"
        text = short[1] + {"k": "e3", "m": "e6"}[short[2]]
    digits = re.sub(r"[$€£,]|(?<=\d)(st|nd|rd|th)$", "", text.replace("−", "-"))
    if not re.fullmatch(r"-?(\d{1,100}|\d{0,100}\.\d+)(e[-+]?\d\d?)?", digits):
        return None
    if digits.lstrip("-").isdecimal():
        return int(digits)
    return int(number) if (number := float(digits)).is_integer() and abs(number) < 1e15 else number


def in_unit(number: float, unit: str, slot: Slot) -> float:
    """5% as 0.05 for a slot that takes a fraction, and 2 weeks as 14 for one that counts days."""
    if unit == "%":
        return round(number / 100, 12) if slot.takes_fraction else number
    given = SECONDS.get(unit.removesuffix("s"), 0)
    wanted = {SECONDS[word[:-1]] for word in slot.units if word[:-1] in SECONDS}
    if len(wanted) == 1 and given > min(wanted):
        return number * (given // min(wanted))
    return number


def as_date(text: str, wanted: str) -> str:
    """Write a date in the layout that `wanted` shows, else as ISO. With no year it stays as it was said."""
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
            moment = parser.parse(text, default=datetime(4, 1, 1))
    except (ValueError, OverflowError):
        return text
    if wanted == "HH:MM":
        return f"{moment:%H:%M}"
    if moment.year == 4:
        return text
    if wanted.startswith("date-time") or "T" in text[10:11]:
        return moment.isoformat()
    layout = re.search(r"(?:YYYY|MM|DD)([-/.])(?:MM|DD)\1(?:Y{3,4}|DD)", wanted.upper())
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
