"""Run a learner's code so that it cannot hang the notebook."""

import ctypes
import threading
import time
from collections.abc import Callable
from contextvars import copy_context

from toolcourse.checks.exercise import NotYet


class Endless(BaseException):
    """Ends a loop that does not end by itself. Not an Exception, so that no `except Exception` swallows it."""


def run_bounded(job: Callable[[], None], seconds: float) -> None:
    """Run `job`, passing on what it raises. A busy loop gets a third of `seconds`; a wait gets all of them.

    A thread works on every system, can be left behind if it blocks, and may call `asyncio.run` inside Jupyter.
    """
    raised: list[BaseException] = []

    def work() -> None:
        try:
            job()
        except BaseException as error:
            raised.append(error)

    worker = threading.Thread(target=copy_context().run, args=(work,), daemon=True)
    deadline, busy_deadline = time.monotonic() + seconds, time.process_time() + seconds / 3
    worker.start()
    try:
        while worker.is_alive():
            if time.monotonic() > deadline or time.process_time() > busy_deadline:
                raise NotYet(
                    "Your code was still running, so the check stopped it.",
                    "Look for a loop with no limit, or a wait with no time-out.",
                )
            worker.join(0.05)
    finally:
        if worker.ident and worker.is_alive():
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(worker.ident), ctypes.py_object(Endless)
            )
            worker.join(0.5)
    if raised:
        raise raised[0]
