"""What the learner takes away from the capstone: a folder that runs, and that never loses their edits."""

import ast
import shutil
import subprocess
import sys
from contextlib import chdir

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from toolcourse import course
from toolcourse.errors import CourseError

FILES = ["assistant.py", "chat.py", "test_assistant.py"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a cell, in a notebook where the worked solution's set-up and parts have been run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))

    def run_cell(source):
        result = shell.run_cell(source)
        result.raise_error()
        return result.result

    with chdir(tmp_path):
        for cell in nbformat.read(course.notebook_path("solutions", "18_capstone"), 4).cells:
            if cell.cell_type == "code" and cell.source.startswith(("from toolcourse", "%%part")):
                run_cell(cell.source)
        yield run_cell
    InteractiveShell.clear_instance()


@pytest.fixture
def folder(run, tmp_path):
    """The saved folder, moved away from the notebook."""
    run("project.save()")
    return shutil.move(tmp_path / "my_assistant", tmp_path / "my own project")


def python(folder, *words, typed=""):
    command = [sys.executable, *words]
    return subprocess.run(command, cwd=folder, input=typed, capture_output=True, text=True, timeout=120)


def test_it_can_be_chatted_with_in_a_terminal(folder):
    exchanges = [
        ("What is the price of the Helmet?", "59.00 euros"),
        ("\nWhat is the status of order BK-1006?", "is shipped"),
        ("Track parcel PX-7004.", "Madrid"),
        ("What is the status of order BK-1001?", "no order BK-1001"),
        ("Refund 30 euros on order BK-1012.\nn", "rejected"),
        ("Refund 20 euros on order BK-1012.\ny", "Refunded 20.00 euros"),
        ("Refund 10 euros on order BK-1012.", "already"),
    ]
    done = python(folder, "chat.py", "c-105", typed="\n".join(typed for typed, _ in exchanges))
    assert (done.returncode, done.stderr) == (0, "")
    greeting, *answers = done.stdout.split("Assistant:")
    assert "Lucia Romero" in greeting
    for (_, expected), answer in zip(exchanges, answers, strict=True):
        assert expected in answer
    assert done.stdout.count("Staff:") == 2


def test_input_that_ends_at_the_staffs_question_is_a_no(folder):
    done = python(folder, "chat.py", typed="Refund 20 euros on order BK-1003.\n")
    assert done.returncode == 0
    assert "rejected" in done.stdout


def test_an_unknown_customer_is_told_what_to_try(folder):
    done = python(folder, "chat.py", "C-999")
    assert (done.returncode, done.stderr.strip()) == (1, "There is no customer C-999. Try C-101 to C-106.")


def test_its_own_tests_pass(folder):
    done = python(folder, "-m", "pytest", "-q", "--disable-plugin-autoload")
    assert done.returncode == 0, done.stdout
    assert "7 passed" in done.stdout


def test_it_takes_only_the_model_and_the_shop_from_the_course(folder):
    assert sorted(path.name for path in folder.iterdir()) == FILES
    source = "\n".join((folder / name).read_text(encoding="utf-8") for name in FILES)
    imported = {
        f"{getattr(node, 'module', '')}.{alias.name}"
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    ours = {name for name in imported if "toolcourse" in name}
    assert ours == {"toolcourse.chat_model", "toolcourse.practice_model", "toolcourse.shop"}
    assert "SOLUTION" not in source


def test_saving_again_keeps_every_edit_made_by_hand(run, tmp_path):
    saved = tmp_path / "my_assistant"
    run("project.save()")
    run("project.save()")
    assert sorted(path.name for path in saved.iterdir()) == FILES

    from_the_notebook = (saved / "assistant.py").read_bytes()
    edits = [b"# mine\r\n", "# caf\xe9".encode("utf-16")]
    for edit in edits:
        (saved / "assistant.py").write_bytes(edit)
        run("project.save()")
    assert (saved / "assistant.py").read_bytes() == from_the_notebook
    assert [path.read_bytes() for path in sorted((saved / "earlier").iterdir())] == edits


def test_a_file_in_the_folders_place_is_left_alone(run, tmp_path):
    (tmp_path / "my_assistant").write_text("mine")
    with pytest.raises(CourseError, match="Could not save my_assistant"):
        run("project.save()")
    assert (tmp_path / "my_assistant").read_text() == "mine"


def test_a_part_that_is_run_again_replaces_the_old_one(run):
    names = "[t.name for t in project.build(3).TOOLS]"
    assert run(names).count("track_parcel") == run(names).count("list_orders") == 1
    run("%%part 2\nTOOLS.remove(get_price)")
    assert run(names) == ["check_stock", "get_order_status", "list_orders"]
    assert run("hasattr(project.build(3), 'track_parcel')") is False


def test_a_broken_part_fails_under_its_own_cell_and_spares_the_earlier_milestones(run):
    with pytest.raises(NameError):
        run("%%part 4\nno_such_name")
    assert run("len(project.build(3).TOOLS)") == 5


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("Project().build(2)", "First run the cell that starts with `%%part 0`"),
        ("Project().save()", "First run the cell that starts with `%%part 0`"),
        ("project.build(6)", "There is no milestone 6"),
        ("%%part ../notes.py\nx = 1", "There is no part '../notes.py'"),
    ],
)
def test_a_slip_gets_a_message_and_writes_nothing(run, tmp_path, cell, message):
    with pytest.raises(CourseError, match=message):
        run(cell)
    assert not list(tmp_path.iterdir())
