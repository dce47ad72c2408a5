"""The docs' code runs, and their error messages are the ones that the lessons really get."""

import json
import re
import subprocess
import sys

import pytest

from toolcourse import course

DOCS = course.ROOT / "docs"
ERROR_ROWS = [row for row in (DOCS / "errors.md").read_text("utf-8").splitlines() if row.startswith("| `")]


@pytest.mark.parametrize("page", ["cheat-sheet.md", "models.md"])
def test_a_pages_code_runs(page):
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    result = subprocess.run([sys.executable, "-c", "\n".join(blocks)], capture_output=True, text=True)
    assert blocks and (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("row", ERROR_ROWS, ids=lambda row: row.split("`")[1])
def test_an_error_message_is_in_the_outputs_of_its_lesson(row):
    """nbval runs the lesson, and fails unless it gives the stored outputs that are read here."""
    lesson = DOCS / re.search(r"\]\((.+?\.ipynb)\)", row)[1]
    outputs = [out for cell in json.loads(lesson.read_bytes())["cells"] for out in cell.get("outputs", [])]
    shown = (out.get("text") or out.get("traceback") or out["data"].get("text/plain", "") for out in outputs)
    assert row.split("`")[1] in "".join(map("".join, shown))
