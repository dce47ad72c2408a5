"""Puts marks in a gradebook. Whoever cannot be matched beyond doubt is listed instead."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from toolcourse.teaching.gradebook import Entry, Gradebook, plain
from toolcourse.teaching.grading import Grade
from toolcourse.teaching.spreadsheet import as_text, number, write_csv


@dataclass
class Filled:
    count: int = 0
    remarks: list[str] = field(default_factory=list)


def fill_gradebook(book: Gradebook, grades: list[Grade], expected: list[str], path: Path) -> Filled:
    filled, scales = Filled(), set()
    matches = _matches(book, grades)
    claims = Counter(id(entry) for entries in matches for entry in entries)
    for grade, entries in zip(grades, matches, strict=True):
        learner = " ".join(filter(None, [grade.submission.learner, grade.submission.lms_id]))
        if len(entries) != 1 or claims[id(entries[0])] > 1:
            why = "no row is theirs" if not entries else "more than one row or submission could be theirs"
            filled.remarks.append(f"Not matched: {learner} ({why}).")
            continue
        entry = entries[0]
        earlier = entry.row[book.column].strip()
        if entry.late and "late" not in grade.notes:
            grade.notes.insert(0, "late")
        if grade.total is None:
            filled.remarks.append(f"Left as it was: {entry.name} (the submission could not be graded).")
        elif [source.name for source in grade.owed] != expected:
            filled.remarks.append(
                f"Left as it was: {entry.name} (other lessons than the class's: use --assignment)."
            )
        elif plain(earlier) in ("ex", "excused"):
            filled.remarks.append(f"Left as it was: {entry.name} (excused).")
        else:
            points = grade.total
            if entry.out_of is None:
                scales.add("The gradebook gives no maximum, so the points are not scaled.")
            elif grade.possible and entry.out_of != grade.possible:
                points = round(points * entry.out_of / grade.possible, 2)
                scales.add(
                    f"Scaled from {number(grade.possible)} points to the gradebook's {number(entry.out_of)}."
                )
            entry.row[book.column] = mark = number(points).replace(".", "," if book.delimiter == ";" else ".")
            filled.count += 1
            if earlier:
                filled.remarks.append(f"Replaced: {entry.name} had {earlier}, and now has {mark}.")
    absent = [entry for entry in book.entries if id(entry) not in claims]
    filled.remarks = [
        *scales,
        *sorted(filled.remarks),
        *(f"No submission: {entry.name}." for entry in absent),
    ]
    for entry in book.entries:
        for place in book.name_columns:
            entry.row[place] = as_text(entry.row[place])
    write_csv(path, book.rows, book.delimiter)
    return filled


def _matches(book: Gradebook, grades: list[Grade]) -> list[list[Entry]]:
    """By the system's own number if the download is from it; else by a whole name, login or address."""
    by_id, by_alias = defaultdict(list), defaultdict(list)
    for entry in book.entries:
        by_id[entry.lms_id].append(entry)
        for alias in entry.aliases:
            by_alias[alias].append(entry)
    return [
        by_id[handed.lms_id] if handed.system == book.system else by_alias[plain(handed.learner)]
        for handed in (grade.submission for grade in grades)
    ]
