"""Store the notebooks' outputs and regenerate exercises/. A second run changes no byte."""

import hashlib
import re
from collections import Counter
from pathlib import Path
from typing import Any

import nbformat
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from nbval.plugin import get_sanitize_patterns  # type: ignore[import-untyped]

from toolcourse import course
from toolcourse.authoring.execution import execute
from toolcourse.authoring.learner_copy import learner_copy
from toolcourse.authoring.markup import mark_exercises
from toolcourse.errors import CourseError

# What varies from run to run, and the stand-in for it. nbval reads the same file.
VARYING = Path(__file__).with_name("varying.cfg")
_CELL_METADATA = ("tags", "nbgrader", "toolcourse")


def refresh(lesson: str) -> None:
    _store_outputs(course.notebook_path("notebooks", lesson))
    source = course.notebook_path("solutions", lesson)
    if source.exists():
        _write(learner_copy(_store_outputs(source)), course.notebook_path("exercises", lesson))


def _store_outputs(path: Path) -> NotebookNode:
    notebook: NotebookNode = nbformat.read(path, as_version=4)
    if path.parent.name == "solutions":
        mark_exercises(notebook)
    try:
        execute(notebook)
    except CellExecutionError as error:
        raise CourseError(f"{path.parent.name}/{path.name} was left as it was.\n{error}") from None
    _tidy(notebook, path.stem)
    _write(notebook, path)
    return notebook


def _tidy(notebook: NotebookNode, lesson: str) -> None:
    notebook.nbformat_minor = 5
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
        "toolcourse": {"lesson": lesson},
    }
    stand_ins = get_sanitize_patterns(VARYING.read_text(encoding="utf-8"))
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        # An answer's id comes from its name: the learner's copy shares it.
        name = cell.metadata.get("nbgrader", {}).get("grade_id", cell.source)
        seen[name] += 1
        cell.id = hashlib.sha256(f"{seen[name]}{name}".encode()).hexdigest()[:8]
        cell.metadata = {key: cell.metadata[key] for key in _CELL_METADATA if cell.metadata.get(key)}
        if cell.cell_type == "code":
            for output in cell.outputs:
                if output.output_type == "error":
                    output.traceback = [f"{output.ename}: {output.evalue}"]
            cell.outputs = nbformat.from_dict(_steadied(cell.outputs, stand_ins))


def _steadied(value: Any, stand_ins: list[tuple[str, str]]) -> Any:
    if isinstance(value, dict):
        return {
            key: item if key == "image/png" else _steadied(item, stand_ins) for key, item in value.items()
        }
    if isinstance(value, list):
        return [_steadied(item, stand_ins) for item in value]
    if isinstance(value, str):
        for pattern, stand_in in stand_ins:
            value = re.sub(pattern, stand_in, value)
    return value


def _write(notebook: NotebookNode, path: Path) -> None:
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
