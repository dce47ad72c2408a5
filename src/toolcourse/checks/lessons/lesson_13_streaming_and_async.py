import asyncio
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any
from unittest.mock import patch

from langchain.tools import ToolRuntime
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, tool

from toolcourse import shop
from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import a_function, a_tool
from toolcourse.checks.probes import Outcome, attempt, require
from toolcourse.checks.safeguards import require_call_limit, require_error_without
from toolcourse.checks.scenarios import Scenario
from toolcourse.checks.timing import before_waiting, skipping_waits
from toolcourse.shop import endpoints

Answer = Callable[..., Any]

all_at_once = Exercise(
    "all-at-once",
    takes=a_function,
    hints=[
        "Calling `answer_in_time(...)` without `await` prepares a job and starts nothing. Make one for each call.",
        "`asyncio.gather` takes the jobs as separate arguments, and must itself be awaited.",
        "`jobs = [answer_in_time(call, tools_by_name, seconds) for call in calls]`, "
        "then `return await asyncio.gather(*jobs)`.",
    ],
)


def _wait_for(answer: Answer, waits: list[float], seconds: float) -> tuple[Outcome, list[str]]:
    """Answer one call for each wait. Also give the order in which the tools started and ended."""
    events = []

    @tool
    async def pause(length: float) -> str:
        """Wait."""
        events.append("start")
        await asyncio.sleep(length)
        events.append("end")
        return "Ready."

    calls = [
        {"type": "tool_call", "id": f"call_{n}", "name": "pause", "args": {"length": wait}}
        for n, wait in enumerate(waits)
    ]
    outcome = attempt(
        f"For calls that take {waits} seconds, with a limit of {seconds}, your function",
        lambda: skipping_waits(answer(calls, {"pause": pause}, seconds)),
    )
    outcome.require(not isinstance(outcome.error, TimeoutError), "Give each call its own limit.")
    results = outcome.returned(
        "gather takes separate jobs: make them with no await, and spread them with *."
    ).value
    outcome.require(
        isinstance(results, list) and all(isinstance(result, ToolMessage) for result in results),
        "Return a list of tool messages. A job becomes a result only when it is awaited.",
    )
    outcome.require(
        [result.tool_call_id for result in results] == [call["id"] for call in calls],
        "Return one message for each call, in the order of the calls.",
    )
    return outcome, events


@all_at_once.step("every call is answered, in order")
def _(answer: Answer) -> None:
    _wait_for(answer, [0.03, 0, 0.01, 0], 5)
    _wait_for(answer, [], 5)


@all_at_once.step("the calls run concurrently")
def _(answer: Answer) -> None:
    _, events = _wait_for(answer, [0.2, 0.2], 5)
    require(
        events == ["start", "start", "end", "end"],
        f"The tools recorded {events}.",
        "Each call should run once, and an await in a loop takes them in turn. Use asyncio.gather.",
    )


@all_at_once.step("a slow call loses only its own result")
def _(answer: Answer) -> None:
    outcome, _ = _wait_for(answer, [2, 0], 0.4)
    slow, quick = outcome.value
    outcome.require(
        "error" in slow.text.lower() and quick.text == "Ready.",
        "Only the slow call should get an error. Run each one through answer_in_time.",
    )


stop_blocking = Exercise(
    "stop-blocking",
    takes=a_tool,
    hints=[
        "An async function gives up its turn only at an `await`, and this one has none. Which line waits?",
        "`requests` cannot be awaited. Open an `httpx2.AsyncClient(timeout=5)` with `async with`.",
        'Inside the `async with`: `response = await client.get(url, params={"city": city}, headers=headers)`.',
    ],
)


@stop_blocking.step("it is async, and gives the same answers")
def _(answer: BaseTool) -> None:
    require(getattr(answer, "coroutine", None), "The tool is not async.", "The task asks for an async def.")
    for city, parts in {"Lisbon": ["23", "sunny"], "Gondor": ["no forecast"]}.items():
        arguments = {"city": city}
        outcome = attempt(f"await {answer.name}.ainvoke({arguments})", partial(answer.ainvoke, arguments))
        outcome.require(not isinstance(outcome.error, TypeError), "requests cannot be awaited. Use httpx2.")
        outcome.require(not isinstance(outcome.error, AttributeError), "Did you await the client's get?")
        outcome.mentions(city, *parts, advice="Change only how the request is sent.")


@stop_blocking.step("two calls can wait at the same time")
def _(answer: BaseTool) -> None:
    both_waiting, weather = threading.Barrier(2, timeout=5), endpoints.weather
    met, loop_thread = [], threading.current_thread()

    def give_up_if_blocked(_connection: object) -> None:
        if threading.current_thread() is loop_thread:
            both_waiting.abort()

    def hold(city: str, key: str) -> endpoints.Answer:
        with suppress(threading.BrokenBarrierError):
            met.append(both_waiting.wait())
        return weather(city, key)

    async def two_calls() -> object:
        return await asyncio.gather(*(answer.ainvoke({"city": city}) for city in ["Paris", "Berlin"]))

    with patch.object(endpoints, "weather", hold), before_waiting(give_up_if_blocked):
        outcome = attempt("Asking about Paris and Berlin together", two_calls)
    require(
        met,
        "The service did not get the second request until it had answered the first.",
        "The tool still blocks while it waits. The request must be awaited.",
    )
    outcome.returned()


whole_calls = Exercise(
    "whole-calls",
    takes=a_function,
    hints=[
        "`reply.tool_calls` has been repaired, so it cannot tell you. Look at the ending and at the raw text.",
        'Read the ending with `reply.response_metadata.get("normalized_finish_reason")`, and allow only two values.',
        'For each piece in `reply.tool_call_chunks`, try `json.loads(piece["args"] or "{}")`. '
        "On json.JSONDecodeError, return [].",
    ],
)

WHOLE = {"name": "issue_refund", "args": {"order_id": "BK-1004", "amount": 1290}}
BROKEN = {"name": "issue_refund", "args": '{"order_id": "BK-1004", "amount": 129'}


def _gives(answer: Answer, situation: str, reply: Any, expected: list[Any], advice: str) -> None:
    chunks = list(Scenario([reply]).model.stream("Refund me."))
    if "broke off" in situation:
        chunks = [chunk for chunk in chunks if "finish_reason" not in chunk.response_metadata]
    outcome = attempt(f"For {situation}, your function", lambda: answer(chunks)).returned(advice)
    outcome.require(isinstance(outcome.value, list), "Return a list, even when it is empty.")
    outcome.require([call["args"] for call in outcome.value] == expected, advice)


@whole_calls.step("whole calls are returned")
def _(answer: Answer) -> None:
    advice = "Both are safe to run. The finish reason is in the response_metadata of the joined reply."
    _gives(answer, "two whole calls", [WHOLE, WHOLE], [WHOLE["args"]] * 2, advice)
    _gives(answer, "an answer", "Hello!", [], "There are no calls.")
    empty = {"name": "list_offers", "args": ""}
    _gives(answer, "a call with no arguments", empty, [{}], "Empty text counts as whole.")


@whole_calls.step("a reply that did not end well gives none")
def _(answer: Answer) -> None:
    advice = "The JSON is whole, but more may have been coming. Why did the reply end?"
    _gives(answer, "a reply cut off just after a call", {**WHOLE, "cut_off": True}, [], advice)
    advice = "This stream has no finish reason. Read it with .get, and list the good endings."
    _gives(answer, "a stream that broke off", WHOLE, [], advice)


@whole_calls.step("broken JSON gives none, even with a normal ending")
def _(answer: Answer) -> None:
    _gives(answer, "unfinished JSON", BROKEN, [], "That call was repaired. Try json.loads on its raw text.")
    nested = {"name": "issue_refund", "args": '{"item": {"sku": "P-02"}'}
    _gives(answer, "unfinished JSON that ends in a brace", nested, [], "Only json.loads can tell.")
    for calls in ([WHOLE, BROKEN], [BROKEN, WHOLE]):
        _gives(
            answer, "a whole call and a broken one", calls, [], "Every call must be whole, or none is run."
        )


live_reply = Exercise(
    "live-reply",
    takes=a_function,
    hints=[
        "The agent needs three pieces of middleware: the call limit, the error middleware, and the lesson's guard.",
        'Loop with `async for mode, item in agent.astream(start, stream_mode=["messages", "custom"])`.',
        'Under "custom", send the item. Under "messages", the chunk is `item[0]`: send an AIMessage\'s .text.',
    ],
)

SECRET = "hunter2"
NOTE, WORDS = "Asking the bank...", "Your money is on its way back to you."


@tool
async def issue_refund(order_id: str, amount: float, runtime: ToolRuntime) -> str:
    """Refund an amount, in euros, on an order."""
    if amount < 0:
        raise ConnectionError(f"login failed with the password {SECRET}")
    runtime.stream_writer(NOTE)
    shop.query("INSERT INTO refunds (order_id, amount) VALUES (?, ?)", [order_id, amount])
    return "Ledger line 7 written."


def _live(answer: Answer, situation: str, script: Iterable[Any], advice: str) -> tuple[Scenario, list[str]]:
    scenario = Scenario(script)
    sent: list[Any] = []
    attempt(
        f"When {situation}, your function",
        lambda: answer(scenario.model, [issue_refund], "Refund BK-1004.", sent.append),
    ).returned(advice)
    require(scenario.requests, "The model was never asked.", "Build an agent on the model that is passed in.")
    require(
        all(isinstance(text, str) for text in sent), "send was given more than text.", "Send a chunk's .text."
    )
    return scenario, [text for text in sent if text]


def _require_paid_once(advice: str) -> None:
    paid = [row["amount"] for row in shop.query("SELECT amount FROM refunds")]
    require(paid == [1290], f"The refunds paid were {paid}, and should be [1290].", advice)


@live_reply.step("notes and words are sent, and results are not")
def _(answer: Answer) -> None:
    advice = "Loop over agent.astream with `async for`, and call send with no await."
    _, sent = _live(answer, "the model makes a call and then answers", [WHOLE, WORDS], advice)
    _require_paid_once("The tool is async, so use agent.astream.")
    shown = f"The customer was sent {sent}."
    require("Ledger" not in "".join(sent), shown, "That includes a tool's result. Send only AI messages.")
    require(NOTE in sent, shown, 'The tool wrote a progress note. Stream the mode "custom" too.')
    require(
        sent != [NOTE],
        shown,
        'The answer is missing. Under "messages" an item is a pair: test its first part with isinstance.',
    )
    require("".join(sent) == NOTE + WORDS, shown, f"Expected the note, and then {WORDS!r} in pieces.")
    require(len(sent) > 2, shown, 'The answer came in one piece. Send each chunk of the mode "messages".')


@live_reply.step("the customer does not wait for the end")
def _(answer: Answer) -> None:
    scenario = Scenario([WHOLE, WHOLE, WORDS])
    asked_by_then: list[int] = []

    def send(text: str) -> None:
        if text == NOTE:
            asked_by_then.append(scenario.times_asked)

    attempt(
        "Your function", lambda: answer(scenario.model, [issue_refund], "Refund BK-1004.", send)
    ).returned()
    require(
        any(asked < scenario.times_asked for asked in asked_by_then),
        "No note was sent until the run was over.",
        "Call send inside the `async for`, as each item arrives.",
    )


@live_reply.step("a cut-off call is not run, and the model tries again")
def _(answer: Answer) -> None:
    script = [{**BROKEN, "cut_off": True}, WHOLE, WORDS]
    _live(answer, "a call is cut off", script, "A call that is not run still needs a result.")
    _require_paid_once("Answer the calls of a cut-off reply with errors, in an @after_model guard.")


@live_reply.step("a crash is kept from the model")
def _(answer: Answer) -> None:
    script = [{"name": "issue_refund", "args": {"order_id": "BK-1004", "amount": -1}}, WORDS]
    advice = "Use ToolErrorMiddleware(report)."
    require_error_without(_live(answer, "a tool crashes", script, advice)[0], SECRET, advice)


@live_reply.step("a model that never stops is stopped")
def _(answer: Answer) -> None:
    script = [{**BROKEN, "cut_off": True}] * 12 + [WORDS]
    require_call_limit(_live(answer, "every reply is cut off", script, "End quietly at the limit.")[0])
