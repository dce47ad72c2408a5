"""An instructor's own notebook, in nbgrader's format."""

import nbformat
import pytest
from classroom import (
    LESSON,
    answer_cell,
    answered,
    grade,
    graded_cell,
    named,
    own_notebook,
    slugs,
    toolcourse,
    with_cells,
    write_folder,
)
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_notebook

from toolcourse import course
from toolcourse.cli import main
from toolcourse.errors import CourseError
from toolcourse.teaching.release import release


def attempt(**sources):
    notebook = release(own_notebook())
    for name, source in sources.items():
        named(notebook, name).source = source
    return notebook


def test_from_hand_out_to_marks_without_showing_a_hidden_test(tmp_path):
    write_folder(tmp_path, {"prices.ipynb": own_notebook()})
    done = toolcourse("assign", "prices.ipynb", "--out", "hw", cwd=tmp_path)
    assert "Left for you to mark, and in no total: essay" in done.stdout
    handed_out = "".join(path.read_text("utf-8") for path in (tmp_path / "hw").rglob("*.*"))
    assert "one becomes two" in handed_out
    assert not any(secret in handed_out for secret in ("7351", "x * RATE", "vermilion", "An essay"))

    right = {"a1": "def scale(x): return x * RATE", "a2": "colour = 'turquoise'"}
    files = {
        "right.ipynb": attempt(**right),
        "blank.ipynb": attempt(),
        "fitted.ipynb": attempt(**right | {"a1": "def scale(x): return 2"}),
        "leaky.ipynb": attempt(a1="def scale(x):\n    assert x == 1, x\n    return 2"),
        "wrong.ipynb": attempt(a1="def scale(x): return 3"),
        "unlocked.ipynb": attempt(**right, given="RATE = 5"),
        "endless.ipynb": attempt(**right | {"a1": "def scale(x):\n    while True: pass"}),
    }
    download, out = write_folder(tmp_path / "class", files), tmp_path / "results"
    rows = grade(download, out, "--assignment", tmp_path / "hw", "--cell-seconds", 5)
    totals = {learner: row["total"] for learner, row in rows.items()}
    assert totals == {
        "right": "3.5",
        "blank": "0",
        "fitted": "1.5",
        "leaky": "0",
        "wrong": "0",
        "unlocked": "3.5",
        "endless": "1.5",
    }
    pages = {path.stem: path.read_text("utf-8") for path in out.rglob("*.html")}
    assert "one becomes two" in pages["wrong"]
    assert "A hidden test failed" in pages["fitted"]
    assert not any(secret in page for page in pages.values() for secret in ("7351", "secret message"))

    assert "--assignment" in grade(download, out)["right"]["notes"]


def test_a_notebook_that_is_slow_in_all_gets_no_total(tmp_path):
    write_folder(tmp_path, {"prices.ipynb": own_notebook()})
    toolcourse("assign", "prices.ipynb", "--out", "hw", cwd=tmp_path)
    slow = with_cells(attempt(), *["import time; time.sleep(1)"] * 12)
    download = write_folder(tmp_path / "class", {"slow.ipynb": slow})
    rows = grade(download, tmp_path / "results", "--assignment", tmp_path / "hw", "--notebook-seconds", 10)
    assert rows["slow"]["total"] == "" and "after 10 seconds in all" in rows["slow"]["notes"]


def test_a_mixed_hand_out_and_the_slips_in_grading_it(tmp_path):
    handout, out, slug = tmp_path / "hw", tmp_path / "results", slugs()[0]
    done = toolcourse("assign", slug, course.ROOT / "docs" / "prices.ipynb", "--out", handout)
    assert "Points: 3." in done.stdout
    note = (handout / "README.md").read_text("utf-8")
    assert "`hw/exercises/`" in note and "tests that you cannot see" in note
    solved = answered([slug], blank=handout / "exercises" / f"{LESSON}.ipynb")
    assert "sets only 1 of them" in solved.cells[0].source

    own = (handout / "exercises" / "prices.ipynb").read_bytes()
    lesson = (handout / "notebooks" / f"{LESSON}.ipynb").read_bytes()
    files = {"ann/a.ipynb": solved, "ann/b.ipynb": own, "bob/a.ipynb": lesson, "bob/b.ipynb": own}
    download = write_folder(tmp_path / "class", files)
    forgotten = toolcourse("grade", download, "--out", out)
    assert forgotten.returncode == 2 and "Add --assignment" in forgotten.stderr
    exposed = toolcourse("grade", download, "--assignment", handout, "--out", handout / "results")
    assert exposed.returncode == 2 and "is a hand-out" in exposed.stderr
    assert not out.exists() and not (handout / "results").exists()

    rows = grade(download, out, "--assignment", handout)
    assert (rows["ann"]["total"], rows["bob"]["total"]) == ("1", "")
    assert "The mean is 1 of 3 points" in (out / "report.html").read_text("utf-8")

    (download / "bob" / "b.ipynb").unlink()
    assert f"Taken as set: {LESSON} (1 exercise)." in toolcourse("grade", download, "--out", out).stdout


def test_tests_that_pass_with_nothing_answered(tmp_path):
    notebook = own_notebook()
    notebook.cells.append(graded_cell("lax", "RATE == 3"))
    write_folder(tmp_path, {"some.ipynb": notebook})
    assert "free points: lax in" in toolcourse("assign", "some.ipynb", "--out", "a", cwd=tmp_path).stdout
    notebook.cells = [cell for cell in notebook.cells if "assert" not in cell.source]
    write_folder(tmp_path, {"all.ipynb": notebook})
    assert "full marks" in toolcourse("assign", "all.ipynb", "--out", "b", cwd=tmp_path).stderr
    assert not (tmp_path / "b").exists()


def test_reused_names_data_files_and_await(tmp_path):
    cells = [
        answer_cell("a1", "answer = open('data.txt').read()"),
        graded_cell("read", "assert answer"),
        answer_cell("a2", "import asyncio\nanswer = await asyncio.sleep(0, 'two')"),
        graded_cell("total", "assert answer == 'two'"),
    ]
    source, learner = new_notebook(cells=cells), new_notebook(cells=cells.copy())
    learner.cells[2] = answer_cell("a2", "answer = None")
    write_folder(tmp_path, {"own.ipynb": source, "data.txt": b"one", "class/ann.ipynb": learner})
    words = ["--assignment", tmp_path / "own.ipynb"]
    row = grade(tmp_path / "class", tmp_path / "results", *words, tmp_path / "data.txt")["ann"]
    assert (row["total"], row["read"], row["own/total"]) == ("1", "1", "0")

    done = toolcourse("grade", tmp_path / "class", "--out", tmp_path / "results", *words)
    assert done.returncode == 2
    assert "fail their own tests" in done.stderr
    assert "data.txt" in done.stderr


@pytest.mark.parametrize(
    ("cell", "complaint"),
    [
        (nbformat.v4.new_code_cell("### BEGIN SOLUTION\n1\n### END SOLUTION"), "mark it as an answer"),
        (answer_cell("x", "### BEGIN HIDDEN TESTS\n1\n### END HIDDEN TESTS"), "mark it as a test"),
        (answer_cell("x", "### BEGIN SOLUTION\n1"), "no END"),
        (answer_cell("a1", "1"), "grade_id 'a1'"),
        (graded_cell("x", "1", points="two"), "number of points"),
    ],
)
def test_a_faulty_source_is_refused(tmp_path, capsys, cell, complaint):
    notebook = own_notebook()
    notebook.cells.append(cell)
    write_folder(tmp_path, {"own.ipynb": notebook})
    assert main(["assign", str(tmp_path / "own.ipynb"), "--out", str(tmp_path / "hw")]) == 2
    assert complaint in capsys.readouterr().err
    assert not (tmp_path / "hw").exists()


@pytest.mark.parametrize(
    ("word", "complaint"),
    [("99", "no lesson"), ("nothing", "not a lesson"), ("1", "exists"), ("01-03", "spaces")],
)
def test_assign_refuses_unknown_words_and_a_folder_in_use(tmp_path, capsys, word, complaint):
    (tmp_path / "mine.txt").touch()
    assert main(["assign", word, "--out", str(tmp_path)]) == 2
    assert complaint in capsys.readouterr().err


@given(
    st.lists(
        st.sampled_from(["### BEGIN HIDDEN TESTS", "  # begin hidden tests\r", "### END HIDDEN TESTS", "x"])
    )
)
def test_no_line_of_a_hidden_region_is_ever_released(lines):
    inside, code = False, []
    for line in lines:
        inside = inside if line == "x" else "END" not in line
        code.append(line if line != "x" else "secret" if inside else "shown")
    try:
        released = release(new_notebook(cells=[graded_cell("t", "\n".join(code))]))
    except CourseError:
        return
    assert released.cells[0].source.split() == ["shown"] * code.count("shown")
