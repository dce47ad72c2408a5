"""`toolcourse lint`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from toolcourse.errors import CourseError


def add_commands(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    parser = commands.add_parser(
        "lint",
        help="find faults in the tools of a Python file",
        description="Import each file and check its tools, without running any. "
        "Exit with 1 on an error, and with 2 if a file cannot be imported or no tool is found.",
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.py")
    parser.add_argument("--errors-only", action="store_true", help="leave out advice")
    parser.set_defaults(run=_lint)


def _lint(options: argparse.Namespace) -> int:
    from toolcourse.linter import Findings
    from toolcourse.linter.modules import lint_file

    tool_count, findings, unreadable = 0, Findings(), False
    lines: set[str] = set()  # A tool that two of the files share is reported once.
    for path in options.files:
        try:
            count, placed = lint_file(path)
        except CourseError as error:
            print(error, file=sys.stderr)
            unreadable = True
            continue
        tool_count += count
        for place, finding in placed:
            line = f"{place}: {finding}"
            if line not in lines and (finding.level == "error" or not options.errors_only):
                print(line)
                lines.add(line)
                findings.append(finding)
    if tool_count:
        print(f"Checked {tool_count} tool{'s' * (tool_count != 1)}. {findings.summary()}")
    elif not unreadable:
        raise CourseError(
            "no tools were found. A tool must exist once its file is imported: at the top level, or in a "
            "list, class or agent there. For tools that a function makes, call lint(make_tools()) in a test."
        )
    return 2 if unreadable else int(any(finding.level == "error" for finding in findings))
