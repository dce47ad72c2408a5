"""Keeps .venv in step with the pins. With nothing to do, it reads a few files and starts no process."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from toolcourse_setup import installer

ROOT = Path(__file__).resolve().parents[2]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = "requirements.txt"
DEV_PINS = "requirements-dev.txt"

# Each record is written after its step, so an interrupted step leaves none and is done again.
_RECORDS = VENV / "set-up"


def prepare(*pin_files: str) -> None:
    if not _has_python():
        _create()
    for name in pin_files:
        pins, installed = (ROOT / name).read_text(encoding="utf-8"), _recorded(name)
        if pins != installed:
            print(f"Installing {name} into {VENV}. This needs the network, once.", file=sys.stderr)
            (_RECORDS / name).unlink(missing_ok=True)
            installer.install(PYTHON, ROOT / name, afresh=installed is None)
            _point_at_source_relatively()
            _record(name, pins)


def variables() -> dict[str, str]:
    """The environment of an activated .venv, whose kernel comes before any other named `python3`."""
    first = {"PATH": PYTHON.parent, "JUPYTER_PATH": VENV / "share" / "jupyter"}
    paths = {
        name: os.pathsep.join(filter(None, [str(folder), os.environ.get(name)]))
        for name, folder in first.items()
    }
    return {**os.environ, **paths, "VIRTUAL_ENV": str(VENV)}


def _has_python() -> bool:
    """Whether .venv has a Python that is new enough, and whose base has not been uninstalled."""
    if not (PYTHON.exists() and (VENV / "pyvenv.cfg").exists()):
        return False
    lines = (VENV / "pyvenv.cfg").read_text(encoding="utf-8").splitlines()
    config = {key.strip(): value.strip() for key, _, value in (line.partition("=") for line in lines)}
    version = config.get("version_info", config.get("version", "0")).split(".")[:2]
    return os.path.isdir(config.get("home", "")) and tuple(map(int, version)) >= (3, 11)


def _create() -> None:
    if not (find_spec("venv") and (find_spec("pip") or find_spec("ensurepip"))):
        sys.exit(
            "This Python lacks its venv module, so install that (on Debian or Ubuntu, `sudo apt install "
            f"python3.{sys.version_info.minor}-venv`) and run this file again."
        )
    import venv

    if VENV.exists():
        shutil.rmtree(VENV)
    venv.create(VENV, symlinks=os.name != "nt", prompt="toolcourse")
    with (VENV / "pyvenv.cfg").open("a", encoding="utf-8") as config:
        config.write("relocatable = true\n")  # uv then writes scripts that survive a move


def _point_at_source_relatively() -> None:
    """An absolute path to src/ would break if the clone moved, and on Windows if it is not ASCII."""
    for packages in ("Lib/site-packages", "lib/*/site-packages"):
        for pointer in VENV.glob(f"{packages}/*toolcourse.pth"):
            pointer.write_text(os.path.relpath(ROOT / "src", pointer.parent), encoding="ascii")


def _recorded(name: str) -> str | None:
    path = _RECORDS / name
    return path.read_text(encoding="utf-8") if path.exists() else None


def _record(name: str, text: str) -> None:
    _RECORDS.mkdir(exist_ok=True)
    (_RECORDS / name).write_text(text, encoding="utf-8")
