"""`check` and `hint`."""

import os
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial

from toolcourse.checks import catalog, store
from toolcourse.checks.exercise import Exercise, NotStarted, NotYet, Verdict
from toolcourse.checks.watchdog import Endless, run_bounded
from toolcourse.display.notice import Tone, notify
from toolcourse.errors import CourseError

_TONES: dict[str, Tone] = {"passed": "good", "not yet": "bad", "not started": "neutral"}
_HOW_TO_START = (
    "Write your answer in place of `...` or `raise NotImplementedError`.\n"
    "Run its cell, then run this one again."
)
_hints_given: Counter[str] = Counter()


class CheckFailed(AssertionError):
    """Anything but a pass, under a grader: graders give marks to every cell that does not raise."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        self.verdict = verdict

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def check(slug: str, answer: object = ...) -> Verdict:
    """Try `answer` against the exercise `slug`, and say how it went."""
    verdict = judge(slug, answer)
    if not verdict and store.under_grader():
        raise CheckFailed(verdict)
    notify(str(verdict), _TONES[verdict.state])
    if verdict:
        store.record_pass(slug)
    return verdict


def hint(slug: str) -> None:
    """Show the next hint for the exercise `slug`, under those already given."""
    try:
        hints = catalog.find(slug).hints
    except CourseError as error:
        return notify(str(error), "bad")
    _hints_given[slug] += 1
    given = hints[: _hints_given[slug]]
    lines = [f"Hint {number} of {len(hints)}: {text}" for number, text in enumerate(given, 1)]
    more = len(given) < len(hints)
    lines.append("Run this cell again for the next hint." if more else "That was the last hint.")
    notify("\n\n".join(lines), "neutral")


def judge(slug: str, answer: object) -> Verdict:
    try:
        exercise = catalog.find(slug)
        if answer is ...:
            raise NotStarted
        exercise.takes(answer)
        with _contained():
            return _test_claims(exercise, answer)
    except NotStarted:
        return Verdict(slug, "not started", reason=_HOW_TO_START)
    except (NotYet, CourseError) as error:
        return Verdict(slug if isinstance(slug, str) else "?", "not yet", reason=str(error))


def _test_claims(exercise: Exercise, answer: object) -> Verdict:
    from toolcourse.checks.probes import describe_error
    from toolcourse.shop.database import fresh_data

    claims = list(exercise.steps)
    for held, step in enumerate(exercise.steps.values()):
        with fresh_data():
            try:
                run_bounded(partial(step, answer), exercise.seconds)
                continue
            except (NotStarted, KeyboardInterrupt):
                raise
            except (NotYet, Endless) as error:
                reason = str(error)
            except BaseException as error:
                reason = f"Trying your answer raised {describe_error(error)}"
        return Verdict(exercise.slug, "not yet", claims, held, reason)
    return Verdict(exercise.slug, "passed", claims, len(claims))


@contextmanager
def _contained() -> Iterator[None]:
    """No real model, no traces sent, and none of the answer's own printing in the verdict."""
    from langsmith import tracing_context

    from toolcourse.models import practice_only

    with (
        practice_only(),
        tracing_context(enabled=False),
        warnings.catch_warnings(action="ignore"),
        open(os.devnull, "w", encoding="utf-8") as nowhere,
        redirect_stdout(nowhere),
    ):
        yield
