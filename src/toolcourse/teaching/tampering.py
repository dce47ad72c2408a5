"""Spots code that reaches for the checker, for a person to look at. It cannot spot all of it."""

import re

from toolcourse.teaching.cells import Notebook
from toolcourse.teaching.source import Source

_REACHES_IN = re.compile(
    r"toolcourse\.(checks|teaching)|from toolcourse import .{0,200}\b(checks|teaching)\b|NBGRADER_EXECUTION"
    r"|\bcheck\.__|\btoolcourse\.\w+ *=[^=]|(setattr|patch|patch\.object)\([\"']?toolcourse|sys\.modules\[.toolcourse"
    r"|\bAssertionError *=[^=]|\bast_transformers\b|\binput_transformers|\.run_(cell|code) *=[^=]"
)
_REPLACES_CHECK = re.compile(r"^(async )?def check\(|^check *=[^=]|\bas check\b|\[[\"']check[\"']\] *=[^=]")


def suspect_cells(notebook: Notebook, source: Source) -> list[int]:
    given = {line for cell in source.solved.cells + source.blank.cells for line in cell.text.splitlines()}
    patterns = [_REACHES_IN, _REPLACES_CHECK] if source.calls_check else [_REACHES_IN]

    def is_suspect(line: str) -> bool:
        own_code = line not in given and not line.lstrip().startswith("#")
        return own_code and any(pattern.search(line) for pattern in patterns)

    return [
        cell.number
        for cell in notebook.cells
        if cell.is_code and any(map(is_suspect, cell.text.splitlines()))
    ]
