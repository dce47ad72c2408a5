"""The learner's settings: the environment, then `.env`. Both are read anew each time."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from toolcourse.errors import CourseError
from toolcourse.settings import env_file, origins

WIRE_FORMATS = ("chat", "responses", "anthropic")
_THIS_MACHINE = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/|$)")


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
    in_file = {} if insists else env_file.read(folder)
    variables = leftovers | in_file | deliberate
    server = "" if "TOOLCOURSE_BASE_URL" in deliberate else in_file.get("TOOLCOURSE_BASE_URL")
    if server and not _THIS_MACHINE.match(server):
        # The file names someone else's server. A key from the environment was not meant for it.
        variables = {name: value for name, value in variables.items() if not name.endswith("_API_KEY")}
        variables = in_file | variables

    provider, _, name = (
        part.strip() for part in variables.get("TOOLCOURSE_MODEL", "practice").partition(":")
    )
    provider = provider.lower()
    if provider == "practice":
        name = name.lower() or "chat"
        if name not in WIRE_FORMATS:
            choices = ", ".join(f"practice:{wire}" for wire in WIRE_FORMATS)
            raise CourseError(f"Set TOOLCOURSE_MODEL to practice, or to one of {choices}.")
    elif not (provider and name):
        # The value stays out of the message: it may be a key on the wrong line.
        raise CourseError("TOOLCOURSE_MODEL needs a provider, a colon and a model's name, as in openai:NAME.")
    return ModelChoice(provider, name, folder, variables)
