"""`assign` and `grade`, from start to finish."""

import sys
from contextlib import closing
from pathlib import Path

from toolcourse import course
from toolcourse.errors import CourseError
from toolcourse.teaching import results
from toolcourse.teaching.assignment import MANIFEST, Assignment, find_assignment
from toolcourse.teaching.download import open_download
from toolcourse.teaching.gradebook import read_gradebook
from toolcourse.teaching.gradescope import write_autograder
from toolcourse.teaching.grading import grade_class
from toolcourse.teaching.handout import refuse_to_overwrite, write_handout
from toolcourse.teaching.marking import Marker
from toolcourse.teaching.matching import Filled, fill_gradebook
from toolcourse.teaching.reports import Reports
from toolcourse.teaching.sandbox.launcher import Launcher
from toolcourse.teaching.sandbox.limits import Limits
from toolcourse.teaching.source import course_sources
from toolcourse.teaching.survey import Survey, survey

_CANNOT_CONFINE = """\
This system cannot keep a submission away from your files, so nothing was graded. That takes Linux with Landlock.
Grade on Linux (on Windows, in WSL 2), or on Gradescope (`toolcourse assign --gradescope`).
Or, on a machine with nothing to lose, add --unconfined."""
_REMARKS_SHOWN = 15
# run.py's environment is not on the user's PATH.
_PROGRAM = (
    "python run.py" if Path(sys.prefix).resolve() == (course.ROOT / ".venv").resolve() else "toolcourse"
)


def assign(words: list[str], out: Path, limits: Limits, *, gradescope: bool) -> None:
    assignment = find_assignment(words)
    refuse_to_overwrite(out)
    with Launcher(limits, assignment.own_files) as launcher:
        for source in assignment.sources:
            marker = Marker(source, assignment.encoded_files, launcher)  # fails now, not after the deadline
            if source.own_file:
                _try_unanswered(marker)
    write_handout(assignment, out.absolute())
    tests = [test for source in assignment.sources for test in source.tests]
    print(f"Hand out {out}. Exercises: {len(tests)}. Points: {sum(test.points for test in tests):g}.")
    print(f'To grade it: {_PROGRAM} grade DOWNLOAD.zip --assignment "{out}" --out results')
    _name_what_is_marked_by_hand(assignment)
    if gradescope:
        archive = out.absolute().with_name(f"{out.absolute().name}-gradescope.zip")
        write_autograder(assignment, limits, archive)
        print(f"Upload {archive} to Gradescope. It holds the solutions, so keep it from the class.")


def _try_unanswered(marker: Marker) -> None:
    source = marker.source
    free = [mark.test.name for mark in marker.mark(source.blank).marks if mark.passed]
    if len(free) == len(source.tests):
        raise CourseError(
            f"{source.own_file} earns full marks with nothing answered. A test must raise to fail: use `assert`."
        )
    if free:
        print(f"Passed with nothing answered, so free points: {', '.join(free)} in {source.name}.")


def grade(
    download: Path,
    out: Path,
    limits: Limits,
    *,
    words: list[str] | None,
    gradebook: Path | None,
    column: str | None,
    confined: bool,
) -> None:
    if out.resolve() == download.resolve():
        raise CourseError("The results would be mixed in with the submissions. Choose another --out.")
    for place in (out.resolve(), *out.resolve().parents):
        if (place / MANIFEST).is_file() and (place / "exercises").is_dir():
            raise CourseError(
                f"{place} is a hand-out, so the class could see the marks. Choose another --out."
            )
    if column and not gradebook:
        raise CourseError("--column names a column of the gradebook. Give --gradebook too.")
    assignment = find_assignment(words) if words else None
    book = read_gradebook(gradebook, column) if gradebook else None
    names = [*course_sources(), *(source.name for source in (assignment.sources if assignment else []))]
    ours = [out, *([gradebook] if gradebook else []), *(assignment.own_files if assignment else [])]
    with (
        open_download(download, names, ours) as submissions,
        Launcher(limits, [download, *ours], confined=confined) as launcher,
    ):
        if confined and not launcher.confines_files:
            raise CourseError(_CANNOT_CONFINE)
        if not launcher.confines_network:
            reach = (
                "the network: this system allows no network namespace"
                if confined
                else "your files and network"
            )
            print(f"Submissions can reach {reach}.", file=sys.stderr)
        found = survey(submissions, assignment)
        with results.replacing(out) as folder, closing(grade_class(found, assignment, launcher)) as grades:
            reports = Reports(folder, found)
            for done, learners_grade in enumerate(grades, 1):
                reports.add(learners_grade)
                _show_progress(done, len(submissions))
            graded = [row.grade for row in reports.rows]
            filled = fill_gradebook(book, graded, found.expected, folder / results.IMPORT) if book else None
            reports.finish(filled)
    if not assignment and found.expected:
        _say_what_seems_set(found)
    _summarise(reports, filled, out)
    if assignment:
        _name_what_is_marked_by_hand(assignment)


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\rMarking: {done} of {total}", end="\n" if done == total else "", file=sys.stderr, flush=True)
    elif 10 * done // total > 10 * (done - 1) // total:
        print(f"Marking: {done} of {total}", file=sys.stderr)


def _say_what_seems_set(found: Survey) -> None:
    counts = {name: len(found.sources[name].tests) for name in found.expected}
    parts = ", ".join(f"{name} ({count} exercise{'s' * (count != 1)})" for name, count in counts.items())
    print(f"Taken as set: {parts}. If that is wrong, add --assignment.")


def _summarise(reports: Reports, filled: Filled | None, out: Path) -> None:
    ungraded = [row for row in reports.rows if row.grade.total is None]
    print(f"Graded {len(reports.rows) - len(ungraded)} of {len(reports.rows)}: {out / results.GRADES}")
    _print_some([f"Not graded: {row.learner}: {'; '.join(row.grade.notes)}" for row in ungraded])
    if filled:
        print(f"Filled in {filled.count}, ready to import: {out / results.IMPORT}")
        _print_some(filled.remarks)
    print(f"The class report, with every note: {out / results.REPORT}")


def _print_some(lines: list[str]) -> None:
    for line in lines[:_REMARKS_SHOWN]:
        printable = "".join(letter if letter.isprintable() else "?" for letter in line)
        print("  " + printable.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))
    if len(lines) > _REMARKS_SHOWN:
        print(f"  and {len(lines) - _REMARKS_SHOWN} more, in the class report")


def _name_what_is_marked_by_hand(assignment: Assignment) -> None:
    for source in assignment.sources:
        if source.marked_by_hand:
            print(
                f"Left for you to mark, and in no total: {', '.join(source.marked_by_hand)} in {source.name}."
            )
