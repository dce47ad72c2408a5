"""Exercises that answer back: `check`, `hint` and `progress`."""

from toolcourse.checks.checker import CheckFailed, check, hint
from toolcourse.checks.overview import progress

__all__ = ["CheckFailed", "check", "hint", "progress"]
