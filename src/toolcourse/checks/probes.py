"""Ways for a check to try an answer, and to say what was tried and what came back."""

import asyncio
import inspect
import logging
import math
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from typing import Any, Self
from unittest.mock import patch

from langchain_core.messages import BaseMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import ValidationError

from toolcourse.checks.exercise import NotStarted, NotYet
from toolcourse.checks.watchdog import Endless

_SHOWN_CHARACTERS = 240
_HINTS: dict[str | None, str] = {"string": " str", "integer": " int", "number": " float", "boolean": " bool"}


@dataclass(frozen=True)
class Outcome:
    """One try. Each method states a demand, and raises NotYet with `advice` if it is not met."""

    tried: str
    result: Any = None
    error: BaseException | None = None

    @property
    def value(self) -> Any:
        """What came back. Asking for it demands that nothing was raised."""
        return self.returned().result

    @property
    def text(self) -> str:
        return str(self.value.text if isinstance(self.value, BaseMessage) else self.value)

    def require(self, holds: object, advice: str) -> Self:
        if not holds:
            came = f"raised {describe_error(self.error)}" if self.error else f"returned {brief(self.result)}"
            raise NotYet(f"{self.tried} {came}", advice)
        return self

    def returned(self, advice: str = "") -> Self:
        return self.require(self.error is None, advice)

    def raised(self, kind: type[BaseException] | tuple[type[BaseException], ...], advice: str) -> Self:
        return self.require(isinstance(self.error, kind), advice)

    def equals(self, expected: object, advice: str = "") -> Self:
        """Numbers need only be close."""
        value = self.returned(advice).value
        if isinstance(value, int | float) and isinstance(expected, int | float):
            same = math.isclose(value, expected, abs_tol=1e-9)
        else:
            same = value == expected
        return self.require(same, f"Expected {brief(expected)}. {advice}".strip())

    def mentions(self, *parts: object, advice: str = "") -> Self:
        """In any letter case."""
        text = self.returned(advice).text.casefold()
        missing = [repr(str(part)) for part in parts if str(part).casefold() not in text]
        return self.require(not missing, f"It does not mention {' or '.join(missing)}. {advice}".strip())


@contextmanager
def logged(name: str) -> Iterator[list[logging.LogRecord]]:
    """What the logger `name` is told meanwhile, in place of its own handlers."""
    logbook = BufferingHandler(capacity=100)
    with patch.object(logging.getLogger(name), "handlers", [logbook]):
        yield logbook.buffer


def attempt(tried: str, job: Callable[[], Any]) -> Outcome:
    """Run `job`, awaiting its result if need be. `tried` is the code as the learner would type it."""
    try:
        result = job()
        return Outcome(tried, asyncio.run(_awaited(result)) if inspect.isawaitable(result) else result)
    except NotYet:
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, NotImplementedError) and not error.args:  # a starter's placeholder
            raise NotStarted from None
        if isinstance(error, AttributeError) and isinstance(error.obj, Endless):
            raise error.obj from None  # async LangChain takes it for a reply
        return Outcome(tried, error=error)


def invoke(answer: BaseTool, arguments: dict[str, Any]) -> Outcome:
    return attempt(f"{answer.name}.invoke({brief(arguments)})", lambda: answer.invoke(arguments))


def call(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Outcome:
    shown = [*map(brief, arguments), *(f"{name}={brief(value)}" for name, value in keywords.items())]
    tried = f"{getattr(function, '__name__', 'your_function')}({', '.join(shown)})"
    return attempt(tried, lambda: function(*arguments, **keywords))


def require(holds: object, *lines: str) -> None:
    if not holds:
        raise NotYet(*lines)


def description_of(answer: BaseTool) -> str:
    return str(convert_to_openai_tool(answer)["function"].get("description", ""))


def arguments_of(answer: BaseTool) -> dict[str, dict[str, Any]]:
    """The schema of each argument as the model gets it."""
    return dict(convert_to_openai_tool(answer)["function"]["parameters"].get("properties", {}))


def required_of(answer: BaseTool) -> list[str]:
    return list(convert_to_openai_tool(answer)["function"]["parameters"].get("required", []))


def require_arguments(answer: BaseTool, **json_types: str | None) -> None:
    """The model is offered exactly these arguments, each with its JSON type unless that is None."""
    offered = arguments_of(answer)
    require(
        set(offered) == set(json_types),
        f"The model is offered the arguments {list(offered)}.",
        f"The task asks for {list(json_types) or 'none'}.",
    )
    for name, wanted in json_types.items():
        got = [option["type"] for option in offered[name].get("anyOf", [offered[name]]) if "type" in option]
        require(
            wanted is None or wanted in got,
            f"The model is told that `{name}` has {'the type ' + ' or '.join(got) if got else 'no type'}.",
            f"It should be told {wanted!r}, and it learns that from the type hint{_HINTS.get(wanted, '')}.",
        )


def require_lint_clean(tools: Sequence[BaseTool], *advice_rules: str) -> None:
    """The linter finds no error, and no advice under the named rules."""
    from toolcourse.linter import lint

    for finding in lint(tools):
        if finding.level == "error" or finding.rule in advice_rules:
            raise NotYet(f"{finding.tool}: {finding.message}")


def brief(value: object) -> str:
    """A value as a learner would recognise it, on one short line."""
    return _clip(_sketch(value))


def describe_error(error: BaseException) -> str:
    if isinstance(error, ValidationError):
        faults = (": ".join(filter(None, (".".join(map(str, f["loc"])), f["msg"]))) for f in error.errors())
        return _clip(f"ValidationError: {'; '.join(faults)}")
    return _clip(f"{type(error).__name__}: {' '.join(str(error).split())}".removesuffix(": "))


def _sketch(value: object) -> str:
    if isinstance(value, BaseTool):
        return value.name
    if isinstance(value, BaseMessage):
        calls = [request["name"] for request in getattr(value, "tool_calls", [])]
        return f"{type(value).__name__}({f'asks for {calls}' if calls else repr(str(value.text))})"
    if type(value) is list:
        return f"[{', '.join(map(_sketch, value[:50]))}]"
    if type(value) is dict:
        return "{" + ", ".join(f"{key!r}: {_sketch(item)}" for key, item in value.items()) + "}"
    if hasattr(value, "bind_tools"):
        return "model"
    return value.__name__ if inspect.isroutine(value) else repr(value)


def _clip(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}..."


async def _awaited(result: Awaitable[Any]) -> Any:
    return await result
