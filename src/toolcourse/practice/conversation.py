"""A request and a reply, free of any provider's wire format."""

from dataclasses import dataclass, field
from typing import Any, Literal

Schema = dict[str, Any]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Schema


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any] | str  # a string goes on the wire as it is, even if it is not JSON
    id: str = ""  # the provider numbers new calls


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    text: str = ""
    calls: tuple[Call, ...] = ()
    call_id: str = ""  # of the call that a tool message answers
    is_error: bool = False  # only Anthropic's format carries this


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    tool_choice: Literal["auto", "none", "required"] = "auto"
    forced_tool: str | None = None
    parallel_calls: bool = True
    response_schema: Schema | None = None  # structured output: the reply's text is JSON of this shape


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[Call, ...] = ()
    cut_off: bool = False
    reasons: list[str] = field(default_factory=list)  # plain sentences: why this tool, whence each argument
