"""Takes the answers and hidden tests out of a notebook in nbgrader's format."""

import re

from nbformat import NotebookNode

from toolcourse.authoring.learner_copy import learner_copy
from toolcourse.errors import CourseError

_DELIMITER = re.compile(r"\W*(BEGIN|END)\s+(SOLUTION|HIDDEN\s+TESTS?|MARK\s+SCHEME)\W*", re.IGNORECASE)
_INLINE_DELIMITER = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
_STUBS = {"code": ["# YOUR CODE HERE", "raise NotImplementedError()"]}


def release(source: NotebookNode) -> NotebookNode:
    for number, cell in enumerate(source.cells, 1):
        try:
            _released_text(cell)
        except ValueError as error:
            raise CourseError(f"Cell {number} {error}.") from None
    notebook = learner_copy(source)
    notebook.metadata.pop("widgets", None)  # stored output
    for cell in notebook.cells:
        marks = cell.metadata.get("nbgrader", {})
        if "starter" not in cell.metadata.get("toolcourse", {}):
            cell.source = _released_text(cell)
        if (marks.get("locked") or marks.get("grade")) and not marks.get("solution"):
            cell.metadata.update(editable=False, deletable=False)
    return notebook


def first_hidden_line(code: str) -> int | None:
    return next((number for number, line in enumerate(code.splitlines(), 1) if _delimiter(line)), None)


def _delimiter(line: str) -> tuple[bool, str] | None:
    """Whether the line opens a region, and the region's kind."""
    found = _DELIMITER.fullmatch(line) or _INLINE_DELIMITER.search(line)
    return (found[1].upper() == "BEGIN", found[2].split()[0].upper()) if found else None


def _released_text(cell: NotebookNode) -> str:
    marks = cell.metadata.get("nbgrader", {})
    stub = _STUBS.get(cell.cell_type, ["YOUR ANSWER HERE"])
    kept, inside, stubbed = [], None, False
    for line in cell.source.split("\n"):
        found = _delimiter(line)
        if found is None:
            kept += [] if inside else [line]
            continue
        opens, kind = found
        if inside != (None if opens else kind):
            raise ValueError(f"has {line.strip()!r} out of place: each BEGIN needs its END")
        if kind == "SOLUTION" and not marks.get("solution"):
            raise ValueError("holds a solution: mark it as an answer cell, as in docs/prices.ipynb")
        if kind == "HIDDEN" and not marks.get("grade"):
            raise ValueError("holds hidden tests: mark it as a test cell, as in docs/prices.ipynb")
        inside = kind if opens else None
        if inside == "SOLUTION":
            indent = line[: len(line) - len(line.lstrip())]
            kept += [indent + text for text in stub]
            stubbed = True
    if inside:
        raise ValueError("has a BEGIN line with no END line")
    return "\n".join(stub if marks.get("solution") and not stubbed else kept)
