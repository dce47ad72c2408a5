"""The cells of a notebook file, read as leniently as Jupyter reads them, and the names in their code."""

import ast
import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any


class Unreadable(Exception):
    """The message completes a sentence about a file, as in "is empty"."""


@dataclass(frozen=True)
class Cell:
    number: int
    is_code: bool
    text: str
    grade_id: str = ""


@dataclass(frozen=True)
class Notebook:
    cells: list[Cell]
    stamp: dict[str, Any]  # metadata.toolcourse


def parse_notebook(content: bytes) -> Notebook:
    if not content.strip():
        raise Unreadable("is empty")
    try:
        document = json.loads(content, strict=False)
        cells = [_cell(number, cell) for number, cell in enumerate(document["cells"], 1)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Unreadable("is not a Jupyter notebook, or is damaged") from None
    if not any(cell.is_code and cell.text for cell in cells):
        raise Unreadable("holds no code")
    return Notebook(cells, _metadata(document, "toolcourse"))


def tidy(text: str) -> str:
    return text.replace("\r\n", "\n").lstrip("\n").rstrip()


def _cell(number: int, cell: dict[str, Any]) -> Cell:
    grade_id = str(_metadata(cell, "nbgrader").get("grade_id", ""))
    return Cell(number, cell["cell_type"] == "code", tidy("".join(cell["source"])), grade_id)


def _metadata(holder: dict[str, Any], key: str) -> dict[str, Any]:
    match holder:
        case {"metadata": dict(metadata)} if isinstance(metadata.get(key), dict):
            return dict(metadata[key])
    return {}


@lru_cache(maxsize=512)
def _statements(code: str) -> list[ast.stmt]:
    """Of the instructor's code only: a submission is never parsed outside its sandbox."""
    python = "\n".join(line for line in code.splitlines() if not line.startswith(("%", "!")))
    try:
        return [] if code.startswith("%%writefile") else ast.parse(python).body
    except SyntaxError:
        return []


def names_defined(code: str) -> set[str]:
    names = set()
    for statement in _statements(code):
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(statement.name)
        elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            names |= {
                node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)
            }
    return names


def names_used(code: str) -> set[str]:
    return {
        node.id
        for statement in _statements(code)
        for node in ast.walk(statement)
        if isinstance(node, ast.Name)
    }


def imports_our_check(code: str) -> bool:
    return any(
        isinstance(statement, ast.ImportFrom)
        and (statement.module or "").startswith("toolcourse")
        and any(alias.name in ("check", "*") for alias in statement.names)
        for statement in _statements(code)
    )
