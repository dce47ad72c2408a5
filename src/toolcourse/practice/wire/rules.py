"""The rules that more than one provider enforces. Each format words a broken rule as its provider does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from toolcourse.practice.conversation import Message, Request

NAME_CHARACTERS = re.compile(r"[a-zA-Z0-9_-]+")

Fault = Literal["no call", "unknown id", "answered twice", "unanswered"]
MENDS: dict[Fault, str] = {
    "no call": "To mend it, put the model's reply that made the call before the tool's result.",
    "unknown id": "To mend it, give the result the id of the call that it answers.",
    "answered twice": "To mend it, send one result for each call.",
    "unanswered": "To mend it, follow the model's reply with one result for each of its calls.",
}
MEND_NAME = "To mend it, name the tool with letters, digits, underscores and hyphens only."
MEND_LONG_NAME = "To mend it, shorten the tool's name."
MEND_SCHEMA = "To mend it, put each argument under 'properties'."
MEND_NO_MESSAGES = "To mend it, send at least one message."
MEND_NO_TOOLS = "To mend it, bind the tools, or leave tool_choice out."


@dataclass(frozen=True)
class BrokenHistory:
    fault: Fault
    position: int  # of the message at fault
    ids: str


def broken_history(messages: Sequence[Message]) -> BrokenHistory | None:
    """The first place where calls are not followed at once by exactly one result each."""
    caller = 0
    answered: dict[str, bool] = {}
    for position, message in enumerate([*messages, Message("user")]):
        if message.role != "tool":
            if waiting := [call_id for call_id, done in answered.items() if not done]:
                return BrokenHistory("unanswered", caller, ", ".join(waiting))
            caller, answered = position, {call.id: False for call in message.calls}
        elif message.call_id not in answered:
            return BrokenHistory("unknown id" if answered else "no call", position, message.call_id)
        elif answered[message.call_id]:
            return BrokenHistory("answered twice", position, message.call_id)
        else:
            answered[message.call_id] = True
    return None


def mend_for_forced_tool(request: Request) -> str | None:
    """What to do if `tool_choice` names a tool that the request lacks."""
    names = [tool.name for tool in request.tools]
    if request.forced_tool is None or request.forced_tool in names:
        return None
    return f"To mend it, name one of: {', '.join(names)}." if names else MEND_NO_TOOLS
