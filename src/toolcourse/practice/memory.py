"""What is kept of past replies. It is bounded, since a server may run for days."""

from collections import OrderedDict
from collections.abc import Hashable, Iterable
from threading import Lock
from typing import TypeVar

V = TypeVar("V")
K = TypeVar("K")


class Recent(OrderedDict[K, V]):
    """A dict that forgets its oldest entries."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self._size = size
        self._lock = Lock()

    def keep(self, key: K, value: V) -> None:
        with self._lock:
            self[key] = value
            self.move_to_end(key)
            if len(self) > self._size:
                self.popitem(last=False)


# Reasons stay beside the wire, not on it, so that a printed reply looks like any provider's.
REASONS: Recent[Hashable, list[str]] = Recent(10_000)


def likeness(text: str, call_ids: Iterable[str | None], input_tokens: int, output_tokens: int) -> int:
    """A key for a reply that has lost its id, as LangChain drops it from Anthropic's stream."""
    return hash((text, frozenset(call_ids), input_tokens, output_tokens))
