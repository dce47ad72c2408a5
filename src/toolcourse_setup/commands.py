"""The commands of `run.py`. This module and those that it imports use the standard library alone."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from toolcourse_setup import environment, installer
from toolcourse_setup.environment import DEV_PINS, PINS, PYTHON, ROOT

USAGE = """\
python run.py                      set up if need be, and open the course
python run.py test [PYTEST WORDS]  run ruff, mypy, the tests and every notebook
python run.py pins [--no-refresh]  pin the newest dependencies, and refresh the notebooks' outputs
python run.py COMMAND ...          set up if need be, and run one of these:
"""


def main(words: list[str]) -> int:
    try:
        match words:
            case ["test", *pytest_words]:
                return test(pytest_words)
            case ["pins"] | ["pins", "--no-refresh"]:
                return move_pins(refresh="--no-refresh" not in words)
            case ["pins", *_]:
                sys.exit("usage: python run.py pins [--no-refresh]")
        environment.prepare(PINS)
        if words[:1] in (["-h"], ["--help"]):
            print(USAGE, flush=True)
        elif not words or words[0].startswith("-"):
            words = ["start", *words]
        return hand_over(words)
    except KeyboardInterrupt:
        print("\nStopped. Run the same command again to carry on.", file=sys.stderr)
        return 130
    except OSError as error:
        sys.exit(f"Set-up stopped: {error}. Mend that, then run the same command again.")


def hand_over(words: list[str]) -> int:
    # -P keeps a learner's own json.py or toolcourse.py in the working directory from being imported.
    command = [str(PYTHON), "-P", "-m", "toolcourse", *words]
    if sys.platform != "win32":
        os.execve(PYTHON, command, environment.variables())
    # Windows cannot replace a process. Ctrl-C reaches the child too, which decides when to stop.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command, env=environment.variables())


def test(pytest_words: list[str]) -> int:
    environment.prepare(PINS, DEV_PINS)
    # As `testpaths`, the folders give way to any path among the user's words.
    everything = ["--nbval", "-o", "testpaths=tests notebooks solutions"]
    return (
        _run("ruff", "check")
        or _run("ruff", "format", "--check")
        or _run("mypy")
        or _run("pytest", *everything, "-q", "-ra", "-n", "auto", "--dist", "loadscope", *pytest_words)
    )


def move_pins(refresh: bool) -> int:
    environment.prepare()
    learner = _compile()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, PINS).write_text("".join(learner), encoding="utf-8")
        everything = _compile("--extra", "dev", "--constraint", Path(folder, PINS).as_uri())
    extra = [line for line in everything if line not in learner]
    (ROOT / PINS).write_text("".join([*learner, "-e .\n"]), encoding="utf-8", newline="\n")
    (ROOT / DEV_PINS).write_text("".join(extra), encoding="utf-8", newline="\n")
    print(f"Pinned the newest releases in {PINS} and {DEV_PINS}.", flush=True)
    environment.prepare(PINS, DEV_PINS)
    return _run("toolcourse", "refresh") if refresh else 0


def _compile(*options: str) -> list[str]:
    for_everyone = ["--universal", "--python-version", "3.11", "--no-annotate", "--no-header"]
    words = ["compile", "--quiet", *for_everyone, *options, "pyproject.toml"]
    result = installer.run_uv(PYTHON, ROOT, words, stdout=subprocess.PIPE)
    if result.returncode:
        sys.exit("The pins are as they were: uv could not resolve pyproject.toml, for the reason above.")
    return result.stdout.splitlines(keepends=True)


def _run(*words: str) -> int:
    print("$", *words, flush=True)
    return subprocess.call([PYTHON, "-m", *words], cwd=ROOT, env=environment.variables())
