"""Starts a shell for each notebook, and sees that nothing of it is left afterwards."""

import json
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from toolcourse import course
from toolcourse.errors import CourseError
from toolcourse.teaching.sandbox.limits import Limits
from toolcourse.teaching.sandbox.scratch import clean_environment, furnish, scratch_folder
from toolcourse.teaching.sandbox.session import Lost, Session

CAN_FORK = sys.platform == "linux"  # on macOS, system libraries may crash after a fork


class Launcher(ExitStack):
    """`private` names what no submission may read, even if it lies among the system's files."""

    def __init__(self, limits: Limits, private: list[Path], *, confined: bool = True) -> None:
        super().__init__()
        self.limits = limits
        self.stopping = threading.Event()
        self.confines_files = self.confines_network = False
        self._folder = self.enter_context(scratch_folder())
        if CAN_FORK:
            self._start_server([*private, course.ROOT, Path.cwd(), Path.home(), self._folder], confined)

    def preload(self, modules: list[str]) -> None:
        if CAN_FORK:
            for start in range(0, len(modules), 500):
                self._control.send(json.dumps({"preload": modules[start : start + 500]}).encode())

    @contextmanager
    def session(self, files: dict[str, str]) -> Iterator[Session]:
        """A new shell, in a folder that holds `files` (names, and contents in base64)."""
        start = self._forked if CAN_FORK else self._fresh
        with (
            scratch_folder(self._folder) as scratch,
            ExitStack() as stack,
        ):
            try:
                session = stack.enter_context(start(scratch))
                session.ask({"files": files}, seconds=120)
            except (Lost, OSError, ValueError) as error:
                raise self._cannot_start() from error
            yield session

    def _cannot_start(self) -> CourseError:
        return CourseError("Python could not be started for a submission. Run `toolcourse doctor`.")

    def _start_server(self, private: list[Path], confined: bool) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            descriptor = theirs.fileno()
            server = _python(self._folder, "fork_server", str(descriptor), pass_fds=[descriptor])
        for last_step_first in (server.wait, server.kill, self._control.close):
            self.callback(last_step_first)
        paths = [str(path.resolve()) for path in private]
        setup = {"confined": confined, "private": paths, "megabytes": self.limits.megabytes}
        try:
            self._control.send(json.dumps(setup).encode())
            means = json.loads(self._control.recv(1024))
        except (OSError, ValueError) as error:
            raise self._cannot_start() from error
        self.confines_files, self.confines_network = means["files"], means["network"]

    @contextmanager
    def _forked(self, scratch: Path) -> Iterator[Session]:
        (channel, their_channel), (lifeline, their_lifeline) = socket.socketpair(), socket.socketpair()
        with channel, lifeline:
            with their_channel, their_lifeline:
                request = json.dumps({"scratch": str(scratch)}).encode()
                socket.send_fds(self._control, [request], [their_channel.fileno(), their_lifeline.fileno()])
            keeper = psutil.Process(int(lifeline.recv(32)))
            stream = channel.makefile("rwb")
            try:
                yield Session(stream, stream, keeper, self.limits, self.stopping)
            finally:
                with suppress(OSError):
                    channel.shutdown(socket.SHUT_RDWR)
                    lifeline.shutdown(socket.SHUT_WR)
                    lifeline.settimeout(30)
                    lifeline.recv(1)  # returns when the keeper has finished
                    stream.close()

    @contextmanager
    def _fresh(self, scratch: Path) -> Iterator[Session]:
        with _python(scratch, "shell", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            assert child.stdin and child.stdout
            process = psutil.Process(child.pid)
            try:
                yield Session(child.stdin, child.stdout, process, self.limits, self.stopping)
            finally:
                with suppress(psutil.Error):
                    for descendant in process.children(recursive=True):
                        with suppress(psutil.Error):
                            descendant.kill()
                child.kill()
                with suppress(OSError):
                    child.stdin.close()


def _python(scratch: Path, module: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    environment = clean_environment() | furnish(scratch)
    command = [sys.executable, "-P", "-m", f"{__package__}.{module}", *arguments]
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL} | options
    return subprocess.Popen(
        command, env=environment, cwd=environment["PWD"], start_new_session=True, **options
    )
