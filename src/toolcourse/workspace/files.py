"""Lays the course down in a workspace, and keeps it up to date without losing the learner's work."""

import hashlib
import itertools
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

from toolcourse import course
from toolcourse.checks import catalog, store
from toolcourse.checks.overview import Overview
from toolcourse.errors import CourseError

FORMAT = 1
REPLACED = store.MARKER.with_name("replaced")


class Fingerprint(TypedDict):
    bytes: str
    content: str  # what the learner can type: running and saving a notebook leaves it the same


@dataclass
class Update:
    refreshed: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)


def locate(chosen: Path | None) -> Path:
    """The folder chosen, else the workspace that we are in, else `workspace` in the clone or right here."""
    if chosen:
        return chosen.expanduser().resolve()
    in_clone = (course.ROOT / "run.py").exists()
    return (
        store.find_workspace(Path.cwd())
        or ((course.ROOT if in_clone else Path.cwd()) / "workspace").resolve()
    )


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._laid = self._read_marker()

    @classmethod
    def existing(cls, chosen: Path | None) -> "Workspace":
        root = locate(chosen)
        if not (root / store.MARKER).is_file():
            raise CourseError(
                f"There is no workspace in {root}. Make one with the `start` command, or name yours with --dir."
            )
        return cls(root)

    def update(self) -> Update:
        """Add what is missing, and refresh what the course has changed and the learner has not."""
        self._refuse_unfit_folder()
        update, shipped, fresh = Update(), _shipped_files(), []
        for name in shipped:
            if not (self.root / name).exists():
                fresh.append(name)
            elif name in self._laid and self._laid[name]["bytes"] == _digest(course.ROOT / name):
                continue
            elif _digest(self.root / name) == _digest(course.ROOT / name):
                fresh.append(name)  # laid by a start that was stopped before it wrote the marker
            elif not self._edited(name):
                self._set_aside(name)
                fresh.append(name)
                update.refreshed.append(name)
            elif (
                _fingerprint(course.ROOT / name)["content"]
                != self._laid.get(name, {"content": ""})["content"]
            ):
                update.left.append(name)
        for name in self._laid.keys() - shipped:
            if (self.root / name).exists() and not self._edited(name):
                self._set_aside(name)
            del self._laid[name]
        self._lay(fresh)
        self._lay_settings()
        return update

    def reset(self, lesson: str) -> list[Path]:
        """Lay a lesson's notebooks afresh. Returns the learner's copies, each kept beside the fresh one."""
        names = [name for name in _shipped_files() if name in _notebooks_of(lesson, course.FOLDERS)]
        kept = [
            _move_to_free_name(self.root / name, self.root / name)
            for name in names
            if (self.root / name).exists() and self._saved_since_laid(name)
        ]
        self._lay(names)
        return kept

    def overview(self) -> Overview:
        return Overview(catalog.slugs_by_lesson(), store.solved(self.root))

    def left_off(self) -> str:
        """The notebook last saved or, if its lesson is finished, the place of the next exercise."""
        overview, lessons = self.overview(), course.lessons()
        saved = [
            name
            for lesson in lessons
            for name in _notebooks_of(lesson, ("notebooks", "exercises"))
            if (self.root / name).exists() and self._saved_since_laid(name)
        ]
        last = max(saved, key=lambda name: (self.root / name).stat().st_mtime, default=None)
        following = overview.next_lesson()
        if last and (overview.unsolved(Path(last).stem) or following is None):
            return last
        if following not in lessons:
            return f"notebooks/{lessons[0]}.ipynb"
        begun = overview.unsolved(following) != overview.slugs_by_lesson[following]
        return f"{'exercises' if begun else 'notebooks'}/{following}.ipynb"

    def _refuse_unfit_folder(self) -> None:
        if self.root.is_file():
            raise CourseError(f"{self.root} is a file. Give --dir a folder for your copy of the course.")
        source = course.ROOT.resolve()
        if self.root == source or any(self.root.is_relative_to(source / name) for name in _FOLDERS):
            raise CourseError(f"{self.root} holds the course's originals. Give --dir a folder of your own.")

    def _saved_since_laid(self, name: str) -> bool:
        return name not in self._laid or self._laid[name]["bytes"] != _digest(self.root / name)

    def _edited(self, name: str) -> bool:
        return (
            name not in self._laid or self._laid[name]["content"] != _fingerprint(self.root / name)["content"]
        )

    def _set_aside(self, name: str) -> None:
        """Even an unedited notebook may hold outputs that the learner paid a real model for."""
        if self._saved_since_laid(name):
            _move_to_free_name(self.root / name, self.root / REPLACED / name)
        else:
            (self.root / name).unlink()

    def _lay(self, names: list[str]) -> None:
        _trust([course.ROOT / name for name in names if name.endswith(".ipynb")])
        for name in names:
            _write(self.root / name, (course.ROOT / name).read_bytes())
            self._laid[name] = _fingerprint(course.ROOT / name)
        marker = json.dumps({"format": FORMAT, "files": self._laid}, indent=1, sort_keys=True)
        _write(self.root / store.MARKER, marker.encode())

    def _lay_settings(self) -> None:
        settings = self.root / ".env"
        if not os.path.lexists(settings):
            _write(settings, (course.ROOT / ".env.example").read_bytes())
            settings.chmod(0o600)  # it may come to hold a key
        if not (self.root / ".gitignore").exists():
            _write(self.root / ".gitignore", b".env\n.ipynb_checkpoints/\n.toolcourse/lab/\n__pycache__/\n")

    def _read_marker(self) -> dict[str, Fingerprint]:
        try:
            marker = json.loads((self.root / store.MARKER).read_bytes())
            if marker["format"] > FORMAT:
                raise CourseError(f"A newer release of the course made {self.root}. Update the course.")
            return {
                name: {"bytes": entry["bytes"], "content": entry["content"]}
                for name, entry in marker["files"].items()
            }
        except (FileNotFoundError, NotADirectoryError, ValueError, LookupError, TypeError, AttributeError):
            return {}  # with no record, every file that differs from the course's counts as the learner's


_FOLDERS = (*course.FOLDERS, "docs")


def _shipped_files() -> list[str]:
    paths = (path for folder in _FOLDERS for path in (course.ROOT / folder).rglob("*") if path.is_file())
    names = (path.relative_to(course.ROOT).as_posix() for path in paths)
    return sorted(name for name in names if "/." not in name and "/__" not in name)


def _notebooks_of(lesson: str, folders: tuple[str, ...]) -> list[str]:
    return [f"{folder}/{lesson}.ipynb" for folder in folders]


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _fingerprint(path: Path) -> Fingerprint:
    content = path.read_bytes()
    if path.suffix == ".ipynb":
        try:
            cells = [
                (cell["cell_type"], "".join(cell["source"]), cell.get("attachments") or None)
                for cell in json.loads(content)["cells"]
            ]
            # Shift-Enter on the last cell adds an empty one.
            content = json.dumps([cell for cell in cells if cell[1].strip()], sort_keys=True).encode()
        except (ValueError, LookupError, TypeError):
            pass  # a damaged notebook matches nothing, so it is kept
    return {"bytes": _digest(path), "content": hashlib.sha256(content).hexdigest()}


def _trust(notebooks: list[Path]) -> None:
    """JupyterLab draws stored pictures only in a notebook that this user has signed."""
    if not notebooks:
        return
    from nbformat.reader import reads
    from nbformat.sign import NotebookNotary

    with NotebookNotary() as notary:
        for path in notebooks:
            notary.sign(reads(path.read_text(encoding="utf-8")))


def _move_to_free_name(path: Path, near: Path) -> Path:
    names = (near.with_stem(f"{near.stem}-saved-{number}") for number in itertools.count(1))
    free = next(name for name in names if not name.exists())
    free.parent.mkdir(parents=True, exist_ok=True)
    return path.rename(free)


def _write(path: Path, content: bytes) -> None:
    """All or nothing: half a notebook would pass for the learner's own edit, and be left for good."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.unfinished")
    unfinished.write_bytes(content)
    unfinished.replace(path)
