"""Loads the libraries once, then forks a confined shell for each notebook. Linux only."""

import gc
import json
import os
import signal
import socket
import sys
import tempfile
import traceback
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from toolcourse.teaching.sandbox import confinement, readable, shell
from toolcourse.teaching.sandbox.scratch import furnish

assert sys.platform == "linux"


@dataclass(frozen=True)
class Policy:
    means: confinement.Means
    listable: list[Path]
    readable: list[Path]
    megabytes: float


def main(control: socket.socket) -> None:
    setup = json.loads(control.recv(2**17))
    means = confinement.find_means() if setup["confined"] else confinement.Means(0, False, False)
    control.send(json.dumps({"files": means.files, "network": means.network}).encode())
    paths = readable.readable_paths([Path(path) for path in setup["private"]])
    policy = Policy(means, readable.library_folders(), paths, setup["megabytes"])
    gc.disable()
    _warm_up()
    ipython = shell.make_shell()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        gc.freeze()  # or each shell's collector would copy every page
        message, descriptors, _, _ = socket.recv_fds(control, 2**17, 2)
        if not message:
            os._exit(0)
        request = json.loads(message)
        shell.preload(request.get("preload", []))
        if descriptors and os.fork() == 0:
            try:
                control.close()
                _keep(ipython, policy, Path(request["scratch"]), *descriptors)
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)


def _warm_up() -> None:
    """One round trip, for all that the libraries leave until first use."""
    from langchain.messages import HumanMessage
    from langchain.tools import tool

    from toolcourse.models import practice_model

    @tool
    def double(number: int) -> int:
        """Double a number."""
        return 2 * number

    model, question = practice_model().bind_tools([double]), HumanMessage("Double 2")
    reply = model.invoke([question])
    model.invoke([question, reply, *map(double.invoke, reply.tool_calls)])


def _keep(ipython: shell.Shell, policy: Policy, scratch: Path, channel: int, lifeline: int) -> None:
    """Start a shell. When the grader lets go of the lifeline, or dies, end the shell and all that it started."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    confinement.adopt_orphans()
    if policy.means.network:
        confinement.own_network_and_processes()
    child = os.fork()
    if child == 0:
        os.close(lifeline)
        os.setsid()
        _confine(policy, scratch)
        os.set_inheritable(channel, False)
        shell.silence_standard_streams()
        gc.enable()
        shell.serve(ipython, open(channel, "rb"), open(channel, "wb", closefd=False))  # noqa: SIM115
        return
    os.close(channel)
    with suppress(OSError):
        os.write(lifeline, b"%d" % os.getpid())
        os.read(lifeline, 1)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-1, os.WNOHANG)
            for orphan in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    orphan.kill()


def _confine(policy: Policy, scratch: Path) -> None:
    writable = [scratch]
    if policy.means.mounts:
        # /run holds the sockets of services that would act for whoever connects.
        writable += [
            folder
            for folder in (Path("/run"), Path("/dev/shm"))
            if folder.is_dir()
            and not any(path.is_relative_to(folder) for path in (scratch, *policy.readable))
        ]
        confinement.own_mounts(writable)
    os.environ.update(furnish(scratch))
    os.chdir(os.environ["PWD"])
    tempfile.tempdir = None
    confinement.limit_resources(policy.megabytes)
    if policy.means.files:
        confinement.restrict_files(policy.means.landlock_version, policy.listable, policy.readable, writable)


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])))
