"""What the wire formats have in common."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from toolcourse.practice.conversation import Call, Message, Request

Json = dict[str, Any]
Conversations = Mapping[str, tuple[Message, ...]]

MODEL_NAME = "practice"  # whatever name was asked for: it never passes for a language model
CHUNK_CHARACTERS = 8
MOST_CHUNKS = 200
_UNION_MEMBER = re.compile(r"str|_.*|.*\[.*")  # Pydantic puts these types' names in an error's path


class Refusal(Exception):
    """A request that gets an HTTP error. `param` names the field at fault."""

    def __init__(self, message: str, param: str | None = None, *, status: int = 400) -> None:
        super().__init__(message)
        self.param = param
        self.status = status


class Shape(BaseModel):
    """A part of a request. Fields that the practice model has no use for are ignored."""

    model_config = ConfigDict(strict=True, defer_build=True)


@dataclass(frozen=True)
class Question:
    request: Request
    max_tokens: int | None


@dataclass(frozen=True)
class Answer:
    id: str
    text: str
    calls: tuple[Call, ...]
    cut_off: bool
    input_tokens: int
    output_tokens: int


class Wire(Protocol):
    """What each format's module offers. `body` is the request's JSON."""

    ID_PREFIX: str

    def read(self, body: Json, earlier: Conversations) -> Question: ...
    def whole(self, answer: Answer, body: Json) -> Json: ...
    def streamed(self, answer: Answer, body: Json) -> Iterator[str]: ...
    def error(self, refusal: Refusal) -> Json: ...


S = TypeVar("S", bound=Shape)


def read_part(shape: type[S], data: Json, where: str = "") -> S:
    """`data` as that shape, or a refusal that names the field at fault."""
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        fault = max(error.errors(), key=lambda each: len(each["loc"]))  # of a union, the likeliest member
        steps = [str(step) for step in fault["loc"] if not _UNION_MEMBER.fullmatch(str(step))]
        field = ".".join(filter(None, [where, *steps]))
        problem = "Input should be an object" if fault["type"] == "model_type" else fault["msg"]
        raise Refusal(f"{field}: {problem}.", field) from None


def text_of(content: str | list[Json] | None) -> str:
    """The text in a message's content. Images and files have none."""
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if isinstance(part.get("text"), str))
    return content or ""


def read_arguments(text: str) -> Json | str:
    """A call's arguments as a dict, or as they are if they are not a JSON object."""
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError):
        return text
    return arguments if isinstance(arguments, dict) else text


def written_arguments(call: Call) -> str:
    if isinstance(call.arguments, str):
        return call.arguments
    return json.dumps(call.arguments, ensure_ascii=False)


def chunks(text: str) -> list[str]:
    size = max(CHUNK_CHARACTERS, len(text) // MOST_CHUNKS)
    if len(text) <= size:  # even short arguments come in parts, as they do from a provider
        size = max(1, (len(text) + 1) // 2)
    return [text[start : start + size] for start in range(0, len(text), size)]


def event(data: Json) -> str:
    """One server-sent event, named after its type if it has one."""
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"
