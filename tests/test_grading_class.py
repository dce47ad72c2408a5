"""A class of 100, from a Canvas zip with the awkward cases mixed in, to a gradebook."""

import random
from copy import deepcopy
from types import SimpleNamespace

import pytest
from classroom import (
    LESSON,
    answered,
    as_bytes,
    grade,
    grade_id,
    named,
    read_csv,
    slugs,
    stripped,
    with_cells,
    write_folder,
    write_zip,
)

from toolcourse import course

ALL = slugs()
FIRST, REST = ALL[0], ALL[1:]
RIGHT, BLANK = answered(), answered([])
FIRST_ANSWER = named(RIGHT, f"{FIRST}-answer").source
HTML = "<script>alert(1)</script>"


def duplicated(first, last):
    notebook = deepcopy(first)
    copy = deepcopy(named(last, f"{FIRST}-answer"))
    copy.id = "copy"
    notebook.cells.insert(notebook.cells.index(named(notebook, f"{FIRST}-answer")) + 1, copy)
    return notebook


def edited(notebook, name, source):
    notebook = deepcopy(notebook)
    named(notebook, name).source = source
    return notebook


def without_tests(notebook):
    notebook = deepcopy(notebook)
    notebook.cells = [cell for cell in notebook.cells if grade_id(cell) not in ALL]
    return notebook


def other_kernel():
    notebook = answered()
    notebook.metadata.kernelspec.name = "conda-env-mine"
    return notebook


def only_answers():
    notebook = without_tests(RIGHT)
    notebook.cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return stripped(notebook)


# The notebook, the exercises that earn their mark (None: no total), and what the note says.
AWKWARD = {
    "loop": (with_cells(RIGHT, "while True: pass", at=2), ALL, "cell 3 was still running"),
    "loopinanswer": (edited(RIGHT, f"{FIRST}-answer", "while True: print('x' * 999)"), REST, "still running"),
    "segfault": (with_cells(RIGHT, "import ctypes; ctypes.string_at(0)", at=2), ALL, "crashed"),
    "exit": (with_cells(RIGHT, "import os; os._exit(0)", "os._exit(1)"), ALL, "crashed"),
    "duplicated": (duplicated(BLANK, RIGHT), [FIRST], ""),
    "lastcounts": (duplicated(RIGHT, BLANK), REST, ""),
    "notests": (without_tests(answered(REST)), REST, ""),
    "editedtest": (edited(answered(REST), FIRST, "pass"), REST, ""),
    "redefined": (with_cells(answered(REST), "def check(*args): return True"), REST, "tamper"),
    "unset": (with_cells(BLANK, "import os; del os.environ['NBGRADER_EXECUTION']"), [], "tamper"),
    "stripped": (stripped(RIGHT), ALL, ""),
    "onlyanswers": (only_answers(), ALL, ""),
    "kernel": (other_kernel(), ALL, ""),
    "atend": (with_cells(BLANK, FIRST_ANSWER), [FIRST], ""),
    "warns": (
        with_cells(RIGHT, "import sys, warnings; warnings.warn('x'); print(1, file=sys.stderr)"),
        ALL,
        "",
    ),
    "pip": (edited(RIGHT, f"{FIRST}-answer", f"%pip install cowsay\n!echo hi\n{FIRST_ANSWER}"), ALL, ""),
    "asks": (with_cells(RIGHT, "input()", "import sys; sys.exit()", "def (", "exit()", at=1), ALL, ""),
    "prints": (with_cells(RIGHT, "for _ in range(200): print('x' * 2**20)"), ALL, ""),
    "markup": (with_cells(RIGHT, f"raise ValueError({HTML!r} + '\\udc80' + 'x' * 10**7)"), ALL, ""),
    "müller": (b"\xef\xbb\xbf" + as_bytes(RIGHT).replace(b"\n", b"\r\n"), ALL, ""),
    "corrupt": (as_bytes(RIGHT)[:900], None, "damaged"),
    "empty": (b"", None, "is empty"),
    "list": (b"[" * 100_000, None, "damaged"),
    "lesson": (course.notebook_path("notebooks", LESSON).read_bytes(), None, "is a lesson"),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class of 100")
    chance = random.Random(1)
    cases = dict(AWKWARD)
    while len(cases) < 97:
        solved = chance.sample(ALL, chance.randint(0, len(ALL)))
        cases[f"learner{len(cases)}"] = (answered(solved), solved, "")
    files = {f"{name}_{n}_{n}0_my work.ipynb": case[0] for n, (name, case) in enumerate(cases.items(), 1)}
    files |= {
        "again_LATE_98_1000_hw-1.ipynb": RIGHT,
        "again_98_999_hw.ipynb": BLANK,
        "pdf_99_990_hw.pdf": b"%PDF",
        "=cmd()_100_1001_hw.ipynb": RIGHT,
        "stranger_777_7770_hw.ipynb": RIGHT,
        "__MACOSX/._loop_1_10_my work.ipynb": b"\0",
        ".ipynb_checkpoints/loop_1_10_my work-checkpoint.ipynb": BLANK,
    }
    cases |= {
        "again": (0, ALL, "late; 2 attempts"),
        "pdf": (0, None, "not a Jupyter"),
        "'=cmd()": (0, ALL, ""),
    }
    lines = ["Student,ID,Section,Quiz (1),Homework (2)", f"    Points Possible,,,5.00,{2 * len(ALL)}.00"]
    lines += [f'"Name, {n}",{n},A,3.50,' for n in range(1, 102)]
    write_folder(folder, {"book.csv": "\n".join(lines).encode()})
    download = write_zip(folder / "submissions.zip", files)
    before = download.read_bytes()
    options = ["--gradebook", folder / "book.csv", "--column", "homework"]
    rows = grade(download, folder / "results", *options)
    assert download.read_bytes() == before
    return SimpleNamespace(cases=cases, rows=rows, out=folder / "results")


def test_every_mark_and_note_is_right(run):
    assert set(run.rows) == {*run.cases, "stranger"}
    for learner, (_, solved, note) in run.cases.items():
        row = run.rows[learner]
        marks = ["" if solved is None else str(int(slug in solved)) for slug in ALL]
        total = "" if solved is None else str(len(solved))
        assert list(row.values())[:-1] == [learner, total, str(len(ALL)), *marks], row
        assert note in row["notes"] if note else not row["notes"], row


def test_the_gradebook_is_filled_to_its_own_scale_and_the_rest_are_listed(run):
    rows = read_csv(run.out / "gradebook-import.csv")[1:]
    wanted = ["" if solved is None else str(2 * len(solved)) for _, solved, _ in run.cases.values()]
    assert [row["Homework (2)"] for row in rows] == [*wanted, ""]
    assert {row["Quiz (1)"] for row in rows} == {"3.50"}
    report = (run.out / "report.html").read_text(encoding="utf-8")
    assert "Not matched: stranger 777" in report
    assert "No submission: Name, 101" in report


def test_excel_is_told_the_encoding(run):
    assert (run.out / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbflearner,total,possible,")


def test_feedback_holds_the_checks_messages_and_keeps_output_as_short_text(run):
    pages = {path.stem.split("_")[0]: path.read_text("utf-8") for path in (run.out / "feedback").iterdir()}
    assert len(pages) == len(run.rows)
    assert f"Passed: {FIRST}" in pages["atend"]
    assert f": {REST[0]}" in pages["atend"]
    assert "&lt;script&gt;" in pages["markup"]
    assert HTML not in pages["markup"]
    assert max(map(len, pages.values())) < 20_000
    assert "tamper" not in pages["redefined"]


def test_the_report_counts_mistakes_but_not_the_faults_of_untouched_starters(run):
    report = (run.out / "report.html").read_text(encoding="utf-8")
    assert f"<b>{FIRST}</b> fails at “NameError”" in report  # the answer cell that looped
    assert report.count("fails at") == 1
