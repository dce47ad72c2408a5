"""Mend a failed call, but only in a way that the error itself spells out."""

import re
from difflib import get_close_matches
from typing import Any

from toolcourse.practice.conversation import Call, Message
from toolcourse.practice.reading.converting import as_date, as_number, like_example
from toolcourse.practice.reading.slots import EXAMPLE_ID

FAILURE = re.compile(
    r"^\W*(?:\w*error|\w*exception|failed|invalid|unknown|sorry|cannot|could not|couldn't|there is no|no \w+)\b"
    r"|validation error|input should|should match|did you mean|not found|not a valid|must be|field required"
    r"|valid (?:\w+ )?(?:options|values|choices)|looks? like \w+-?\d|should be (?:less|greater|at)",
    re.IGNORECASE,
)
NUMBER = r"[$€£]?(-?\d[\d,]*(?:\.\d+)?)"
UPPER = r"less than or equal to|at most|no more than|maximum(?: \w+)?(?: is| of|:)?|exceed|capped at|be <="
LIMITS = [  # how to apply the limit, what to add to it, and how errors word it
    (min, 0, rf"(?:{UPPER}) {NUMBER}"),
    (min, -1, rf"be less than {NUMBER}"),
    (min, 0, rf"(?:between|from) \S+ (?:and|to) {NUMBER}"),
    (max, 0, rf"(?:between|from) {NUMBER}%? (?:and|to) \S*\d"),
    (max, 0, rf"(?:greater than or equal to|be >=) {NUMBER}"),
]
OPTIONS = re.compile(
    r"(?:should be|one of|choose from|try|(?:valid|available|known|options|choices|we \w+)[\w ]{0,30}(?::| are))(.+)",
    re.IGNORECASE,
)
SUGGESTION = re.compile(r"did you mean:? ([^?\n]+)", re.IGNORECASE)


def failed(result: Message) -> bool:
    return result.is_error or bool(FAILURE.search(result.text[:200]))


def mend(call: Call, error: str, question: str) -> tuple[Call, list[str]] | None:
    """The corrected call and each change in words, or None if the error does not say what to send."""
    if isinstance(call.arguments, str):
        return None
    # LangChain's and Pydantic's errors repeat the arguments, which must not be read as advice.
    error = re.sub(r"with kwargs \{.*\} with error|\[type=.*|For further information.*", "", error[:4000])
    changes: list[str] = []
    arguments = _mend_fields(call.arguments, error, question, changes)
    return (
        (Call(call.name, arguments), changes)
        if len(changes) == 1 or (changes and _named(call.arguments, error))
        else None
    )


def _named(arguments: dict[str, Any], error: str) -> dict[str, int]:
    """Where the error names each argument: in full if it names any so, else by a part of the name."""
    for in_full in (True, False):
        found = {}
        for name in arguments:
            words = [name] if in_full else [part for part in name.split("_") if len(part) > 2] or [name]
            pattern = "|".join(rf"\b{re.escape(word)}\b" for word in words) + "|%" * (
                "percent" in name and not in_full
            )
            if name != "a" and (match := re.search(pattern, error, re.IGNORECASE)):
                found[name] = match.start()
        if found:
            return found
    return {}


def _mend_fields(arguments: dict[str, Any], error: str, question: str, changes: list[str]) -> dict[str, Any]:
    mended, named = dict(arguments), _named(arguments, error)
    for name, old in arguments.items():
        if named and name not in named and str(old) not in error:
            continue
        # Where an error lists several arguments, each has its own part.
        end = min((at for at in named.values() if at > named.get(name, len(error))), default=len(error))
        advice = error[named[name] : end] if len(named) > 1 and name in named else error
        if isinstance(old, dict):
            mended[name] = _mend_fields(old, advice, question, changes)
        elif isinstance(old, list):
            mended[name] = [
                _mend_fields(i, advice, question, changes) if isinstance(i, dict) else i for i in old
            ]
        elif (new := _mend_value(old, advice, question)) != old:
            mended[name] = new
            changes.append(f"`{name}` from {old!r} to {new!r}")
    return mended


def _mend_value(old: Any, advice: str, question: str) -> Any:
    suggestion = SUGGESTION.search(advice)
    suggested = _items(suggestion[1]) if suggestion else []
    if isinstance(old, int | float) and not isinstance(old, bool):
        for clamp, offset, pattern in LIMITS:
            match = re.search(pattern, advice, re.IGNORECASE)
            if match and (limit := as_number(match[1])) is not None and (not offset or isinstance(old, int)):
                old = clamp(old, limit + offset)
        return (as_number(suggested[0]) or old) if len(suggested) == 1 else old
    if not isinstance(old, str):
        return old
    if len(suggested) == 1 and (
        old.lower() in advice.lower() or get_close_matches(old, suggested, cutoff=0.4)
    ):
        return suggested[0]
    listing = OPTIONS.search(advice)
    options = {option.lower(): option for option in suggested or (_items(listing[1]) if listing else [])}
    asked = [option for option in options if re.search(rf"\b{re.escape(option)}\b", question, re.IGNORECASE)]
    close = [] if re.search(r"\d", old) else get_close_matches(old.lower()[:100], options, cutoff=0.75)
    for candidates in (close, asked if len(options) > 1 else []):
        if len(candidates) == 1:
            return options[candidates[0]]
    if re.search("YYYY", advice, re.IGNORECASE):
        return as_date(old, advice)
    shaped = re.search(r"pattern '\^?([A-Za-z]+-?)(?:\\+d|\[0-9\])\{(\d)\}", advice)
    return like_example(
        old, [shaped[1] + "0" * int(shaped[2])] if shaped else EXAMPLE_ID.findall(advice.replace(old, ""))
    )


def _items(listing: str) -> list[str]:
    parts = re.split(r",|\bor\b|\band\b", re.split(r"\.(?:\s|$)", listing)[0])
    return [item for part in parts if (item := part.strip(" :[]'\"`"))]
