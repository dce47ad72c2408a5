"""Follows each argument from the schema to the function, as LangChain passes it."""

import dataclasses
from collections.abc import Iterator
from datetime import date, time, timedelta
from enum import Enum
from functools import partial
from inspect import Parameter
from pathlib import PurePath
from typing import Any, get_args

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager
from langchain_core.callbacks.manager import BaseRunManager
from langchain_core.tools import InjectedToolCallId
from langchain_core.tools.base import _is_directly_injected_arg_type
from pydantic.fields import FieldInfo

from toolcourse.linter.anatomy import VARIADIC, Anatomy, Body, hints_config, is_injected
from toolcourse.linter.findings import Fault
from toolcourse.linter.hints import alternatives, is_model, json_types, parts

_PYTHON_TYPES: dict[str, set[Any]] = {
    "string": {str},
    "integer": {int, float},
    "number": {float, int},
    "boolean": {bool},
    "array": {list, tuple, set},
    "object": {dict},
}
_PLAIN = (str, int, float, bool, list, dict)


def parameter_faults(tool: Anatomy) -> Iterator[Fault]:
    # A subclass that is only async must still define `_run`, and usually just raises there.
    working = [body for body in tool.bodies if not body.only_raises]
    for body in working or tool.bodies:
        if tool.single_input:
            yield from _single_input(tool, body)
            continue
        # One fault a name: a reserved name also looks like a mismatch, but renaming it is the cure.
        for name in dict.fromkeys([*body.parameters, *_passed(tool)]):
            checks = (_reserved, _unreachable, _injection, _mismatch, _conversion, _default)
            if fault := next(filter(None, (check(tool, body, name) for check in checks)), None):
                yield fault


def _passed(tool: Anatomy) -> list[str]:
    """The keywords that a full call passes, without the stand-ins that Pydantic adds to a schema."""
    return [name for name in (tool.fields if tool.model else tool.arguments) if not name.startswith("v__")]


def _hint(tool: Anatomy, body: Body, name: str) -> Any:
    return body.named[name].annotation if name in body.named else _field_hint(tool, name)


def _field_hint(tool: Anatomy, name: str) -> Any:
    return getattr(tool.fields.get(name), "annotation", Any)


def _is_langchains_own(hint: Any) -> bool:
    kinds = (BaseCallbackManager, BaseCallbackHandler, BaseRunManager)
    return hint is Any or any(isinstance(part, type) and issubclass(part, kinds) for part in parts(hint))


def _reserved(tool: Anatomy, body: Body, name: str) -> Fault | None:
    parameter, hint, passed = body.named.get(name), _hint(tool, body, name), name in _passed(tool)
    required = parameter is not None and parameter.default is Parameter.empty
    if name in ("self", "cls") and required and next(iter(body.parameters)) == name and hint is Any:
        return "unbound-method", (
            f"The tool was made from a method that has no object yet, so a call has no `{name}` to run on. "
            "Take @tool off the method, make the object, then use StructuredTool.from_function(obj.method)."
        )
    effect = ""
    if name == "self" and passed:
        effect = "every call raises TypeError"
    elif name == "config" and tool.wraps_function and name != body.config_name:
        if hints_config(hint) and (passed or required):
            return "reserved-parameter", (
                "LangChain fills `config` only when its hint is exactly RunnableConfig, with no `| None`. "
                "As it stands the function never receives it. Write `config: RunnableConfig`."
            )
        if passed or (is_injected(hint) and not hints_config(hint)):
            effect = "the value never reaches the function"
    elif name == "run_manager":
        never_filled = required and tool.wraps_function
        if passed or never_filled or (parameter and not _is_langchains_own(hint)):
            effect = "the model's value never reaches the function"
    elif name == "callbacks" and parameter:
        if tool.wraps_function and (passed or not _is_langchains_own(hint)):
            effect = "the function receives a callback manager in place of the model's value"
        elif not tool.wraps_function and not passed and (required or not _is_langchains_own(hint)):
            effect = "the model is never told of it"
    elif name == "runtime" and passed and not _is_directly_injected_arg_type(hint):
        if name in tool.arguments:
            effect = "an agent puts its own ToolRuntime in place of the model's value"
    elif name in ("args", "kwargs") and parameter and f"v__{name}" in tool.arguments:
        effect = f"the model is asked for `v__{name}`, which the function does not take"
    elif name in ("model_extra", "model_fields_set") and name in tool.fields:
        effect = "the function receives Pydantic's own attribute in place of the model's value"
    elif name in ("func", "executor_or_config") and passed and not tool.wraps_function:
        effect = "ainvoke raises TypeError" if len(tool.bodies) == 1 else ""
    if not effect:
        return None
    return "reserved-parameter", f"LangChain takes the name `{name}` for itself, so {effect}. Rename it."


def _unreachable(tool: Anatomy, body: Body, name: str) -> Fault | None:
    parameter = body.parameters.get(name)
    if parameter is None:
        return None
    if parameter.kind is Parameter.POSITIONAL_ONLY and name in _passed(tool):
        return "unreachable-parameter", (
            f"`{name}` is positional-only, but LangChain passes every argument by name, "
            "so a call raises TypeError. Remove the `/`, or wrap the function in one that has none."
        )
    if parameter.kind in VARIADIC and name in tool.arguments:
        star = "*" if parameter.kind is Parameter.VAR_POSITIONAL else "**"
        if body.takes_any_keyword and set(body.named) & set(tool.arguments) and not _reads(body, name):
            return "exposed-parameter", (
                f"The model is offered `{star}{name}` as an argument called `{name}`, "
                "which the function never reads. Remove it."
            )
        return "unreachable-parameter", (
            f"The model is offered `{star}{name}` as one argument called `{name}`, and its values are never "
            "unpacked. Name each parameter, or take a list. If a decorator wraps the function, "
            "give its wrapper @functools.wraps."
        )
    if name.startswith("_") and name in body.named and name not in _passed(tool):
        supplied = is_injected(parameter.annotation) or name == body.config_name
        if parameter.default is Parameter.empty and not supplied and not _wrapper_supplies(body, name):
            return "unreachable-parameter", (
                f"Pydantic leaves a name that starts with `_` out of the schema, so `{name}` is never passed "
                "and a call raises TypeError. Remove the underscore."
            )
    return None


def _reads(body: Body, name: str) -> bool:
    return (
        not body.nodes
        or any(getattr(node, "id", None) == name for node in body.nodes)
        or (name in getattr(getattr(body.inner, "__code__", None), "co_cellvars", ()))
    )


def _injection(tool: Anatomy, body: Body, name: str) -> Fault | None:
    if name not in body.named:
        return None
    hint = body.named[name].annotation
    if hints_config(hint) and name != body.config_name and name not in _passed(tool):
        required = body.named[name].default is Parameter.empty
        return "broken-injection" if required else "ignored-default", (
            f"LangChain never fills `{name}`, because its hint is not exactly RunnableConfig. "
            f"Write `{name}: RunnableConfig`."
        )
    if name in tool.arguments and not is_injected(hint) and any(map(is_injected, parts(hint))):
        return "broken-injection", (
            f"LangChain sees the injection marker only on the outside of a hint, so the model chooses `{name}`. "
            "Put `| None` inside: Annotated[str | None, InjectedToolArg]."
        )
    if (is_injected(hint) or hints_config(hint)) and name in tool.arguments:
        cure = (
            "Hint it as exactly RunnableConfig, and leave it out of the args_schema (a subclass needs one)."
            if hints_config(hint)
            else "Give the field in args_schema the same hint as the parameter."
        )
        return "exposed-parameter", f"`{name}` is for your code to fill, yet the model is offered it. {cure}"
    if not is_injected(hint) or name in tool.fields or (tool.tool and tool.tool.args_schema is None):
        return None
    is_call_id = any(m is InjectedToolCallId or isinstance(m, InjectedToolCallId) for m in get_args(hint))
    if tool.model and not tool.fields:
        cause = "LangChain passes nothing at all when args_schema has no fields"
    elif is_call_id:
        if tool.model and name == "tool_call_id":
            return None
        cause = "LangChain looks for InjectedToolCallId in a Pydantic args_schema"
    elif getattr(tool.model, "model_config", {}).get("extra") == "forbid":
        cause = "args_schema forbids extra keys, injected ones too"
    elif _is_directly_injected_arg_type(hint) and not tool.wraps_function:
        cause = "an agent looks for it in the args_schema of a subclass, not in `_run`"
    else:
        return None
    return "broken-injection", (
        f"`{name}` never arrives: {cause}. Add it to a Pydantic args_schema, with the same hint."
    )


def _mismatch(tool: Anatomy, body: Body, name: str) -> Fault | None:
    rule, parameter = "schema-and-signature-differ", body.named.get(name)
    if parameter is None:
        if name not in _passed(tool) or body.takes_any_keyword:
            return None
        return rule, (
            f"The schema has `{name}` but the function does not take it, so a call with it raises TypeError. "
            "Give both the same names."
        )
    required = parameter.default is Parameter.empty
    if name in _passed(tool):
        filled = name in tool.fields and name not in ("args", "kwargs")
        optional = name in tool.arguments and name not in (tool.schema.get("required") or ())
        if required and optional and not filled and name != body.config_name:
            return rule, (
                f"The schema lets the model leave out `{name}` and nothing fills it in, so such a call raises "
                "TypeError. Require it in the schema, or give the parameter a default."
            )
        return None
    hint = parameter.annotation
    if is_injected(hint) or name in (body.config_name, "run_manager", "callbacks"):
        return None
    if _wrapper_supplies(body, name):
        return None
    if required:
        return rule, (
            f"The function needs `{name}` but the schema does not have it, so every call raises TypeError. "
            "Add it to the schema."
        )
    bound = isinstance(body.function, partial) and name in body.function.keywords
    is_setting = not isinstance(parameter.default, (*_PLAIN, tuple, Enum, FieldInfo, type(None)))
    if bound or is_setting or name.startswith("_"):
        return None
    return rule, (
        f"The function takes `{name}` but the schema does not have it, so the model cannot set it and the "
        "default is always used. Add it to the schema, or remove the parameter."
    )


def _wrapper_supplies(body: Body, name: str) -> bool:
    """Whether a decorator seems to pass this itself, as one that opens a database does."""
    wrapper = getattr(body.function, "__code__", None)
    if wrapper is None or not hasattr(body.function, "__wrapped__"):
        return False
    kinds = alternatives(body.named[name].annotation)
    leads = next(iter(body.parameters)) == name and not any(kind in _PLAIN for kind in kinds)
    return leads or any(c == name or (isinstance(c, tuple) and name in c) for c in wrapper.co_consts)


def _is_rich(kind: Any) -> bool:
    """Whether plain JSON data cannot stand in for this class."""
    if not isinstance(kind, type) or issubclass(kind, _PLAIN):
        return False
    rich = (date, time, timedelta, Enum, PurePath)
    return is_model(kind) or dataclasses.is_dataclass(kind) or issubclass(kind, rich)


def _conversion(tool: Anatomy, body: Body, name: str) -> Fault | None:
    if name not in body.named or name not in _passed(tool):
        return None
    hint = body.named[name].annotation
    rich = next(filter(_is_rich, parts(hint)), None)
    if rich and not tool.model and not {str, dict, Any} & set(alternatives(hint)):
        return "unconverted-argument", (
            f"Only a Pydantic args_schema converts arguments, and this tool has none, so `{name}` arrives "
            f"as plain JSON data and not as {rich.__name__}. Give the tool a Pydantic args_schema."
        )
    return _type_mismatch(name, _arrives_as(tool, name), hint)


def _arrives_as(tool: Anatomy, name: str) -> list[Any]:
    if tool.model:
        return alternatives(_field_hint(tool, name))
    return [kind for each in json_types(tool.arguments[name]) for kind in _PYTHON_TYPES.get(each, [Any])]


def _type_mismatch(name: str, given: list[Any], hint: Any) -> Fault | None:
    wanted = alternatives(hint)
    if not given or not wanted or not all(kind in _PLAIN or _is_rich(kind) for kind in wanted):
        return None
    if not all(kind in (*_PLAIN, tuple, set) or is_model(kind) or kind is date for kind in given):
        return None
    if any(issubclass(g, w) or {g, w} == {int, float} for g in given for w in wanted):
        return None
    if all(map(is_model, given + wanted)) or (list in wanted and {tuple, set} & set(given)):
        return None  # Near enough that the function may well work.
    arrives, expected = (" or ".join(sorted(kind.__name__ for kind in side)) for side in (given, wanted))
    return "schema-and-signature-differ", (
        f"By the schema `{name}` arrives as {arrives}, but the function expects {expected}, and nothing "
        "converts it. Give both the same type."
    )


def _default(tool: Anatomy, body: Body, name: str) -> Fault | None:
    if name not in body.named or name not in tool.arguments:
        return None
    own, told = body.named[name].default, tool.arguments[name]
    if isinstance(own, FieldInfo) and not tool.model and not own.is_required():
        return "unconverted-argument", (
            f"When the model leaves out `{name}`, the function receives the Field(...) object itself. "
            "Use a plain default, or give the tool a Pydantic args_schema."
        )
    kinds = json_types(told)
    if isinstance(told.get("default"), str) and told["default"] and tool.model and kinds:
        is_text = isinstance(getattr(tool.fields.get(name), "default", None), str)
        if is_text and "string" not in kinds and not getattr(tool.fields[name], "validate_default", False):
            return "unconverted-argument", (
                f"When the model leaves out `{name}`, the function receives the text {told['default']!r}. "
                "Field's first argument is the default: if this describes it, write Field(description=...)."
            )
    if type(own) in (str, int, float, bool) and "default" in told and told["default"] != own:
        return "ignored-default", (
            f"`{name}` defaults to {told['default']!r} in the schema and {own!r} in the function, and only the "
            f"{'schema' if tool.model else 'function'}'s is used. Make them the same."
        )
    return None


def _single_input(tool: Anatomy, body: Body) -> Iterator[Fault]:
    """`Tool` passes exactly one value, by position."""
    filled = (body.config_name, "callbacks")
    own = [p for name, p in body.parameters.items() if name not in filled]
    takes_one = bool(own) and own[0].kind not in (Parameter.KEYWORD_ONLY, Parameter.VAR_KEYWORD)
    needs_more = any(p.default is Parameter.empty and p.kind not in VARIADIC for p in own[1:])
    if own and own[0].name in ("self", "cls") and (fault := _reserved(tool, body, own[0].name)):
        yield fault
    elif not takes_one or needs_more or len(tool.arguments) != 1:
        yield (
            "schema-and-signature-differ",
            (
                "`Tool` passes exactly one value, by position, which does not fit this function or its schema, "
                "so a call fails. Use @tool or StructuredTool.from_function."
            ),
        )
    elif fault := _type_mismatch(own[0].name, _arrives_as(tool, _passed(tool)[0]), own[0].annotation):
        yield fault
