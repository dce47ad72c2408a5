"""A source notebook: the one with the answers and the tests, the course's or an instructor's."""

import json
import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from toolcourse import course
from toolcourse.errors import CourseError
from toolcourse.teaching import cells
from toolcourse.teaching.cells import Cell, Notebook
from toolcourse.teaching.release import first_hidden_line, release


@dataclass(frozen=True)
class Test:
    name: str
    points: float
    code: str
    first_hidden_line: int | None


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    notebook: NotebookNode
    own_file: Path | None = None

    @cached_property
    def released(self) -> NotebookNode:
        return release(self.notebook)

    @cached_property
    def solved(self) -> Notebook:
        """The source as if a learner had handed it in."""
        return cells.parse_notebook(json.dumps(self.notebook).encode())

    @cached_property
    def blank(self) -> Notebook:
        return cells.parse_notebook(json.dumps(self.released).encode())

    @cached_property
    def tests(self) -> list[Test]:
        return [
            Test(cell.grade_id, self._marks(cell)["points"], cell.text, first_hidden_line(cell.text))
            for cell in self._code_marked("grade")
        ]

    @cached_property
    def locked(self) -> list[Cell]:
        return [cell for cell in self._code_marked("locked") if not self._marks(cell).get("grade")]

    @cached_property
    def marked_by_hand(self) -> list[str]:
        with_points = [cell for cell in self.solved.cells if {"grade", "task"} & self._flags(cell)]
        return [cell.grade_id for cell in with_points if cell not in self._code_marked("grade")]

    @cached_property
    def calls_check(self) -> bool:
        return any(cells.imports_our_check(cell.text) for cell in self.solved.cells if cell.is_code)

    @cached_property
    def answer_names(self) -> set[str]:
        """What the answer cells define for the tests to use."""
        answers = [cell for cell in self.solved.cells if cell.is_code and "solution" in self._flags(cell)]
        defined = {name for cell in answers for name in cells.names_defined(cell.text)}
        return defined & {name for test in self.tests for name in cells.names_used(test.code)}

    @cached_property
    def starters(self) -> dict[str, str]:
        """For each test, the answer cell above it as it was handed out."""
        answers = {cell.grade_id for cell in self.solved.cells if "solution" in self._flags(cell)}
        starters, latest = {}, ""
        for cell in self.blank.cells:
            latest = cell.text if cell.grade_id in answers else latest
            starters[cell.grade_id] = latest
        return starters

    @cached_property
    def reuses_names(self) -> bool:
        """Whether a cell gives a new meaning to a name that an earlier test uses."""
        tests, tested = self._code_marked("grade"), set()
        for cell in self.solved.cells:
            if cell in tests:
                tested |= cells.names_used(cell.text) - cells.names_defined(cell.text)
            elif cell.is_code and tested & cells.names_defined(cell.text):
                return True
        return False

    def _marks(self, cell: Cell) -> NotebookNode:
        marks: NotebookNode = self.notebook.cells[cell.number - 1].metadata.get("nbgrader", {})
        return marks

    def _flags(self, cell: Cell) -> set[str]:
        return {flag for flag, value in self._marks(cell).items() if value is True}

    def _code_marked(self, flag: str) -> list[Cell]:
        wanted = [cell for cell in self.solved.cells if cell.is_code and flag in self._flags(cell)]
        return [cell for cell in wanted if "solution" not in self._flags(cell)]


@cache
def course_sources() -> dict[str, Source]:
    paths = sorted((course.ROOT / "solutions").glob("[0-9][0-9]_*.ipynb"))
    sources = [Source(path.stem, _read(path)) for path in paths]
    return {source.name: source for source in sources if source.tests}


def only_exercises(source: Source, slugs: Collection[str]) -> Source:
    notebook = NotebookNode(source.notebook)
    kept = (None, *slugs)
    notebook.cells = [c for c in notebook.cells if c.metadata.get("toolcourse", {}).get("exercise") in kept]
    return Source(source.name, notebook)


def own_source(path: Path) -> Source:
    try:
        source = Source(path.stem, _read(path), path)
        _validate(source)
    except (CourseError, cells.Unreadable) as error:
        raise CourseError(f"{path}: {error}") from None
    return source


def _read(path: Path) -> NotebookNode:
    content = path.read_bytes()
    cells.parse_notebook(content)
    try:
        notebook: NotebookNode = nbformat.v4.to_notebook_json(json.loads(content))
    except (ValueError, AttributeError, TypeError):
        raise CourseError("It is damaged. Open it in Jupyter and save it again.") from None
    return notebook


def _validate(source: Source) -> None:
    for number, cell in enumerate(source.notebook.cells, 1):
        marks = cell.metadata.get("nbgrader", {})
        points = marks.get("points")
        counts = isinstance(points, int | float) and 0 <= points < math.inf
        if marks.get("grade") and not (marks.get("grade_id") and counts):
            raise CourseError(f"Cell {number} is graded, so it needs a grade_id and a number of points.")
    for grade_id, count in Counter(cell.grade_id for cell in source.solved.cells).items():
        if grade_id and count > 1:
            raise CourseError(f"{count} cells have the grade_id {grade_id!r}. Give each its own.")
    if not source.tests:
        raise CourseError(
            "No cell is marked as a test. Start from a copy of docs/prices.ipynb: see docs/grading.md."
        )
    _ = source.blank  # finds misplaced delimiters
