"""Reads messages as the steps of a sequence, pairing each result with its call."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from toolcourse.display.markup import as_json, clip

Kind = Literal["system", "question", "answer", "remark", "call", "result", "sent"]
_MALFORMED = "the arguments are not a valid JSON object"


@dataclass
class Step:
    """A "result" came from a tool. What is only "sent" (an error, a stray result) may not have."""

    kind: Kind
    text: str
    caption: str
    call_id: str = ""
    tool: str = ""
    note: str = ""
    fault: str = ""
    may_have_run: bool = False


def conversation_steps(messages: Sequence[BaseMessage]) -> list[Step]:
    steps: list[Step] = []
    waiting: dict[str, list[Step]] = {}
    seen: dict[str, str] = {}  # Why a further result with this id would be wrong.

    for message in messages:
        if isinstance(message, ToolMessage):
            calls = waiting.get(message.tool_call_id)
            stray = seen.get(message.tool_call_id, "no earlier call has this id")
            steps.append(result_step(message, calls.pop(0)) if calls else result_step(message, fault=stray))
            if calls is not None:
                seen[message.tool_call_id] = "this call already has a result"
            continue
        for call in (call for calls in waiting.values() for call in calls):
            call.fault = "; ".join(filter(None, [call.fault, "left unanswered"]))
            seen[call.call_id] = "too late: a result must come straight after its call"
        waiting = {}
        for step in reply_steps(message) if isinstance(message, AIMessage) else [_spoken_step(message)]:
            steps.append(step)
            if step.kind == "call":
                waiting.setdefault(step.call_id, []).append(step)

    for call in (call for calls in waiting.values() for call in calls):
        call.note = "no result yet"
    return steps


def reply_steps(reply: AIMessage) -> list[Step]:
    steps = []
    for call in reply.tool_calls:
        arguments = ", ".join(f"{name}={clip(as_json(value), 300)}" for name, value in call["args"].items())
        written = clip(f"{call['name']}({arguments})", 1200)
        steps.append(Step("call", written, "asks for", call["id"] or "", call["name"]))
    for broken in reply.invalid_tool_calls:
        name = broken["name"] or "(no name)"
        written, fault = clip(f"{name}({broken['args'] or ''})"), _MALFORMED
        steps.append(Step("call", written, "asks for", broken["id"] or "", name, fault=fault))
    if not steps:
        steps.append(Step("answer", _content(reply), "answers"))
    elif reply.text.strip():
        steps.insert(0, Step("remark", clip(reply.text), "says"))
    if _cut_off(reply):
        steps[-1].fault = "; ".join(filter(None, [steps[-1].fault, "cut off at the token limit"]))
    return steps


def result_step(message: ToolMessage, call: Step | None = None, fault: str = "") -> Step:
    tool = call.tool if call else message.name or "the tool"
    step = Step("result", _content(message), "returns", message.tool_call_id, tool, fault=fault)
    malformed = call is not None and _MALFORMED in call.fault
    if message.status == "error":
        # A tool's failure and a refusal to run it make the same message.
        step.kind, step.caption, step.may_have_run = "sent", "✗ sends back an error", not malformed
    elif fault or malformed:
        step.kind, step.caption = "sent", "sends back"
    if message.artifact is not None:
        # Only the type: an artifact may be huge, or print as a memory address.
        step.note = f"+ artifact ({type(message.artifact).__name__}), not sent to the model"
    return step


def _spoken_step(message: BaseMessage) -> Step:
    if isinstance(message, SystemMessage):
        return Step("system", _content(message), "system message")
    role = getattr(message, "role", message.type)
    return Step("question", _content(message), "says" if isinstance(message, HumanMessage) else f"as {role}")


def _content(message: BaseMessage) -> str:
    blocks = [message.content] if isinstance(message.content, str) else message.content
    parts = [
        block if isinstance(block, str) else str(block.get("text", f"[{block.get('type', 'data')}]"))
        for block in blocks
    ]
    return clip("\n".join(parts)) if any(part.strip() for part in parts) else "(empty)"


def _cut_off(reply: AIMessage) -> bool:
    facts = reply.response_metadata
    return (
        facts.get("finish_reason") == "length"
        or facts.get("stop_reason") == "max_tokens"
        or (facts.get("incomplete_details") or {}).get("reason") == "max_output_tokens"
    )
