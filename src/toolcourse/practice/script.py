"""Replies written out in advance, for showing a model that misbehaves."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any

from toolcourse.errors import CourseError
from toolcourse.practice.conversation import Call, Reply

_FORMS = (
    'Write text, a call such as {"name": "add", "args": {"a": 1}}, a list of calls, an AIMessage, '
    '{"text": "...", "cut_off": True} or {"status": 429}.'
)
_CALL_KEYS = {"name", "args", "id", "type", "cut_off"}
_REASON = "The script gave this reply; the question was not read."


@dataclass(frozen=True)
class Failure:
    status: int


class Script:
    """Hands out one entry for each request."""

    def __init__(self, entries: Iterable[Any] | None) -> None:
        if entries is None:
            entries = ()
        if isinstance(entries, str | Mapping) or _is_reply(entries) or not isinstance(entries, Iterable):
            raise CourseError("A script is a list of replies. Put even a single one in brackets: [reply].")
        self._steps = map(_read_entry, entries)
        if isinstance(entries, Sequence):  # report a faulty entry now, at the line that wrote it
            list(map(_read_entry, entries))
        self._lock = Lock()

    def take(self) -> Reply | Failure | None:
        """The next entry, or None when the script has run out."""
        with self._lock:
            return next(self._steps, None)


def _is_reply(entry: Any) -> bool:
    return hasattr(entry, "invalid_tool_calls")  # an AIMessage, known without importing LangChain


def _read_entry(entry: Any) -> Reply | Failure:
    match entry:
        case str():
            return _reply(entry)
        case {"status": int(status), **rest} if 400 <= status <= 599 and not rest:
            return Failure(status)
        case {"text": str(text), **rest} if rest.keys() <= {"cut_off"}:
            return _reply(text, cut_off=bool(rest.get("cut_off")))
        case {"name": _}:
            return _reply("", [entry])
        case [*calls]:
            return _reply("", calls)
        case _ if _is_reply(entry):
            malformed = [
                {key: call[key] for key in ("name", "args", "id")} for call in entry.invalid_tool_calls
            ]
            cut_off = entry.response_metadata.get("finish_reason") == "length"
            return _reply(str(entry.text), [*entry.tool_calls, *malformed], cut_off)
    raise CourseError(f"{entry!r} cannot stand in a script. {_FORMS}")


def _reply(text: str, calls: Sequence[Any] = (), cut_off: bool = False) -> Reply:
    read = tuple(map(_read_call, calls))
    return Reply(text, read, cut_off or any(call.get("cut_off") for call in calls), [_REASON])


def _read_call(call: Any) -> Call:
    if not (isinstance(call, dict) and isinstance(call.get("name"), str) and call.keys() <= _CALL_KEYS):
        raise CourseError(f"{call!r} is not a call. {_FORMS}")
    arguments = call.get("args", {})
    try:
        written = json.dumps(arguments, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise CourseError(
            f"A model can only send JSON, so change the args of {call['name']}: {error}."
        ) from None
    return Call(call["name"], arguments if isinstance(arguments, str) else written, str(call.get("id") or ""))
