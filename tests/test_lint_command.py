import pytest

from toolcourse.cli import main

SOUND = '''\
from langchain_core.tools import BaseTool, StructuredTool, tool

@tool
def water_bed(bed: str) -> str:
    """Water one bed of the garden."""
    raise AssertionError("lint ran a tool")

def set_timer(config: str) -> str:
    """Set the sprinkler's timer."""
'''


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(files, *words):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        status = main(["lint", *(words or files)])
        printed = capsys.readouterr()
        return status, printed.out.replace("\\", "/"), printed.err

    return run


def test_a_sound_file_passes(run):
    source = SOUND + "print('hello')\nif __name__ == '__main__':\n    raise SystemExit(9)"
    assert run({"my garden.py": source})[:2] == (0, "Checked 1 tool. No findings.\n")


@pytest.mark.parametrize(
    "use",
    [
        "timer = tool(set_timer)",
        "offered = [water_bed, set_timer]",
        "TOOLS = [set_timer]",
        "groups = {'garden': [tool(set_timer)]}",
        "class Garden:\n    timer = tool(set_timer)",
        "class Garden:\n    def __init__(self):\n        self.timer = tool(set_timer)\ngarden = Garden()",
        "from langchain.agents import create_agent\nfrom toolcourse import practice_model\n"
        "agent = create_agent(practice_model(), [set_timer])",
    ],
)
def test_an_error_is_found_and_placed(run, use):
    status, out, _ = run({"garden.py": SOUND + use})
    assert status == 1
    assert out.startswith("garden.py:8: error: set_timer [reserved-parameter] ")
    assert out.endswith("Checked 2 tools. 1 error, 0 pieces of advice.\n")


def test_a_subclass_is_checked_without_an_instance(run):
    source = "class Mow(BaseTool):\n    name: str = 'mow lawn'\n    description: str = 'Mow the back lawn.'\n"
    status, out, _ = run({"garden.py": SOUND + source + "    def _run(self): ..."})
    assert (status, out.split(" [")[0]) == (1, "garden.py:13: error: mow lawn")


def test_advice_alone_passes_and_can_be_hidden(run):
    files = {"garden.py": SOUND + "water_bed.description = 'Does stuff.'"}
    status, out, _ = run(files)
    assert (status, out.split(" [")[0]) == (0, "garden.py:3: advice: water_bed")
    assert run(files, "--errors-only", "garden.py")[1] == "Checked 1 tool. No findings.\n"


def test_one_name_may_be_used_in_separate_lists(run):
    twin = SOUND + "twin = water_bed.model_copy()\n"
    assert run({"a.py": twin + "old, new = [water_bed], [twin]"})[0] == 0
    assert run({"b.py": twin + "both = [water_bed, twin]"})[0] == 1
    assert run({"c.py": twin})[0] == 1


def test_an_imported_tool_is_placed_where_it_is_written(run):
    files = {
        "garden/__init__.py": "",
        "garden/timers.py": SOUND + "timer = tool(set_timer)",
        "garden/agent.py": "from .timers import timer",
    }
    out = run(files, "garden/agent.py", "garden/timers.py")[1]
    assert out.startswith("garden/timers.py:8: error")
    assert out.count("reserved-parameter") == 1


def test_two_folders_may_have_modules_of_one_name(run):
    files = {"a/beds.py": SOUND, "b/beds.py": SOUND + "timer = tool(set_timer)"}
    files |= {"a/agent.py": "from beds import *", "b/agent.py": "from beds import *"}
    assert run(files, "a/agent.py", "b/agent.py")[1].startswith("b/beds.py:8: error")


@pytest.mark.parametrize(
    ("ending", "error"),
    [
        ("import no_such_module", "ModuleNotFoundError"),
        ("def (", "SyntaxError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("tool(lambda bed: bed)", "ValueError"),
    ],
)
def test_a_file_that_cannot_be_imported_fails_and_the_next_is_still_checked(run, ending, error):
    status, out, err = run({"bad.py": SOUND + ending, "good.py": SOUND})
    assert (status, out) == (2, "Checked 1 tool. No findings.\n")
    assert err.startswith(f"bad.py:10: importing the file raised {error}")


def test_nothing_to_check_is_no_pass(run):
    status, _, err = run({"empty.py": ""})
    assert status == 2 and "no tools were found" in err
    status, _, err = run({}, "missing.py")
    assert status == 2 and "missing.py is not a Python file" in err
