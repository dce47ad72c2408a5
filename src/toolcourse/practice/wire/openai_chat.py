"""OpenAI's Chat Completions format: POST /v1/chat/completions."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import PositiveInt

from toolcourse.practice.conversation import Call, Message, Request
from toolcourse.practice.wire import openai_rules, rules
from toolcourse.practice.wire.openai_rules import Function, Mode, OutputSchema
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

ID_PREFIX = "chatcmpl-"
error = openai_rules.error

_BROKEN_HISTORY: dict[rules.Fault, str] = {
    "no call": "Invalid parameter: messages with role 'tool' must be a response to a preceding message "
    "with 'tool_calls'.",
    "unknown id": "Invalid parameter: 'tool_call_id' of '{ids}' not found in 'tool_calls' of previous message.",
    "answered twice": "Invalid parameter: Duplicate value for 'tool_call_id' of '{ids}'.",
    "unanswered": "An assistant message with 'tool_calls' must be followed by tool messages responding to "
    "each 'tool_call_id'. These have no response: {ids}.",
}


class _Invocation(Shape):
    name: str
    arguments: str


class _Call(Shape):
    id: str
    function: _Invocation


class _Message(Shape):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[Any] | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None


class _Tool(Shape):
    type: Literal["function"]
    function: Function


class _Format(Shape):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: OutputSchema | None = None


class _Body(Shape):
    model: str
    messages: list[_Message]
    tools: list[_Tool] | None = None
    tool_choice: Mode | _Tool | None = None
    parallel_tool_calls: bool | None = None
    response_format: _Format | None = None
    max_tokens: PositiveInt | None = None
    max_completion_tokens: PositiveInt | None = None
    stream: bool | None = None
    stream_options: Json | None = None


def read(body: Json, earlier: Conversations) -> Question:
    sent = read_part(_Body, body)
    choice, output = sent.tool_choice or "auto", sent.response_format or _Format(type="text")
    request = Request(
        messages=tuple(_read_message(each, f"messages[{i}]") for i, each in enumerate(sent.messages)),
        tools=tuple(
            openai_rules.read_tool(tool.function, f"tools[{i}].function")
            for i, tool in enumerate(sent.tools or [])
        ),
        tool_choice=choice if isinstance(choice, str) else "required",
        forced_tool=None if isinstance(choice, str) else choice.function.name,
        parallel_calls=sent.parallel_tool_calls is not False,
        response_schema=openai_rules.read_output_schema(
            output.type, output.json_schema or OutputSchema(schema=None), "response_format"
        ),
    )
    if not request.messages:
        raise Refusal(f"Invalid 'messages': empty array. {rules.MEND_NO_MESSAGES}", "messages")
    if broken := rules.broken_history(request.messages):
        rule = _BROKEN_HISTORY[broken.fault].format(ids=broken.ids)
        raise Refusal(f"{rule} {rules.MENDS[broken.fault]}", f"messages[{broken.position}]")
    openai_rules.check_tools(request)
    return Question(request, sent.max_completion_tokens or sent.max_tokens)


def _read_message(sent: _Message, where: str) -> Message:
    if sent.role == "tool" and sent.tool_call_id is None:
        raise Refusal(
            f"Missing parameter 'tool_call_id' in '{where}'. {rules.MENDS['unknown id']}",
            f"{where}.tool_call_id",
        )
    for i, part in enumerate(sent.content if isinstance(sent.content, list) else []):
        if not isinstance(part, dict) or "type" not in part:
            raise Refusal(
                f"Invalid type for '{where}.content[{i}]': expected an object with a 'type'. "
                "To mend it, send text: a tool should return a string such as ', '.join(items), not a list.",
                f"{where}.content[{i}]",
            )
    return Message(
        role="system" if sent.role == "developer" else sent.role,
        text=text_of(sent.content),
        calls=tuple(
            Call(call.function.name, read_arguments(call.function.arguments), call.id)
            for call in sent.tool_calls or []
        ),
        call_id=sent.tool_call_id or "",
    )


def whole(answer: Answer, body: Json) -> Json:
    # OpenAI gives the message itself no id. LangChain would then make up a random one.
    message: Json = {"id": answer.id, "role": "assistant", "content": answer.text, "refusal": None}
    if answer.calls:
        message["content"] = answer.text or None
        message["tool_calls"] = [_call(call, written_arguments(call)) for call in answer.calls]
    choice = {"index": 0, "message": message, "finish_reason": _finish_reason(answer)}
    return _envelope(answer, "chat.completion", [choice]) | {"usage": _usage(answer)}


def streamed(answer: Answer, body: Json) -> Iterator[str]:
    def chunk(delta: Json, finish_reason: str | None = None) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return event(_envelope(answer, "chat.completion.chunk", [choice]))

    yield chunk({"id": answer.id, "role": "assistant", "content": ""})
    for part in chunks(answer.text):
        yield chunk({"content": part})
    for index, call in enumerate(answer.calls):
        yield chunk({"tool_calls": [{"index": index, **_call(call, "")}]})
        for part in chunks(written_arguments(call)):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": part}}]})
    yield chunk({}, _finish_reason(answer))
    if (body.get("stream_options") or {}).get("include_usage"):
        yield event(_envelope(answer, "chat.completion.chunk", []) | {"usage": _usage(answer)})
    yield "data: [DONE]\n\n"


def _envelope(answer: Answer, kind: str, choices: list[Json]) -> Json:
    return {"id": answer.id, "object": kind, "created": 0, "model": MODEL_NAME, "choices": choices}


def _call(call: Call, arguments: str) -> Json:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _finish_reason(answer: Answer) -> str:
    return "length" if answer.cut_off else "tool_calls" if answer.calls else "stop"


def _usage(answer: Answer) -> Json:
    return {
        "prompt_tokens": answer.input_tokens,
        "completion_tokens": answer.output_tokens,
        "total_tokens": answer.input_tokens + answer.output_tokens,
    }
