"""Downloads and gradebooks, as learning management systems write them and people save them."""

import csv
import io
import json
import unicodedata
import zipfile

import pytest
from classroom import LESSON, answered, grade, read_csv, slugs, toolcourse, write_folder, write_zip
from hypothesis import given
from hypothesis import strategies as st

from toolcourse.errors import CourseError
from toolcourse.teaching import download
from toolcourse.teaching.cells import Unreadable, parse_notebook
from toolcourse.teaching.gradebook import read_gradebook

CANVAS = [
    ["Student", "ID", "SIS Login ID", "Section", "Work (7)", "Current Score"],
    ["    Points Possible", "", "", "", "12.50", "(read only)"],
    ["Núñez, Zoë", "31", "zn", "A", "", ""],
]


def learners(path):
    with download.open_download(path, [LESSON], []) as submissions:
        return [(found.learner, found.lms_id, len(found.files)) for found in submissions]


@pytest.mark.parametrize("write", [write_folder, write_zip])
@pytest.mark.parametrize(
    ("names", "wanted"),
    [
        (["ann.ipynb", f"bob_{LESSON}.ipynb", ".DS_Store"], [("ann", "", 1), ("bob", "", 1)]),
        (["all/ann.ipynb", "all/bob.ipynb", "__MACOSX/all/._ann.ipynb"], [("ann", "", 1), ("bob", "", 1)]),
        (["all/ann/a.ipynb", "all/ann/b.ipynb", "all/bob/a.ipynb"], [("ann", "", 2), ("bob", "", 1)]),
        (["ann/work.ipynb", "ann/.ipynb_checkpoints/work-checkpoint.ipynb"], [("ann", "", 1)]),
        ([f"ann/{LESSON}.ipynb", "ann/notes.txt"], [("ann", "", 2)]),
        (
            ["lee_1_5_2_3_a.ipynb", "lee_LATE_2_6_a.ipynb", "wu_3_text.html"],
            [("lee", "1", 1), ("lee", "2", 1), ("wu", "3", 1)],
        ),
        (["Zoe\u0308 Li_4_assignsubmission_file_/a.ipynb"], [("Zoë Li", "4", 1)]),
        (
            ["A_B_4_assignsubmission_file_a.ipynb", "A_B_4_assignsubmission_onlinetext_x.html"],
            [("A_B", "4", 2)],
        ),
    ],
)
def test_layouts(tmp_path, write, names, wanted):
    assert learners(write(tmp_path / "download", dict.fromkeys(names, b""))) == wanted


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_accents_in_a_zip_that_does_not_declare_its_encoding(tmp_path, encoding):
    name = "Zoë".encode(encoding)
    path = write_zip(tmp_path / "a.zip", {"Q" * len(name) + ".ipynb": b""})
    path.write_bytes(path.read_bytes().replace(b"Q" * len(name), name))
    assert learners(path) == [("Zoë", "", 1)]


@pytest.mark.parametrize("name", ["../a.ipynb", "a/../../b.ipynb", "/a.ipynb", "C:/a.ipynb", "..\\a.ipynb"])
def test_a_zip_with_a_path_that_leaves_it_is_refused(tmp_path, name):
    with pytest.raises(CourseError, match="leaves it"):
        learners(write_zip(tmp_path / "a.zip", {zipfile.ZipInfo(name): b""}))


@pytest.mark.parametrize("limit", ["MOST_FILES", "LARGEST_DOWNLOAD"])
def test_a_download_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(download, limit, 1)
    with pytest.raises(CourseError, match="Grade it in parts"):
        learners(write_zip(tmp_path / "a.zip", {"a.ipynb": b"1", "b.ipynb": b"2"}))


def test_files_that_grade_did_not_make_are_not_replaced(tmp_path):
    write_folder(tmp_path, {"class/ann.ipynb": answered(), "grades.csv": b"mine"})
    assert "was not made by" in toolcourse("grade", tmp_path / "class", "--out", tmp_path).stderr
    assert (tmp_path / "grades.csv").read_bytes() == b"mine"


json_values = st.recursive(
    st.none() | st.integers() | st.sampled_from(["code", "x = 1"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["cell_type", "source", "metadata", "nbgrader"]), inner)
    ),
)


@given(json_values)
def test_any_json_is_a_notebook_with_code_or_has_a_reason(cells):
    try:
        assert any(cell.is_code for cell in parse_notebook(json.dumps({"cells": [cells]}).encode()).cells)
    except Unreadable as reason:
        assert str(reason)


@given(
    delimiter=st.sampled_from(",;\t"),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    above=st.sampled_from(["", "\ufeff", "sep=;\n", "Grades, spring\n\n"]),
    spelling=st.sampled_from([str, str.upper, " {} ".format, lambda x: unicodedata.normalize("NFD", x)]),
)
def test_a_gradebook_reads_the_same_however_it_was_saved(
    tmp_path_factory, delimiter, newline, above, spelling
):
    text = io.StringIO()
    rows = [[*map(spelling, row), ""] for row in CANVAS] + [[], ["", ""]]
    csv.writer(text, delimiter=delimiter, lineterminator=newline).writerows(rows)
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    path.write_bytes((above + text.getvalue()).encode())
    book = read_gradebook(path, None)
    [entry] = book.entries
    assert (book.column, entry.lms_id, entry.out_of) == (4, "31", 12.5)
    assert {"zoë núñez", "zn"} <= entry.aliases


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"Student,ID,Section,A (1),B (2)\nAnn,1,x,,", r"--column(?s:.*)A \(1\)"),
        (b"Student,ID,Section,A (1)\nZo\xeb,1,x,", "not UTF-8"),
        (b"Student,ID,Section,A (1)\nLi, Ann,1,x,2", "under no heading"),
        (b"Student,ID,Section,A (1)\nLi, Ann,1,x,", "'Ann' is not an ID"),
        (b'Student,ID,Section,A (1)\nPoints Possible,,,"1,000"\nAnn,1,x,', "plain number"),
        (b"name,mark\nAnn,", "neither"),
    ],
)
def test_a_doubtful_gradebook_is_refused(tmp_path, content, complaint):
    with pytest.raises(CourseError, match=complaint):
        read_gradebook(write_folder(tmp_path, {"book.csv": content}) / "book.csv", None)


def test_a_worksheet_in_another_language(tmp_path):
    text = 'ID,Name,Bewertung,Bestwertung\nTeilnehmer/in17,Zoë Li,,"100,00"'
    book = read_gradebook(write_folder(tmp_path, {"book.csv": text.encode()}) / "book.csv", "Bewertung")
    assert [(entry.lms_id, entry.name, entry.out_of) for entry in book.entries] == [("17", "Zoë Li", 100)]


def test_moodle_namesakes_are_told_apart_by_number_and_never_by_guess(tmp_path):
    worksheet = (
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)\n"
        "Participant 1,Ann Li,Submitted for grading - 2 hours late,,100.00,-\n"
        "Participant 2,Ann Li,Submitted for grading,,100.00,-\n"
        "Participant 3,Bo Wu,Submitted for grading,50.00,100.00,-\n"
        "Participant 4,Cy Ng,No submission,,100.00,-\n"
        "Participant 5,Cy Ng,No submission,,100.00,-\n"
    )
    files = {
        "Ann Li_1_assignsubmission_file/a.ipynb": answered(),
        "Ann Li_2_assignsubmission_file/a.ipynb": answered([]),
        "bo wu/a.ipynb": answered(),
        "Cy Ng/a.ipynb": answered(),
    }
    book = write_folder(tmp_path, {"book.csv": worksheet.encode()}) / "book.csv"
    rows = grade(write_zip(tmp_path / "a.zip", files), tmp_path / "results", "--gradebook", book)
    assert (rows["Ann Li (1)"]["total"], rows["Ann Li (1)"]["notes"]) == (str(len(slugs())), "late")
    filled = read_csv(tmp_path / "results" / "gradebook-import.csv")
    assert [row["Grade"] for row in filled] == ["100", "0", "100", "", ""]
    assert {row["Last modified (grade)"] for row in filled} == {"-"}
    report = (tmp_path / "results" / "report.html").read_text("utf-8")
    assert "Not matched: Cy Ng" in report
    assert "Replaced: Bo Wu had 50.00" in report
