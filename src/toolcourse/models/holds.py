"""A way to stop every real model from sending, for as long as a check runs."""

from collections.abc import Iterator
from contextlib import contextmanager

HOLDS: list[None] = []  # one for each open `practice_only`, in whichever thread


@contextmanager
def practice_only() -> Iterator[None]:
    """While this is open, every real model from `chat_model()` refuses to send, in every thread."""
    HOLDS.append(None)
    try:
        yield
    finally:
        HOLDS.pop()
