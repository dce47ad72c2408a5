"""What OpenAI's two formats share: tools, output schemas, their rules, and the shape of an error."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import Field

from toolcourse.practice.conversation import Request, Schema, Tool
from toolcourse.practice.wire import rules
from toolcourse.practice.wire.shared import Json, Refusal, Shape

MOST_TOOLS = 128
LONGEST_NAME = 64

Mode = Literal["auto", "none", "required"]


class Function(Shape):
    name: str
    description: str | None = None
    parameters: Json | None = None
    strict: bool | None = None


class OutputSchema(Shape):
    name: str = ""
    body: Json | None = Field(None, alias="schema")
    strict: bool | None = None


def read_tool(function: Function, where: str) -> Tool:
    name, schema = function.name, function.parameters or {"type": "object", "properties": {}}
    if not rules.NAME_CHARACTERS.fullmatch(name):
        raise Refusal(
            f"Invalid '{where}.name': string does not match pattern '^[a-zA-Z0-9_-]+$'. {rules.MEND_NAME}",
            f"{where}.name",
        )
    if len(name) > LONGEST_NAME:
        raise Refusal(
            f"Invalid '{where}.name': string too long. The maximum length is {LONGEST_NAME}, "
            f"but it has {len(name)} characters. {rules.MEND_LONG_NAME}",
            f"{where}.name",
        )
    if schema.get("type", "object") != "object":
        raise Refusal(
            f"Invalid schema for function '{name}': the schema must be of type 'object'. "
            + rules.MEND_SCHEMA,
            f"{where}.parameters",
        )
    if function.strict:
        _check_strict(schema, f"function '{name}'", f"{where}.parameters")
    return Tool(name, function.description or "", schema)


def read_output_schema(kind: str, output: OutputSchema, where: str) -> Schema | None:
    if kind == "text":
        return None
    schema = output.body or {"type": "object"}
    if output.strict:
        _check_strict(schema, f"response_format '{output.name}'", where)
    return schema


def check_tools(request: Request) -> None:
    if len(request.tools) > MOST_TOOLS:
        raise Refusal(
            f"Invalid 'tools': array too long. The maximum length is {MOST_TOOLS}, "
            f"but it has {len(request.tools)} tools. To mend it, bind only the tools that the question needs.",
            "tools",
        )
    if request.tool_choice == "required" and not request.tools:
        raise Refusal(
            "Invalid value for 'tool_choice': 'tool_choice' is only allowed when 'tools' are specified. "
            + rules.MEND_NO_TOOLS,
            "tool_choice",
        )
    if mend := rules.mend_for_forced_tool(request):
        raise Refusal(
            f"Invalid value for 'tool_choice': no function named '{request.forced_tool}' is in 'tools'. {mend}",
            "tool_choice",
        )


def error(refusal: Refusal) -> Json:
    kind, code = {429: ("requests", "rate_limit_exceeded")}.get(
        refusal.status, ("server_error" if refusal.status >= 500 else "invalid_request_error", None)
    )
    return {"error": {"message": str(refusal), "type": kind, "param": refusal.param, "code": code}}


def _check_strict(schema: Schema, owner: str, param: str) -> None:
    for context, part in _objects(schema, ()):
        start = f"Invalid schema for {owner}: In context={context},"
        if part.get("additionalProperties") is not False:
            raise Refusal(
                f"{start} 'additionalProperties' is required to be supplied and to be false. "
                "To mend it, list the object's keys and forbid others, or turn strict off.",
                param,
            )
        listed = part.get("required")
        required = set(map(str, listed)) if isinstance(listed, list) else set()
        if missing := [key for key in _members(part, "properties") if key not in required]:
            raise Refusal(
                f"{start} 'required' must include every key in properties. Missing '{missing[0]}'. "
                "To mend it, require the key and allow null for it, or turn strict off.",
                param,
            )


def _objects(schema: Any, context: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Schema]]:
    """Every part of a schema that describes an object, with the path to it."""
    if not isinstance(schema, dict):
        return
    kinds = schema.get("type")
    if kinds == "object" or (isinstance(kinds, list) and "object" in kinds):
        yield context, schema
    yield from _objects(schema.get("items"), (*context, "items"))
    for keyword in ("properties", "$defs", "definitions", "anyOf"):
        for key, member in _members(schema, keyword).items():
            yield from _objects(member, (*context, keyword, key))


def _members(schema: Schema, keyword: str) -> Json:
    members = schema.get(keyword)
    if isinstance(members, list):
        return {str(index): member for index, member in enumerate(members)}
    return members if isinstance(members, dict) else {}
