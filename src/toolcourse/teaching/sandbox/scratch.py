"""The folder and the environment that a submission gets."""

import os
import shutil
import site
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_NEEDED_TO_START_PYTHON = ("SYSTEMROOT", "COMSPEC", "LD_LIBRARY_PATH")
_SETTINGS = {
    "TOOLCOURSE_MODEL": "practice",
    "NBGRADER_EXECUTION": "autograde",
    "MPLBACKEND": "agg",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "PIP_NO_INDEX": "1",
    "PIP_DRY_RUN": "1",
    "UV_OFFLINE": "1",
    # Idle threads and their arenas would count against the limit on memory.
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "2",
}


def clean_environment() -> dict[str, str]:
    kept = {name: os.environ[name] for name in _NEEDED_TO_START_PYTHON if name in os.environ}
    extra_packages = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    python = {
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.defpath]),
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, extra_packages)),
        "PYTHONUSERBASE": site.getuserbase(),
    }
    return kept | python | _SETTINGS


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Not TemporaryDirectory, whose clean-up changes permissions through links before Python 3.11.8."""
    folder = Path(tempfile.mkdtemp(prefix="toolcourse-", dir=parent)).resolve()
    try:
        yield folder
    finally:
        with suppress(RecursionError):
            shutil.rmtree(folder, ignore_errors=True)


def furnish(scratch: Path) -> dict[str, str]:
    """Make a working, a home and a temporary folder in `scratch`, and return the variables that name them."""
    folders = {"work": ["PWD"], "home": ["HOME", "USERPROFILE"], "tmp": ["TMPDIR", "TEMP", "TMP"]}
    for folder in folders:
        (scratch / folder).mkdir()
    (scratch / ".env").touch()  # ends load_dotenv's search upwards
    return {name: str(scratch / folder) for folder, names in folders.items() for name in names}
