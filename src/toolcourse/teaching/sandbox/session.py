"""The grader's end of the line to one shell. It trusts nothing that comes back."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from io import BufferedIOBase
from queue import Empty, SimpleQueue
from typing import IO, Any

import psutil
from pydantic import TypeAdapter, ValidationError

from toolcourse.teaching.sandbox.limits import LONGEST_MESSAGE, MEGABYTE, MOST_PROCESSES, Limits

_WATCH_SECONDS = 0.25


class Lost(Exception):
    """The shell is of no more use. The message completes "The cell ...", as in "crashed Python"."""


@dataclass(frozen=True)
class Reply:
    passed: bool = False
    message: str = ""
    mistake: str = ""
    line: int = 0
    imported: tuple[str, ...] = ()


_REPLY = TypeAdapter(Reply)


@dataclass
class Session:
    requests: IO[bytes] | BufferedIOBase
    replies: IO[bytes] | BufferedIOBase
    process: psutil.Process
    limits: Limits
    stopping: threading.Event

    def ask(self, request: dict[str, Any], seconds: float) -> Reply:
        lines: SimpleQueue[bytes] = SimpleQueue()
        longest = 20 * LONGEST_MESSAGE if request else MEGABYTE
        threading.Thread(target=lambda: lines.put(self._exchange(request, longest)), daemon=True).start()
        deadline = time.monotonic() + seconds
        while not self.stopping.is_set():
            try:
                return _REPLY.validate_json(lines.get(timeout=_WATCH_SECONDS))
            except ValidationError:
                raise Lost("crashed Python") from None
            except Empty:
                if time.monotonic() > deadline:
                    raise Lost(f"was still running after {seconds:g} seconds") from None
                self._enforce_limits()
        raise KeyboardInterrupt

    def _exchange(self, request: dict[str, Any], longest: int) -> bytes:
        try:
            self.requests.write(json.dumps(request).encode() + b"\n")
            self.requests.flush()
            return self.replies.readline(longest)
        except (OSError, ValueError):
            return b""

    def _enforce_limits(self) -> None:
        with suppress(psutil.Error):
            family = [self.process, *self.process.children(recursive=True)]
            if len(family) > MOST_PROCESSES:
                raise Lost(f"had more than {MOST_PROCESSES} processes")
            most = self.limits.megabytes * MEGABYTE
            # Resident size is quick to read, but counts shared pages once for each process.
            resident = sum(member.memory_info().rss for member in family)
            if resident > most and sum(member.memory_full_info().uss for member in family) > most:
                raise Lost(f"used more than {self.limits.megabytes:g} MB of memory")
