"""What a submission cannot do. Every file and server here is made by the test."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from classroom import (
    MEANS,
    answered,
    command,
    grade,
    needs_confinement,
    needs_namespaces,
    slugs,
    with_cells,
    write_folder,
)

from toolcourse import course
from toolcourse.cli import main
from toolcourse.teaching.sandbox import launcher as launcher_module
from toolcourse.teaching.sandbox.launcher import Launcher
from toolcourse.teaching.sandbox.limits import Limits
from toolcourse.teaching.sandbox.readable import PACKAGE
from toolcourse.teaching.sandbox.session import Lost

KEY = "made-up-key"


@pytest.fixture(scope="module")
def launcher():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_API_KEY", KEY)
        with Launcher(Limits(megabytes=1024), []) as launcher:
            yield launcher


def run(launcher, code):
    """The error that `code` ends in, or nothing."""
    with launcher.session({}) as session:
        request = {
            "code": f"import os, socket, subprocess, sys\n{code}",
            "is_test": False,
            "calls_check": False,
        }
        return session.ask(request, 20).message


def sleeper(tag):
    return f"subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)', {tag!r}], start_new_session=True)"


def running(tag):
    return [process for process in psutil.process_iter(["cmdline"]) if tag in (process.info["cmdline"] or [])]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_it_gets_none_of_the_environment_and_its_own_folder(launcher):
    assert not run(launcher, f"assert {KEY!r} not in os.environ.values(); open('mine', 'w').close()")
    assert not run(launcher, "assert os.listdir() == []")


@needs_confinement
def test_the_fork_server_never_had_the_environment(launcher):
    servers = [child for child in psutil.Process().children() if "fork_server" in " ".join(child.cmdline())]
    assert servers
    assert not any(KEY in server.environ().values() for server in servers)


@needs_confinement
@pytest.mark.parametrize(
    "code",
    [
        "open({0!r}).read()",
        "open({0!r}, 'a')",
        "os.truncate({0!r}, 0)",
        "os.remove({0!r})",
        "os.listdir(os.path.dirname({0!r}))",
        "os.symlink({0!r}, 'link'); open('link').read()",
        "subprocess.run(['cat', {0!r}], check=True)",
        pytest.param("os.chmod({0!r}, 0o777)", marks=needs_namespaces),
    ],
)
def test_it_cannot_read_or_change_the_instructors_file(launcher, tmp_path, code):
    secret = write_folder(tmp_path, {".env": b"KEY=1"}) / ".env"
    assert any(
        word in run(launcher, code.format(str(secret))) for word in ("Permission", "Read-only", "non-zero")
    )
    assert secret.read_bytes() == b"KEY=1"


@needs_confinement
def test_it_reads_the_package_but_not_the_solutions_the_tests_or_the_grader(launcher):
    assert not run(launcher, f"open({str(PACKAGE / 'course.py')!r}).read()")
    solutions = course.notebook_path("solutions", course.lessons()[0])
    for path in (solutions, __file__, f"/proc/{os.getpid()}/environ"):
        assert "PermissionError" in run(launcher, f"open({str(path)!r})")


@needs_confinement
def test_solutions_inside_an_installed_package_are_not_readable(tmp_path):
    package = shutil.copytree(PACKAGE, tmp_path / "site" / "toolcourse")
    solutions = shutil.copytree(course.ROOT / "solutions", package / "material" / "solutions")
    peek = f"open({str(next(solutions.glob('*.ipynb')))!r}).read()"
    download = write_folder(tmp_path / "class", {"ann.ipynb": with_cells(answered(), peek)})
    rows = grade(download, tmp_path / "results", PYTHONPATH=str(package.parent))
    assert rows["ann"]["total"] == str(len(slugs()))
    assert "PermissionError" in (tmp_path / "results" / "feedback" / "ann.html").read_text("utf-8")


@needs_namespaces
def test_it_has_a_loopback_of_its_own(launcher):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        assert "Refused" in run(launcher, f"socket.create_connection({ours.getsockname()})")
    assert not run(
        launcher, "s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(s.getsockname())"
    )


@pytest.mark.skipif(
    not MEANS or MEANS.landlock_version < 9, reason="this Landlock does not guard socket files"
)
def test_it_cannot_connect_to_a_socket_file(launcher, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("s") / "s")
    with socket.create_server(path, family=socket.AF_UNIX):
        assert "PermissionError" in run(launcher, f"socket.socket(socket.AF_UNIX).connect({path!r})")


@needs_confinement
def test_memory_disk_and_processes_are_limited(launcher):
    assert "MemoryError" in run(launcher, "bytearray(2**30)")
    assert "OSError" in run(launcher, "open('big', 'wb').truncate(2**30)")
    with pytest.raises(Lost, match="processes"):
        run(launcher, "for child in [subprocess.Popen(['sleep', '30']) for _ in range(40)]: child.wait()")


def test_what_it_starts_ends_with_it(launcher):
    tag = uuid.uuid4().hex
    assert not run(launcher, sleeper(tag))
    wait_until(lambda: not running(tag))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux adopts orphans")
def test_without_namespaces_an_orphan_ends_too():
    tag = uuid.uuid4().hex
    with Launcher(Limits(), [], confined=False) as launcher:
        assert not run(launcher, f"if os.fork() == 0:\n    {sleeper(tag)}\n    os._exit(0)\nos.wait()")
        assert not running(tag)


@needs_confinement
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_earlier_results_and_no_process(tmp_path, how):
    tag = uuid.uuid4().hex
    notebook = with_cells(answered(), f"import subprocess, sys\n{sleeper(tag)}.wait()")
    download = write_folder(tmp_path / "class", {"ann.ipynb": notebook})
    earlier = {
        "grades.csv": b"earlier",
        "feedback/ann.html": b"earlier",
        ".toolcourse-results": b"version 1\n",
    }
    out = write_folder(tmp_path / "results", earlier)
    with subprocess.Popen(
        command("grade", download, "--out", out),
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as grader:
        wait_until(lambda: running(tag))
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.send_signal(getattr(signal, how))
    wait_until(lambda: not any(map(is_alive, family)))
    assert {name: (out / name).read_bytes() for name in earlier} == earlier


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_with_no_fork_and_no_confinement_it_stops_unless_told_otherwise(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(launcher_module, "CAN_FORK", False)
    download = write_folder(
        tmp_path / "class", {"ann.ipynb": with_cells(answered(), "import os; os._exit(0)")}
    )
    words = ["grade", str(download), "--out", str(tmp_path / "results")]
    assert main(words) == 2
    refusal = capsys.readouterr().err
    assert all(way in refusal for way in ("WSL", "Gradescope", "--unconfined"))
    assert not (tmp_path / "results").exists()
    assert main([*words, "--unconfined"]) == 0
    assert f"ann,{len(slugs())}," in Path(words[-1], "grades.csv").read_text("utf-8")


@needs_confinement
def test_it_cannot_read_a_submission_that_runs_beside_it(launcher):
    with launcher.session({"answer.txt": "NDI="}) as other:
        code = "import os; raise Exception(os.path.abspath('answer.txt'))"
        error = other.ask({"code": code, "is_test": False, "calls_check": False}, 20).message
        refusal = run(launcher, f"open({error.removeprefix('Exception: ')!r})")
    # With namespaces, the other's folder is not even there.
    assert ("FileNotFoundError" if MEANS.mounts else "PermissionError") in refusal
