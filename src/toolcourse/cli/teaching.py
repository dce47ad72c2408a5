from __future__ import annotations

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toolcourse.teaching.sandbox.limits import Limits

_LIMITS = {
    "cell_seconds": "time for one cell (default: 10)",
    "notebook_seconds": "time for one notebook (default: 300)",
    "megabytes": "memory for one notebook (default: 2048)",
}


def add_commands(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    assign = commands.add_parser(
        "assign", help="make a hand-out for a class", description="Make a hand-out, with no answers in it."
    )
    assign.add_argument(
        "words",
        nargs="+",
        metavar="WHAT",
        help="a lesson's number, an exercise's name, your own notebook in nbgrader's format, or its data file",
    )
    assign.add_argument("--out", type=Path, required=True, metavar="D", help="the folder to make")
    assign.add_argument(
        "--gradescope", action="store_true", help="also make D-gradescope.zip, the autograder"
    )
    assign.set_defaults(run=_assign)

    grade = commands.add_parser(
        "grade",
        help="grade a class's notebooks",
        usage="%(prog)s ZIP_OR_FOLDER [options]",  # in this order: --assignment takes every word after it
        description="Write grades.csv, feedback and a class report.",
    )
    grade.add_argument(
        "download",
        type=Path,
        metavar="ZIP_OR_FOLDER",
        help="a Canvas or Moodle download, a folder for each learner, or a folder of notebooks",
    )
    grade.add_argument("--out", type=Path, default="results", metavar="D", help="default: results")
    grade.add_argument(
        "--assignment",
        nargs="+",
        metavar="WHAT",
        help="the hand-out's folder, or what you gave to `assign` (default: told from the notebooks)",
    )
    grade.add_argument(
        "--gradebook",
        type=Path,
        metavar="CSV",
        help="Canvas's gradebook or Moodle's worksheet, to fill in a copy",
    )
    grade.add_argument("--column", metavar="TITLE", help="the gradebook's column, if it has several")
    grade.add_argument(
        "--unconfined", action="store_true", help="let submissions reach your files and network"
    )
    grade.set_defaults(run=_grade)

    for parser in (assign, grade):
        for name, summary in _LIMITS.items():
            parser.add_argument(
                f"--{name.replace('_', '-')}", type=positive_number, metavar="N", help=summary
            )


def positive_number(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError
    return float(text)


def _limits(options: argparse.Namespace) -> Limits:
    from toolcourse.teaching.sandbox.limits import Limits

    return Limits(**{name: value for name in _LIMITS if (value := getattr(options, name))})


def _assign(options: argparse.Namespace) -> None:
    from toolcourse.teaching.commands import assign

    assign(options.words, options.out, _limits(options), gradescope=options.gradescope)


def _grade(options: argparse.Namespace) -> None:
    from toolcourse.teaching.commands import grade

    grade(
        options.download,
        options.out,
        _limits(options),
        words=options.assignment,
        gradebook=options.gradebook,
        column=options.column,
        confined=not options.unconfined,
    )
