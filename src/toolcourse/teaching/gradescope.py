"""Gradescope's autograder: the zip, and (as a program) what it runs on each submission."""

import json
import sys
import zipfile
from importlib import metadata
from pathlib import Path
from typing import Any

from toolcourse import course
from toolcourse.teaching.assignment import MANIFEST, VERSION, Assignment, find_assignment
from toolcourse.teaching.download import Submission, list_folder
from toolcourse.teaching.grading import Grade, grade_class
from toolcourse.teaching.sandbox.launcher import Launcher
from toolcourse.teaching.sandbox.limits import Limits
from toolcourse.teaching.sandbox.readable import PACKAGE
from toolcourse.teaching.survey import survey


def write_autograder(assignment: Assignment, limits: Limits, path: Path) -> None:
    """It carries this very package, so that Gradescope's marks are those of `grade`."""
    requirements = [line for line in metadata.requires("toolcourse") or [] if "extra ==" not in line]
    installed = {found.name: metadata.version(found.name) for found in metadata.distributions()}
    pins = sorted(f"{name}=={version}" for name, version in installed.items() if "+" not in version)
    files = {f"own/{file.name}": file for file in assignment.own_files}
    manifest = {
        "version": VERSION,
        "exercises": assignment.exercises,
        "files": list(files),
        "limits": vars(limits),
    }
    for file in PACKAGE.rglob("*"):
        name = file.relative_to(PACKAGE)
        if file.is_file() and not {"__pycache__", "material"} & set(name.parts):
            files[f"toolcourse/{name.as_posix()}"] = file
    for source in assignment.sources:
        if not source.own_file:
            solutions = course.notebook_path("solutions", source.name)
            files[f"toolcourse/material/solutions/{solutions.name}"] = solutions
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for script in ("setup.sh", "run_autograder"):
            entry = zipfile.ZipInfo(script)
            entry.create_system, entry.external_attr = (
                3,
                0o100755 << 16,
            )  # executable, even if made on Windows
            archive.writestr(entry, Path(__file__).with_name("templates").joinpath(script).read_text("utf-8"))
        archive.writestr("requirements.txt", "\n".join(requirements) + "\n")
        archive.writestr("constraints.txt", "\n".join(pins) + "\n")
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
        for stored_as, file in files.items():
            archive.write(file, stored_as)


def run_autograder(root: Path) -> None:
    """Confined if the container allows it; if not, the container is the only boundary."""
    manifest = root / "source" / MANIFEST
    assignment = find_assignment([str(manifest)])
    files = [file for file in list_folder(root / "submission", []) if not file.is_folder]
    submission = Submission("", files=sorted(files, key=lambda file: (file.saved, file.name)))
    with Launcher(Limits(**json.loads(manifest.read_bytes())["limits"]), [root]) as launcher:
        [grade] = grade_class(survey([submission], assignment), assignment, launcher)
    (root / "results").mkdir(exist_ok=True)
    (root / "results" / "results.json").write_text(json.dumps(_results(grade), indent=1), encoding="utf-8")
    print(*grade.notes, sep="\n")  # Gradescope shows this to the instructor only


def _results(grade: Grade) -> dict[str, Any]:
    lines = grade.learners_notes + [error for marked in grade.marked.values() for error in marked.errors[:20]]
    if grade.total is None:  # Gradescope needs a number
        lines.insert(0, "This submission could not be graded. Mend what is named here, and hand it in again.")
    tests = [
        {
            "name": mark.test.name,
            "score": mark.points,
            "max_score": mark.test.points,
            "output": mark.message,
            "visibility": "after_published" if mark.test.first_hidden_line else "visible",
        }
        for marked in grade.marked.values()
        for mark in marked.marks
    ]
    return {"output": "\n".join(lines)} | ({"tests": tests} if tests else {"score": 0})


if __name__ == "__main__":
    run_autograder(Path(sys.argv[1]).resolve())
