"""The command for the course's authors."""

from __future__ import annotations

import argparse

from toolcourse import course


def add_commands(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "for authors: store the notebooks' outputs and regenerate exercises/"
    parser = commands.add_parser("refresh", help=summary, description=summary)
    parser.add_argument("lessons", nargs="*", metavar="NN", help="lesson numbers (default: all)")
    parser.set_defaults(run=_refresh)


def _refresh(options: argparse.Namespace) -> None:
    from toolcourse.authoring.refresh import refresh

    for lesson in [course.find_lesson(typed) for typed in options.lessons] or course.lessons():
        print(lesson, flush=True)
        refresh(lesson)
