"""Every lesson can be graded, and the lessons that were set are told from the notebooks."""

import nbformat
import pytest
from classroom import LESSON, answered, grade, slugs, stripped, toolcourse, write_folder

from toolcourse import course
from toolcourse.teaching.cells import parse_notebook
from toolcourse.teaching.marking import Marker
from toolcourse.teaching.recognition import recognise
from toolcourse.teaching.sandbox.launcher import Launcher
from toolcourse.teaching.sandbox.limits import Limits
from toolcourse.teaching.source import course_sources
from toolcourse.teaching.tampering import suspect_cells

OTHER = course.find_lesson("02")


@pytest.fixture(scope="module")
def launcher():
    with Launcher(Limits(cell_seconds=30), []) as launcher:
        yield launcher


@pytest.mark.parametrize("lesson", course_sources())
def test_solutions_get_full_marks_in_the_sandbox_and_starters_get_none(launcher, lesson):
    source = course_sources()[lesson]
    marker = Marker(source, {}, launcher)  # raises unless the solutions pass
    marks = marker.mark(source.blank).marks
    assert [(mark.test.name, mark.points) for mark in marks] == [(slug, 0) for slug in slugs(lesson)]


@pytest.mark.parametrize("lesson", course_sources())
def test_a_renamed_notebook_with_no_metadata_is_recognised_and_not_suspected(lesson):
    notebook = parse_notebook(nbformat.writes(stripped(answered(lesson=lesson))).encode())
    source = recognise(notebook, "work.ipynb", course_sources().values(), [])
    assert source.name == lesson
    assert suspect_cells(notebook, source) == []


def test_a_hand_out_of_a_lesson_and_one_exercise_is_graded_as_it_was_set(tmp_path):
    handout, chosen = tmp_path / "hw 1", slugs(OTHER)[1]
    assert toolcourse("assign", "1", chosen, "--out", handout).returncode == 0
    assert {path.name for path in handout.iterdir()} == {
        "README.md",
        "assignment.json",
        "exercises",
        "notebooks",
    }
    for path in (handout / "exercises").iterdir():
        nbformat.validate(nbformat.read(path, 4))
        text = path.read_text(encoding="utf-8")
        assert "(1 point)" in text
        assert not any(word in text for word in ("BEGIN SOLUTION", '"explanation"', "../solutions"))

    first = answered(blank=handout / "exercises" / f"{LESSON}.ipynb")
    second = answered([chosen], OTHER, handout / "exercises" / f"{OTHER}.ipynb")
    files = {"half/a.ipynb": first, "damaged/a.ipynb": first, "damaged/b.ipynb": b"{"}
    for learner in ("ann", "bob"):
        files |= {f"{learner}/exercises/a.ipynb": first, f"{learner}/exercises/b.ipynb": second}
    files[f"ann/solutions/{LESSON}.ipynb"] = answered([])
    download = write_folder(tmp_path / "class", files)
    most = len(slugs()) + 1
    for options in ([], ["--assignment", handout]):
        rows = grade(download, tmp_path / "results", *options)
        totals = {learner: row["total"] for learner, row in rows.items()}
        assert totals == {"ann": str(most), "bob": str(most), "half": str(most - 1), "damaged": ""}
        assert {row["possible"] for row in rows.values()} == {str(most)}
        assert rows["half"]["notes"] == f"no notebook for {OTHER}"


def test_a_notebook_for_another_lesson_earns_nothing_in_the_gradebook(tmp_path):
    files = {"ann.ipynb": answered(), "bob.ipynb": answered(), "cy.ipynb": answered(lesson=OTHER)}
    book = b"Student,ID,Section,Work (1)\nAnn,1,A,\nBob,2,A,EX\nCy,3,A,\n"
    download = write_folder(tmp_path, files | {"book.csv": book})
    rows = grade(download, tmp_path / "results", "--gradebook", tmp_path / "book.csv")
    assert rows["cy"]["total"] == rows["cy"]["possible"] == str(len(slugs(OTHER)))
    filled = (tmp_path / "results" / "gradebook-import.csv").read_text(encoding="utf-8").splitlines()
    assert filled[1:] == [f"Ann,1,A,{len(slugs())}", "Bob,2,A,EX", "Cy,3,A,"]

    rows = grade(download, tmp_path / "again", "--assignment", "01")
    assert "results" not in rows
    assert (rows["cy"]["total"], rows["cy"]["notes"]) == ("", f"cy.ipynb is for {OTHER}, which was not set")


@pytest.mark.parametrize(
    "code",
    [
        "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1]); plt.savefig('a.png'); plt.show()",
        "%%time\nx = 1",
        "%load_ext autoreload\n%autoreload 2",
        "from dotenv import load_dotenv\nassert not load_dotenv()",
        "from IPython.display import Markdown\ndisplay(Markdown('x'))",
        "import getpass, zoneinfo, ssl\nssl.create_default_context(); zoneinfo.ZoneInfo('Europe/Oslo')",
        "from toolcourse import chat_model, show\nshow(await chat_model().ainvoke('Hello'))",
    ],
)
def test_what_learners_do_in_jupyter_works_in_the_sandbox(launcher, code):
    with launcher.session({}) as session:
        reply = session.ask({"code": code, "is_test": False, "calls_check": False}, 60)
    assert reply.passed, reply.message
