from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import Any

from langchain_core.exceptions import ModelInvalidRequestError
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import tool

from toolcourse import shop
from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import a_function
from toolcourse.checks.probes import Outcome, attempt, call, logged, require
from toolcourse.checks.scenarios import Scenario

Answer = Callable[..., Any]
SECRET = "hunter2"


@tool
def issue_refund(order_id: str, amount: float) -> str:
    """Refund an amount, in euros, on an order."""
    shop.query("INSERT INTO refunds (order_id, amount) VALUES (?, ?)", [order_id, amount])
    return f"Refunded {amount:g} euros."


@tool
def book_courier(city: str) -> str:
    """Book a courier to collect a return."""
    raise ConnectionError(f"login failed with the password {SECRET}")


@tool
def undo_refund(order_id: str) -> str:
    """Take a refund back."""
    return "Undone."


TOOLS = [issue_refund, book_courier, undo_refund]
CRASHING = {"name": "book_courier", "args": {"city": "Oslo"}}
MALFORMED = {"name": "issue_refund", "args": '{"order_id": "BK-1001", "amount": 5'}


def _refund(amount: object, name: str = "issue_refund") -> dict[str, Any]:
    return {"name": name, "args": {"order_id": "BK-1001", "amount": amount}}


def _require_paid(outcome: Outcome, expected: list[int], advice: str) -> None:
    paid = [row["amount"] for row in shop.query("SELECT amount FROM refunds ORDER BY id")]
    outcome.require(paid == expected, f"The refunds paid were {paid}, and should be {expected}. {advice}")


invented_name = Exercise(
    "invented-name",
    takes=a_function,
    hints=[
        "There are two cases, and both end in `return refuse(call, ...)`. Neither runs a tool.",
        '`get_close_matches(call["name"], list(tools_by_name), n=1)` gives a list. An empty list counts as false.',
        "If the list has a name, put `close[0]` in the advice. Otherwise put in `', '.join(tools_by_name)`.",
    ],
)


def _dispatch(answer: Answer, name: str) -> Outcome:
    request = {**_refund(20, name), "id": "call_9", "type": "tool_call"}
    outcome = call(answer, request, {t.name: t for t in TOOLS})
    outcome.require(not isinstance(outcome.error, IndexError), "When no name is close, the list is empty.")
    labelled = isinstance(outcome.value, ToolMessage) and outcome.value.tool_call_id == "call_9"
    return outcome.require(labelled, "Return a ToolMessage with the call's id, as `refuse` does.")


@invented_name.step("a real tool is run")
def _(answer: Answer) -> None:
    _require_paid(_dispatch(answer, "issue_refund"), [20], "Run a tool that exists, once.")


@invented_name.step("a similar name is suggested, and not run")
def _(answer: Answer) -> None:
    for asked, close, other in [
        ("view_refund", "issue_refund", "undo_refund"),
        ("get_courier", "book_courier", "issue_refund"),
    ]:
        outcome = _dispatch(answer, asked)
        _require_paid(outcome, [], "A similar name can mean something else. Only suggest it.")
        outcome.mentions("error", close, advice="Use `refuse`, and name the closest tool.")
        outcome.require(other not in outcome.text, "Find the closest name, with n=1, and name only that one.")


@invented_name.step("with no similar name, all the tools are named")
def _(answer: Answer) -> None:
    _dispatch(answer, "play_jazz").mentions(
        "error", *(t.name for t in TOOLS), advice="Nothing is close to it."
    )


@dataclass(frozen=True)
class _Run:
    outcome: Outcome
    scenario: Scenario

    def finished(self, advice: str) -> list[str]:
        """Demand the scripted answer, and give the results that the model was sent."""
        self.outcome.require(not isinstance(self.outcome.value, BaseMessage), "Return the answer's .text.")
        self.outcome.equals("All done.", advice)
        return [message.text for message in self.scenario.tool_results]

    def refused(self, *parts: str, advice: str) -> str:
        """Demand that the first result is an error that mentions `parts`."""
        results = self.finished("After a refusal, ask the model again.")
        self.outcome.require(results, "The model was sent no result for its call.")
        told = results[0]
        require(
            all(part in told.lower() for part in ("error", *parts)), f"The model was told {told!r}.", advice
        )
        return told


def _run(answer: Answer, situation: str, script: Iterable[Any], advice: str = "", **limits: int) -> _Run:
    scenario = Scenario(script)
    outcome = attempt(
        f"When {situation}, your loop",
        lambda: answer(scenario.model, list(TOOLS), "Refund BK-1001.", **limits),
    )
    outcome.require(
        not isinstance(outcome.error, ModelInvalidRequestError),
        "The request was refused. After the reply, every call in it needs one result, whether or not it was run.",
    ).returned(advice)
    outcome.require(
        scenario.requests and scenario.requests[0].tools, "Bind the tools to the model, and ask it."
    )
    return _Run(outcome, scenario)


def _sound_calls(answer: Answer) -> None:
    run = _run(answer, "the model makes two sound calls", [[_refund(1), _refund(2)], "All done."])
    run.finished("Return the text of the model's answer.")
    _require_paid(run.outcome, [1, 2], "Run each call once.")


def _malformed_alone(answer: Answer) -> None:
    run = _run(answer, "the only call is malformed", [MALFORMED, _refund(54), "All done."])
    run.finished("A reply is the answer only when both of its lists of calls are empty.")
    run.refused(advice="Answer a malformed call with `refuse`.")
    _require_paid(run.outcome, [54], "Run only the call that the model then wrote properly.")


def _malformed_among_sound(answer: Answer) -> None:
    run = _run(
        answer, "one reply has a sound call and a malformed one", [[_refund(3), MALFORMED], "All done."]
    )
    run.finished("Answer both, then ask the model again.")
    _require_paid(run.outcome, [3], "The sound call should still run.")


def _never_stops(answer: Answer) -> None:
    for steps, slip in [(3, MALFORMED), (7, _refund(1))]:
        run = _run(answer, f"the model never stops and max_steps is {steps}", repeat(slip), max_steps=steps)
        asked = run.scenario.times_asked
        run.outcome.require(asked == steps, f"It asked the model {asked} times. Every request is a step.")
        run.outcome.equals(None, "There was no answer.")


malformed_calls = Exercise(
    "malformed-calls",
    takes=a_function,
    hints=[
        "Follow two replies through the code: one with only a malformed call, and one with a call of each kind.",
        "The first returns too early. In the second, the `else` leaves the sound call with no result.",
        "Return only `if not reply.tool_calls and not reply.invalid_tool_calls`. Then run both `for` loops, "
        "one after the other, with no `if` or `else`.",
    ],
)
malformed_calls.step("sound calls are run")(_sound_calls)
malformed_calls.step("a malformed call is answered, and the model can try again")(_malformed_alone)
malformed_calls.step("a reply with both kinds has all its calls answered")(_malformed_among_sound)
malformed_calls.step("the step limit still holds")(_never_stops)


whole_turns = Exercise(
    "whole-turns",
    takes=a_function,
    hints=[
        "The only places where you may cut are the positions of the human messages. List those first.",
        "Set the system message aside. Try each position from the earliest: does everything from there on fit?",
        "Return `system + messages[start:]` for the first `start` that fits. If none does, use the last `start`.",
    ],
)


def _turn(number: int, calls: int) -> list[BaseMessage]:
    labels = [f"call_{number}_{n}" for n in range(calls)]
    request = AIMessage("", tool_calls=[{**_refund(number), "id": label} for label in labels])
    work = [request, *(ToolMessage("Refunded.", tool_call_id=label) for label in labels)] if calls else []
    return [HumanMessage(f"Question {number}"), *work, AIMessage(f"Answer {number}")]


TURNS = [_turn(1, 0), _turn(2, 3), _turn(3, 0), _turn(4, 2)[:-1]]  # the last still awaits its answer


def _keeps(answer: Answer, turns_by_limit: dict[int, int], advice: str, *, system: bool = True) -> None:
    start: list[BaseMessage] = [SystemMessage("Be brief.")] if system else []
    chat = f"{'a system message and ' if system else ''}turns of 2, 6, 2 and 4 messages"
    for limit, turns in turns_by_limit.items():
        whole, expected = sum(TURNS, start), sum(TURNS[-turns:], start)
        given = list(whole)
        tried = f"For {chat}, with a limit of {limit},"
        outcome = attempt(f"{tried} your function", partial(answer, given, limit))
        outcome.require(isinstance(outcome.value, list), "Return a list of messages.")
        require(given == whole, "The list that was passed in has changed.", "Build a new one.")
        require(
            outcome.value == expected,
            f"{tried} it kept {[getattr(message, 'type', message) for message in outcome.value]}.",
            f"Expected {len(expected)} messages. {advice}",
        )


@whole_turns.step("a chat that fits is kept whole")
def _(answer: Answer) -> None:
    _keeps(answer, {30: 4}, "Everything fits, so keep each message once, in order.")


@whole_turns.step("old turns go whole, and the system message stays")
def _(answer: Answer) -> None:
    _keeps(answer, {8: 2}, "Keep the system message, and cut just before a human message.")
    _keeps(answer, {11: 2}, "Keep only whole turns, and stop at the first that does not fit: leave no gap.")


@whole_turns.step("the limit is exact")
def _(answer: Answer) -> None:
    _keeps(
        answer,
        {15: 4, 14: 3, 13: 3, 12: 2, 7: 2, 6: 1},
        "The system message counts, and an exact fit is a fit.",
    )


@whole_turns.step("the latest turn is kept even when it is too long")
def _(answer: Answer) -> None:
    _keeps(answer, {4: 1, 1: 1}, "Without the latest turn, the model has no question to answer.")


@whole_turns.step("a chat need not have a system message")
def _(answer: Answer) -> None:
    _keeps(
        answer, {14: 4, 12: 3, 6: 2, 2: 1}, "Here the first message is an ordinary question.", system=False
    )


call_budget = Exercise(
    "call-budget",
    takes=a_function,
    hints=[
        "Start with a plain loop, and add the table's rows one at a time, running the check after each.",
        "Put the `try` in a helper: `except ValidationError` first, then `except Exception`. Count the tools that "
        "you invoke in a variable that is set before the loop over steps.",
        "For each sound call: if its name is unknown, refuse; elif the count has reached `max_calls`, refuse; else "
        "add one and run it. Append the result in every case, and never `break`.",
    ],
)
call_budget.step("sound calls are run")(_sound_calls)


@call_budget.step("an invented tool is refused")
def _(answer: Answer) -> None:
    script = [_refund(9, "pay_back"), "All done."]
    run = _run(answer, "the model asks for pay_back", script, "Test the name before you look it up.")
    run.refused(*(t.name for t in TOOLS), advice="Refuse the call, and name the tools that do exist.")


call_budget.step("a malformed call is refused")(_malformed_alone)
call_budget.step("a sound call beside a malformed one is run")(_malformed_among_sound)


@call_budget.step("bad arguments are explained")
def _(answer: Answer) -> None:
    run = _run(answer, "the amount is 'lots'", [_refund("lots"), "All done."], "Catch ValidationError.")
    run.refused(
        "amount", advice="Refuse the call, and name the argument at fault, so that the model can mend it."
    )


@call_budget.step("a crash is logged, and its text is kept from the model")
def _(answer: Answer) -> None:
    with logged("assistant") as records:
        run = _run(
            answer, "a tool crashes", [CRASHING, "All done."], "A tool can raise any kind of Exception."
        )
    told = run.refused(advice="Answer the call with `refuse`.")
    require(
        SECRET not in told, f"The model was told {told!r}.", "That gives away a password. Use your own words."
    )
    require(
        any(record.exc_info for record in records),
        "The exception is not in the log, so nobody will ever mend the tool.",
        "Call log.exception(...) inside the `except` block.",
    )


@call_budget.step("calls beyond max_calls are refused")
def _(answer: Answer) -> None:
    script: list[Any] = [[_refund(amount) for amount in range(1, 6)], "All done."]
    run = _run(answer, "one reply has five calls and max_calls is 3", script, max_calls=3)
    _require_paid(run.outcome, [1, 2, 3], "Run calls until the budget is spent, and no more.")
    results = run.finished("Ask the model again, so that it can answer with what it has.")
    require(
        sum("error" in text.lower() for text in results) == 2,
        f"The model was told {results}.",
        "Use `refuse`.",
    )


@call_budget.step("the budget is for the whole question, and a crash spends it too")
def _(answer: Answer) -> None:
    script = [CRASHING, _refund(1), _refund(2), "All done."]
    run = _run(
        answer, "a crash and two refunds come in three replies and max_calls is 2", script, max_calls=2
    )
    _require_paid(run.outcome, [1], "Keep one count across the steps, and count a call before you run it.")


@call_budget.step("only calls that reach a tool spend the budget")
def _(answer: Answer) -> None:
    script = [[_refund(9, "pay_back"), MALFORMED], _refund("lots"), [_refund(1), _refund(2)], "All done."]
    situation = "an invented tool, a malformed call and bad arguments precede two refunds and max_calls is 2"
    run = _run(answer, situation, script, max_calls=2)
    _require_paid(run.outcome, [1], "Of the three slips, only the bad arguments count.")


call_budget.step("a model that never stops is stopped")(_never_stops)
