"""CSV that Excel opens rightly."""

import csv
from collections.abc import Iterable
from pathlib import Path


def write_csv(path: Path, rows: Iterable[list[str]], delimiter: str = ",") -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows(rows)


def as_text(value: str) -> str:
    """A spreadsheet would take these for the start of a formula."""
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value


def number(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}".rstrip("0").rstrip(".")
