"""Marks one notebook: the learner's cells, then the tests of the source."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from toolcourse.errors import CourseError
from toolcourse.teaching.cells import Cell, Notebook, Unreadable
from toolcourse.teaching.sandbox.launcher import Launcher
from toolcourse.teaching.sandbox.session import Lost, Reply, Session
from toolcourse.teaching.source import Source, Test

# The course's checks keep time themselves, step by step, and some start other programs.
_CELL_LIMITS_FOR_A_CHECK = 9
MOST_CELLS = 2000

Step = Cell | Test


@dataclass(frozen=True)
class Mark:
    test: Test
    passed: bool
    message: str = ""
    mistake: str = ""  # none if it was not tried

    @property
    def points(self) -> float:
        return self.test.points if self.passed else 0


@dataclass
class Marked:
    marks: list[Mark] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # of the learner's own cells
    stopped: list[str] = field(default_factory=list)  # cells that had to be left out


class Marker:
    def __init__(self, source: Source, files: dict[str, str], launcher: Launcher) -> None:
        self.source, self._files, self._launcher = source, files, launcher
        self._tests_in_place = source.own_file is not None and source.reuses_names
        self._rehearse()

    def mark(self, notebook: Notebook) -> Marked:
        """A cell that hangs or crashes takes its process with it, so the rest is run again without it."""
        if len(notebook.cells) > MOST_CELLS:
            raise Unreadable(f"has more than {MOST_CELLS} cells")
        lost: dict[Step, str] = {}
        steps = list(self._steps(notebook))
        deadline = time.monotonic() + self._launcher.limits.notebook_seconds
        while True:
            with self._launcher.session(self._files) as session:
                if marked := self._attempt(session, steps, lost, deadline):
                    if notebook is self.source.solved:
                        self._launcher.preload(list(session.ask({}, 60).imported))
                    marked.marks = [self._unless_untouched(mark, notebook) for mark in marked.marks]
                    return marked

    def _unless_untouched(self, mark: Mark, notebook: Notebook) -> Mark:
        """The faults of a starter are not the learner's mistakes."""
        starter = self.source.starters[mark.test.name]
        return (
            replace(mark, mistake="") if starter and any(c.text == starter for c in notebook.cells) else mark
        )

    def _rehearse(self) -> None:
        """Prove that full marks can be had here, and have what that imports loaded for the class."""
        for in_place in dict.fromkeys([self._tests_in_place, self.source.own_file is not None]):
            self._tests_in_place = in_place
            try:
                marked = self.mark(self.source.solved)
            except Unreadable as error:
                raise CourseError(f"The source of {self.source.name} {error}.") from None
            failed = [mark for mark in marked.marks if not mark.passed]
            if not failed:
                return
        causes = "\n".join([*marked.errors[:3], f"{failed[0].test.name}: {failed[0].message}"])
        raise CourseError(
            f"The solutions of {self.source.name} fail their own tests, so no learner could pass.\n{causes}\n"
            "Name any data file or earlier exercise that they need beside them, or raise --cell-seconds."
        )

    def _steps(self, notebook: Notebook) -> Iterator[Step]:
        waiting = {test.name: test for test in self.source.tests}
        released = {cell.text: cell.grade_id for cell in self.source.blank.cells if cell.grade_id in waiting}
        released |= {test.code: test.name for test in self.source.tests}
        locked = {cell.grade_id: cell for cell in self.source.locked}
        code = [cell for cell in notebook.cells if cell.is_code]
        present = {cell.grade_id for cell in code} | {cell.text for cell in code}
        yield from (cell for cell in locked.values() if not {cell.grade_id, cell.text} & present)
        for cell in code:
            if cell.grade_id in locked:
                yield Cell(cell.number, True, locked.pop(cell.grade_id).text)
            elif cell.text not in released and _does_something(cell.text):
                yield cell
            name = cell.grade_id if cell.grade_id in waiting else released.get(cell.text)
            if self._tests_in_place and name in waiting:
                yield waiting.pop(name)
        yield from waiting.values()

    def _attempt(
        self, session: Session, steps: list[Step], lost: dict[Step, str], deadline: float
    ) -> Marked | None:
        marked = Marked()
        for step in steps:
            if time.monotonic() > deadline:
                raise Unreadable(
                    f"was still running after {session.limits.notebook_seconds:g} seconds in all"
                )
            try:
                if isinstance(step, Test):
                    marked.marks.append(self._test(session, step, lost.get(step)))
                elif step in lost:
                    marked.errors.append(f"Cell {step.number} {lost[step]}, so it was left out.")
                    marked.stopped.append(f"cell {step.number} {lost[step]}")
                elif not (reply := self._run(session, step)).passed:
                    marked.errors.append(f"Cell {step.number} stopped at {reply.message}")
            except Lost as reason:
                lost[step] = str(reason)
                return None
        return marked

    def _run(self, session: Session, step: Step) -> Reply:
        is_test = isinstance(step, Test)
        code = step.code if isinstance(step, Test) else step.text
        calls_check = is_test and self.source.calls_check
        allowance = _CELL_LIMITS_FOR_A_CHECK if calls_check and "check(" in code else 1
        request = {"code": code, "is_test": is_test, "calls_check": calls_check}
        return session.ask(request, session.limits.cell_seconds * allowance)

    def _test(self, session: Session, test: Test, why_lost: str | None) -> Mark:
        if why_lost:
            return Mark(test, False, f"While it was tested, your code {why_lost}.", why_lost)
        reply = self._run(session, test)
        hidden = test.first_hidden_line
        if reply.passed:
            return Mark(test, True, "" if hidden else reply.message)
        if hidden and not 0 < reply.line < hidden:
            # Any message could quote the test, or what it passed to the learner's code.
            return Mark(test, False, "A hidden test failed.", f"hidden test, line {reply.line} of its cell")
        line = "".join(test.code.splitlines()[reply.line - 1 : reply.line]).strip()
        if reply.mistake == "AssertionError":
            return Mark(test, False, f"{line}\n{reply.message}", line)
        return Mark(test, False, reply.message, reply.mistake)


def _does_something(code: str) -> bool:
    return any(line.strip() and not line.lstrip().startswith("#") for line in code.splitlines())
