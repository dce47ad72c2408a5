"""How long a learner waits for set-up, for JupyterLab and for `--help`. Needs git and the network.

It measures the last commit, in fresh clones, with pip's and uv's caches empty for each.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
BASE_PYTHON = sys._base_executable
VENV_PYTHON = Path(".venv", "Scripts/python.exe" if os.name == "nt" else "bin/python")
START = [BASE_PYTHON, "run.py", "start", "--no-browser", "--port", "0"]
FIRST_TOOL_CALL = '''
from langchain.tools import tool
from toolcourse import chat_model

@tool
def multiply(a: int, b: int) -> int:
    """Multiply two numbers."""
    return a * b

reply = chat_model().bind_tools([multiply]).invoke("Multiply 6 by 7.")
assert multiply.invoke(reply.tool_calls[0]).text == "42"
'''


class Clone:
    def __init__(self, folder):
        self.folder = folder / "clone"
        self.python = self.folder / VENV_PYTHON
        private = ("PIP_CACHE_DIR", "UV_CACHE_DIR", "JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR")
        self.environment = os.environ | {name: str(folder / name) for name in private}
        self.environment["TOOLCOURSE_MODEL"] = "practice"
        began = time.perf_counter()
        subprocess.run(["git", "clone", "--quiet", "--no-local", REPOSITORY, self.folder], check=True)
        self.cloning = time.perf_counter() - began

    def time(self, *command):
        began = time.perf_counter()
        result = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        if result.returncode:
            sys.exit(result.stderr)
        return time.perf_counter() - began

    def time_to_page(self, *command):
        """Until the address that the command prints has answered with JupyterLab's page."""
        began = time.perf_counter()
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(command, cwd=self.folder, env=self.environment, **output) as server:
            try:
                lines = (re.search(r"http://127\S+token=\w+", line) for line in server.stdout)
                address = next(filter(None, lines))[0]
                fetch(address)
                return time.perf_counter() - began
            finally:
                server.terminate()
                server.communicate()


def fetch(address):
    """Bare JupyterLab prints its address a moment before it listens."""
    for _ in range(1000):
        try:
            return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address).read()
        except urllib.error.URLError:
            time.sleep(0.01)
    sys.exit(f"Nothing answered at {address}")


def median(measure, *command):
    return statistics.median(measure(*command) for _ in range(5))


def row(wait, ours, alternative="", theirs=None):
    beside = f"{alternative} | {theirs:.2f} s | {ours / theirs:.2f}" if theirs else "| |"
    print(f"| {wait} | {ours:.2f} s | {beside} |", flush=True)


def warm_rows(ours):
    bare = [ours.python, "-m", "jupyterlab", "--no-browser", "--allow-root"]
    in_turns = [(ours.time_to_page(*START), ours.time_to_page(*bare)) for _ in range(5)]
    warm, bare_lab = map(statistics.median, zip(*in_turns, strict=True))
    row("Warm `python run.py`", warm, "`jupyter lab`", bare_lab)

    usage = subprocess.check_output([ours.python, "-m", "toolcourse", "--help"], text=True)
    for command in ["", *re.findall(r"^    (\w+)", usage, re.MULTILINE)]:
        words = [*command.split(), "--help"]
        row(f"`python run.py {' '.join(words)}`", median(ours.time, BASE_PYTHON, "run.py", *words))


def main():
    print("| Wait | Ours | Alternative | Its time | Ratio |\n|:--|--:|:--|--:|--:|")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        plain = Clone(Path(scratch, "pip"))
        plain.time(BASE_PYTHON, "-m", "venv", ".venv")
        pip = plain.time(plain.python, "-m", "pip", "install", "-r", "requirements.txt")
        plain.time(plain.python, "-c", FIRST_TOOL_CALL)

        ours = Clone(Path(scratch, "call"))
        set_up = ours.cloning + ours.time(BASE_PYTHON, "run.py", "--help")
        first_call = set_up + ours.time(ours.python, "-c", FIRST_TOOL_CALL)
        row("Clone to first tool call", first_call, "`pip install -r requirements.txt` alone", pip)

        ours = Clone(Path(scratch, "lab"))
        row("Clone to JupyterLab", ours.cloning + ours.time_to_page(*START), "the same", pip)

        warm_rows(ours)


if __name__ == "__main__":
    main()
