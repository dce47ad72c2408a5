"""Imports run one way, as CONTRIBUTING.md draws them, and the package is quick to import."""

import re
import subprocess
import sys
from pathlib import Path

import toolcourse

PACKAGE = Path(toolcourse.__file__).parent
LAYERS = [
    "errors kernel loopback",
    "course practice settings",
    "models",
    "display linter shop capstone",
    "checks",
    "authoring",
    "teaching workspace doctor",
    "cli",
]
HEIGHT = {part: height for height, layer in enumerate(LAYERS) for part in layer.split()}


def test_no_part_imports_one_above_or_beside_it():
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if part.startswith("__"):
            continue
        imports = re.findall(
            r"^\s*from toolcourse(?:\.(\w+)| import (\w+))", path.read_text("utf-8"), re.MULTILINE
        )
        for other in {"".join(found) for found in imports} & HEIGHT.keys() - {part}:
            assert HEIGHT[other] < HEIGHT[part], f"{path.relative_to(PACKAGE)} imports {other}"


def test_importing_the_public_names_loads_no_langchain():
    program = "import sys; from toolcourse import *; print([m for m in sys.modules if 'lang' in m or 'openai' in m])"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
