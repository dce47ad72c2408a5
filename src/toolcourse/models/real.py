"""A real provider's model, built from the settings and guarded."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from toolcourse import settings
from toolcourse.errors import CourseError

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_holds: list[None] = []  # one for each open `practice_only`, in whichever thread


@contextmanager
def practice_only() -> Iterator[None]:
    """While this is open, every real model from `chat_model()` refuses to send, in every thread."""
    _holds.append(None)
    try:
        yield
    finally:
        _holds.pop()


def real_model(choice: settings.ModelChoice) -> BaseChatModel:

    raise CourseError("Real models are not available yet.")
