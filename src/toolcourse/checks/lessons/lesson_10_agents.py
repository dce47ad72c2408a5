import json
from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from typing import Any
from unittest.mock import patch

from langchain.agents.middleware import tool_retry
from langchain.agents.middleware._retry import calculate_delay
from langchain_core.exceptions import ModelInvalidRequestError
from langchain_core.messages import HumanMessage
from langchain_core.tools import BaseTool, tool

from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import a_function
from toolcourse.checks.probes import Outcome, attempt, call, require
from toolcourse.checks.scenarios import Scenario

Answer = Callable[..., Any]
SECRET = "hunter2"
QUESTION = "My pump from order BK-1007 is broken."
LOOK_UP = {"name": "get_order", "args": {"order_id": "BK-1007"}}


def _tools(*faults: type[Exception], runs: list[str] | None = None) -> list[BaseTool]:
    """One tool, which raises each of `faults` in turn and then works. It notes each run in `runs`."""
    remaining = iter(faults)

    @tool
    def get_order(order_id: str) -> str:
        """Look up an order."""
        if runs is not None:
            runs.append(order_id)
        if fault := next(remaining, None):
            raise fault(f"login failed with the password {SECRET}")
        return f"Order {order_id} was delivered."

    return [get_order]


def _told(scenario: Scenario) -> str:
    return " ".join(m.text for request in scenario.requests for m in request.messages if m.role == "tool")


def _require_discreet(outcome: Outcome, scenario: Scenario, advice: str = "Let `report` word it.") -> None:
    outcome.returned("A tool's exception ends the run, unless ToolErrorMiddleware(report) catches it.")
    told = _told(scenario)
    require(SECRET not in told, f"The model was told {told!r}.", f"That gives away a password. {advice}")


def _require_asked(scenario: Scenario, times: int) -> None:
    require(
        scenario.times_asked == times,
        f"A model that never stops was asked {scenario.times_asked} times.",
        f"The limit is {times}, and ModelCallLimitMiddleware is what sets it.",
    )


def _require_heard(scenario: Scenario) -> None:
    require(
        any(QUESTION in m.text for request in scenario.requests for m in request.messages),
        "The customer's words never reached the model.",
        'Invoke the agent with them in a list, under the key "messages".',
    )
    require(
        any(t.name == "get_order" for t in scenario.requests[0].tools),
        "The model was not offered the tools that your function was given.",
        "Pass them to create_agent. with_structured_output drops any that were bound.",
    )


last_words = Exercise(
    "last-words",
    takes=a_function,
    hints=[
        "Two pieces of middleware have a `run_limit`. Which one stops the requests to the model?",
        'Add `ModelCallLimitMiddleware(run_limit=max_steps, exit_behavior="error")`, and invoke inside a `try`.',
        'Return `result["messages"][-1].text`, and under `except ModelCallLimitExceededError:` return SORRY.',
    ],
)


def _politely(
    answer: Answer, script: Iterable[Any], *faults: type[Exception], **limits: int
) -> tuple[Outcome, Scenario]:
    scenario = Scenario(script)
    return call(answer, scenario.model, _tools(*faults), QUESTION, **limits), scenario


@last_words.step("the text of the answer comes back")
def _(answer: Answer) -> None:
    outcome, scenario = _politely(answer, [LOOK_UP, "We will replace it."])
    if not isinstance(outcome.error, ModelInvalidRequestError):
        outcome.returned('Invoke the agent with {"messages": [...]}, and read the same key of its result.')
    _require_heard(scenario)
    outcome.equals("We will replace it.", "Return the .text of the last message.")


@last_words.step("a model that never stops gets max_steps requests, and the customer an apology")
def _(answer: Answer) -> None:
    for steps in (2, 6):
        outcome, scenario = _politely(answer, repeat(LOOK_UP), max_steps=steps)
        _require_asked(scenario, steps)
        outcome.returned("Catch the limit's exception, and return SORRY.")
        outcome.mentions("sorry", advice='Set exit_behavior="error", catch the exception, and return SORRY.')


@last_words.step("an answer at the last step still counts")
def _(answer: Answer) -> None:
    outcome, _ = _politely(answer, [LOOK_UP, "It is within our limits."], max_steps=2)
    outcome.equals("It is within our limits.", "The model answered in time.")


@last_words.step("a tool's crash is reported, and a provider's failure is raised")
def _(answer: Answer) -> None:
    _require_discreet(*_politely(answer, [LOOK_UP, "Done."], KeyError))
    outcome, _ = _politely(answer, [{"status": 500}])
    outcome.raised(
        Exception, "The provider was down, and nobody will know. Catch only the limit's exception."
    )


leaky_retry = Exercise(
    "leaky-retry",
    takes=a_function,
    hints=[
        "The order of the list is right. What does the retry middleware do by default when it gives up?",
        "It needs three more settings: what to do on failure, what to retry on, and how many retries.",
        'Add `on_failure="error"`, `retry_on=(ConnectionError, TimeoutError)` and `max_retries=3`.',
    ],
)


def _run_agent(answer: Answer, scenario: Scenario, tools: list[BaseTool]) -> Outcome:
    built = call(answer, scenario.model, tools)
    built.require(hasattr(built.value, "invoke"), "Return the agent that create_agent makes.")
    delays = []

    def note_delay(retry: int, **settings: Any) -> float:
        """In place of the wait, and without its random part."""
        delays.append(calculate_delay(retry, **settings | {"jitter": False}))
        return 0

    with patch.object(tool_retry, "calculate_delay", note_delay):
        outcome = attempt("Your agent", lambda: built.value.invoke({"messages": [HumanMessage(QUESTION)]}))
    require(
        max(delays, default=0) < 1,
        f"Between runs, your agent would wait for {delays} seconds.",
        "Each wait should be under a second. Keep initial_delay=0.001.",
    )
    return outcome


def _require_runs(answer: Answer, faults: list[type[Exception]], times: int, advice: str) -> None:
    """Demand that a tool with these faults is run so many times, and that the model is told how the last run went."""
    runs: list[str] = []
    scenario = Scenario([LOOK_UP, "Done."])
    _require_discreet(_run_agent(answer, scenario, _tools(*faults, runs=runs)), scenario, "See on_failure.")
    require(
        len(runs) == times,
        f"A tool that would raise {faults[0].__name__} {len(faults)} times in a row had {len(runs)} run(s).",
        f"Expected {times}. {advice}",
    )
    told = _told(scenario)
    if times > len(faults):
        require("delivered" in told, f"The model was told {told!r}.", "The last run worked. Send its result.")
    else:
        require("not working" in told, f"The model was told {told!r}.", "Let `report` word it, and log it.")


@leaky_retry.step("a passing failure is retried, unseen by the model")
def _(answer: Answer) -> None:
    for fault in (ConnectionError, TimeoutError):
        advice = (
            "Is it in retry_on, and is that a tuple, not a list? Is the retry after the error middleware?"
        )
        _require_runs(answer, [fault] * 2, 3, advice)


@leaky_retry.step("a lasting failure is tried 4 times, and gives nothing away")
def _(answer: Answer) -> None:
    for fault in (ConnectionError, TimeoutError):
        _require_runs(answer, [fault] * 9, 4, "max_retries does not count the first run.")


@leaky_retry.step("a bug is not retried")
def _(answer: Answer) -> None:
    for fault in (KeyError, PermissionError):
        _require_runs(answer, [fault] * 9, 1, "It would fail in the same way again. See retry_on.")


@leaky_retry.step("the limit still holds")
def _(answer: Answer) -> None:
    scenario = Scenario(repeat(LOOK_UP))
    _run_agent(answer, scenario, _tools())
    _require_asked(scenario, 5)


separate_chats = Exercise(
    "separate-chats",
    takes=a_function,
    hints=[
        "Where are the messages kept, and how long does that object last? Run the check after each repair.",
        "Make the checkpointer once, outside `chat`. Then look at the thread id, and at what the limit counts.",
        'Move the `saver` and `agent` lines above `def chat`, use `chat_id` in place of "1", and `run_limit=3`.',
    ],
)


def _chat(answer: Answer, script: Iterable[Any], *faults: type[Exception]) -> tuple[Answer, Scenario]:
    scenario = Scenario(script)
    made = call(answer, scenario.model, _tools(*faults))
    made.require(callable(made.value), "Return the function `chat` itself, with no brackets.")
    return made.value, scenario


def _require_sent(answer: Answer, turns: list[tuple[str, str]], expected: list[str], advice: str) -> None:
    chat, scenario = _chat(answer, repeat("Noted."))
    for turn in turns:
        call(chat, *turn).equals("Noted.", "Return the .text of the last message.")
    sent = [m.text for request in scenario.requests[-1:] for m in request.messages if m.role == "user"]
    require(sent == expected, f"After {turns}, the model was sent {sent}.", f"Expected {expected}. {advice}")


@separate_chats.step("a chat remembers")
def _(answer: Answer) -> None:
    turns = [("mei-4", "One"), ("mei-4", "Two")]
    _require_sent(answer, turns, ["One", "Two"], "A new checkpointer is an empty one.")


@separate_chats.step("chats are kept apart")
def _(answer: Answer) -> None:
    turns = [("mei-5", "One"), ("sean-2", "Private"), ("mei-5", "Two")]
    _require_sent(answer, turns, ["One", "Two"], "Each chat needs a thread id of its own.")


@separate_chats.step("a long chat does not use up the limit")
def _(answer: Answer) -> None:
    chat, _ = _chat(answer, [LOOK_UP, "Noted."] * 3)
    for number in (1, 2, 3):
        call(chat, "mei-6", f"Question {number}").equals("Noted.", "Count by the run, not by the thread.")


@separate_chats.step("the limit and the error handling still hold")
def _(answer: Answer) -> None:
    chat, scenario = _chat(answer, repeat(LOOK_UP), KeyError)
    outcome = call(chat, "mei-7", QUESTION)
    _require_discreet(outcome, scenario)
    _require_asked(scenario, 3)


return_case = Exercise(
    "return-case",
    takes=a_function,
    hints=[
        "This takes an agent, with two pieces of middleware and one more argument to create_agent.",
        "Pass `response_format=ReturnCase`. The case is not among the messages: it has a key of its own.",
        "Use `[ModelCallLimitMiddleware(run_limit=4), ToolErrorMiddleware(report)]`, and return "
        '`result.get("structured_response")`.',
    ],
)


def _assess(answer: Answer, case: dict[str, str], *faults: type[Exception]) -> tuple[Outcome, Scenario]:
    def replies() -> Iterator[Any]:
        """Look the order up if that is on offer, then give the case in whichever way it is asked for."""
        if any(t.name == "get_order" for t in scenario.requests[-1].tools):
            yield LOOK_UP
        while True:
            if any(t.name == "ReturnCase" for t in scenario.requests[-1].tools):
                yield {"name": "ReturnCase", "args": case}
            else:
                yield json.dumps(case) if scenario.requests[-1].response_schema else "I have looked it up."

    scenario = Scenario(replies())
    return call(answer, scenario.model, _tools(*faults), QUESTION), scenario


@return_case.step("the model can use the tools, and its case comes back")
def _(answer: Answer) -> None:
    for action in ("decline", "refund"):
        case = {"order_id": "BK-1007", "action": action}
        outcome, scenario = _assess(answer, case)
        if not isinstance(outcome.error, ModelInvalidRequestError):
            outcome.returned("Did you give create_agent a response_format?")
        _require_heard(scenario)
        outcome.require(
            {field: getattr(outcome.value, field, None) for field in case} == case,
            'Set response_format, and return the object under "structured_response".',
        )


@return_case.step("a tool's crash is survived, and gives nothing away")
def _(answer: Answer) -> None:
    _require_discreet(*_assess(answer, {"order_id": "BK-1007", "action": "decline"}, KeyError))


@return_case.step("a model that never stops gives None")
def _(answer: Answer) -> None:
    scenario = Scenario(repeat(LOOK_UP))
    outcome = call(answer, scenario.model, _tools(), QUESTION)
    _require_asked(scenario, 4)
    outcome.equals(None, "There is no case.")
