"""Runs every rule."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from langchain_core.tools import BaseTool, BaseToolkit
from pydantic import BaseModel

from toolcourse.errors import CourseError
from toolcourse.linter.anatomy import Anatomy, take_apart
from toolcourse.linter.findings import RULES, Fault, Finding, Findings
from toolcourse.linter.parameters import parameter_faults
from toolcourse.linter.providers import provider_faults
from toolcourse.linter.running import running_faults
from toolcourse.linter.toolbox import toolbox_faults
from toolcourse.linter.validation import validation_faults
from toolcourse.linter.wording import wording_faults


def as_tools(given: Any) -> list[Any]:
    if isinstance(given, BaseToolkit):
        given = given.get_tools()
    if isinstance(given, Mapping) and given and all(map(_runs, given.values())):
        given = given.values()
    is_many = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping | BaseModel)
    tools = list(given) if is_many else [given]
    for tool in tools:
        if isinstance(tool, type) and issubclass(tool, BaseTool):
            raise CourseError(f"{tool.__name__} is a class. Make a tool of it: lint({tool.__name__}()).")
        if not (_runs(tool) or isinstance(tool, dict)):
            raise CourseError(
                f"lint() takes a tool or a list of tools, but was given a value of type {type(tool).__name__}. "
                "Pass the tool itself, not its name, its result or a model."
            )
    return tools


def _runs(value: Any) -> bool:
    return isinstance(value, BaseTool) or callable(value)


def review(tools: Sequence[Any], toolboxes: Iterable[Sequence[Any]]) -> Findings:
    """Check each tool alone, then each toolbox: some of those tools, offered together."""
    anatomies = {id(tool): take_apart(tool) for tool in tools}
    faults = [(tool, fault) for tool in anatomies.values() for fault in _own_faults(tool)]
    for toolbox in toolboxes:
        members = [anatomies[id(tool)] for tool in toolbox]
        faults += toolbox_faults([member for member in members if member.sent])
    found = {}
    for tool, (rule, message) in faults:
        level, lesson = RULES[rule]
        found[id(tool), rule, message] = Finding(
            tool.name, rule, level, f"{message} See lesson {lesson}.", tool.source
        )
    return Findings(sorted(found.values(), key=lambda finding: finding.level != "error"))


def _own_faults(tool: Anatomy) -> Iterator[Fault]:
    if tool.failure:
        yield (
            "unusable-schema",
            (
                f"LangChain cannot describe this tool to a model: {tool.failure[:200].rstrip('.')}. A tool needs a "
                "name, and arguments that JSON can carry. Mark other arguments with InjectedToolArg, and write "
                "ToolRuntime with no `| None`."
            ),
        )
    if not tool.sent:  # Either that failed, or it is a provider's built-in tool.
        return
    yield from provider_faults(tool)
    if isinstance(tool.schema, dict) and isinstance(tool.schema.get("required", []), list):
        yield from parameter_faults(tool)
    for rules in (validation_faults, running_faults, wording_faults):
        yield from rules(tool)
