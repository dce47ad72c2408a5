"""Token counts, by the rule of thumb of four characters to a token."""

import json
import math
from dataclasses import replace

from toolcourse.practice.conversation import Call, Message, Reply, Request
from toolcourse.practice.wire.shared import written_arguments

CHARACTERS_PER_TOKEN = 4
TOKENS_AROUND_A_MESSAGE = 4


def in_request(request: Request) -> int:
    schemas = [json.dumps([tool.name, tool.description, tool.parameters]) for tool in request.tools]
    if request.response_schema:
        schemas.append(json.dumps(request.response_schema))
    return sum(map(_in_text, schemas)) + sum(TOKENS_AROUND_A_MESSAGE + in_turn(m) for m in request.messages)


def in_turn(turn: Message | Reply) -> int:
    return _in_text(turn.text) + sum(_in_text(call.name + written_arguments(call)) for call in turn.calls)


def cut_to(reply: Reply, limit: int | None) -> Reply:
    """The reply as far as it gets within `limit` tokens, even if that is the middle of a call."""
    if limit is None or in_turn(reply) <= limit:
        return reply
    text = reply.text[: limit * CHARACTERS_PER_TOKEN]
    left = limit - _in_text(text)
    calls: list[Call] = []
    for call in reply.calls:
        room = left * CHARACTERS_PER_TOKEN - len(call.name)
        if room < 0:
            break
        arguments = written_arguments(call)[:room]
        calls.append(replace(call, arguments=arguments))
        left -= _in_text(call.name + arguments)
    return Reply(text, tuple(calls), True, [*reply.reasons, f"The reply was cut off at {limit} tokens."])


def _in_text(text: str) -> int:
    return math.ceil(len(text) / CHARACTERS_PER_TOKEN)
