"""A tool taken apart: what the model is told, what validates a call, and what then runs.

However the tool was built, the rules see these three and compare them.
"""

import ast
import inspect
import textwrap
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from inspect import Parameter
from types import SimpleNamespace
from typing import Any, get_type_hints

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool, Tool
from langchain_core.tools.base import _is_injected_arg_type
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_core.utils.pydantic import get_fields

from toolcourse.linter.hints import alternatives, is_model, properties

VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def is_injected(hint: Any) -> bool:
    """LangChain's own test, so that the two cannot disagree."""
    return _is_injected_arg_type(hint)


def innermost(function: Any) -> Any:
    """The function that the author wrote, under any partials, decorators and callable objects."""
    function = inspect.unwrap(function)
    if isinstance(function, partial):
        return innermost(function.func)
    if inspect.isroutine(function) or isinstance(function, type):
        return function
    return innermost(function.__call__)


class Body:
    """One function that a call may reach."""

    def __init__(self, function: Any, *, awaited: bool = False) -> None:
        self.function, self.awaited = function, awaited
        self.inner = innermost(function)
        signature = inspect.signature(function)
        with suppress(ValueError):
            outer = inspect.signature(function, follow_wrapped=False)
            if not any(p.kind in VARIADIC for p in outer.parameters.values()):
                signature = outer  # A wrapper with parameters of its own takes only those.
        self.parameters = {
            name: p.replace(annotation=self._resolve(p.annotation))
            for name, p in signature.parameters.items()
        }
        self.returns = self._resolve(signature.return_annotation)
        self.named = {name: p for name, p in self.parameters.items() if p.kind not in VARIADIC}
        self.takes_any_keyword = any(p.kind is Parameter.VAR_KEYWORD for p in self.parameters.values())

    def _resolve(self, hint: Any) -> Any:
        if hint is Parameter.empty:
            return Any
        holder = SimpleNamespace(__annotations__={"hint": hint})
        try:
            return get_type_hints(holder, getattr(self.inner, "__globals__", {}), include_extras=True)["hint"]
        except Exception:  # A quoted hint is any expression, and its names may be out of reach.
            return Any

    @cached_property
    def config_name(self) -> str | None:
        """LangChain fills the first parameter that is hinted as exactly RunnableConfig."""
        for name, parameter in self.named.items():
            if getattr(parameter.annotation, "__origin__", parameter.annotation) is RunnableConfig:
                return name
        return None

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """The function's own syntax, without that of functions defined in it. Empty if there is no source."""
        try:
            definition = ast.parse(textwrap.dedent(inspect.getsource(self.inner))).body[0]
        except (OSError, TypeError, SyntaxError):
            return []
        if not isinstance(definition, ast.FunctionDef | ast.AsyncFunctionDef):
            return []
        nodes: list[ast.AST] = list(definition.body)
        for node in nodes:
            if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                nodes += ast.iter_child_nodes(node)
        return nodes

    @property
    def only_raises(self) -> bool:
        statements = (node for node in self.nodes if not isinstance(node, ast.Expr))
        return isinstance(next(statements, None), ast.Raise)


@dataclass
class Anatomy:
    source: Any
    name: str
    tool: BaseTool | None = None
    sent: dict[str, Any] = field(default_factory=dict)  # Name, description and parameters.
    failure: str = ""  # Why nothing can be sent.
    model: Any = None  # The Pydantic class that validates a call.
    bodies: list[Body] = field(default_factory=list)

    @property
    def description(self) -> str:
        return str(self.sent.get("description") or "").strip()

    @property
    def schema(self) -> Any:
        return self.sent.get("parameters", {})

    @cached_property
    def arguments(self) -> dict[str, dict[str, Any]]:
        return properties(self.schema)

    @property
    def fields(self) -> dict[str, Any]:
        return dict(get_fields(self.model)) if self.model else {}

    @property
    def wraps_function(self) -> bool:
        """Whether a call passes through LangChain's own `_run` on its way to the author's function."""
        return type(self.tool)._run in (StructuredTool._run, Tool._run) if self.tool else False

    @property
    def single_input(self) -> bool:
        return isinstance(self.tool, Tool)


def take_apart(source: Any) -> Anatomy:
    name = getattr(source, "name", None) if isinstance(source, BaseTool) else None
    anatomy = Anatomy(source, name if name is not None else _likely_name(source))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            anatomy.tool = _as_tool(source)
            definition = convert_to_openai_tool(anatomy.tool or source)
            if definition["type"] == "function":
                anatomy.sent = dict(definition.get("function", definition))
                anatomy.name = str(anatomy.sent.get("name", ""))
        except Exception as error:  # Building a schema runs the author's own types and annotations.
            anatomy.failure = str(error).strip().partition("\n")[0] or type(error).__name__
    if anatomy.tool:
        anatomy.model = anatomy.tool.args_schema if is_model(anatomy.tool.args_schema) else None
        for function, awaited in _functions(anatomy):
            with suppress(TypeError, ValueError):  # Some built-in functions have no signature.
                anatomy.bodies.append(Body(function, awaited=awaited))
    return anatomy


def _likely_name(source: Any) -> str:
    if isinstance(source, dict):
        return str(source.get("name") or source.get("title") or source.get("type") or "(no name)")
    return str(getattr(innermost(source), "__name__", "(no name)"))


def _as_tool(source: Any) -> BaseTool | None:
    """A plain function becomes the tool that an agent makes of it. A class or a dict is only a schema."""
    if isinstance(source, BaseTool):
        return source
    if isinstance(source, dict | type):
        return None
    description = inspect.getdoc(source) or ""
    if inspect.iscoroutinefunction(source):
        return StructuredTool.from_function(coroutine=source, description=description)
    return StructuredTool.from_function(source, description=description)


def _functions(anatomy: Anatomy) -> list[tuple[Any, bool]]:
    tool: Any = anatomy.tool
    if anatomy.wraps_function:
        return [(f, awaited) for f, awaited in ((tool.func, False), (tool.coroutine, True)) if f]
    has_own_arun = type(tool)._arun not in (BaseTool._arun, StructuredTool._arun, Tool._arun)
    return [(tool._run, False), *([(tool._arun, True)] if has_own_arun else [])]


def hints_config(hint: Any) -> bool:
    return RunnableConfig in alternatives(hint)
