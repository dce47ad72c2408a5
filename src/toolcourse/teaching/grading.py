"""Grades a class, on every core."""

from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import psutil

from toolcourse.errors import CourseError
from toolcourse.teaching.assignment import Assignment
from toolcourse.teaching.cells import Unreadable
from toolcourse.teaching.download import File, Submission
from toolcourse.teaching.marking import Mark, Marked, Marker
from toolcourse.teaching.sandbox.launcher import Launcher
from toolcourse.teaching.source import Source
from toolcourse.teaching.survey import Survey, Work
from toolcourse.teaching.tampering import suspect_cells

_SUSPICION = "may tamper with the checker"


@dataclass
class Grade:
    submission: Submission
    owed: list[Source]
    notes: list[str]
    marked: dict[str, Marked] = field(default_factory=dict)  # by the name of the source
    complete: bool = True

    @property
    def total(self) -> float | None:
        """None where a number would stand for work that was never run."""
        if not (self.complete and self.marked):
            return None
        return sum(mark.points for marked in self.marked.values() for mark in marked.marks)

    @property
    def learners_notes(self) -> list[str]:
        """A suspicion is for the instructor to weigh first."""
        return [note for note in self.notes if _SUSPICION not in note]

    @property
    def possible(self) -> float:
        return sum(test.points for source in self.owed for test in source.tests)


def grade_class(
    survey: Survey, assignment: Assignment | None, launcher: Launcher
) -> Generator[Grade, None, None]:
    """In the survey's order."""
    files = assignment.encoded_files if assignment else {}
    process = psutil.Process()
    cores = len(process.cpu_affinity() or []) if hasattr(process, "cpu_affinity") else psutil.cpu_count()
    with ThreadPoolExecutor(cores) as pool:
        try:
            markers = {
                name: pool.submit(Marker, source, files, launcher) for name, source in survey.sources.items()
            }
            for name in survey.expected:
                markers[name].result()  # trouble with what one learner alone handed in stops no one else
            yield from pool.map(lambda work: _grade(work, survey, markers), survey.works)
        finally:
            launcher.stopping.set()
            pool.shutdown(cancel_futures=True)


def _grade(work: Work, survey: Survey, markers: dict[str, Future[Marker]]) -> Grade:
    only_other_lessons = work.counted and not set(work.counted) & set(survey.expected)
    names = {*work.counted, *([] if only_other_lessons else survey.expected)}
    grade = Grade(
        work.submission, [source for source in survey.sources.values() if source.name in names], work.notes
    )
    for source in grade.owed:
        if source.name in work.counted:
            _mark(grade, work.counted[source.name], source, markers[source.name])
            if survey.expected and source.name not in survey.expected:
                grade.notes.append(f"most of the class did not hand in {source.name}")
        elif work.has_damaged_notebook or source.name in work.wrong_file_for or not work.counted:
            grade.complete = False
        else:
            grade.notes.append(f"no notebook for {source.name}")
            missing = [Mark(test, False, "No notebook was handed in.") for test in source.tests]
            grade.marked[source.name] = Marked(missing)
    return grade


def _mark(grade: Grade, file: File, source: Source, marker: Future[Marker]) -> None:
    try:
        notebook = file.read()
        grade.marked[source.name] = marked = marker.result().mark(notebook)
    except (Unreadable, CourseError) as reason:
        grade.complete = False
        grade.notes.append(f"{file.name} {reason}" if isinstance(reason, Unreadable) else str(reason))
        return
    place = f"{source.name}: " if len(grade.owed) > 1 else ""
    grade.notes += [place + note for note in marked.stopped]
    if numbers := suspect_cells(notebook, source):
        grade.notes.append(f"{place}{_SUSPICION}, in cell {', '.join(map(str, numbers))}")
