"""The `toolcourse` command. A command imports what it needs only when it runs, so `--help` is instant."""

import argparse
import io
import sys
from collections.abc import Sequence

from toolcourse.cli import authoring, learning, linting, serving, teaching
from toolcourse.errors import CourseError


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="toolcourse", description="A hands-on course on giving language models tools with LangChain."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for group in (learning, linting, serving, teaching, authoring):
        group.add_commands(commands)
    options = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a learner's name must not crash a narrow terminal
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(options.run(options) or 0)
    except (CourseError, OSError) as error:
        print(f"toolcourse: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
