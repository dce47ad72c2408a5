"""`.env` and the environment, as `chat_model()` reads them."""

import os
import re
import subprocess
import sys
from unittest.mock import patch

import pytest
from dotenv import load_dotenv
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from toolcourse import chat_model, course
from toolcourse.errors import CourseError

KEY = "sk-made-up-for-a-test"
REAL = f"TOOLCOURSE_MODEL=openai:paid\nOPENAI_API_KEY={KEY}\n"


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    with patch.dict(os.environ):
        del os.environ["TOOLCOURSE_MODEL"]
        yield tmp_path / ".env"


def test_a_key_or_a_url_alone_does_not_switch(env_file):
    env_file.write_text(f"OPENAI_API_KEY={KEY}\nTOOLCOURSE_BASE_URL=http://127.0.0.1:9/v1\n")
    assert "practice model" in chat_model().invoke("Hello").text


@pytest.mark.parametrize(
    "load", [lambda path: None, load_dotenv, lambda path: load_dotenv(path, override=True)]
)
def test_edits_take_effect_in_both_directions(env_file, load):
    for before, after, name in [(REAL, "", "practice"), ("TOOLCOURSE_MODEL=practice", REAL, "paid")]:
        env_file.write_text(before)
        load(env_file)
        env_file.write_text(after)
        assert chat_model().model_name == name
    load(env_file)
    env_file.write_text(REAL.replace(KEY, "sk-the-new-one"))
    assert chat_model().openai_api_key.get_secret_value() == "sk-the-new-one"


@pytest.mark.parametrize(("line", "sent"), [("", "not-needed"), ("OPENAI_API_KEY=for-them", "for-them")])
def test_the_environments_key_is_not_given_to_a_server_that_the_file_names(env_file, line, sent):
    os.environ["OPENAI_API_KEY"] = KEY
    env_file.write_text(f"TOOLCOURSE_MODEL=openai:x\nTOOLCOURSE_BASE_URL=https://other.invalid/v1\n{line}")
    assert chat_model().openai_api_key.get_secret_value() == sent  # built, and never sent


def test_a_model_built_earlier_stops_sending_once_its_line_is_gone(env_file):
    env_file.write_text(REAL + "TOOLCOURSE_BASE_URL=http://127.0.0.1:9/v1")
    model = chat_model()
    env_file.write_text("# " + REAL)
    with pytest.raises(CourseError, match="no longer choose"):
        model.invoke("Hello")


def test_a_variable_that_was_set_wins_even_over_an_override(env_file):
    env_file.write_text(REAL)
    os.environ["TOOLCOURSE_MODEL"] = "practice"
    load_dotenv(env_file, override=True)
    assert chat_model().model_name == "practice"


@pytest.mark.parametrize(
    ("at_start", "name"), [({}, "practice"), ({"TOOLCOURSE_MODEL": "openai:mine"}, "mine")]
)
def test_load_dotenv_before_the_first_import_does_not_stick(env_file, at_start, name):
    env_file.write_text(REAL)
    program = (
        "import dotenv; dotenv.load_dotenv('../.env'); open('../.env', 'w').close();"
        "from toolcourse import chat_model; print(chat_model().model_name)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | at_start, text=True)
        == f"{name}\n"
    )


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    start=st.sampled_from(["", "\ufeff", "My settings\n\n", "# café\n"]),
    lead=st.sampled_from(["", "export ", "  "]),
    case=st.sampled_from([str.upper, str.lower]),
    equals=st.sampled_from(["=", " = "]),
    quotes=st.sampled_from(["{}", "'{}'", '"{}"', "“{}”", "{}  ", "{} # mine"]),
    end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
)
def test_the_file_is_read_as_people_save_it(env_file, start, lead, case, equals, quotes, end):
    pairs = {"TOOLCOURSE_MODEL": "openai:llama3:8b", "OPENAI_API_KEY": KEY}
    text = start + end.join(
        lead + case(name) + equals + quotes.format(value) for name, value in pairs.items()
    )
    env_file.write_bytes(text.encode())
    model = chat_model()
    assert (model.model_name, model.openai_api_key.get_secret_value()) == ("llama3:8b", KEY)


@pytest.mark.parametrize(
    ("content", "says"),
    [
        *[(REAL.encode(code), r"\.env is not saved as UTF-8") for code in ("utf-16", "utf-16-le")],
        (f"# café\n{REAL}".encode("cp1252"), "save it again as UTF-8"),
        (f"\n\nOPENAI_API_KEY: {KEY}".encode(), "Line 3 of .* NAME=value"),
        (f'OPENAI_API_KEY="{KEY}\nTOOLCOURSE_MODEL="openai:x"'.encode(), "close any quotes"),
        (b"TOOLCOURSE_MODLE=openai:x", "Did you mean TOOLCOURSE_MODEL"),
        (f"TOOLCOURSE_MODEL={KEY}".encode(), "needs a provider"),
        (b"TOOLCOURSE_MODEL=practice:gemini", "practice:responses"),
        (b"TOOLCOURSE_MODEL=opnai:x", "unknown provider"),
        (b"TOOLCOURSE_MODEL=anthropic:x\nANTHROPIC_API_KEY=", "ANTHROPIC_API_KEY is missing"),
        (f"TOOLCOURSE_MODEL=openai:x\nOPENAI_API_KEY={KEY}…".encode(), "unusual character"),
        (b"TOOLCOURSE_MODEL=openai:x\nTOOLCOURSE_BASE_URL=localhost:8080", "must start with http"),
    ],
)
def test_a_fault_is_named_and_the_key_is_not(env_file, content, says):
    env_file.write_bytes(content)
    with pytest.raises(CourseError, match=says) as raised:
        chat_model()
    assert KEY not in str(raised.value)


def test_suggested_models_are_current_and_no_lesson_names_one(env_file):
    example = (course.ROOT / ".env.example").read_text(encoding="utf-8")
    env_file.write_text(example)
    assert chat_model().model_name == "practice"
    suggested = re.findall(r"MODEL=(\w+:\w+-\S+)", example)
    assert len(suggested) == 2
    for name in suggested:
        env_file.write_text(f"TOOLCOURSE_MODEL={name}\nOPENAI_API_KEY={KEY}\nANTHROPIC_API_KEY={KEY}")
        profile = chat_model().profile
        assert profile["tool_calling"] and profile.get("status") != "deprecated", name
    for path in course.ROOT.glob("notebooks/*.ipynb"):
        assert not re.search(r"\bgpt-\d|\bclaude-\w+-\d", path.read_text(encoding="utf-8")), path.name
