"""Find and read `.env`. No message quotes the file, since any line may hold a key."""

from __future__ import annotations

import os
import re
from difflib import get_close_matches
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING

from toolcourse.errors import CourseError

if TYPE_CHECKING:
    from dotenv.parser import Binding

MOST_BYTES = 1_000_000
_OUR_NAMES = ("TOOLCOURSE_MODEL", "TOOLCOURSE_BASE_URL")
_OF_INTEREST = re.compile(r"^[^#\n]*(TOOLCOURSE_|_API_KEY)", re.IGNORECASE | re.MULTILINE)
_PADDING = " \t\u00a0\u200b“”‘’"  # what a copy from a web page or a word processor brings along


def find(folder: Path) -> Path | None:
    return next((path for f in (folder, *folder.parents) if os.path.isfile(path := f / ".env")), None)


def read(folder: Path) -> dict[str, str]:
    """The settings in the nearest `.env` at or above `folder`, less those left empty."""
    # Not at the top: `origins` needs to see whether someone else imported dotenv first.
    from dotenv.main import resolve_variables
    from dotenv.parser import parse_stream

    path = find(folder)
    if path is None:
        return {}
    pairs = []
    for binding in parse_stream(StringIO(_text(path), newline=None)):
        name, value = (binding.key or "").upper(), (binding.value or "").strip(_PADDING)
        if fault := _fault(binding, name, value):
            written = binding.original.string
            line = binding.original.line + written[: len(written) - len(written.lstrip())].count("\n")
            raise CourseError(f"Line {line} of {path} {fault}")
        if name:
            pairs.append((name, value))
    return {name: value for name, value in resolve_variables(pairs, override=True).items() if value}


def _text(path: Path) -> str:
    if path.stat().st_size > MOST_BYTES:
        raise CourseError(f"{path} is over {MOST_BYTES:,} bytes. Keep only NAME=value lines in it.")
    not_utf8 = CourseError(f"{path} is not saved as UTF-8. Open it in an editor, and save it again as UTF-8.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise not_utf8 from None
    if "\0" in text:  # UTF-16 with no byte-order mark decodes without an error
        raise not_utf8
    return text


def _fault(binding: Binding, name: str, value: str) -> str:
    """What is wrong with a line that matters to the course. Other programs' lines are their affair."""
    if not _OF_INTEREST.search(binding.original.string):
        return ""
    if binding.error or binding.value is None or "\n" in value or not re.fullmatch(r"\w+", name, re.ASCII):
        return "cannot be read. Write it as NAME=value, and close any quotes."
    if name.startswith("TOOLCOURSE_") and name not in _OUR_NAMES:
        return f"has an unknown setting. Did you mean {get_close_matches(name, _OUR_NAMES, 1, 0)[0]}?"
    return ""
