"""Reads a Canvas gradebook or a Moodle grading worksheet, and finds where the marks go."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from toolcourse.errors import CourseError
from toolcourse.teaching.sandbox.limits import MEGABYTE

LARGEST = 50 * MEGABYTE
_CANVAS_ASSIGNMENT = re.compile(r"(.*) \(\d+\)")
_PARTICIPANT = re.compile(r"\D+(\d+)")
_OTHER_NAMES = ("sis user id", "sis login id", "email address", "id number", "username")
_MOST_TITLE_ROWS = 20


@dataclass(frozen=True)
class Entry:
    """One learner's row."""

    row: list[str]
    name: str
    lms_id: str
    aliases: set[str]
    out_of: float | None
    late: bool


@dataclass(frozen=True)
class Gradebook:
    system: str
    rows: list[list[str]]  # the header first
    delimiter: str
    column: int
    name_columns: list[int]
    entries: list[Entry]


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


def read_gradebook(path: Path, column: str | None) -> Gradebook:
    try:
        if path.stat().st_size > LARGEST:
            raise CourseError(f"It is larger than {LARGEST // MEGABYTE} MB. Export one assignment only.")
        rows, delimiter = _table(path.read_bytes().decode("utf-8-sig"), column)
        reader = _canvas if _is_canvas(list(map(plain, rows[0]))) else _moodle
        book = reader(rows, delimiter, column)
        if not book.entries:
            raise CourseError("It lists no learners. Export it again.")
        return book
    except UnicodeDecodeError:
        raise CourseError(f"{path} is not UTF-8 text. Export it again, or save it as CSV UTF-8.") from None
    except (CourseError, csv.Error) as error:
        raise CourseError(f"{path}: {error}") from None


def _table(text: str, column: str | None) -> tuple[list[list[str]], str]:
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        rows = [row for row in reader if any(map(str.strip, row))]
        for start, row in enumerate(rows[:_MOST_TITLE_ROWS]):
            header = list(map(plain, row))
            if _is_canvas(header) or "identifier" in header or (column and plain(column) in header[1:]):
                return _squared(rows[start:]), delimiter
    raise CourseError(
        "It has neither Canvas's columns (Student, ID) nor those of Moodle's grading worksheet (Identifier, "
        "Grade). For a worksheet in another language, name its grade column with --column."
    )


def _squared(rows: list[list[str]]) -> list[list[str]]:
    """Without columns that are wholly empty, and with short rows filled out."""
    header = [name.strip() for name in rows[0]]
    for row in rows[1:]:
        if any(cell.strip() for place, cell in enumerate(row) if not "".join(header[place : place + 1])):
            raise CourseError(f"The row {', '.join(row[:3])!r} has a cell under no heading. Export it again.")
    places = [place for place, name in enumerate(header) if name]
    return [[row[place] if place < len(row) else "" for place in places] for row in (header, *rows[1:])]


def _is_canvas(header: list[str]) -> bool:
    return "id" in header and bool({"student", "lastname"} & set(header))


def _canvas(rows: list[list[str]], delimiter: str, wanted: str | None) -> Gradebook:
    header = list(map(plain, rows[0]))
    titles = {
        place: found[1] for place, name in enumerate(header) if (found := _CANVAS_ASSIGNMENT.fullmatch(name))
    }
    places = list(titles)
    if wanted:
        places = [place for place, name in enumerate(header) if plain(wanted) in (name, titles.get(place))]
    if len(places) != 1:
        choices = (
            "".join(f"\n  {rows[0][place]}" for place in titles) or " it has none, so add one in Canvas."
        )
        raise CourseError(f"Say with --column which assignment to fill in:{choices}")
    column = places[0]
    names = [place for place, name in enumerate(header) if name in ("student", "lastname", "firstname")]
    maxima = [row[column] for row in rows if "points possible" in map(plain, row)]
    out_of = _maximum(maxima[0]) if maxima else None
    entries = []
    for row in rows[1:]:
        name, lms_id = ", ".join(row[place].strip() for place in names), plain(row[header.index("id")])
        if lms_id and not lms_id.isdecimal():
            raise CourseError(
                f"In the row of {name!r}, {row[header.index('id')]!r} is not an ID. Export it again."
            )
        if lms_id:
            aliases = {lms_id, plain(name), plain(" ".join(reversed(name.split(","))))} | _aliases(
                header, row
            )
            entries.append(Entry(row, name, lms_id, aliases, out_of, False))
    return Gradebook("Canvas", rows, ";" if delimiter == ";" else ",", column, names, entries)


def _moodle(rows: list[list[str]], delimiter: str, wanted: str | None) -> Gradebook:
    """In other languages, the identifier is still first, the name second, and the maximum after the grade."""
    header = list(map(plain, rows[0]))
    if header.count(plain(wanted or "Grade")) != 1:
        raise CourseError(
            f"It needs one column called {wanted or 'Grade'}. Name the right one with --column."
        )
    column = header.index(plain(wanted or "Grade"))
    usual = {"identifier": 0, "full name": 1, "maximum grade": column + 1, "status": None}
    translated = "identifier" not in header
    places = {
        name: header.index(name) if name in header else usual[name] if translated else None for name in usual
    }
    entries = []
    for row in rows[1:]:
        cell = {name: "" if at is None else "".join(row[at : at + 1]).strip() for name, at in places.items()}
        if found := _PARTICIPANT.fullmatch(cell["identifier"]):
            name, late = cell["full name"] or cell["identifier"], "late" in plain(cell["status"]).split()
            aliases = {plain(name)} | _aliases(header, row)
            entries.append(Entry(row, name, found[1], aliases, _maximum(cell["maximum grade"]), late))
    names = [] if places["full name"] is None else [places["full name"]]
    return Gradebook("Moodle", rows, ",", column, names, entries)


def _aliases(header: list[str], row: list[str]) -> set[str]:
    return {plain(cell) for name, cell in zip(header, row, strict=True) if name in _OTHER_NAMES}


def _maximum(text: str) -> float | None:
    """Both systems write two decimals, so 1,000 and 1.000 are not theirs, and could mean either."""
    if not text.strip():
        return None
    found = re.fullmatch(r"(\d+|\d{1,3}(?:[., ]\d{3})+(?=[.,]))(?:[.,](\d{1,2}|\d{4,}))?", plain(text))
    if not found:
        raise CourseError(f"The assignment's maximum is {text!r}. Make it a plain number, such as 10.")
    return float(re.sub(r"\D", "", found[1]) + "." + (found[2] or "0")) or None
