"""Ways to try an answer's handling of time, with little waiting, and no need of a quick machine."""

import asyncio
import inspect
import itertools
import selectors
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from langchain_core.tools import BaseTool

from toolcourse import shop

_PATIENCE = 2  # seconds for which a call is held, when what it waits for never comes


class _SkippingLoop(asyncio.SelectorEventLoop):
    """Its clock stands still while there is work to do, then skips to the next timer."""

    def __init__(self) -> None:
        self._now = 0.0
        self._thread_jobs: list[asyncio.Future[Any]] = []
        loop = self

        class Selector(selectors.DefaultSelector):
            def select(self, timeout: float | None = None) -> Any:
                if timeout and all(job.done() for job in loop._thread_jobs):
                    loop._now += timeout
                    timeout = 0
                return super().select(timeout)

        super().__init__(Selector())

    def time(self) -> float:
        return self._now

    def run_in_executor(self, executor: Executor | None, func: Callable[..., Any], *args: Any) -> Any:  # type: ignore[override]
        self._thread_jobs.append(super().run_in_executor(executor, func, *args))
        return self._thread_jobs[-1]


def skipping_waits(job: Any) -> Any:
    """Await `job`, if it needs that. Its sleeps and time-outs keep their order, and take no time."""
    if not inspect.isawaitable(job):
        return job
    with asyncio.Runner(loop_factory=_SkippingLoop) as runner:
        return runner.get_loop().run_until_complete(job)


@contextmanager
def side_by_side(calls: int) -> Iterator[Callable[[], None]]:
    """Gives a function that holds a tool until each of so many calls is held too, or has ended."""
    checker, arrivals, everyone = threading.current_thread(), itertools.count(1), threading.Event()
    run = BaseTool.run

    def arrive() -> None:
        if next(arrivals) >= calls:
            everyone.set()

    def hold() -> None:
        if threading.current_thread() is not checker:  # or else the calls are run in turn
            arrive()
            everyone.wait(_PATIENCE)
            everyone.set()

    def run_and_arrive(*arguments: Any, **keywords: Any) -> Any:
        try:
            return run(*arguments, **keywords)
        finally:
            arrive()

    with patch.object(BaseTool, "run", run_and_arrive):
        yield hold


@contextmanager
def before_waiting(act: Callable[[socket.socket], None]) -> Iterator[list[socket.socket]]:
    """Call `act` whenever any HTTP library is about to block on the shop's service. Gives a socket a request."""
    url = urlsplit(shop.start_service().url)
    connections: list[socket.socket] = []
    connect = socket.socket.connect

    def note(connection: socket.socket, address: Any) -> None:
        if address == (url.hostname, url.port):
            connections.append(connection)
        connect(connection, address)

    def watched(read: Callable[..., Any]) -> Callable[..., Any]:
        def act_and_read(connection: socket.socket, *arguments: Any) -> Any:
            if connection in connections and connection.getblocking():
                act(connection)
            return read(connection, *arguments)

        return act_and_read

    reads: dict[str, Any] = {name: watched(getattr(socket.socket, name)) for name in ("recv", "recv_into")}
    with patch.multiple(socket.socket, connect=note, **reads):
        yield connections
