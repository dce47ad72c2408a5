"""The shop's SQLite database. Each process has its own copy, in a temporary folder that ends with it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from toolcourse.errors import CourseError

_SEED = Path(__file__).with_name("data.sql").read_text(encoding="utf-8")


def database_path() -> Path:
    """The database file, made on first use."""
    return Path(_folder(os.getpid()).name) / "shop.db"


def connect() -> sqlite3.Connection:
    """A connection whose rows can be read by column name, and whose every statement commits at once."""
    return _open(database_path())


def query(sql: str, parameters: Any = ()) -> list[dict[str, Any]]:
    """Run one statement, with `parameters` bound to its `?` marks, and return its rows as dicts."""
    with closing(connect()) as db:
        return [dict(row) for row in db.execute(sql, parameters)]


def reset() -> None:
    """Put the shop's data back as it was at the start."""
    _overwrite(database_path(), _seed_image())


@contextmanager
def fresh_data() -> Iterator[None]:
    """Lend out the shop's starting data, then put back what was there.

    The file stays the same one, so a connection that a learner opened earlier sees the change too.
    """
    with closing(connect()) as db, closing(sqlite3.connect(":memory:")) as saved:
        db.backup(saved)
        reset()
        try:
            yield
        finally:
            _copy(saved, db)


@cache
def _folder(_process_id: int) -> TemporaryDirectory[str]:
    # Keyed by process, so that a forked child never shares its parent's file.
    folder = TemporaryDirectory(prefix="toolcourse-shop-", ignore_cleanup_errors=True)
    path = Path(folder.name) / "shop.db"
    _overwrite(path, _seed_image())
    with closing(_open(path)) as db:
        db.execute("PRAGMA journal_mode = WAL")  # a half-read cursor then blocks no writer
    return folder


@cache
def _seed_image() -> bytes:
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(_SEED)
        return db.serialize()


def _open(path: Path) -> sqlite3.Connection:
    # Agents run tools in worker threads.
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=2)
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA synchronous = OFF")
    return db


def _overwrite(path: Path, image: bytes) -> None:
    with closing(sqlite3.connect(":memory:")) as source, closing(_open(path)) as db:
        source.deserialize(image)
        _copy(source, db)


def _copy(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    def refuse_to_wait(status: int, _remaining: int, _total: int) -> None:
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise CourseError(
                "The shop's database is locked by a change that was never committed. "
                "Call .commit() on your connection, or restart the kernel."
            )

    source.backup(target, progress=refuse_to_wait)
