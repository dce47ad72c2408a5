"""Joins the capstone's cells into a module, for the checks, and into a folder that the learner keeps."""

import itertools
import linecache
import re
import sys
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from IPython.core.getipython import get_ipython

from toolcourse.errors import CourseError

FOLDER = "my_assistant"
_SECTIONS = ["0", "1", "2", "3", "4", "5"]  # of assistant.py
_TESTS = "test_assistant.py"
_FILES = ["chat.py", _TESTS]
_PART = re.compile(r"^%%part\b(.*)$", re.MULTILINE)
_DELIMITER = re.compile(r"^ *### (BEGIN|END) SOLUTION\n", re.MULTILINE)


class Project:
    """Making one teaches the notebook `%%part NAME`, which hands it the code that follows."""

    def __init__(self) -> None:
        self._cells: dict[str, dict[str, str]] = {}
        shell = get_ipython()
        if shell is None:
            raise CourseError("A Project is made from cells, so it works only in a notebook.")
        shell.register_magic_function(self._take_cell, "cell", "part")

    def build(self, milestone: int) -> ModuleType:
        """A new module, made from parts 0 to `milestone`. Nothing is left over from an earlier one."""
        if str(milestone) not in _SECTIONS:
            raise CourseError(f"There is no milestone {milestone!r}. Give a number from 1 to 5.")
        assistant = sys.modules["assistant"] = ModuleType("assistant")
        parts = self._parts(needed=_SECTIONS[: int(milestone) + 1])
        for name in _SECTIONS[: int(milestone) + 1]:
            exec(_compiled(name, parts[name]), vars(assistant))
        if str(milestone) == _SECTIONS[-1]:
            vars(assistant)["__tests__"] = _compiled(_TESTS, parts.get(_TESTS, ""))
        return assistant

    def save(self) -> None:
        """Write the parts to my_assistant/. Any file that this would change is first moved into earlier/."""
        parts = self._parts(needed=_SECTIONS)
        files = {"assistant.py": "\n\n\n".join(parts[name].strip() for name in _SECTIONS)}
        files |= {name: parts[name].strip() for name in _FILES if name in parts}
        try:
            Path(FOLDER).mkdir(exist_ok=True)
            for name, source in files.items():
                _write_keeping_old(Path(FOLDER, name), _DELIMITER.sub("", f"{source}\n"))
        except OSError as error:
            raise CourseError(f"Could not save {FOLDER}: {error}. Mend that, then save again.") from None
        print(f"The folder is {Path(FOLDER).resolve()}\nThe course's Python is {sys.executable}")

    def _take_cell(self, line: str, cell: str) -> None:
        _, *pieces = _PART.split(f"%%part {line}\n{cell}")
        names = [name.strip() for name in pieces[::2]]
        if unknown := [name for name in names if name not in _SECTIONS + _FILES]:
            raise CourseError(
                f"There is no part {unknown[0]!r}. Use one of: {', '.join(_SECTIONS + _FILES)}."
            )
        parts = self._cells[names[0]] = dict(zip(names, pieces[1::2], strict=True))
        # Any fault is reported under the cell that has it.
        for name, source in parts.items():
            _compiled(name, source)
        if names[0] in _SECTIONS:
            self.build(int(names[0]))

    def _parts(self, needed: list[str]) -> dict[str, str]:
        parts = {name: source for cell in self._cells.values() for name, source in cell.items()}
        if missing := [name for name in needed if name not in parts]:
            raise CourseError(
                f"First run the cell that starts with `%%part {missing[0]}`, and those after it."
            )
        return parts


def load_tests(assistant: ModuleType) -> dict[str, Any]:
    """What test_assistant.py defines, when it is imported afresh beside this `assistant`."""
    sys.modules["assistant"] = assistant
    tests = sys.modules["test_assistant"] = ModuleType("test_assistant")
    exec(vars(assistant).get("__tests__", ""), vars(tests))
    return vars(tests)


def _compiled(name: str, source: str) -> CodeType:
    label = f"<part {name}>"
    linecache.cache[label] = (len(source), None, source.splitlines(keepends=True), label)  # for tracebacks
    return compile(source, label, "exec")


def _write_keeping_old(path: Path, source: str) -> None:
    content = source.encode()
    if path.exists():
        if path.read_bytes() == content:
            print(f"{path} is up to date.")
            return
        # Not ending in .py, so that pytest does not collect it.
        copies = (path.parent / "earlier" / f"{path.name}.{number}" for number in itertools.count(1))
        copy = next(copy for copy in copies if not copy.exists())
        copy.parent.mkdir(exist_ok=True)
        path.rename(copy)
        print(f"{path} was different, and is kept as {copy}.")
    path.write_bytes(content)
    print(f"Saved {path}.")
