"""Where the course's notebooks are, in a checkout and in an installed wheel."""

from pathlib import Path

from toolcourse.errors import CourseError

_PACKAGE = Path(__file__).parent
_PACKAGED = _PACKAGE / "material"
ROOT = _PACKAGED if _PACKAGED.is_dir() else _PACKAGE.parents[1]
FOLDERS = ("notebooks", "exercises", "solutions")


def lessons() -> list[str]:
    """Every lesson's name, such as `03_when_tools_fail`, in order."""
    return sorted(path.stem for path in (ROOT / "notebooks").glob("[0-9][0-9]_*.ipynb"))


def find_lesson(typed: str) -> str:
    """The lesson that `3`, `03`, `03_when_tools_fail` or a path to its notebook names."""
    names = lessons()
    for name in names:
        if Path(typed).stem.lower().zfill(2) in (name, name[:2]):
            return name
    raise CourseError(f"There is no lesson {typed!r}. Give a number from {names[0][:2]} to {names[-1][:2]}.")


def notebook_path(folder: str, lesson: str) -> Path:
    return ROOT / folder / f"{lesson}.ipynb"
