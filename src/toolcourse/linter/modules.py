"""Imports a Python file, finds its tools, and says where each is written."""

import ast
import importlib.util
import inspect
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from langchain_core.runnables import Runnable, RunnableBinding
from langchain_core.tools import BaseTool

from toolcourse.errors import CourseError
from toolcourse.linter.anatomy import innermost
from toolcourse.linter.findings import Finding
from toolcourse.linter.review import review

_DEEPEST_NESTING = 4


def lint_file(path: Path) -> tuple[int, list[tuple[str, Finding]]]:
    """The number of tools in the file, and each finding with its `file:line`."""
    if not path.is_file() or path.suffix != ".py":
        raise CourseError(f"{path} is not a Python file. Give a .py file; in a notebook, call lint(tools).")
    with _imported(path) as module:
        search = _Search(module)
        lines = _assignment_lines(path)
        findings = review([tool for tool, _ in search.found.values()], search.toolboxes())
        placed = [(_place(f.source, path, lines.get(search.found[id(f.source)][1], 1)), f) for f in findings]
    placed.sort(key=lambda pair: pair[0])
    return len(search.found), [(f"{file}:{line}", finding) for (file, line), finding in placed]


@contextmanager
def _imported(path: Path) -> Iterator[ModuleType]:
    """Import the file as its own project would, so that sibling and relative imports work."""
    file = path.resolve()
    root, names = file.parent, [] if file.stem == "__init__" else [file.stem]
    while (root / "__init__.py").is_file() and root != root.parent:
        root, names = root.parent, [root.name, *names]
    name = ".".join(names)
    if name in sys.modules:  # A file called types.py must not replace the real one.
        name += "_linted"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader  # True of every .py file.
    module = importlib.util.module_from_spec(spec)
    modules, search_path, arguments = set(sys.modules), sys.path[:], sys.argv
    sys.path[:0], sys.argv, sys.modules[name] = [str(root), os.getcwd()], [str(path)], module
    try:
        try:
            with redirect_stdout(sys.stderr):
                spec.loader.exec_module(module)
        except (Exception, SystemExit) as error:
            raise CourseError(_import_failure(path, error)) from None
        yield module
    finally:
        sys.path[:], sys.argv = search_path, arguments
        # The next file may have neighbours of the same names.
        for added in set(sys.modules) - modules:
            home = Path(getattr(sys.modules[added], "__file__", None) or "")
            if added == name or home.is_relative_to(root / added.partition(".")[0]) or home.parent == root:
                del sys.modules[added]


def _import_failure(path: Path, error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if Path(frame.filename) == path.resolve()]
    line = lines[-1] if lines else getattr(error, "lineno", None) or 1
    return (
        f"{path}:{line}: importing the file raised {type(error).__name__}: {error}\n"
        'lint imports a file to see its tools. Mend this, or move the code under `if __name__ == "__main__":`.'
    )


class _Search:
    """The tools that a module's names lead to: directly, or in a list, dict, class, object or agent."""

    def __init__(self, module: ModuleType) -> None:
        self.found: dict[int, tuple[Any, str]] = {}  # With the name that led to each.
        self._module = module
        self._lists: list[list[Any]] = []
        self._visited: dict[int, Any] = {}
        for name, value in list(vars(module).items()):
            if not name.startswith("__"):
                self._visit(value, name, 0)

    def toolboxes(self) -> list[list[Any]]:
        """Each list is offered to a model as one, and so are the tools that are in no list."""
        listed = {id(tool) for tools in self._lists for tool in tools}
        return [*self._lists, [tool for tool, _ in self.found.values() if id(tool) not in listed]]

    def _visit(self, value: Any, name: str, depth: int) -> None:
        if isinstance(value, BaseTool) or _is_definition(value):
            self.found.setdefault(id(value), (value, name))
            return
        if depth > _DEEPEST_NESTING or isinstance(value, str | int | float) or id(value) in self._visited:
            return
        self._visited[id(value)] = value
        members = self._members(value)
        tools = [member for member in members if isinstance(member, BaseTool) or _is_definition(member)]
        if isinstance(value, list | tuple) and (tools or name.lower().endswith("tools")):
            tools = [
                m for m in members if inspect.isroutine(m) or isinstance(m, BaseTool) or _is_definition(m)
            ]
        if tools:
            self._lists.append(tools)
        for tool in tools:
            self.found.setdefault(id(tool), (tool, name))
        for member in members:
            self._visit(member, name, depth + 1)

    def _members(self, value: Any) -> list[Any]:
        if isinstance(value, dict):
            return list(value.values())
        if isinstance(value, list | tuple):
            return list(value)
        if isinstance(value, RunnableBinding):  # A model with tools bound keeps only their schemas.
            known = {getattr(tool, "name", None) for tool, _ in self.found.values()}
            bound = filter(_is_definition, value.kwargs.get("tools", ()))
            return [tool for tool in bound if tool.get("function", tool).get("name") not in known]
        if isinstance(value, Runnable):  # An agent, or its node of tools.
            nodes = [getattr(node, "bound", None) for node in getattr(value, "nodes", {}).values()]
            return [*getattr(value, "tools_by_name", {}).values(), *filter(None, nodes)]
        owner = value if isinstance(value, type) else type(value)
        if owner.__module__ != self._module.__name__:
            return []
        if value is owner and issubclass(owner, BaseTool):
            return self._instance_of(owner)
        return list(getattr(value, "__dict__", {}).values())

    def _instance_of(self, tool_class: type[BaseTool]) -> list[BaseTool]:
        """A subclass that the module never instantiates is still checked, if its class names it."""
        made = any(isinstance(value, tool_class) for value in self._reachable())
        fields = tool_class.model_fields
        if (
            made
            or inspect.isabstract(tool_class)
            or any(fields[f].is_required() for f in ("name", "description"))
        ):
            return []
        return [tool_class.model_construct()]  # Runs none of the author's set-up code.

    def _reachable(self) -> Iterator[Any]:
        for value in vars(self._module).values():
            yield from value if isinstance(value, list | tuple) else [value]


def _is_definition(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if isinstance(value.get("function"), dict):
        return value.get("type") == "function"
    return "name" in value and any(isinstance(value.get(key), dict) for key in ("parameters", "input_schema"))


def _assignment_lines(path: Path) -> dict[str, int]:
    lines: dict[str, int] = {}
    for statement in ast.parse(path.read_bytes()).body:
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                lines[node.id] = node.lineno
            elif isinstance(node, ast.alias):
                lines[node.asname or node.name] = node.lineno
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                lines[node.name] = node.lineno
                break
    return lines


def _place(tool: Any, path: Path, named_at: int) -> tuple[str, int]:
    """Where the tool's function is written, if that is in this project; else where the file names it."""
    function = getattr(tool, "func", None) or getattr(tool, "coroutine", None) or getattr(tool, "_run", tool)
    with suppress(AttributeError):
        code = innermost(function).__code__
        home = Path(code.co_filename)
        if home == path.resolve():
            return str(path), code.co_firstlineno
        if home.is_file() and "site-packages" not in home.parts and home.is_relative_to(Path.cwd()):
            return str(home.relative_to(Path.cwd())), code.co_firstlineno
    return str(path), named_at
