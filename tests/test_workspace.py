"""`start`, `reset` and `progress` on a two-lesson course, with JupyterLab itself left out."""

import json
import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.sign import NotebookNotary
from nbformat.v4 import new_code_cell, new_notebook, new_output

from toolcourse import course
from toolcourse.checks import catalog, store
from toolcourse.checks.overview import progress
from toolcourse.cli import main
from toolcourse.workspace import lab

SLUGS = {"00_one": ["a"], "01_two": ["b", "c"]}
LESSON = "notebooks/00_one.ipynb"
EXERCISES = "exercises/01_two.ipynb"


def write(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=[new_code_cell(source)]), path)


def run_and_save(path):
    notebook = nbformat.read(path, 4)
    notebook.metadata.language_info = {"name": "python", "version": "3.99"}
    notebook.cells[0].update(execution_count=7, outputs=[new_output("stream", text="paid for")])
    notebook.cells.append(new_code_cell(""))
    path.write_text(json.dumps(notebook))


@pytest.fixture
def source(tmp_path, monkeypatch):
    root = tmp_path / "course"
    for folder in course.FOLDERS:
        for lesson in SLUGS:
            write(root / folder / f"{lesson}.ipynb", "original")
    write(root / "notebooks/.ipynb_checkpoints/00_one-checkpoint.ipynb", "stray")
    (root / "docs").mkdir()
    (root / "docs/errors.md").write_text("# Errors")
    (root / ".env.example").write_text("# TOOLCOURSE_MODEL=\n")
    monkeypatch.setattr(course, "ROOT", root)
    monkeypatch.setattr(catalog, "slugs_by_lesson", lambda: SLUGS)
    monkeypatch.setattr(store, "_passed_in_this_kernel", set())
    monkeypatch.setattr(lab, "serve", lambda _, notebook, *a, **k: print(f"opens {notebook}"))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    monkeypatch.chdir(tmp_path)
    return root


@pytest.fixture
def say(capsys):
    def say(*words, code=0):
        assert main(words) == code
        return "".join(capsys.readouterr())

    return say


@pytest.fixture
def workspace(source, say):
    assert f"opens {LESSON}" in say("start")
    return Path.cwd() / "workspace"


def solve(workspace, *slugs):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(workspace / "exercises")
        for slug in slugs:
            store.record_pass(slug)


def test_start_lays_trusted_notebooks_docs_and_settings(workspace):
    assert (workspace / "docs/errors.md").read_text() == "# Errors"
    assert (workspace / ".env").read_text() == "# TOOLCOURSE_MODEL=\n"
    assert not (workspace / "notebooks/.ipynb_checkpoints").exists()
    with NotebookNotary() as notary:
        assert notary.check_signature(nbformat.read(workspace / LESSON, 4))


def test_an_update_refreshes_what_was_only_run_and_leaves_what_was_edited(source, workspace, say):
    run_and_save(workspace / LESSON)
    write(workspace / EXERCISES, "my answer")
    (workspace / ".env").write_text("MY=key")
    assert "00_one" not in say("start").split("opens")[0] and "paid for" in (workspace / LESSON).read_text()

    for name in (LESSON, EXERCISES, "notebooks/02_new.ipynb"):
        write(source / name, "newer")
    refreshed, left = say("start").split("left alone")
    assert LESSON in refreshed and EXERCISES in left
    assert "newer" in (workspace / LESSON).read_text()
    assert "my answer" in (workspace / EXERCISES).read_text()
    assert "paid for" in (workspace / ".toolcourse/replaced/notebooks/00_one-saved-1.ipynb").read_text()
    assert (workspace / "notebooks/02_new.ipynb").exists()
    assert (workspace / ".env").read_text() == "MY=key"


def test_a_file_that_the_course_drops_goes_unless_it_was_edited(source, workspace, say):
    write(workspace / EXERCISES, "my answer")
    (source / EXERCISES).unlink()
    (source / "docs/errors.md").unlink()
    say("start")
    assert (workspace / EXERCISES).exists() and not (workspace / "docs/errors.md").exists()


@pytest.mark.parametrize("marker", ["", "[]", '{"format": 1, "files": {"a": 3}}'])
def test_damaged_files_lose_nothing(source, workspace, say, marker):
    (workspace / store.MARKER).write_text(marker)
    (workspace / EXERCISES).write_text('{"cells": [my ans')
    assert EXERCISES in say("start").split("left alone")[1]
    assert (workspace / EXERCISES).read_text() == '{"cells": [my ans'
    write(source / LESSON, "newer")
    assert LESSON in say("start").split("left alone")[0]


def test_reset_keeps_every_copy_and_the_progress(workspace, say):
    solve(workspace, "b")
    for number in (1, 2):
        write(workspace / EXERCISES, f"attempt {number}")
        assert say("reset", "1").count("kept as") == 1
    assert "original" in (workspace / EXERCISES).read_text()
    assert "attempt 1" in (workspace / "exercises/01_two-saved-1.ipynb").read_text()
    assert "attempt 2" in (workspace / "exercises/01_two-saved-2.ipynb").read_text()
    assert store.solved(workspace) == {"b"}


def test_start_opens_where_the_learner_left_off(workspace, say):
    run_and_save(workspace / "exercises/00_one.ipynb")
    assert "opens exercises/00_one.ipynb" in say("start")
    solve(workspace, "a")
    assert "opens notebooks/01_two.ipynb" in say("start")
    solve(workspace, "b")
    assert f"opens {EXERCISES}" in say("start")


def test_progress_says_what_is_solved_and_what_is_next(workspace, say, monkeypatch, capsys):
    solve(workspace, "b", "no-longer-in-the-course")
    assert say("progress").splitlines() == [
        "00_one  0 of 1",
        "01_two  1 of 2  left: c",
        "",
        "Solved 1 of 3. Next: c, in exercises/01_two.ipynb",
    ]
    solve(workspace, "c")
    assert "Next: a" in say("progress")
    solve(workspace, "a")
    monkeypatch.chdir(workspace / "notebooks")
    progress()
    assert "Solved 3 of 3. That is the whole course" in capsys.readouterr().out


def test_a_kernel_alone_does_not_send_a_learner_back_to_the_start(workspace, monkeypatch, capsys):
    monkeypatch.chdir(workspace.parent)
    store.record_pass("b")
    store.record_pass("c")
    progress()
    assert capsys.readouterr().out.endswith("only a workspace keeps progress. That was the last lesson.\n")


@pytest.mark.parametrize(
    ("folder", "grader"), [("solutions", ""), ("notebooks", ""), ("..", ""), ("exercises", "1")]
)
def test_a_pass_elsewhere_lasts_only_for_the_kernel(workspace, monkeypatch, folder, grader):
    monkeypatch.chdir(workspace / folder)
    monkeypatch.setenv("NBGRADER_EXECUTION", grader)
    store.record_pass("a")
    assert store.solved() == {"a"} and store.solved(workspace) == set()


def test_a_pass_is_stored_whatever_the_kernels_working_directory(workspace, monkeypatch):
    monkeypatch.setenv("JPY_SESSION_NAME", str(workspace / EXERCISES))
    store.record_pass("b")
    assert store.solved(workspace) == {"b"}


def test_kernels_that_write_at_once_or_are_killed_lose_no_pass(workspace):
    code = (
        "import itertools, sys; from toolcourse.checks.store import record_pass\n"
        "for n in itertools.count():\n"
        "    record_pass(f'{sys.argv[1]}-{n % 200}')\n"
        "    if n == 200: print(flush=True)"
    )
    kernels = [
        subprocess.Popen(
            [sys.executable, "-c", code, name], cwd=workspace / "exercises", stdout=subprocess.PIPE
        )
        for name in "xy"
    ]
    for kernel in kernels:
        with kernel:
            kernel.stdout.readline()
            kernel.kill()
    assert store.solved(workspace) == {f"{name}-{n}" for name in "xy" for n in range(200)}


def test_bad_input_names_the_next_step(source, workspace, say):
    assert "no workspace" in say("progress", "--dir", "elsewhere", code=2)
    assert "no lesson '7'" in say("reset", "7", code=2)
    assert "originals" in say("start", "--dir", os.fspath(source), code=2)
    assert "is a file" in say("start", "--dir", "workspace/.env", code=2)
    (workspace / store.MARKER).write_text('{"format": 2}')
    assert "newer release" in say("start", code=2)
