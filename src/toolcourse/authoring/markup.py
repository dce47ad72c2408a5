"""Give a solutions notebook its nbgrader metadata, from what its cells say."""

import re
from typing import Any

from nbformat import NotebookNode

from toolcourse.errors import CourseError

_CHECK = re.compile(r'check\(\s*"([^"]+)"')


def mark_exercises(notebook: NotebookNode) -> None:
    """A `## ` section that holds a check cell is an exercise; a cell with solution delimiters is its answer."""
    _fold_starters(notebook)
    for section in _sections(notebook.cells):
        tests = [
            (cell, found[1]) for cell in section if _is_code(cell) and (found := _CHECK.match(cell.source))
        ]
        if not tests:
            continue
        test, slug = tests[0]
        answers = [cell for cell in section if _is_answer(cell)]
        if len(tests) > 1 or len(answers) != 1 or "starter" not in answers[0].metadata.get("toolcourse", {}):
            raise CourseError(
                f"The section of {slug} needs one check cell, and one answer cell that has "
                "### BEGIN SOLUTION in it and a cell tagged `starter` just before it."
            )
        for cell in section:
            cell.metadata.setdefault("toolcourse", {})["exercise"] = slug
        answers[0].metadata["nbgrader"] = _nbgrader(f"{slug}-answer", solution=True)
        test.metadata["nbgrader"] = _nbgrader(slug, grade=True, locked=True, points=1)


def _fold_starters(notebook: NotebookNode) -> None:
    """Move each cell tagged `starter` into the metadata of the answer cell that follows it."""
    kept = []
    for cell, following in zip(notebook.cells, [*notebook.cells[1:], None], strict=True):
        if "starter" not in cell.metadata.get("tags", []):
            kept.append(cell)
        elif following and _is_answer(following):
            following.metadata.setdefault("toolcourse", {})["starter"] = cell.source
        else:
            raise CourseError(f"Put an answer cell straight after this starter:\n{cell.source}")
    notebook.cells = kept


def _sections(cells: list[NotebookNode]) -> list[list[NotebookNode]]:
    sections: list[list[NotebookNode]] = [[]]
    for cell in cells:
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            sections.append([])
        sections[-1].append(cell)
    return sections


def _is_code(cell: NotebookNode) -> bool:
    return bool(cell.cell_type == "code")


def _is_answer(cell: NotebookNode) -> bool:
    return _is_code(cell) and "### BEGIN SOLUTION" in cell.source


def _nbgrader(grade_id: str, **fields: Any) -> dict[str, Any]:
    flags = {"grade": False, "solution": False, "locked": False, "task": False}
    return {"schema_version": 3, "grade_id": grade_id, **flags, **fields}
