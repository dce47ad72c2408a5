"""The practice model as an HTTP provider: a request in any of three formats goes in, a response comes out."""

import hashlib
import itertools
import json
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import httpx2

from toolcourse.errors import CourseError
from toolcourse.practice import tokens
from toolcourse.practice.conversation import Call, Message, Reply, Request
from toolcourse.practice.memory import REASONS, Recent, likeness
from toolcourse.practice.script import Failure, Script
from toolcourse.practice.wire import anthropic_messages, openai_chat, openai_responses
from toolcourse.practice.wire.shared import (
    MODEL_NAME,
    Answer,
    Json,
    Question,
    Refusal,
    Wire,
    read_arguments,
    written_arguments,
)

MOST_BYTES = 8_000_000
DEEPEST_NESTING = 100
CONVERSATIONS_KEPT = 100  # for the Responses format's `previous_response_id`

_WIRES: dict[str, Wire] = {
    "/chat/completions": openai_chat,
    "/responses": openai_responses,
    "/messages": anthropic_messages,
    "/messages/count_tokens": anthropic_messages,
}
_MODELS = {
    "object": "list",
    "data": [{"id": MODEL_NAME, "object": "model", "created": 0, "owned_by": "toolcourse"}],
}
_FAILURES = {429: "Rate limit reached. Wait, then try again.", 500: "The server had an error. Try again."}
_NUMBERED_CALL = re.compile(r"call_([0-9]{1,9})")


class Provider:
    """Answers from the script while it lasts, then by reading. With `record`, `requests` keeps each request."""

    def __init__(self, script: Iterable[Any] | None = None, record: bool = False) -> None:
        self.requests: list[Request] = []
        self._script = Script(script)
        self._record = record
        self._conversations: Recent[str, tuple[Message, ...]] = Recent(CONVERSATIONS_KEPT)

    def handle(self, sent: httpx2.Request) -> httpx2.Response:
        path = sent.url.path.removeprefix("/v1").rstrip("/")
        if (sent.method, path) == ("GET", "/models"):
            return _json_response(200, _MODELS)
        wire = _WIRES.get(path, anthropic_messages if "anthropic-version" in sent.headers else openai_chat)
        try:
            if sent.method != "POST" or path not in _WIRES:
                raise Refusal(
                    "The practice model answers POST to /v1/chat/completions, /v1/responses and /v1/messages.",
                    status=405 if path in _WIRES else 404,
                )
            body = _read_body(sent.read())
            if path == "/messages/count_tokens":
                counted = wire.read(body | {"max_tokens": 1}, {}).request
                return _json_response(200, {"input_tokens": tokens.in_request(counted)})
            answer = self._answer(wire.read(body, self._conversations), wire)
        except Refusal as refusal:
            return _json_response(refusal.status, wire.error(refusal))
        if body.get("stream"):
            events = "".join(wire.streamed(answer, body))
            return httpx2.Response(200, text=events, headers={"content-type": "text/event-stream"})
        return _json_response(200, wire.whole(answer, body))

    def _answer(self, question: Question, wire: Wire) -> Answer:
        request = question.request
        if self._record:
            self.requests.append(request)
        reply = tokens.cut_to(self._reply(request), question.max_tokens)
        calls = _numbered(reply.calls, request)
        digest = hashlib.sha256(ascii((request, reply.text, calls, reply.cut_off)).encode()).hexdigest()
        answer = Answer(
            id=wire.ID_PREFIX + digest[:10],
            text=reply.text,
            calls=calls,
            cut_off=reply.cut_off,
            input_tokens=tokens.in_request(request),
            output_tokens=max(1, tokens.in_turn(reply)),
        )
        self._remember(request, answer, reply.reasons, wire)
        return answer

    def _reply(self, request: Request) -> Reply:
        try:
            step = self._script.take()
        except CourseError as error:  # raised from here, a client would report a failed connection
            raise Refusal(str(error)) from None
        if isinstance(step, Failure):
            message = _FAILURES.get(step.status, "The request failed.")
            raise Refusal(f"{message} (The script asked for this error.)", status=step.status)
        if step is not None:
            return step
        from toolcourse.practice.core import respond

        return respond(request)

    def _remember(self, request: Request, answer: Answer, reasons: list[str], wire: Wire) -> None:
        REASONS.keep(answer.id, reasons)
        if wire is anthropic_messages:
            call_ids = (call.id for call in answer.calls)
            REASONS.keep(likeness(answer.text, call_ids, answer.input_tokens, answer.output_tokens), reasons)
        if wire is openai_responses:
            calls = tuple(replace(c, arguments=read_arguments(written_arguments(c))) for c in answer.calls)
            self._conversations.keep(answer.id, (*request.messages, Message("assistant", answer.text, calls)))


def _read_body(content: bytes) -> Json:
    if len(content) > MOST_BYTES:
        raise Refusal(f"The request is over {MOST_BYTES:,} bytes. To mend it, send less.", status=413)
    too_deep = Refusal(f"The request is nested over {DEEPEST_NESTING} levels deep. To mend it, flatten it.")
    try:
        body = json.loads(content)
    except RecursionError:
        raise too_deep from None
    except ValueError:
        body = None
    if not isinstance(body, dict):
        raise Refusal("The request's body is not a JSON object.")
    level: list[Any] = [body]
    for _ in range(DEEPEST_NESTING):
        members = (part.values() if isinstance(part, dict) else part for part in level)
        level = [part for part in itertools.chain.from_iterable(members) if isinstance(part, dict | list)]
        if not level:
            return body
    raise too_deep


def _numbered(calls: tuple[Call, ...], request: Request) -> tuple[Call, ...]:
    """The calls with ids that go on from the highest in the conversation: call_1, call_2 and so on."""
    known = [*calls, *(call for message in request.messages for call in message.calls)]
    taken = [int(found[1]) for call in known if (found := _NUMBERED_CALL.fullmatch(call.id))]
    numbers = itertools.count(max(taken, default=0) + 1)
    return tuple(call if call.id else replace(call, id=f"call_{next(numbers)}") for call in calls)


def _json_response(status: int, data: Json) -> httpx2.Response:
    headers = {"content-type": "application/json"}
    if status == 429 or status >= 500:
        headers["retry-after-ms"] = "10"  # both SDKs obey it, so a retry need not keep a learner waiting
    return httpx2.Response(status, text=json.dumps(data), headers=headers)
