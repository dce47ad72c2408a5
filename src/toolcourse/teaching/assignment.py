"""What was set: lessons, single exercises, an instructor's own notebooks, and data files to go with them."""

import base64
import json
import os
import re
from collections import Counter
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

from toolcourse import course
from toolcourse.errors import CourseError
from toolcourse.teaching.source import Source, course_sources, only_exercises, own_source

MANIFEST = "assignment.json"
VERSION = 1


@dataclass(frozen=True)
class Assignment:
    sources: list[Source]
    data_files: list[Path] = field(default_factory=list)

    @cached_property
    def encoded_files(self) -> dict[str, str]:
        return {path.name: base64.b64encode(path.read_bytes()).decode() for path in self.data_files}

    @property
    def own_files(self) -> list[Path]:
        return [source.own_file for source in self.sources if source.own_file] + self.data_files

    @property
    def exercises(self) -> list[str]:
        """The course's exercises in it."""
        return [test.name for source in self.sources if not source.own_file for test in source.tests]

    def manifest(self, folder: Path) -> str:
        files = [
            Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix() for path in self.own_files
        ]
        return json.dumps({"version": VERSION, "exercises": self.exercises, "files": files}, indent=1) + "\n"


def find_assignment(words: list[str]) -> Assignment:
    """Each word is a lesson's number, an exercise's name, a file, or the folder of a hand-out."""
    lessons = course_sources()
    slugs = {test.name for source in lessons.values() for test in source.tests}
    chosen, files = set(), []
    for word in (word for typed in words for word in _expanded(typed)):
        path = Path(word)
        if word in slugs:
            chosen.add(word)
        elif path.is_file() and path.resolve().parent not in [course.ROOT / name for name in course.FOLDERS]:
            files += [] if path in files else [path]
        else:
            chosen |= {test.name for test in _lesson(word, slugs).tests}
    narrowed = [only_exercises(source, chosen) for source in lessons.values()]
    notebooks = [path for path in files if path.suffix.lower() == ".ipynb"]
    sources = [source for source in narrowed if source.tests] + [own_source(path) for path in notebooks]
    data_files = [path for path in files if path not in notebooks]
    if not sources:
        raise CourseError("Name a lesson, an exercise or a notebook of your own too.")
    names = Counter([f"{source.name}.ipynb" for source in sources] + [path.name for path in data_files])
    if repeated := [name for name, count in names.items() if count > 1]:
        raise CourseError(f"Two parts of the assignment are called {repeated[0]}. Rename one.")
    return Assignment(sources, data_files)


def _lesson(word: str, slugs: set[str]) -> Source:
    if re.fullmatch(r"\d+([-,]\d*)+", word):
        raise CourseError(f"In place of {word!r}, give each lesson's number, with spaces between: 01 02 03.")
    if word[:1].isdigit() or Path(word).is_file():
        lesson = course.find_lesson(word)
        if lesson in course_sources():
            return course_sources()[lesson]
    close = get_close_matches(word, slugs, n=1)
    advice = (
        f"Did you mean {close[0]}?"
        if close
        else "Give a number such as 03, or the path of a notebook or hand-out."
    )
    raise CourseError(f"{word!r} is not a lesson, an exercise or a file. {advice}")


def _expanded(word: str) -> list[str]:
    path = Path(word) if Path(word).name == MANIFEST else Path(word, MANIFEST)
    if not path.is_file():
        return [word]
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > VERSION:
            raise CourseError(f"{path} was made by a later toolcourse. Update yours.")
        return [*map(str, stored["exercises"]), *(str(path.parent / file) for file in stored["files"])]
    except (ValueError, LookupError, TypeError):
        raise CourseError(f"{path} is damaged. Give the words that you gave to `assign` instead.") from None
