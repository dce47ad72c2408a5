"""OpenAI's Responses format: POST /v1/responses."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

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

ID_PREFIX = "resp_"
error = openai_rules.error


class _Message(Shape):
    role: Literal["system", "developer", "user", "assistant"]
    content: str | list[Json]


class _Call(Shape):
    call_id: str
    name: str
    arguments: str


class _Result(Shape):
    call_id: str
    output: str | list[Json]


class _Forced(Shape):
    type: Literal["function"]
    name: str


class _Format(OutputSchema):
    type: Literal["text", "json_object", "json_schema"]


class _Text(Shape):
    format: _Format | None = None


class _Body(Shape):
    model: str
    input: str | list[Json]
    instructions: str | None = None
    previous_response_id: str | None = None
    tools: list[Json] | None = None
    tool_choice: Mode | _Forced | None = None
    parallel_tool_calls: bool | None = None
    text: _Text | None = None
    max_output_tokens: PositiveInt | None = None
    stream: bool | None = None


def read(body: Json, earlier: Conversations) -> Question:
    sent = read_part(_Body, body)
    messages = [*_continued(sent.previous_response_id, earlier), *_read_input(sent.input)]
    if not messages:
        raise Refusal(f"Missing required parameter: 'input'. {rules.MEND_NO_MESSAGES}", "input")
    _check_history(messages)
    if sent.instructions:
        messages.insert(0, Message("system", sent.instructions))
    choice, output = sent.tool_choice or "auto", sent.text.format if sent.text else None
    request = Request(
        messages=tuple(messages),
        tools=tuple(
            openai_rules.read_tool(read_part(Function, tool, f"tools[{i}]"), f"tools[{i}]")
            for i, tool in enumerate(sent.tools or [])
            if _is_function(tool, f"tools[{i}]")
        ),
        tool_choice=choice if isinstance(choice, str) else "required",
        forced_tool=None if isinstance(choice, str) else choice.name,
        parallel_calls=sent.parallel_tool_calls is not False,
        response_schema=openai_rules.read_output_schema(output.type, output, "text.format")
        if output
        else None,
    )
    openai_rules.check_tools(request)
    return Question(request, sent.max_output_tokens)


def _is_function(tool: Json, where: str) -> bool:
    if not isinstance(tool.get("type"), str):
        raise Refusal(f"Missing required parameter: '{where}.type'.", f"{where}.type")
    return bool(tool["type"] == "function")


def _continued(response_id: str | None, earlier: Conversations) -> tuple[Message, ...]:
    if response_id is None:
        return ()
    if (conversation := earlier.get(response_id)) is None:
        raise Refusal(
            f"Previous response with id '{response_id}' not found. To mend it, send the whole conversation.",
            "previous_response_id",
        )
    return conversation


def _read_input(items: str | list[Json]) -> list[Message]:
    if isinstance(items, str):
        return [Message("user", items)]
    turns: list[tuple[Message, list[Call]]] = []
    for i, item in enumerate(items):
        kind, where = item.get("type", "message"), f"input[{i}]"
        if kind == "message":
            said = read_part(_Message, item, where)
            turns.append(
                (Message("system" if said.role == "developer" else said.role, text_of(said.content)), [])
            )
        elif kind == "function_call":
            call = read_part(_Call, item, where)
            if not turns or turns[-1][0].role != "assistant":
                turns.append((Message("assistant"), []))
            turns[-1][1].append(Call(call.name, read_arguments(call.arguments), call.call_id))
        elif kind == "function_call_output":
            result = read_part(_Result, item, where)
            turns.append((Message("tool", text_of(result.output), call_id=result.call_id), []))
    return [replace(message, calls=tuple(calls)) for message, calls in turns]


def _check_history(messages: list[Message]) -> None:
    """This format pairs by id alone: other items may stand between a call and its result."""
    answered: dict[str, bool] = {}
    for message in messages:
        answered.update((call.id, False) for call in message.calls)
        if message.role != "tool":
            continue
        if message.call_id not in answered:
            mend = rules.MENDS["no call" if all(answered.values()) else "unknown id"]
            raise Refusal(
                f"No tool call found for function call output with call_id {message.call_id}. {mend}", "input"
            )
        answered[message.call_id] = True
    if waiting := [call_id for call_id, done in answered.items() if not done]:
        raise Refusal(
            f"No tool output found for function call {waiting[0]}. {rules.MENDS['unanswered']}", "input"
        )


def whole(answer: Answer, body: Json) -> Json:
    return {
        "id": answer.id,
        "object": "response",
        "created_at": 0,
        "model": MODEL_NAME,
        "status": _status(answer),
        "incomplete_details": {"reason": "max_output_tokens"} if answer.cut_off else None,
        "output": _output(answer),
        "parallel_tool_calls": body.get("parallel_tool_calls") is not False,
        "text": {"format": {"type": "text"}} | (body.get("text") or {}),
        "tool_choice": body.get("tool_choice") or "auto",
        "tools": [{"parameters": None, "strict": None} | tool for tool in body.get("tools") or []],
        "usage": {
            "input_tokens": answer.input_tokens,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": answer.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": answer.input_tokens + answer.output_tokens,
        },
    }


def streamed(answer: Answer, body: Json) -> Iterator[str]:
    for number, (kind, fields) in enumerate(_events(whole(answer, body))):
        yield event({"type": f"response.{kind}", "sequence_number": number, **fields})


def _status(answer: Answer) -> str:
    return "incomplete" if answer.cut_off else "completed"


def _output(answer: Answer) -> list[Json]:
    stem, status = answer.id.removeprefix(ID_PREFIX), _status(answer)
    items: list[Json] = []
    if answer.text or not answer.calls:
        content = [{"type": "output_text", "text": answer.text, "annotations": []}]
        items.append(
            {
                "type": "message",
                "id": f"msg_{stem}",
                "role": "assistant",
                "status": status,
                "content": content,
            }
        )
    for number, call in enumerate(answer.calls, 1):
        items.append(
            {
                "type": "function_call",
                "id": f"fc_{stem}_{number}",
                "call_id": call.id,
                "name": call.name,
                "arguments": written_arguments(call),
                "status": status,
            }
        )
    return items


def _events(response: Json) -> Iterator[tuple[str, Json]]:
    begun: Json = response | {
        "status": "in_progress",
        "incomplete_details": None,
        "output": [],
        "usage": None,
    }
    yield "created", {"response": begun}
    yield "in_progress", {"response": begun}
    for index, item in enumerate(response["output"]):
        is_text = item["type"] == "message"
        empty: Json = {"content": []} if is_text else {"arguments": ""}
        yield "output_item.added", {"output_index": index, "item": item | empty | {"status": "in_progress"}}
        place = {"output_index": index, "item_id": item["id"]}
        yield from _text_events(item["content"][0], place) if is_text else _call_events(item, place)
        yield "output_item.done", {"output_index": index, "item": item}
    yield response["status"], {"response": response}


def _text_events(part: Json, item_place: Json) -> Iterator[tuple[str, Json]]:
    place = item_place | {"content_index": 0}
    yield "content_part.added", place | {"part": part | {"text": ""}}
    for delta in chunks(part["text"]):
        yield "output_text.delta", place | {"delta": delta, "logprobs": []}
    yield "output_text.done", place | {"text": part["text"], "logprobs": []}
    yield "content_part.done", place | {"part": part}


def _call_events(call: Json, place: Json) -> Iterator[tuple[str, Json]]:
    for delta in chunks(call["arguments"]):
        yield "function_call_arguments.delta", place | {"delta": delta}
    yield "function_call_arguments.done", place | {"name": call["name"], "arguments": call["arguments"]}
