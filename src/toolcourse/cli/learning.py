"""The learner's commands: start, progress, reset and doctor."""

from __future__ import annotations

import argparse
from pathlib import Path


def add_commands(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    def add(name: str, summary: str) -> argparse.ArgumentParser:
        parser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        parser.add_argument(
            "--dir",
            type=Path,
            metavar="D",
            help="your workspace (default: the one you are in, or workspace/)",
        )
        return parser

    start = add("start", "open your own copy of the course in JupyterLab")
    start.add_argument("--port", type=_port, metavar="N", help="default: the first free port from 8888")
    start.add_argument("--no-browser", action="store_true", help="only print the address")
    start.set_defaults(run=_start)

    add("progress", "show what you have solved, and what is next").set_defaults(run=_progress)

    reset = add("reset", "get a fresh copy of a lesson, keeping your own beside it")
    reset.add_argument("lesson", metavar="NN", help="the lesson's number")
    reset.set_defaults(run=_reset)

    add("doctor", "find what is wrong with the set-up").set_defaults(run=_doctor)


def _port(typed: str) -> int:
    if not (typed.isdecimal() and int(typed) <= 65535):
        raise argparse.ArgumentTypeError(f"{typed!r} is not a port: give a number up to 65535, such as 8890")
    return int(typed)


def _start(options: argparse.Namespace) -> None:
    from toolcourse.workspace import files, lab

    lab.warm_up()
    workspace = files.Workspace(files.locate(options.dir))
    update = workspace.update()
    print(f"Your copy of the course is in {workspace.root}")
    if update.refreshed:
        print("Brought up to date:", *update.refreshed, sep="\n  ")
    if update.left:
        print("The course has a newer version of these, but you have changed them, so they are left alone:")
        print(*(f"  {name}" for name in update.left), sep="\n")
        print("The command `reset NN` lays the newer lesson and keeps yours. For a page, rename your copy.")
    lab.serve(workspace.root, workspace.left_off(), options.port, open_browser=not options.no_browser)


def _progress(options: argparse.Namespace) -> None:
    from toolcourse.workspace.files import Workspace

    print(Workspace.existing(options.dir).overview())


def _reset(options: argparse.Namespace) -> None:
    from toolcourse import course
    from toolcourse.workspace.files import Workspace

    lesson = course.find_lesson(options.lesson)
    for copy in Workspace.existing(options.dir).reset(lesson):
        print(f"Your copy is kept as {copy}")
    print(f"Lesson {lesson} is as new. If it is open in JupyterLab, choose File > Reload Notebook from Disk.")


def _doctor(options: argparse.Namespace) -> int:
    from toolcourse import doctor
    from toolcourse.workspace.files import locate

    return doctor.report(locate(options.dir))
