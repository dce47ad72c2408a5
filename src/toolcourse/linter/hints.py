"""Reading type hints, Pydantic models and JSON schemas."""

from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from langchain_core.utils.pydantic import get_fields, is_basemodel_subclass


def alternatives(hint: Any) -> list[Any]:
    """The classes that a hint allows, without None, metadata or type arguments."""
    origin = get_origin(hint)
    if origin is Annotated:
        return alternatives(get_args(hint)[0])
    if origin in (Union, UnionType):
        return [each for option in get_args(hint) for each in alternatives(option)]
    return [] if hint is NoneType else [origin or hint]


def parts(hint: Any) -> Iterator[Any]:
    """The hint, and every hint within it."""
    yield hint
    for inner in get_args(hint)[: 1 if get_origin(hint) is Annotated else None]:
        yield from parts(inner)


def is_model(hint: Any) -> bool:
    return isinstance(hint, type) and is_basemodel_subclass(hint)


def models_within(model: Any) -> list[Any]:
    """The Pydantic model, then each one nested in it."""
    found = [model] if model else []
    for each in found:
        for field in get_fields(each).values():
            found += dict.fromkeys(p for p in parts(field.annotation) if is_model(p) and p not in found)
    return found


def subschemas(schema: Any, path: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """The JSON schema and each one within it, with a path such as `lines[].sku`."""
    if not isinstance(schema, dict):
        return
    yield path, schema
    for name, inner in properties(schema).items():
        yield from subschemas(inner, f"{path}.{name}" if path else name)
    for key in ("anyOf", "oneOf", "allOf"):
        for inner in schema[key] if isinstance(schema.get(key), list) else ():
            yield from subschemas(inner, path)
    yield from subschemas(schema.get("items"), f"{path}[]")
    yield from subschemas(schema.get("additionalProperties"), f"{path}.*")


def properties(schema: Any) -> dict[str, dict[str, Any]]:
    found = schema.get("properties") if isinstance(schema, dict) else None
    if not isinstance(found, dict):
        return {}
    return {str(name): inner if isinstance(inner, dict) else {} for name, inner in found.items()}


def json_types(schema: Any) -> set[str]:
    """The JSON types that a schema names, without null."""
    kinds = [inner.get("type") for path, inner in subschemas(schema) if not path]
    listed = [each for kind in kinds for each in (kind if isinstance(kind, list) else [kind])]
    return {kind for kind in listed if isinstance(kind, str)} - {"null"}
