"""What an exercise is: the kind of answer it takes, claims to test in order, and hints."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Step = Callable[[Any], None]


class NotYet(Exception):
    """A claim does not hold. Its lines say what was tried, what came back, and what to think about."""

    def __init__(self, *lines: str) -> None:
        super().__init__("\n".join(filter(None, lines)))


class NotStarted(Exception):
    """The answer is still the placeholder."""


@dataclass(frozen=True)
class Exercise:
    slug: str
    takes: Step  # from `kinds`: refuses the wrong sort of object
    hints: Sequence[str]
    seconds: float = 15  # for each step
    steps: dict[str, Step] = field(default_factory=dict)

    def step(self, claim: str) -> Callable[[Step], Step]:
        """Add a test of `claim`. It runs, on fresh shop data, only if the earlier claims held."""

        def add(test: Step) -> Step:
            self.steps[claim] = test
            return test

        return add


@dataclass(frozen=True, repr=False)
class Verdict:
    slug: str
    state: Literal["passed", "not yet", "not started"]
    claims: Sequence[str] = ()
    held: int = 0
    reason: str = ""

    @property
    def passed(self) -> bool:
        return self.state == "passed"

    @property
    def mistake(self) -> str:
        """The claim that failed."""
        if self.state != "not yet":
            return ""
        return self.claims[self.held] if self.claims else "the answer can be checked"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        count = f" ({self.held} of {len(self.claims)})" if self.claims else ""
        lines = [f"{self.state.capitalize()}: {self.slug}{count}"]
        lines += [f"  ok  {claim}" for claim in self.claims[: self.held]]
        lines += [f"  no  {claim}" for claim in self.claims[self.held : self.held + 1]]
        lines += [" " * (6 if self.claims else 2) + line for line in self.reason.splitlines()]
        lines += [f"  ..  {claim}" for claim in self.claims[self.held + 1 :]]
        return "\n".join(lines)

    def _ipython_display_(self) -> None:
        """`check` has shown it already."""
