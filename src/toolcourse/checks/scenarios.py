"""The practice model as a check uses it: on the record, and unwilling to go on for ever."""

from collections.abc import Iterable, Sequence
from typing import Any

import httpx2
import langchain_openai  # noqa: F401  (loaded here, so that the import is not timed as the learner's code)
from langchain_core.messages import AIMessage, ToolCall
from langchain_core.tools import BaseTool

from toolcourse.checks.watchdog import Endless
from toolcourse.models import connect
from toolcourse.practice.conversation import Message
from toolcourse.practice.provider import Provider

MOST_REQUESTS = 40


class Scenario(Provider):
    """Hand `.model` to the learner's code, then read what it was sent in `.requests`."""

    def __init__(self, script: Iterable[Any] | None = None) -> None:
        super().__init__(script, record=True)
        self.times_asked = 0
        self.model = connect(self)

    def handle(self, request: httpx2.Request) -> httpx2.Response:
        self.times_asked += 1
        if self.times_asked > MOST_REQUESTS:
            raise Endless(
                f"Your code asked the model {MOST_REQUESTS} times and was still going, so the check stopped it.\n"
                "What ends your loop when the model never stops asking for tools?"
            )
        return super().handle(request)

    @property
    def tool_results(self) -> list[Message]:
        """The tool messages in the last request that the model accepted."""
        return [m for request in self.requests[-1:] for m in request.messages if m.role == "tool"]


def calls_for(question: str, tools: Sequence[BaseTool]) -> list[ToolCall]:
    """What the practice model asks for when it is given `tools`."""
    reply: AIMessage = Scenario().model.bind_tools(tools).invoke(question)
    return reply.tool_calls
