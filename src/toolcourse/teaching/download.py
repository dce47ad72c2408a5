"""Who handed in which files: a Canvas or Moodle download, a folder for each learner, or a flat folder."""

import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO

from toolcourse import course
from toolcourse.errors import CourseError
from toolcourse.teaching.cells import Notebook, Unreadable, parse_notebook
from toolcourse.teaching.results import MARKER
from toolcourse.teaching.sandbox.limits import MEGABYTE

LARGEST_NOTEBOOK = 100 * MEGABYTE
LARGEST_DOWNLOAD = 10_000 * MEGABYTE
MOST_FILES = 100_000

_CANVAS = re.compile(
    r"(?P<name>.*?)_(?P<late>LATE_)?(?P<id>\d+)_(?:(?P<attachment>[1-9]\d*)_.+|(?:text|link)\.html)", re.I
)
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_.*")
_CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|.*-checkpoint\.ipynb", re.I)


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    size: int
    saved: tuple[float, ...]  # sorts by time
    open: Callable[[], IO[bytes]] | None  # None for a link, or an empty folder
    is_folder: bool = False
    late: bool = False

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    def read(self) -> Notebook:
        if self.open is None:
            raise Unreadable("is an empty folder" if self.is_folder else "is not an ordinary file")
        if Path(self.name).suffix.lower() not in (".ipynb", ".json", ".txt", ""):
            raise Unreadable("is not a Jupyter notebook")
        if self.size > LARGEST_NOTEBOOK:
            raise Unreadable(f"is larger than {LARGEST_NOTEBOOK // MEGABYTE} MB")
        try:
            with self.open() as stream:
                content = stream.read(self.size)
        except Exception as error:  # each kind of compression has errors of its own
            raise Unreadable(f"cannot be read ({error})") from None
        return parse_notebook(content)


@dataclass
class Submission:
    learner: str
    system: str = ""  # "Canvas" or "Moodle"
    lms_id: str = ""
    files: list[File] = field(default_factory=list)  # oldest first


@contextmanager
def open_download(
    path: Path, notebook_names: Collection[str], ignored: list[Path]
) -> Iterator[list[Submission]]:
    if not path.exists():
        raise CourseError(f"There is no {path}. Give the zip or the folder that holds the submissions.")
    if path.is_dir():
        yield _submissions(path, list_folder(path, ignored), notebook_names)
    elif path.suffix.lower() == ".ipynb":
        yield [Submission(path.stem, files=[_on_disk(path.resolve(), (path.name,))])]
    else:
        with _open_zip(path) as archive:
            yield _submissions(path, _list_zip(archive), notebook_names)


def list_folder(root: Path, ignored: list[Path]) -> Iterator[File]:
    root, skipped = root.resolve(), {path.resolve() for path in ignored}

    def walk(folder: Path) -> Iterator[File]:
        for path in folder.iterdir():
            if path in skipped or _CLUTTER.fullmatch(path.name) or os.path.exists(path / MARKER):
                continue
            file = _on_disk(path, path.relative_to(root).parts)
            yield file
            if file.is_folder and len(file.parts) < 20 and os.access(path, os.R_OK | os.X_OK):
                yield from walk(path)

    return walk(root)


def _on_disk(path: Path, parts: tuple[str, ...]) -> File:
    status, real = path.lstat(), not path.is_symlink()
    opener = (lambda: path.open("rb")) if real and path.is_file() else None
    return File(_as_text(parts), status.st_size, (status.st_mtime,), opener, real and path.is_dir())


def _open_zip(path: Path) -> zipfile.ZipFile:
    try:
        try:
            return zipfile.ZipFile(path, metadata_encoding="utf-8")  # macOS writes UTF-8 without saying so
        except UnicodeDecodeError:
            return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError):
        raise CourseError(f"{path} is not a zip, or is damaged. Download it again.") from None


def _list_zip(archive: zipfile.ZipFile) -> Iterator[File]:
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/")
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if ".." in parts or re.match(r"/.|[A-Za-z]:/", name):
            raise CourseError(f"{archive.filename} holds a path that leaves it, {name!r}. Download it again.")
        if entry.flag_bits & 1:
            raise CourseError(f"{archive.filename} has a password. Unpack it, and grade the folder.")
        if parts and not any(map(_CLUTTER.fullmatch, parts)):
            opener = None if name.endswith("/") else partial(archive.open, entry)
            yield File(_as_text(parts), entry.file_size, entry.date_time, opener, opener is None)


def _as_text(parts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(unicodedata.normalize("NFC", part.encode(errors="replace").decode()) for part in parts)


def _submissions(path: Path, listing: Iterator[File], notebook_names: Collection[str]) -> list[Submission]:
    files, size = [], 0
    for file in listing:
        files.append(file)
        size += file.size
        if len(files) > MOST_FILES or size > LARGEST_DOWNLOAD:
            limit = f"{MOST_FILES:,} files or {LARGEST_DOWNLOAD // MEGABYTE:,} MB"
            raise CourseError(f"{path} holds more than {limit}. Grade it in parts.")
    parents = {file.parts[:depth] for file in files for depth in range(len(file.parts))}
    files = _unwrapped([file for file in files if file.parts not in parents], notebook_names)
    found: dict[tuple[str, str], Submission] = {}
    for file in files:
        owner, file = _owner(file, notebook_names)
        found.setdefault((owner.system, owner.lms_id or owner.learner), owner).files.append(file)
    if not found:
        raise CourseError(f"{path} holds no submissions.")
    for submission in found.values():
        submission.files.sort(key=lambda file: (file.saved, len(file.name), file.name))
    return sorted(found.values(), key=lambda submission: (submission.learner.casefold(), submission.lms_id))


def _unwrapped(files: list[File], notebook_names: Collection[str]) -> list[File]:
    """Drop a folder that holds everything, unless it is one learner's."""
    while len({file.parts[0] for file in files}) == 1 and all(file.parts[1:] for file in files):
        inside = {file.parts[1] for file in files}
        only_file = len(files) == 1 and len(files[0].parts) == 2 and not _CANVAS.fullmatch(files[0].parts[1])
        coursework = any(name in course.FOLDERS or Path(name).stem in notebook_names for name in inside)
        if (
            _MOODLE.fullmatch(files[0].parts[0])
            or only_file
            or (coursework and not _is_crowd(inside, notebook_names))
        ):
            break
        files = [replace(file, parts=file.parts[1:]) for file in files]
    return files


def _is_crowd(names: set[str], notebook_names: Collection[str]) -> bool:
    """Whether these are several learners' notebooks, one of whom forgot to put their name on it."""
    notebooks = [name for name in names if name.lower().endswith(".ipynb")]
    return sum(not name.startswith(tuple(notebook_names)) for name in notebooks) > 1


def _owner(file: File, notebook_names: Collection[str]) -> tuple[Submission, File]:
    top, loose = file.parts[0], len(file.parts) == 1 and not file.is_folder
    if found := _MOODLE.fullmatch(top):
        return Submission(found["name"], "Moodle", found["id"]), file
    if loose and (found := _CANVAS.fullmatch(top)):
        file = replace(file, saved=(int(found["attachment"] or 0),), late=bool(found["late"]))
        return Submission(found["name"] or found["id"], "Canvas", found["id"]), file
    if not loose:
        return Submission(top), file
    stem = Path(top).stem
    for name in notebook_names:
        if rest := re.fullmatch(rf"(.+?)[ _-]+{re.escape(name)}|{re.escape(name)}[ _-]+([^\W\d].*)", stem):
            return Submission(rest[1] or rest[2]), file
    return Submission(stem), file
