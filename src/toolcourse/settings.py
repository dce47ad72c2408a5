"""The learner's settings."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class ModelChoice:
    provider: str
    name: str

    @property
    def is_practice(self) -> bool:
        return self.provider == "practice"


def model_choice() -> ModelChoice:
    provider, _, name = (os.environ.get("TOOLCOURSE_MODEL") or "practice").partition(":")
    return ModelChoice(provider, name or "chat")
