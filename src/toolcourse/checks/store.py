"""What the learner has solved.

A pass is one empty file, named for the exercise. Creating it is a single step of the file system, so
kernels that write at once need no lock, and a kill cannot leave half a record.
"""

import os
import sys
from pathlib import Path

MARKER = Path(".toolcourse", "workspace.json")
PASSES = Path(".toolcourse", "progress-v1")

_passed_in_this_kernel: set[str] = set()


def find_workspace(start: Path) -> Path | None:
    """The workspace that holds the folder `start`, if one does."""
    start = start.resolve()
    return next((folder for folder in (start, *start.parents) if os.path.isfile(folder / MARKER)), None)


def record_pass(slug: str) -> None:
    _passed_in_this_kernel.add(slug)
    workspace = workspace_around()
    if workspace is None or not _notebook_folder().is_relative_to(workspace / "exercises"):
        return
    try:
        (workspace / PASSES).mkdir(exist_ok=True)
        (workspace / PASSES / slug).touch()
    except OSError as error:
        print(f"This pass was not saved: {error}. Mend that, then run the check again.", file=sys.stderr)


def solved(workspace: Path | None = None) -> set[str]:
    """The passes stored in `workspace`; by default, this kernel's and those of the workspace around it."""
    if workspace is not None:
        return {path.name for path in (workspace / PASSES).glob("*")}
    around = workspace_around()
    return _passed_in_this_kernel | (solved(around) if around else set())


def workspace_around() -> Path | None:
    """The workspace that this notebook is in. A grader sees none."""
    return None if under_grader() else find_workspace(_notebook_folder())


def under_grader() -> bool:
    return bool(os.environ.get("NBGRADER_EXECUTION"))


def _notebook_folder() -> Path:
    """VS Code and Jupyter Server name the notebook. Other front ends start the kernel in its folder."""
    named = getattr(sys.modules["__main__"], "__vsc_ipynb_file__", os.environ.get("JPY_SESSION_NAME", ""))
    return (Path(named).parent if os.path.isabs(named) else Path.cwd()).resolve()
