"""Anthropic's Messages format: POST /v1/messages."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from pydantic import Field, PositiveInt

from toolcourse.practice.conversation import Call, Message, Request, Tool
from toolcourse.practice.wire import rules
from toolcourse.practice.wire.shared import (
    MODEL_NAME,
    Answer,
    Conversations,
    Json,
    Question,
    Refusal,
    Shape,
    chunks,
    event,
    read_arguments,
    read_part,
    text_of,
    written_arguments,
)

ID_PREFIX = "msg_"
LONGEST_NAME = 128

_UNEXPECTED = (
    "unexpected `tool_use_id` found in `tool_result` blocks: {ids}. "
    "Each `tool_result` block must have a corresponding `tool_use` block in the previous message."
)
_BROKEN_HISTORY: dict[rules.Fault, str] = {
    "no call": _UNEXPECTED,
    "unknown id": _UNEXPECTED,
    "answered twice": "each `tool_use` must have a single result. Found multiple `tool_result` blocks: {ids}.",
    "unanswered": "`tool_use` ids were found without `tool_result` blocks immediately after: {ids}.",
}
_ERROR_TYPES = {
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


class _Message(Shape):
    role: Literal["user", "assistant", "system"]
    content: str | list[Json]


class _Use(Shape):
    id: str
    name: str
    input: Json


class _Result(Shape):
    tool_use_id: str
    content: str | list[Json] | None = None
    is_error: bool | None = None


class _Tool(Shape):
    name: str
    description: str | None = None
    input_schema: Json


class _Choice(Shape):
    type: Literal["auto", "any", "tool", "none"]
    name: str = ""
    disable_parallel_tool_use: bool | None = None


class _Format(Shape):
    body: Json = Field(alias="schema")


class _Output(Shape):
    format: _Format | None = None


class _Body(Shape):
    model: str
    max_tokens: PositiveInt
    messages: list[_Message]
    system: str | list[Json] | None = None
    tools: list[Json] | None = None
    tool_choice: _Choice | None = None
    output_config: _Output | None = None
    stream: bool | None = None


def read(body: Json, earlier: Conversations) -> Question:
    sent = read_part(_Body, body)
    if not sent.messages:
        raise Refusal(f"messages: at least one message is required. {rules.MEND_NO_MESSAGES}")
    placed = list(_read_turns(sent.messages))
    messages = [message for _, message in placed]
    if broken := rules.broken_history(messages):
        rule = _BROKEN_HISTORY[broken.fault].format(ids=broken.ids)
        raise Refusal(f"messages.{placed[broken.position][0]}: {rule} {rules.MENDS[broken.fault]}")
    if sent.system:
        messages.insert(0, Message("system", text_of(sent.system)))
    choice, output = sent.tool_choice or _Choice(type="auto"), sent.output_config or _Output()
    request = Request(
        messages=tuple(messages),
        tools=_read_tools(sent.tools or []),
        tool_choice=choice.type if choice.type == "auto" or choice.type == "none" else "required",
        forced_tool=choice.name if choice.type == "tool" else None,
        parallel_calls=not choice.disable_parallel_tool_use,
        response_schema=output.format.body if output.format else None,
    )
    if mend := rules.mend_for_forced_tool(request):
        raise Refusal(f"tool_choice: Tool '{request.forced_tool}' not found in provided tools. {mend}")
    if request.tool_choice == "required" and not request.tools:
        raise Refusal(
            f"tool_choice: `any` may only be specified while providing tools. {rules.MEND_NO_TOOLS}"
        )
    return Question(request, sent.max_tokens)


def _read_turns(sent: list[_Message]) -> Iterator[tuple[int, Message]]:
    """Each neutral message, with its place in the request. Messages of one role in a row are one turn."""
    for role, group in groupby(enumerate(sent), key=lambda placed: placed[1].role):
        turn = list(group)
        blocks = [
            (block, f"messages.{i}.content.{j}") for i, each in turn for j, block in enumerate(_blocks(each))
        ]
        for message in _read_blocks(role, blocks):
            yield turn[0][0], message


def _blocks(message: _Message) -> list[Json]:
    return (
        [{"type": "text", "text": message.content}] if isinstance(message.content, str) else message.content
    )


def _read_blocks(
    role: Literal["user", "assistant", "system"], blocks: list[tuple[Json, str]]
) -> Iterator[Message]:
    for are_results, group in groupby(blocks, key=lambda placed: placed[0].get("type") == "tool_result"):
        run = list(group)
        if are_results:
            for result in (read_part(_Result, *placed) for placed in run):
                yield Message(
                    "tool",
                    text_of(result.content),
                    call_id=result.tool_use_id,
                    is_error=bool(result.is_error),
                )
        else:
            uses = [read_part(_Use, block, where) for block, where in run if block.get("type") == "tool_use"]
            calls = tuple(Call(use.name, use.input, use.id) for use in uses)
            yield Message(role, text_of([block for block, _ in run]), calls)


def _read_tools(sent: list[Json]) -> tuple[Tool, ...]:
    tools: dict[str, Tool] = {}
    for i, entry in enumerate(sent):
        if entry.get("type") not in (None, "custom", "function"):
            continue  # one of the provider's own tools, such as web search
        tool = read_part(_Tool, entry, f"tools.{i}.custom")
        if not rules.NAME_CHARACTERS.fullmatch(tool.name) or len(tool.name) > LONGEST_NAME:
            raise Refusal(
                f"tools.{i}.custom.name: String should match pattern '^[a-zA-Z0-9_-]{{1,{LONGEST_NAME}}}$'. "
                + (rules.MEND_LONG_NAME if len(tool.name) > LONGEST_NAME else rules.MEND_NAME)
            )
        if tool.input_schema.get("type", "object") != "object":
            raise Refusal(
                f"tools.{i}.custom.input_schema.type: Input should be 'object'. {rules.MEND_SCHEMA}"
            )
        if tool.name in tools:
            raise Refusal(f"tools: Tool names must be unique. To mend it, rename one '{tool.name}'.")
        tools[tool.name] = Tool(tool.name, tool.description or "", tool.input_schema)
    return tuple(tools.values())


def whole(answer: Answer, body: Json) -> Json:
    text = [{"type": "text", "text": answer.text}] if answer.text else []
    return {
        "id": answer.id,
        "type": "message",
        "role": "assistant",
        "model": MODEL_NAME,
        "content": [*text, *map(_use, answer.calls)],
        "stop_reason": "max_tokens" if answer.cut_off else "tool_use" if answer.calls else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": answer.input_tokens, "output_tokens": answer.output_tokens},
    }


def streamed(answer: Answer, body: Json) -> Iterator[str]:
    message = whole(answer, body)
    begun: Json = message | {
        "content": [],
        "stop_reason": None,
        "usage": message["usage"] | {"output_tokens": 0},
    }
    yield event({"type": "message_start", "message": begun})
    blocks: list[tuple[Json, str, str, str]] = [
        (_use(call) | {"input": {}}, "input_json_delta", "partial_json", written_arguments(call))
        for call in answer.calls
    ]
    if answer.text:
        blocks.insert(0, ({"type": "text", "text": ""}, "text_delta", "text", answer.text))
    for index, (empty, kind, field, content) in enumerate(blocks):
        yield event({"type": "content_block_start", "index": index, "content_block": empty})
        for part in chunks(content):
            yield event({"type": "content_block_delta", "index": index, "delta": {"type": kind, field: part}})
        yield event({"type": "content_block_stop", "index": index})
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield event({"type": "message_delta", "delta": ending, "usage": message["usage"]})
    yield event({"type": "message_stop"})


def error(refusal: Refusal) -> Json:
    usual = "api_error" if refusal.status >= 500 else "invalid_request_error"
    return {
        "type": "error",
        "error": {"type": _ERROR_TYPES.get(refusal.status, usual), "message": str(refusal)},
    }


def _use(call: Call) -> Json:
    # Outside a stream this format carries an object, so malformed JSON can only arrive as an empty one.
    arguments = read_arguments(written_arguments(call))
    return {
        "type": "tool_use",
        "id": call.id,
        "name": call.name,
        "input": arguments if isinstance(arguments, dict) else {},
    }
