"""Progress through the course, lesson by lesson, as text and as a table with links."""

import sys
from dataclasses import dataclass

from toolcourse.checks import catalog, store

_ALL_SOLVED = "That is the whole course."


@dataclass(frozen=True)
class Overview:
    slugs_by_lesson: dict[str, list[str]]
    solved: set[str]
    stored: bool = True  # if not, only this kernel's passes are known, so other lessons have no score

    def unsolved(self, lesson: str) -> list[str]:
        return [slug for slug in self.slugs_by_lesson.get(lesson, []) if slug not in self.solved]

    def next_lesson(self) -> str | None:
        """The first unfinished lesson, counting from the furthest one begun: learners may skip ahead."""
        lessons = list(self.slugs_by_lesson)
        furthest = max((place for place, lesson in enumerate(lessons) if self._done(lesson)), default=0)
        skipped = lessons[:furthest] if self.stored else []  # one kernel cannot tell what was skipped
        return next(filter(self.unsolved, lessons[furthest:] + skipped), None)

    def __repr__(self) -> str:
        width = max(map(len, self._listed()), default=0)
        rows = [
            f"{lesson:<{width}}  {self._score(lesson)}  {self._remark(lesson)}".rstrip()
            for lesson in self._listed()
        ]
        return "\n".join([*rows, "", self._summary("Next: {slug}, in exercises/{lesson}.ipynb")])

    def _repr_markdown_(self) -> str:
        rows = [
            f"| [{lesson}](../notebooks/{lesson}.ipynb) | {self._score(lesson)} | {self._remark(lesson)} |"
            for lesson in self._listed()
        ]
        summary = self._summary("Next: [{slug}](../exercises/{lesson}.ipynb).")
        return "\n".join(["| Lesson | Solved | |", "|:--|:--|:--|", *rows, "", summary])

    def _listed(self) -> list[str]:
        return [lesson for lesson in self.slugs_by_lesson if self.stored or self._done(lesson)]

    def _done(self, lesson: str) -> int:
        return len(self.solved.intersection(self.slugs_by_lesson[lesson]))

    def _score(self, lesson: str) -> str:
        return f"{self._done(lesson)} of {len(self.slugs_by_lesson[lesson])}"

    def _remark(self, lesson: str) -> str:
        if not self._done(lesson):
            return ""
        left = self.unsolved(lesson)
        return f"left: {', '.join(left)}" if left else "done"

    def _summary(self, pointer: str) -> str:
        done = sum(map(self._done, self.slugs_by_lesson))
        total = sum(map(len, self.slugs_by_lesson.values()))
        lesson = self.next_lesson()
        ending = _ALL_SOLVED if done == total else "That was the last lesson."
        closing = pointer.format(slug=self.unsolved(lesson)[0], lesson=lesson) if lesson else ending
        extent = f"of {total}" if self.stored else "in this kernel; only a workspace keeps progress"
        return f"Solved {done} {extent}. {closing}"


def progress() -> None:
    """Show what is solved so far, and what is next."""
    overview = Overview(
        catalog.slugs_by_lesson(), store.solved(), stored=store.workspace_around() is not None
    )
    if "IPython" in sys.modules:
        sys.modules["IPython"].display.display(overview)
    else:
        print(overview)
