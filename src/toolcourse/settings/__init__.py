"""The learner's settings: the environment, then `.env`. Both are read anew each time."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from toolcourse.errors import CourseError
from toolcourse.settings import env_file, origins

_PRACTICE_FORMATS = ("chat", "responses", "anthropic")


@dataclass(frozen=True)
class ModelChoice:
    provider: str
    name: str
    folder: Path  # where the search for `.env` began
    variables: Mapping[str, str] = field(repr=False)  # may hold keys

    @property
    def is_practice(self) -> bool:
        return self.provider == "practice"


def model_choice(folder: Path | None = None) -> ModelChoice:
    folder = folder or Path.cwd()
    deliberate = {name: value for name, value in origins.deliberate_variables().items() if value.strip()}
    # A set-up that insists on the practice model must not be stopped by someone's unreadable file.
    insists = deliberate.get("TOOLCOURSE_MODEL", "").startswith("practice")
    # A key that `load_dotenv` took from some other file still counts. A choice of model never does.
    leftovers = {name: value for name, value in os.environ.items() if not name.startswith("TOOLCOURSE_")}
    variables = leftovers | ({} if insists else env_file.read(folder)) | deliberate

    provider, _, name = (
        part.strip() for part in variables.get("TOOLCOURSE_MODEL", "practice").partition(":")
    )
    provider = provider.lower()
    if provider == "practice":
        name = name.lower() or "chat"
        if name not in _PRACTICE_FORMATS:
            raise CourseError("Set TOOLCOURSE_MODEL to practice, practice:responses or practice:anthropic.")
    elif not (provider and name):
        # The value stays out of the message: it may be a key on the wrong line.
        raise CourseError("TOOLCOURSE_MODEL needs a provider, a colon and a model's name, as in openai:NAME.")
    return ModelChoice(provider, name, folder, variables)
