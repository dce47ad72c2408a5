"""Which source a submitted notebook answers, told from its content."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from toolcourse.teaching.cells import Notebook, Unreadable
from toolcourse.teaching.source import Source

_DEFINITION = re.compile(r"^(?:(?:async +)?def +|class +)?(\w+) *[(:=]", re.MULTILINE)


def recognise(
    notebook: Notebook, file_name: str, candidates: Iterable[Source], assigned: list[Source]
) -> Source:
    """By cells that came from the hand-out; failing that, by the names of the answers."""
    traces = {cell.grade_id for cell in notebook.cells} | {cell.text for cell in notebook.cells}
    names = {name for cell in notebook.cells if cell.is_code for name in _DEFINITION.findall(cell.text)}

    def likeness(source: Source) -> tuple[int, bool, int, bool]:
        shared, answers = len(traces & _traces(source)), len(names & source.answer_names)
        if not shared and source not in assigned and 2 * answers <= len(source.answer_names):
            answers = 0
        return (
            shared,
            bool(shared or answers) and source in assigned,
            answers,
            source.name in Path(file_name).stem,
        )

    ranked = sorted(
        ((likeness(source), source) for source in candidates), key=lambda pair: pair[0], reverse=True
    )
    (best, source), *others = ranked
    if not best[0] and "lesson" in notebook.stamp and _is_a_lesson(notebook):
        raise Unreadable("is a lesson, not its exercises")
    if not any(best[:3]) or any(other == best for other, _ in others):
        advice = "" if assigned else " (if it is your own, name it with --assignment)"
        raise Unreadable(f"does not look like any notebook that was set{advice}")
    return source


def _is_a_lesson(notebook: Notebook) -> bool:
    return not any(cell.grade_id for cell in notebook.cells)


@cache
def _traces(source: Source) -> set[str]:
    """Its cells' names, and the text of its tests and its tasks."""
    tests = {test.name for test in source.tests}
    traces = {cell.grade_id for cell in source.blank.cells} | {test.code for test in source.tests}
    traces |= {cell.text for cell in source.blank.cells if cell.grade_id in tests}
    traces |= {cell.text for cell in source.blank.cells if not cell.is_code and re.match(r"## \d", cell.text)}
    return traces - {""}
