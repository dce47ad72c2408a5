"""Which exercises exist, and in which lesson."""

import re
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from pathlib import Path

from toolcourse.checks.exercise import Exercise
from toolcourse.errors import CourseError

_DECLARATION = re.compile(r'^\w+ = Exercise\(\s*"([^"]+)"', re.MULTILINE)


@cache
def slugs_by_lesson() -> dict[str, list[str]]:
    """Read from the modules' text, since importing them all would load most of LangChain."""
    return {
        path.stem.removeprefix("lesson_"): _DECLARATION.findall(path.read_text(encoding="utf-8"))
        for path in sorted(Path(__file__).with_name("lessons").glob("lesson_*.py"))
    }


def find(slug: str) -> Exercise:
    if not isinstance(slug, str):
        raise CourseError('The name of the exercise comes first, in quotes: check("first-tool", my_answer).')
    for lesson, slugs in slugs_by_lesson().items():
        if slug in slugs:
            module = import_module(f"toolcourse.checks.lessons.lesson_{lesson}")
            return next(x for x in vars(module).values() if isinstance(x, Exercise) and x.slug == slug)
    known = [name for slugs in slugs_by_lesson().values() for name in slugs]
    close = get_close_matches(slug.lower(), known, n=1)
    next_step = f'Did you mean "{close[0]}"?' if close else "Its name is in the check cell under the task."
    raise CourseError(f'There is no exercise "{slug}". {next_step}')
