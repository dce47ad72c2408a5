"""A tool as the model receives it."""

import html
import json
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

from toolcourse.display.markup import (
    CLEAR_ROW,
    GREEN,
    Picture,
    as_json,
    card,
    clip,
    code,
    escape,
    printable,
)

_LIMITS = {
    "minimum": "at least {}",
    "exclusiveMinimum": "more than {}",
    "maximum": "at most {}",
    "exclusiveMaximum": "less than {}",
    "multipleOf": "a multiple of {}",
    "minLength": "length at least {}",
    "maxLength": "length at most {}",
    "minItems": "length at least {}",
    "maxItems": "length at most {}",
    "pattern": "matches {}",
    "format": "format {}",
}
_CELL = '<td style="text-align:left;vertical-align:top;padding:3px 18px 3px 0">'


class Argument(NamedTuple):
    name: str
    type: str
    need: str
    description: str


def draw_tools(definitions: list[dict[str, Any]]) -> Picture:
    """Draw definitions that are in OpenAI's format."""
    pictures = [_draw_tool(definition) for definition in definitions]
    return Picture("".join(p.html for p in pictures), "\n\n".join(p.text for p in pictures))


def _draw_tool(definition: dict[str, Any]) -> Picture:
    function = definition.get("function", definition)
    name = clip(str(function.get("name", definition.get("type"))))
    description = clip(str(function.get("description") or "(no description)"), 2000, 40)
    arguments = list(_arguments(function.get("parameters", {})))
    sent = clip(json.dumps(definition, indent=2, ensure_ascii=False, default=repr), 20_000, 1000)
    page = (
        f"<small>tool</small> <b>{code(name)}</b>"
        f'<div style="margin:4px 0">{escape(description)}</div>{_table(arguments)}'
        "<details><summary><small>The JSON that the model receives</small></summary>"
        f'<pre style="background:transparent;margin:4px 0">{html.escape(printable(sent), quote=False)}</pre>'
        "</details>"
    )
    lines = [f"Tool: {name}", textwrap.indent(description, "  ")]
    lines += [
        f"  - {a.name} ({a.type}; {a.need})" + (f": {a.description}" if a.description else "")
        for a in arguments
    ] or ["  No arguments."]
    return Picture(card(page, GREEN), printable("\n".join(lines)))


def _table(arguments: list[Argument]) -> str:
    if not arguments:
        return "<div><i>No arguments.</i></div>"
    rows = [[f"<b>{title}</b>" for title in ("Argument", "Type", "Needed?", "Description")]]
    rows += [[code(a.name), escape(a.type), escape(a.need), escape(a.description or "–")] for a in arguments]
    body = "".join(CLEAR_ROW + "".join(f"{_CELL}{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f'<table style="margin:4px 0">{body}</table>'


def _options(schema: Any) -> list[dict[str, Any]]:
    """The schema and each alternative within it."""
    if not isinstance(schema, dict):
        return []
    inner = [*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())]
    return [schema, *(option for each in inner for option in _options(each))]


def _arguments(schema: Any, path: str = "") -> Iterator[Argument]:
    for option in _options(schema):
        for key, inner in (option.get("properties") or {}).items():
            name = f"{path}.{key}" if path else str(key)
            facts = inner if isinstance(inner, dict) else {}
            if key in (option.get("required") or ()):
                need = "required"
            else:
                need = f"default {as_json(facts['default'])}" if "default" in facts else "optional"
            description = next((str(o["description"]) for o in _options(inner) if o.get("description")), "")
            yield Argument(clip(name), clip(_type(inner)), clip(need), clip(description))
            yield from _arguments(inner, name)
        yield from _arguments(option.get("items"), f"{path}[]")
        yield from _arguments(option.get("additionalProperties"), f"{path}.*")


def _type(schema: Any) -> str:
    if not isinstance(schema, dict):
        return "any type"
    kind = schema.get("type", "object" if "properties" in schema else "any type")
    if "const" in schema:
        words = f"always {as_json(schema['const'])}"
    elif "enum" in schema:
        words = "one of " + ", ".join(map(as_json, schema["enum"]))
    elif options := schema.get("anyOf") or schema.get("oneOf"):
        words = " or ".join(map(_type, options))
    elif "allOf" in schema:
        words = " and ".join(map(_type, schema["allOf"]))
    elif "prefixItems" in schema:
        words = f"array [{', '.join(map(_type, schema['prefixItems']))}]"
    elif inner := schema.get("items") or _values(schema):
        each = _type(inner)
        words = f"{'array' if 'items' in schema else 'object'} of " + (f"({each})" if " " in each else each)
    else:
        words = " or ".join(map(str, kind)) if isinstance(kind, list) else str(kind)
    limits = [phrase.format(schema[key]) for key, phrase in _LIMITS.items() if key in schema]
    return ", ".join([words, *limits, *(["no repeats"] if schema.get("uniqueItems") else [])])


def _values(schema: dict[str, Any]) -> Any:
    values = schema.get("additionalProperties")
    return values if isinstance(values, dict) and "properties" not in schema else None
