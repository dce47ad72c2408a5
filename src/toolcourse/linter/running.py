"""Faults in how the function is run, and in what it hands back."""

import ast
import inspect
import re
from collections.abc import Iterator
from typing import get_type_hints

from toolcourse.linter.anatomy import Anatomy, Body
from toolcourse.linter.findings import Fault
from toolcourse.linter.hints import alternatives

_NO_PAIR = (ast.Constant, ast.JoinedStr, ast.Dict, ast.List, ast.ListComp, ast.DictComp)


def running_faults(tool: Anatomy) -> Iterator[Fault]:
    if tool.tool is None:
        return
    if tool.wraps_function:
        yield from _wrapped_function(tool)
    for body in tool.bodies:
        if message := _why_it_never_runs(tool, body):
            yield "body-never-runs", message
        elif tool.tool.response_format == "content_and_artifact" and _returns_no_pair(body):
            yield (
                "missing-artifact",
                (
                    'With response_format="content_and_artifact" every return must be a pair, or the call raises '
                    "ValueError. Write `return text, artifact`, with None where there is no artifact."
                ),
            )


def _wrapped_function(tool: Anatomy) -> Iterator[Fault]:
    function = getattr(tool.tool, "func", None) or getattr(tool.tool, "coroutine", None)
    if function is None:
        yield "body-never-runs", "The tool has no function, so every call fails. Pass func= or coroutine=."
        return
    try:
        get_type_hints(function)
    except Exception:  # An agent makes the same call, and a quoted hint is any expression.
        yield (
            "not-for-agents",
            (
                "The tool works in a loop of your own, but create_agent raises when it cannot read the function's "
                "type hints: those of a partial or a callable object, or ones that name something not imported. "
                "Wrap it in an ordinary function."
            ),
        )


def _why_it_never_runs(tool: Anatomy, body: Body) -> str:
    wrapper = getattr(body.function, "__code__", None) if hasattr(body.function, "__wrapped__") else None
    is_async = inspect.iscoroutinefunction(body.function) or inspect.iscoroutinefunction(body.inner)
    if wrapper and not inspect.iscoroutinefunction(body.function):
        # A decorator may drive the coroutine itself, with asyncio.run or the like.
        is_async = is_async and not re.search("run|sync|result|portal", " ".join(wrapper.co_names))
    if is_async and not body.awaited:
        cure = "Name the method `_arun`."
        if tool.wraps_function:
            cure = "Pass it as coroutine=, and make any decorator's wrapper async too."
        return f"The function is async but is never awaited, so the model gets a coroutine object. {cure}"
    if not wrapper and (inspect.isgeneratorfunction(body.inner) or inspect.isasyncgenfunction(body.inner)):
        return "The function yields, so the model gets a generator object. Collect the items and return text."
    if body.awaited and not is_async and not wrapper and _returns_plain_value(body):
        return "The function is awaited but is not async, so ainvoke raises TypeError. Write `async def`."
    return ""


def _returned(body: Body) -> list[ast.expr]:
    return [node.value or ast.Constant(None) for node in body.nodes if isinstance(node, ast.Return)]


def _returns_plain_value(body: Body) -> bool:
    if any(isinstance(value, _NO_PAIR) for value in _returned(body)):
        return True
    return not body.only_raises and alternatives(body.returns) in (
        [str],
        [int],
        [float],
        [bool],
        [list],
        [dict],
    )


def _returns_no_pair(body: Body) -> bool:
    values = _returned(body)
    sizes = {
        len(value.elts)
        for value in values
        if isinstance(value, ast.Tuple) and not any(isinstance(item, ast.Starred) for item in value.elts)
    }
    if sizes:
        return sizes != {2} or any(isinstance(value, _NO_PAIR) for value in values)
    return _returns_plain_value(body)
