"""Faults of the Pydantic model: it validates with settings that the schema sent to the model has lost."""

from collections.abc import Iterator
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any, get_origin
from uuid import UUID

from pydantic import AliasChoices, AliasPath, BaseModel, RootModel
from pydantic.fields import FieldInfo

from toolcourse.linter.anatomy import Anatomy, is_injected
from toolcourse.linter.findings import Fault
from toolcourse.linter.hints import alternatives, models_within, parts

_NOT_IN_JSON = (date, time, timedelta, Decimal, Enum, UUID, tuple, set, frozenset)


def validation_faults(tool: Anatomy) -> Iterator[Fault]:
    if tool.model and issubclass(tool.model, RootModel):
        yield (
            "unusable-schema",
            (
                "With a RootModel the model is asked for an argument called `root`, but the whole call is "
                "validated as the root value. Use a BaseModel with named fields."
            ),
        )
        return
    for model in models_within(tool.model):
        if not issubclass(model, BaseModel):
            if model is tool.model:
                yield from _version_one(tool)
            continue
        for name, field in model.model_fields.items():
            if is_injected(field.rebuild_annotation()):
                continue
            if model is tool.model:
                yield from _top_level(tool, name, field)
            elif not _accepted_keys(model, name, field):
                yield (
                    "aliased-field",
                    (
                        f"The model is asked for `{name}` in {model.__name__}, but validation looks for it along "
                        "an AliasPath, so the value is refused or lost. Remove the alias."
                    ),
                )
            yield from _strictness(model, name, field)


def _version_one(tool: Anatomy) -> Iterator[Fault]:
    """A Pydantic 1 model keeps its aliases in the schema, as long as they are Python names."""
    for name, field in tool.fields.items():
        if field.alias in tool.arguments:
            if field.field_info.exclude is True:
                yield _excluded(name)
        elif field.alias != name and not is_injected(field.annotation):
            yield _left_out(name)


def _left_out(name: str) -> Fault:
    return "aliased-field", (
        f"Its alias makes LangChain leave `{name}` out of the schema, so the model never sends it. "
        "Remove the alias."
    )


def _excluded(name: str) -> Fault:
    return "schema-and-signature-differ", (
        f"`exclude=True` does not hide `{name}` from the model: it drops the value on the way to the "
        "function. Remove it; to hide an argument, use InjectedToolArg."
    )


def _accepted_keys(model: type[BaseModel], name: str, field: FieldInfo) -> list[Any]:
    alias, config = field.validation_alias or field.alias, model.model_config
    if alias is None or config.get("validate_by_alias") is False:
        return [name]
    choices = alias.choices if isinstance(alias, AliasChoices) else [alias]
    paths = [choice.path if isinstance(choice, AliasPath) else [choice] for choice in choices]
    by_name = config.get("validate_by_name") or config.get("populate_by_name")
    return [path[0] for path in paths if len(path) == 1] + ([name] if by_name else [])


def _top_level(tool: Anatomy, name: str, field: FieldInfo) -> Iterator[Fault]:
    alias = field.validation_alias or field.alias
    accepted = _accepted_keys(tool.model, name, field)
    if alias and name not in tool.arguments and not any(key in tool.arguments for key in accepted):
        yield _left_out(name)
    elif name in tool.arguments and name not in accepted:
        effect = "every call is refused" if field.is_required() else "the default silently takes its place"
        yield (
            "aliased-field",
            (
                f"The model is asked for `{name}`, but validation reads only the alias {alias!r}, so {effect}. "
                "Remove the alias."
            ),
        )
    elif tool.model.model_config.get("serialize_by_alias") and field.serialization_alias not in (None, name):
        yield (
            "aliased-field",
            (
                f"With serialize_by_alias, LangChain loses `{name}` between validation and the function. "
                "Remove the alias or that setting."
            ),
        )
    elif field.exclude and name in tool.arguments:
        yield _excluded(name)
    elif not alias and name not in tool.arguments:
        yield (
            "unreachable-parameter",
            (
                f"LangChain leaves `{name}` out of the schema, because Python does not allow it as a parameter's "
                "name, so the model never sends it. Rename it."
            ),
        )


def _strictness(model: type[BaseModel], name: str, field: FieldInfo) -> Iterator[Fault]:
    own = [item.strict for item in field.metadata if hasattr(item, "strict")]
    if not (own[-1] if own else model.model_config.get("strict")):
        return
    if str in alternatives(field.annotation) or any(hasattr(item, "func") for item in field.metadata):
        return
    decorators = model.__pydantic_decorators__
    if decorators.model_validators or any(
        name in d.info.fields for d in decorators.field_validators.values()
    ):
        return  # The author may convert it there.
    kinds = alternatives(field.annotation) if own else [get_origin(p) or p for p in parts(field.annotation)]
    for kind in kinds:
        if isinstance(kind, type) and issubclass(kind, _NOT_IN_JSON):
            yield (
                "unconverted-argument",
                (
                    f"Strict validation accepts only a Python {kind.__name__} for `{name}`, which a model cannot "
                    "send, so a call with it is refused. Turn strict off for this field."
                ),
            )
            return
