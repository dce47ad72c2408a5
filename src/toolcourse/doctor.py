"""Finds what is wrong with the set-up. Each check imports what it needs, since that may be what is broken."""

import os
import platform
import subprocess
import sys
from collections.abc import Callable
from contextlib import chdir
from importlib import metadata
from pathlib import Path

from toolcourse import course
from toolcourse.errors import CourseError

_REINSTALL = (
    "Delete .venv and run `python run.py` again or, in an environment of your own, "
    f'run `pip install -r "{course.ROOT / "requirements.txt"}"`.'
    if (course.ROOT / "run.py").exists()
    else "Install the course again, into a new environment."
)
_NEXT_STEP_BY_STATUS = {
    400: "The provider refused the request. Choose a model that supports tools.",
    401: "The provider refused the key. Copy it into .env again, whole.",
    402: "The account has no credit. Add some on the provider's site.",
    403: "The key may not use this model. Check its permissions on the provider's site.",
    404: "The provider has no such model. Check TOOLCOURSE_MODEL, and TOOLCOURSE_BASE_URL if it is set.",
    429: "The account is out of credit or over its rate limit. Check it on the provider's site.",
}


class Note(str):
    """A result that is worth knowing, and no fault."""


def report(workspace: Path) -> int:
    """Print a line for each check, with the next step for each fault. Returns the exit code."""
    # Settings are found from the working directory, so stand where the learner's notebooks do.
    own_settings = Path(".env").exists() and not workspace.is_relative_to(Path.cwd().resolve())
    with chdir(workspace if workspace.is_dir() and not own_settings else "."):
        held = [_run("Python", _python), _run("Packages", _packages), _run("Kernel", _kernel)]
        held.append(_run("Settings", _settings) and _run("Model", _model))
    print("\nAll is well." if all(held) else "\nMend the first fault, then run doctor again.")
    return 0 if all(held) else 1


def _run(name: str, check: Callable[[], str]) -> bool:
    try:
        text = check()
        state = "note" if isinstance(text, Note) else "ok"
    except CourseError as error:
        state, text = "FAULT", str(error)
    except Exception as error:
        state, text = "FAULT", f"{type(error).__name__}: {error}\n{_REINSTALL}"
    print(f"{state:<6}{name:<10}{text}".replace("\n", "\n" + " " * 16), flush=True)
    return state != "FAULT"


def _python() -> str:
    found = f"{platform.python_version()}, at {sys.executable}"
    if sys.version_info[:2] > (3, 13):
        return Note(f"{found}\nThe course is tested on 3.11 to 3.13. If a lesson fails, try 3.13.")
    return found


def _packages() -> str:
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    def wanted_here(lines: list[str]) -> list[Requirement]:
        requirements = [Requirement(line) for line in lines if line[:1].isalnum()]
        return [each for each in requirements if not each.marker or each.marker.evaluate({"extra": ""})]

    def unmet(requirements: list[Requirement]) -> list[str]:
        versions = ((each, installed.get(canonicalize_name(each.name))) for each in requirements)
        return [
            f"{each.name} is {version or 'missing'} (wanted: {each.specifier})"
            for each, version in versions
            if version is None or not each.specifier.contains(version, prereleases=True)
        ]

    # Reversed, so that of two copies the one that Python would import counts.
    found = reversed(list(metadata.distributions()))
    installed = {canonicalize_name(each.name): each.version for each in found if each.name}
    if broken := unmet(wanted_here(metadata.requires("toolcourse") or [])):
        raise CourseError("\n".join([*broken, _REINSTALL]))
    pins = wanted_here((course.ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines())
    if drifted := unmet(pins):
        summary = f"{len(drifted)} of {len(pins)} are not the tested version. If a lesson fails, start here."
        return Note("\n".join([summary, *drifted[:10], _REINSTALL]))
    return f"all {len(pins)} are the tested versions"


def _kernel() -> str:
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import KernelManager

    from toolcourse.kernel import only_this_python

    manager = KernelManager(kernel_spec_manager=only_this_python(KernelSpecManager()))
    manager.start_kernel(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    client = manager.blocking_client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=60)
        reply = client.execute("import toolcourse.checks", reply=True, timeout=60)["content"]
    except (RuntimeError, TimeoutError) as error:
        raise CourseError(
            f"It did not start: {error}.\nLet Python use 127.0.0.1 in your firewall or antivirus. "
            f"If it may already: {_REINSTALL}"
        ) from error
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    if reply["status"] != "ok":
        raise CourseError(f"It cannot import the course: {reply['evalue']}\n{_REINSTALL}")
    usual = KernelSpecManager().get_kernel_spec("python3").argv[0]
    if usual not in ("python", "python3", sys.executable):
        return Note(
            f"It starts. But outside the `start` command, Jupyter's python3 kernel is {usual}.\n"
            f"In another editor, choose {sys.executable} as the kernel."
        )
    return "starts, and imports the course"


def _settings() -> str:
    from toolcourse import settings
    from toolcourse.settings import env_file

    choice = settings.model_choice()
    path = env_file.find(Path.cwd())
    model = "the practice model" if choice.is_practice else f"{choice.provider}:{choice.name}"
    lines = [f"{path or 'no .env'}; lessons use {model}"]
    if "TOOLCOURSE_MODEL" in os.environ:
        lines.append("TOOLCOURSE_MODEL is set in the environment, which wins. Unset it to let .env choose.")
    folder = path.parent if path else Path.cwd()
    for stray in (folder / ".env.txt", folder / "env", folder.parent / ".env"):
        if stray.is_file() and b"TOOLCOURSE_" in stray.read_bytes().replace(b"\0", b""):
            lines.append(f"{stray} is not read. Move its lines into {folder / '.env'}.")
    return Note("\n".join(lines)) if lines[1:] else lines[0]


def _model() -> str:
    from langchain_core.messages import AnyMessage, HumanMessage
    from langchain_core.tools import tool

    from toolcourse.models import chat_model

    @tool
    def multiply(a: int, b: int) -> int:
        """Multiply two numbers."""
        return a * b

    model = chat_model().bind_tools([multiply])
    messages: list[AnyMessage] = [HumanMessage("Use the tool to multiply 23 by 37.")]
    try:
        reply = model.invoke(messages, timeout=60)
        results = [multiply.invoke(call) for call in reply.tool_calls]
        answer = model.invoke([*messages, reply, *results], timeout=60).text if results else ""
    except CourseError:
        raise
    except Exception as error:
        # The error's own text stays out: providers quote the key in it.
        raise CourseError(f"{type(error).__name__}. {_next_step(error)}") from error
    if "851" not in answer:
        failure = "did not answer from the tool's result" if results else "answered without calling the tool"
        raise CourseError(f"It {failure}. Set TOOLCOURSE_MODEL to a model that is good with tools.")
    return "called a tool, and answered from its result"


def _next_step(error: Exception) -> str:
    if status := getattr(error, "status_code", None):
        return _NEXT_STEP_BY_STATUS.get(status, f"The provider answered {status}. Try again in a minute.")
    if isinstance(error, ValueError):
        return "The reply could not be used. Choose a model that is good with tools."
    return "No usable reply came. Check the network, any proxy, and TOOLCOURSE_BASE_URL if it is set."
