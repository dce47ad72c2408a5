"""Find a value that the question lacks in what came before: calls, results and earlier messages."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from toolcourse.practice.conversation import Message
from toolcourse.practice.reading.converting import as_number, convert
from toolcourse.practice.reading.english import ACTING
from toolcourse.practice.reading.fitting import SHAPED, Judge, Pick
from toolcourse.practice.reading.slots import NAMES, Form, Slot
from toolcourse.practice.reading.values import Value
from toolcourse.practice.reading.words import Passage, stems, tokenize

MAX_TOKENS = 400
MAX_MESSAGES = 20


def read(text: str) -> Passage:
    """Of a very long text only the start and the end are read, which is where people put the request."""
    tokens = tokenize(text)
    if len(tokens) == 1 and tokens[0].kind == "quote" and tokens[0].text.count(" ") > 6:
        return read(tokens[0].text[1:-1].replace(tokens[0].text[0], " "))
    half = MAX_TOKENS // 2
    return Passage(text, tokens if len(tokens) <= MAX_TOKENS else tokens[:half] + tokens[-half:])


def recall(
    form: Form, slot: Slot, messages: Sequence[Message], *, calls: bool = True, pointed_at: bool = False
) -> Pick | None:
    """The latest value that is clearly meant for the slot.

    `calls` lets earlier arguments count. A brief result that is `pointed_at` ("reverse it") counts whole.
    """
    names = {call.id: call.name for message in messages for call in message.calls}
    recent = [*(m for m in messages[:-MAX_MESSAGES] if m.role == "system"), *messages[-MAX_MESSAGES:]]
    for message in reversed(recent):
        pick = None
        if message.role == "tool":
            pick = _from_result(form, slot, message.text, names.get(message.call_id, "a tool"), pointed_at)
        elif message.role != "assistant":
            origin = "the system message" if message.role == "system" else "an earlier message"
            pick = _from_prose(form, slot, message.text, origin)
            if pick and set(stems(pick.value.text)) & set(stems(" ".join(names.values()))):
                pick = None  # that word chose a tool
        for call in reversed(message.calls if calls else ()):
            pick = pick or _from_data(slot, call.arguments, f"the earlier call to `{call.name}`")
        if pick:
            return pick
    return None


def _from_result(form: Form, slot: Slot, text: str, tool: str, pointed_at: bool) -> Pick | None:
    origin = f"the result of `{tool}`"
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = text
    if isinstance(data, dict | list):
        figures = _as_pick(slot, data, origin) if slot.many and slot in form.numeric and data else None
        return figures or _from_data(slot, data, origin, tool)
    bare = as_number(text.strip()) is not None and slot.type != "string"
    brief = len(text.split()) <= (1 if slot.sort in ("code", "address") else 3)
    acted = not set(stems(tool)).isdisjoint(stems(ACTING)) and not re.search(r"\d", text)
    remark = acted or re.search(r"[:,]|[.!]$", text.strip())  # "Done." is no value
    meant = (pointed_at and isinstance(data, str)) or slot.words & set(stems(tool))
    if bare or (brief and meant and not remark and not slot.options):
        return _as_pick(slot, text.strip(), origin)
    pick = _from_prose(form, slot, text, origin)
    no_name = pick and slot.sort in NAMES and pick.value.kind in ("code", "address") and not pick.cued
    return None if no_name else pick


def _from_prose(form: Form, slot: Slot, text: str, origin: str) -> Pick | None:
    offers = [
        p
        for p in Judge(form, read(text), origin).offers(slot)
        if p.value.kind not in ("whole", "tail", "rest", "literal")
    ]
    priced = slot.type == "number" and [pick for pick in offers if pick.value.unit == "money"]
    clear = [pick for pick in offers if pick.clear] or (priced if priced and len(priced) == 1 else [])
    clear = [pick for pick in clear if SHAPED in pick.signs] or clear
    pick = max(clear, key=lambda pick: pick.fit, default=None)
    return (
        replace(pick, content=[p.content for p in clear if p.fit == pick.fit]) if pick and slot.many else pick
    )


def _from_data(slot: Slot, data: Any, origin: str, tool: str = "") -> Pick | None:
    """The field whose key is most like the slot's name: `customer_id`, or `id` inside `customer`."""
    best, found = 0.0, None
    for path, content in _fields(data, ()):
        key, around = set(stems(path[-1])), set(stems(" ".join([tool, *path])))
        named = path[-1] == slot.path[-1] or (slot.name in ("to", "recipient") and "email" in key)
        if named or (key & slot.words and (slot.words <= around or key >= slot.words or "id" not in key)):
            likeness = named + len(around & slot.words) - len(key - slot.words) / 4
            if likeness > best and (pick := _as_pick(slot, content, f"'{path[-1]}' in {origin}")):
                best, found = likeness, pick
    return found


def _fields(data: Any, path: tuple[str, ...], depth: int = 8) -> Iterator[tuple[tuple[str, ...], Any]]:
    if path:
        yield path, data
    if depth and isinstance(data, dict):
        for key, content in data.items():
            yield from _fields(content, (*path, str(key)), depth - 1)
    elif depth and isinstance(data, list):
        for content in data:
            yield from _fields(content, path, depth - 1)


def _as_pick(slot: Slot, data: Any, origin: str) -> Pick | None:
    contents = []
    for item in data if isinstance(data, list) and slot.many else [data]:
        if isinstance(item, bool | dict | list) or item is None:
            fits = {"boolean": bool, "object": dict}.get(slot.type) is type(item)
            contents.append(item if fits else None)
        else:
            contents.append(convert(Value("quote", 0, 0, str(item)), slot))
    if None in contents:
        return None
    return Pick(contents if slot.many else contents[0], f"from {origin}")
