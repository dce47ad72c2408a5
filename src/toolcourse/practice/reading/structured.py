"""Fill a schema that must be filled: structured output, or a call that `tool_choice` forces."""

from dataclasses import replace
from typing import Any

from toolcourse.practice.reading.choosing import Step
from toolcourse.practice.reading.fitting import Pick
from toolcourse.practice.reading.memory import recall
from toolcourse.practice.reading.repair import failed
from toolcourse.practice.reading.slots import Form, Slot
from toolcourse.practice.reading.turn import Turn

PROSE = "answer summary reply response message explanation text"
BLANKS: dict[str, Any] = {
    "integer": 0,
    "number": 0,
    "boolean": False,
    "object": {},
    "array": [],
    "null": None,
}


def fill_anyway(form: Form, turn: Turn) -> Step:
    """Results come first, then the question, then earlier turns. What is still lacking is left blank."""
    step = turn.toolbox.step(form, turn.question)
    results = [result for _, result in turn.attempts if not failed(result)]
    history = [message for message in turn.since if message.calls or message in results]
    if any(call.name == form.tool.name for call in turn.successes):
        history = []  # a tool is not fed its own result
    found, fallback = {}, {}
    for slot in form.slots:
        if turn.attempts and slot.type == "string" and not (slot.many or slot.options) and slot.means(PROSE):
            text = " ".join(result.text for result in results or [turn.attempts[-1][1]])
            found[slot] = Pick(text, "the results, quoted")
        elif pick := recall(form, slot, history):
            found[slot] = pick
        elif slot.required and slot not in step.rows[0]:
            fallback[slot] = recall(form, slot, turn.earlier) or _blank(slot, turn.question.text)
    return replace(step, rows=[fallback | row | found for row in step.rows])


def _blank(slot: Slot, question: str) -> Pick:
    source = "a placeholder, because a value is required and I found none"
    if slot.many:
        return Pick([], source)
    if slot.schema.get("nullable") or "default" in slot.schema:
        return Pick(slot.schema.get("default"), source)
    if slot.options:
        return Pick(slot.options[0], source)
    if slot.type == "string" and slot.means(f"{PROSE} query question description"):
        return Pick(question, "the whole question")
    return Pick(slot.schema.get("minimum", BLANKS.get(slot.type, "")), source)
