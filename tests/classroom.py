"""Made-up learners and downloads, for the tests and the benchmark of grading. Answers come from solutions/."""

import csv
import os
import subprocess
import sys
import zipfile
from copy import deepcopy
from functools import cache

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from toolcourse import course

LESSON = course.find_lesson("01")


def means():
    if sys.platform != "linux":
        return None
    from toolcourse.teaching.sandbox.confinement import find_means

    return find_means()


MEANS = means()
CONFINED = bool(MEANS and MEANS.files)
needs_confinement = pytest.mark.skipif(not CONFINED, reason="this system has no Landlock")
needs_namespaces = pytest.mark.skipif(
    not (CONFINED and MEANS.mounts), reason="this system allows no namespaces"
)


@cache
def solutions(lesson=LESSON):
    return nbformat.read(course.notebook_path("solutions", lesson), 4)


def grade_id(cell):
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def slugs(lesson=LESSON):
    return [
        grade_id(cell) for cell in solutions(lesson).cells if cell.metadata.get("nbgrader", {}).get("grade")
    ]


def named(notebook, name):
    return next(cell for cell in notebook.cells if grade_id(cell) == name)


def answered(solved=None, lesson=LESSON, blank=None):
    """The exercise notebook with the exercises in `solved` (by default, all) answered rightly."""
    notebook = nbformat.read(blank or course.notebook_path("exercises", lesson), 4)
    for slug in slugs(lesson) if solved is None else solved:
        lines = named(solutions(lesson), f"{slug}-answer").source.splitlines()
        named(notebook, f"{slug}-answer").source = "\n".join(x for x in lines if " SOLUTION" not in x)
    return notebook


def with_cells(notebook, *sources, at=None):
    notebook = deepcopy(notebook)
    at = len(notebook.cells) if at is None else at
    notebook.cells[at:at] = map(new_code_cell, sources)
    return notebook


def stripped(notebook):
    notebook = deepcopy(notebook)
    for holder in (notebook, *notebook.cells):
        holder.metadata = {}
    return notebook


def marked_cell(source, name, make=new_code_cell, **flags):
    marks = {
        "schema_version": 3,
        "grade_id": name,
        "grade": False,
        "solution": False,
        "locked": False,
    } | flags
    return make(source, metadata={"nbgrader": marks})


def answer_cell(name, source):
    return marked_cell(source, name, solution=True)


def graded_cell(name, source, points=1):
    return marked_cell(source, name, grade=True, locked=True, points=points)


def own_notebook():
    """An instructor's, worth 2 + 1.5 points, with hidden tests and a question to mark by hand."""
    return new_notebook(
        cells=[
            new_markdown_cell("# Prices"),
            marked_cell("RATE = 2", "given", locked=True),
            answer_cell(
                "a1", "def scale(x):\n    ### BEGIN SOLUTION\n    return x * RATE\n    ### END SOLUTION"
            ),
            graded_cell(
                "scale",
                "assert scale(1) == 2, 'one becomes two'\n"
                "### BEGIN HIDDEN TESTS\nassert scale(7351) == 14702, 'secret message'\n### END HIDDEN TESTS",
                points=2,
            ),
            answer_cell("a2", "### BEGIN SOLUTION\ncolour = 'vermilion'\n### END SOLUTION"),
            graded_cell("colour", "assert len(colour) == 9", points=1.5),
            marked_cell("An essay's answer", "essay", new_markdown_cell, grade=True, solution=True, points=4),
        ]
    )


def as_bytes(content):
    return content if isinstance(content, bytes) else nbformat.writes(content).encode()


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return path


def command(*words):
    unconfined = ["--unconfined"] if words[0] == "grade" and not CONFINED else []
    return [sys.executable, "-m", "toolcourse", *map(str, words), *unconfined]


def toolcourse(*words, cwd=None, **settings):
    environment = os.environ | {"PYTHONUTF8": "1"} | settings
    return subprocess.run(command(*words), capture_output=True, encoding="utf-8", cwd=cwd, env=environment)


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def grade(download, out, *options, **settings):
    """The rows of grades.csv, by learner."""
    done = toolcourse("grade", download, "--out", out, *options, **settings)
    assert done.returncode == 0, done.stderr
    return {row["learner"]: row for row in read_csv(out / "grades.csv")}


def nbgrader_course(folder, submissions, lesson=LESSON):
    """Set up a course in nbgrader, and return a function that runs its commands there."""
    files = {f"submitted/{learner}/hw/{lesson}.ipynb": notebook for learner, notebook in submissions.items()}
    write_folder(folder, files | {f"source/hw/{lesson}.ipynb": solutions(lesson)})
    (folder / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'tools'\n")

    def nbgrader(*words):
        path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
        run = [sys.executable, "-m", "nbgrader", *words]
        done = subprocess.run(
            run, cwd=folder, capture_output=True, text=True, env=os.environ | {"PATH": path}
        )
        assert done.returncode == 0, done.stderr

    nbgrader("generate_assignment", "hw")
    return nbgrader


def nbgrader_marks(folder, learner, lesson=LESSON):
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}") as book:
        return {mark.name: mark.score for mark in book.find_submission_notebook(lesson, "hw", learner).grades}
