"""Before anything runs: which file of each learner's counts, for which source."""

from collections import Counter
from dataclasses import dataclass, field

from toolcourse.errors import CourseError
from toolcourse.teaching.assignment import Assignment
from toolcourse.teaching.cells import Notebook, Unreadable
from toolcourse.teaching.download import File, Submission
from toolcourse.teaching.recognition import recognise
from toolcourse.teaching.source import Source, course_sources, only_exercises


@dataclass
class Work:
    submission: Submission
    counted: dict[str, File] = field(default_factory=dict)  # by the name of the source
    notes: list[str] = field(default_factory=list)
    said_to_be_set: dict[str, frozenset[str]] = field(default_factory=dict)  # exercises, by lesson
    has_damaged_notebook: bool = False
    has_instructors_notebook: bool = False
    wrong_file_for: set[str] = field(default_factory=set)  # lessons handed in, in place of their exercises


@dataclass(frozen=True)
class Survey:
    works: list[Work]
    sources: dict[str, Source]
    expected: list[str]  # the sources that everyone owes


def survey(submissions: list[Submission], assignment: Assignment | None) -> Survey:
    """With no assignment named, the class is taken to have been set what most of it handed in."""
    assigned = assignment.sources if assignment else []
    candidates = course_sources() | {source.name: source for source in assigned}
    works = [_sort_files(submission, candidates, assigned) for submission in submissions]
    if assignment:
        return Survey(
            works, {source.name: source for source in assigned}, [source.name for source in assigned]
        )
    # One learner's stray file stops no one else.
    if sum(work.has_instructors_notebook for work in works) >= min(2, len(works)):
        raise CourseError(
            "The class handed in a notebook of your own, and its tests are in your copy, so nothing was graded. "
            "Add --assignment and the hand-out's folder."
        )
    owing = Counter(name for work in works for name in {*work.counted, *work.said_to_be_set})
    readable = sum(bool(work.counted) for work in works)
    expected = [name for name in sorted(owing) if 2 * owing[name] > readable]
    names = sorted({name for work in works for name in work.counted}.union(expected))
    return Survey(works, {name: _as_set(candidates[name], works) for name in names}, expected)


def _sort_files(submission: Submission, candidates: dict[str, Source], assigned: list[Source]) -> Work:
    work, attempts = Work(submission), Counter[str]()
    others: list[str] = []  # worth a note only if no notebook came with them
    for file in _without_course_material(submission.files):
        try:
            notebook = file.read()
        except Unreadable as reason:
            is_notebook = file.name.lower().endswith(".ipynb")
            work.has_damaged_notebook |= is_notebook
            (work.notes if is_notebook else others).append(f"{file.name} {reason}")
            continue
        work.has_instructors_notebook |= "own" in notebook.stamp
        try:
            source = recognise(notebook, file.name, candidates.values(), assigned)
            if assigned and source not in assigned:
                raise Unreadable(f"is for {source.name}, which was not set")
        except Unreadable as reason:
            work.notes.append(f"{file.name} {reason}")
            work.wrong_file_for.add(str(notebook.stamp.get("lesson", "")))
            continue
        work.counted[source.name] = file
        attempts[source.name] += 1
        work.said_to_be_set |= _stamped_exercises(notebook, source)
    for name, count in attempts.items():
        if count > 1:
            work.notes.append(f"{count} attempts: the latest, {work.counted[name].name}, counts")
    if any(file.late for file in work.counted.values() or submission.files):
        work.notes.insert(0, "late")
    work.notes += [] if work.counted else others[:5]
    return work


def _without_course_material(files: list[File]) -> list[File]:
    """Of a whole workspace, only the exercises are the learner's work."""
    if not any("exercises" in file.parts[:-1] for file in files):
        return files
    return [file for file in files if not {"notebooks", "solutions"} & set(file.parts[:-1])]


def _stamped_exercises(notebook: Notebook, source: Source) -> dict[str, frozenset[str]]:
    """A hand-out's notebooks list all its exercises. One that has lost its metadata says nothing."""
    said = notebook.stamp.get("exercises", [test.name for test in source.tests] if notebook.stamp else [])
    slugs = set(map(str, said)) if isinstance(said, list) else set()
    by_lesson = {
        name: slugs & {test.name for test in lesson.tests} for name, lesson in course_sources().items()
    }
    return {name: frozenset(chosen) for name, chosen in by_lesson.items() if chosen}


def _as_set(source: Source, works: list[Work]) -> Source:
    """A learner can edit what a notebook says, so what most of them say holds for all."""
    votes = Counter(work.said_to_be_set[source.name] for work in works if source.name in work.said_to_be_set)
    if not votes:
        return source
    return only_exercises(source, max(votes, key=lambda slugs: (votes[slugs], len(slugs))))
