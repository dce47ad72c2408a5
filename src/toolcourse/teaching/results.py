"""The folder of results. It is built aside, so a run that is interrupted leaves the earlier one whole."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from toolcourse.errors import CourseError

MARKER = ".toolcourse-results"
GRADES, REPORT, FEEDBACK, IMPORT = "grades.csv", "report.html", "feedback", "gradebook-import.csv"
_OURS = (FEEDBACK, REPORT, IMPORT, GRADES)


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yields a folder to write in. What is written there replaces the earlier results, and nothing else."""
    in_the_way = [name for name in _OURS if (folder / name).exists() and not (folder / MARKER).exists()]
    if in_the_way:
        raise CourseError(f"{folder / in_the_way[0]} was not made by `grade`. Choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".unfinished-", dir=folder) as aside:
        yield Path(aside)
        with _uninterrupted():
            (folder / MARKER).write_text("version 1\n", encoding="utf-8")
            earlier = Path(aside, "earlier")
            earlier.mkdir()
            try:
                _move(folder, earlier)
            except OSError as error:  # Excel, on Windows, holds on to a file that it has open
                _move(earlier, folder)
                raise CourseError(f"{error}. Close that file, and grade again.") from None
            _move(Path(aside), folder)


def _move(origin: Path, destination: Path) -> None:
    for name in _OURS:
        if (origin / name).exists():
            (origin / name).rename(destination / name)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in signals}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
