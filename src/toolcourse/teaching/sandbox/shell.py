"""Runs the cells that the grader sends, as Jupyter would, and says how each one ended."""

import base64
import json
import os
import sys
import traceback
import warnings
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from toolcourse import checks
from toolcourse.checks.exercise import Verdict
from toolcourse.models import practice_only
from toolcourse.teaching.sandbox.limits import LONGEST_MESSAGE

_real_check = checks.check


class Shell(InteractiveShell):
    system = InteractiveShell.system_raw  # needs no terminal

    def _tee(self, channel: str) -> AbstractContextManager[None]:  # type: ignore[override]
        """IPython would keep all that is printed in memory."""
        return nullcontext()

    def _nothing(self, *args: Any, **kwargs: Any) -> None:
        pass

    showtraceback = showsyntaxerror = showindentationerror = enable_gui = _nothing


def make_shell() -> Shell:
    config = Config(HistoryManager={"enabled": False})
    shell = Shell.instance(config=config, ast_node_interactivity="none")
    for installer in ("pip", "uv", "conda", "mamba", "micromamba"):
        shell.register_magic_function(lambda line: None, magic_name=installer)
    shell.run_cell("pass")  # type: ignore[no-untyped-call]
    return shell


def preload(modules: list[str]) -> None:
    for name in modules:
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            import_module(name)


def serve(shell: Shell, requests: BinaryIO, replies: BinaryIO) -> None:
    pid, preloaded = os.getpid(), set(sys.modules)
    sys.path.insert(0, "")
    for line in requests:
        request = json.loads(line)
        reply: dict[str, Any] = {}
        if "code" in request:
            reply = _run(shell, **request)
        elif "files" in request:
            for name, content in request["files"].items():
                Path(name).write_bytes(base64.b64decode(content))
        else:
            reply = {"imported": _installed_modules(preloaded)}
        if os.getpid() != pid:  # the cell forked
            os._exit(0)
        replies.write(json.dumps(reply, ensure_ascii=False).encode(errors="replace") + b"\n")
        replies.flush()


def _run(shell: Shell, code: str, is_test: bool, calls_check: bool) -> dict[str, Any]:
    verdicts: list[Verdict] = []

    def check(slug: str, answer: object = ...) -> Verdict:
        verdicts.append(_real_check(slug, answer))
        return verdicts[-1]

    checks.check = check if is_test else _unchecked
    os.environ["NBGRADER_EXECUTION"] = "autograde"
    learners_check = shell.user_ns.get("check")
    if calls_check:
        shell.user_ns["check"] = check
    with practice_only():
        result = shell.run_cell(code)  # type: ignore[no-untyped-call]
    if calls_check:
        shell.user_ns["check"] = learners_check or _unchecked
    error = result.error_before_exec or result.error_in_exec
    if error is None:
        return {"passed": True, "message": "\n".join(map(str, verdicts))[:LONGEST_MESSAGE]}
    if isinstance(error, checks.CheckFailed):
        message, mistake = str(error), error.verdict.mistake
    else:
        message, mistake = "".join(traceback.format_exception_only(error)).strip(), type(error).__name__
    # Below IPython's own frame is the cell's.
    lines = [line for _, line in traceback.walk_tb(error.__traceback__)]
    return {"message": message[:LONGEST_MESSAGE], "mistake": mistake[:200], "line": [*lines, 0, 0][1]}


def _unchecked(slug: str, answer: object = ...) -> Verdict:
    """Stands in for `check` in the learner's own cells, where a verdict would cost time and earn nothing."""
    return Verdict(slug, "passed")


def _installed_modules(known: set[str]) -> list[str]:
    scratch = os.path.dirname(os.environ["HOME"])
    files = {name: getattr(module, "__file__", None) for name, module in sys.modules.copy().items()}
    return [name for name, file in files.items() if name not in known and file and scratch not in str(file)]


def silence_standard_streams() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nowhere, descriptor)


if __name__ == "__main__":
    # Away from Linux, each notebook starts a Python of its own.
    channel = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    silence_standard_streams()
    preload(["langchain.tools", "toolcourse.checks.scenarios"])
    serve(make_shell(), *channel)
