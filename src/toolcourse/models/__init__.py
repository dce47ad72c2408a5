"""Which model a notebook gets."""

from __future__ import annotations

from typing import TYPE_CHECKING

from toolcourse import settings
from toolcourse.models.holds import practice_only
from toolcourse.models.practice import connect, practice_model, practice_options, reasons_for

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

__all__ = ["chat_model", "connect", "practice_model", "practice_only", "practice_options", "reasons_for"]


def chat_model() -> BaseChatModel:
    """The course's model: the practice model, unless `TOOLCOURSE_MODEL` names a real one.

    The environment and `.env` are read on every call, so an edit needs no restart.
    """
    choice = settings.model_choice()
    if choice.is_practice:
        return practice_model(wire=choice.name)
    from toolcourse.models.real import real_model

    return real_model(choice)
