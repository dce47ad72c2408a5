"""Definitions that cannot be sent, or that OpenAI or Anthropic answers with a 400."""

import json
import re
from collections.abc import Iterator

from toolcourse.linter.anatomy import Anatomy
from toolcourse.linter.findings import Fault
from toolcourse.linter.hints import json_types, properties, subschemas


def provider_faults(tool: Anatomy) -> Iterator[Fault]:
    if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", tool.name):
        better = re.sub(r"[^a-z0-9_-]+", "_", tool.name.lower()).strip("_")[:64]
        yield (
            "name-that-providers-refuse",
            (
                "Providers refuse the whole request unless a tool's name is 1 to 64 characters from a-z, A-Z, 0-9, "
                "`_` and `-`. Rename it" + (f", for example to `{better}`." if better else ".")
            ),
        )
    for name in tool.arguments:
        if not re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", name):
            yield (
                "name-that-providers-refuse",
                (
                    f"Anthropic refuses the argument name `{name}`. "
                    "Use 1 to 64 characters from a-z, A-Z, 0-9, `_`, `.` and `-`."
                ),
            )
    if message := next(_schema_problems(tool), None):
        yield "unusable-schema", message


def _schema_problems(tool: Anatomy) -> Iterator[str]:
    schema = tool.schema
    try:
        json.dumps(tool.sent, allow_nan=False)
    except (TypeError, ValueError):
        yield (
            "The schema holds a value that JSON cannot carry, such as infinity or a Python type, "
            "so no request can be sent. Use None, text or an ordinary number."
        )
    if schema == {}:
        return
    if not isinstance(schema, dict) or schema.get("type") != "object":
        yield (
            "Providers refuse a schema whose top level is not an object. "
            'Write {"type": "object", "properties": {...}}.'
        )
    if isinstance(tool.source, dict) or isinstance(getattr(tool.tool, "args_schema", None), dict):
        yield from _hand_written_problems(tool)
    if choice := next((key for key in ("anyOf", "oneOf", "allOf") if key in schema), None):
        yield f"Providers refuse `{choice}` at the top of a schema. Move it into an argument, or split the tool."
    for path, inner in subschemas(schema):
        if inner.get("type") in ("array", ["array", "null"]) and "items" not in inner:
            yield (
                f"OpenAI refuses an array with no `items`, as `{path}` is. A tuple of fixed length makes one: "
                "use a list with an item type, or separate arguments."
            )
        if tool.sent.get("strict") and "object" in json_types({"type": inner.get("type")}):
            optional = set(properties(inner)) - set(inner.get("required", ()))
            if optional or inner.get("additionalProperties") is not False:
                yield (
                    'OpenAI refuses a strict schema unless each object has "additionalProperties": false and '
                    "requires all its keys. Mend it, or remove `strict`."
                )


def _hand_written_problems(tool: Anatomy) -> Iterator[str]:
    from jsonschema import Draft202012Validator  # type: ignore[import-untyped]

    for error in Draft202012Validator(Draft202012Validator.META_SCHEMA).iter_errors(tool.schema):
        where = ".".join(map(str, error.absolute_path))
        yield f"Providers refuse this JSON schema: at `{where}`, {error.message[:200]}. Mend that entry."
    for name in tool.schema.get("required", ()):
        if name not in tool.arguments:
            yield f"The schema requires `{name}` but does not define it. Add it to `properties`."
