"""Whatever a machine's settings say, tests and checks send nothing, and nbval really compares."""

import os
import re
import select
import socket
import subprocess
import sys

import pytest

from toolcourse import course

LESSON = course.notebook_path("notebooks", "00_start_here")
ONE_CHECK = '''
from langchain.tools import tool
from langchain_core.tracers.langchain import wait_for_all_tracers
from toolcourse import check

@tool
def cost(order_total: float) -> float:
    """Work out the delivery cost."""
    return 0 if order_total >= 50 else 4.95

assert check("first-tool", cost)
wait_for_all_tracers()
'''


@pytest.fixture
def recorder():
    """A listening socket that nothing should connect to, and an environment that points everything at it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        urls = "HTTP_PROXY HTTPS_PROXY OPENAI_BASE_URL OPENAI_API_BASE ANTHROPIC_BASE_URL LANGSMITH_ENDPOINT"
        variables = dict.fromkeys([*urls.split(), "TOOLCOURSE_BASE_URL"], url)
        variables |= dict.fromkeys(["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "LANGSMITH_API_KEY"], "made-up")
        variables |= dict.fromkeys(["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2"], "true")
        yield os.environ | variables | {"TOOLCOURSE_MODEL": "openai:paid"}
        assert not select.select([listener], [], [], 0)[0], "something connected"


def nbval(notebook, environment):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "conftest",
        "-p",
        "no:cacheprovider",
        "--nbval",
        notebook,
    ]
    return subprocess.run(
        command, cwd=course.ROOT, env=environment, capture_output=True, text=True, timeout=300
    )


def test_a_check_sends_nothing(recorder):
    subprocess.run([sys.executable, "-c", ONE_CHECK], env=recorder, check=True, timeout=120)


def test_nbval_sends_nothing_and_fails_only_the_output_that_was_altered(recorder, tmp_path):
    altered = tmp_path / LESSON.name
    altered.write_bytes(LESSON.read_bytes().replace(b"'status': 'shipped'", b"'status': 'lost'"))
    assert re.search(r"\b1 failed, \d+ passed", nbval(altered, recorder).stdout)
