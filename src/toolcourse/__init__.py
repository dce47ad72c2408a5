"""The few names that the course's notebooks add to LangChain. Each is imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from toolcourse import shop
    from toolcourse.checks import check, hint, progress
    from toolcourse.display import show
    from toolcourse.linter import lint
    from toolcourse.models import chat_model, practice_model, practice_options

__all__ = [
    "chat_model",
    "check",
    "hint",
    "lint",
    "practice_model",
    "practice_options",
    "progress",
    "shop",
    "show",
]

_HOMES = {
    "chat_model": "models",
    "practice_model": "models",
    "practice_options": "models",
    "show": "display",
    "lint": "linter",
    "check": "checks",
    "hint": "checks",
    "progress": "checks",
}


def __getattr__(name: str) -> Any:
    if name == "shop":
        return import_module("toolcourse.shop")
    if name not in _HOMES:
        raise AttributeError(f"module 'toolcourse' has no attribute {name!r}")
    return getattr(import_module(f"toolcourse.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
