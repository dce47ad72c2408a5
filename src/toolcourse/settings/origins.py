"""Tell the variables that someone set from those that `load_dotenv()` copied out of a file.

A copy outlives its line in the file. If it counted, a learner who removed the model would go on paying.
"""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from toolcourse.errors import CourseError
from toolcourse.settings import env_file

# For each copied variable: the copy, and what the variable held before.
_copies: dict[str, tuple[str, str | None]] = {}


def deliberate_variables() -> dict[str, str]:
    """The environment as it would be if `load_dotenv()` had never run."""
    variables = dict(os.environ)
    for name, (copy, before) in _copies.items():
        if variables.get(name) == copy:
            del variables[name]
            if before is not None:
                variables[name] = before
    return variables


def _watch_load_dotenv() -> None:
    from dotenv.main import DotEnv

    copy_into_environment = DotEnv.set_as_environment_variables

    def copy_and_note(self: DotEnv) -> bool:
        before, deliberate = dict(os.environ), deliberate_variables()
        found_any = copy_into_environment(self)
        for name, value in os.environ.items() - before.items():
            _copies[name] = value, deliberate.get(name)
        return found_any

    DotEnv.set_as_environment_variables = copy_and_note  # type: ignore[method-assign]


def _note_earlier_copies() -> None:
    """`load_dotenv()` may have run unwatched. Take what has changed since the process began for a copy."""
    at_start, in_file = _environment_at_start(), {}
    with suppress(CourseError, OSError):  # reported when the settings are used
        in_file = env_file.read(Path.cwd())
    for name, value in os.environ.items() - at_start.items():
        chooses_practice = name == "TOOLCOURSE_MODEL" and value.startswith("practice")
        if not chooses_practice or in_file.get(name) == value:  # in doubt, the free model stands
            _copies[name] = value, at_start.get(name)


def _environment_at_start() -> Mapping[str, str]:
    if sys.platform == "win32":
        import nt  # os.environ is a copy of this, so this never changes

        return {name.upper(): value for name, value in nt.environ.items()}
    import psutil

    with suppress(psutil.Error, OSError):  # a sandbox may hide it
        return psutil.Process().environ()
    return os.environ


if "dotenv" in sys.modules:
    _note_earlier_copies()
_watch_load_dotenv()
