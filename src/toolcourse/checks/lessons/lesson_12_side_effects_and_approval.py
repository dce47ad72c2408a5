from collections.abc import Callable, Iterable
from functools import partial
from itertools import repeat
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, ModelCallLimitMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from toolcourse import shop
from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import a_function
from toolcourse.checks.probes import Outcome, attempt, brief, call, require
from toolcourse.checks.safeguards import require_paid
from toolcourse.checks.scenarios import Scenario

Answer = Callable[..., Any]
CONFIG: RunnableConfig = {"configurable": {"thread_id": "check"}}
SECRET = "hunter2"
APPROVE, REJECT = {"type": "approve"}, {"type": "reject"}


def _pay(order_id: str, amount: float, reason: str = "") -> str:
    shop.query("INSERT INTO refunds (order_id, amount, reason) VALUES (?, ?, ?)", [order_id, amount, reason])
    return "Refunded."


@tool
def issue_refund(order_id: str, amount: float, reason: str = "") -> str:
    """Refund an amount, in euros, on an order."""
    return _pay(order_id, amount, reason)


@tool
def get_voucher(order_id: str, amount: float) -> str:
    """Pay out a voucher: a write, whose name looks like a read."""
    return _pay(order_id, amount)


@tool
def get_order_status(order_id: str) -> str:
    """Look up an order."""
    return "Shipped."


@tool
def search_help(topic: str) -> str:
    """Search the help pages."""
    raise ConnectionError(f"login failed with the password {SECRET}")


TOOLS = [issue_refund, get_voucher, get_order_status, search_help]
LOOK_UP = {"name": "get_order_status", "args": {"order_id": "BK-1004"}}


def _refund(amount: float, name: str = "issue_refund", **more: str) -> dict[str, Any]:
    return {"name": name, "args": {"order_id": "BK-1004", "amount": amount, **more}}


def _gated(model: BaseChatModel, tools: Iterable[BaseTool], *waiting: str) -> Any:
    gate = HumanInTheLoopMiddleware(dict.fromkeys(waiting, True))
    middleware: list[Any] = [ModelCallLimitMiddleware(run_limit=5), gate]
    return create_agent(model, list(tools), middleware=middleware, checkpointer=InMemorySaver())


def _ask(agent: Any) -> Outcome:
    return attempt("Your agent", lambda: agent.invoke({"messages": [HumanMessage("Help me.")]}, CONFIG))


def _resume(agent: Any, *decisions: object) -> Outcome:
    command: Command[Any] = Command(resume={"decisions": list(decisions)})
    return attempt(f"Resuming with {brief(list(decisions))}", lambda: agent.invoke(command, CONFIG))


night_shift = Exercise(
    "night-shift",
    takes=a_function,
    hints=[
        "The table is an `if`, an `elif` and an `else`, and each appends one decision. Test the name first.",
        'A rejection is `{"type": "reject", "message": ...}`. An edit has an "edited_action", with a name and args.',
        'The edited action is `{"name": action["name"], "args": action["args"] | {"amount": 50}}`.',
    ],
)


def _overnight(answer: Answer, calls: list[dict[str, Any]], expected: list[float], advice: str) -> Scenario:
    scenario = Scenario([calls, "Done."])
    agent = _gated(scenario.model, TOOLS, *(t.name for t in TOOLS))
    actions = _ask(agent).value["__interrupt__"][0].value["action_requests"]
    outcome = call(answer, [{"name": action["name"], "args": action["args"]} for action in actions])
    decisions = outcome.returned("Not every tool has an amount. Test the name first.").value
    outcome.require(
        isinstance(decisions, list) and len(decisions) == len(calls),
        "Return a list with one decision for each.",
    )
    _resume(agent, *decisions).returned(
        'Each needs a "type": "approve", "edit" or "reject". An edit needs an "edited_action", with "name" and "args".'
    )
    require_paid(f"After {brief(decisions)} for {brief(calls)}", expected, advice)
    return scenario


@night_shift.step("small refunds are approved")
def _(answer: Answer) -> None:
    scenario = _overnight(answer, [_refund(12.5), _refund(50)], [12.5, 50], "Approve up to and including 50.")
    require(
        all(message.text == "Refunded." for message in scenario.tool_results),
        "A refund of 12.50 or of exactly 50 euros was edited.",
        "Approve up to and including 50.",
    )


@night_shift.step("a large refund is cut to 50 euros, and is otherwise the same")
def _(answer: Answer) -> None:
    advice = "Edit the amount to 50. An edit replaces all the arguments, so keep the others."
    _overnight(answer, [_refund(50.5, reason="dented")], [50], advice)
    rows = shop.query("SELECT order_id, reason FROM refunds")
    require(
        rows == [{"order_id": "BK-1004", "reason": "dented"}], f"The refund was recorded as {rows}.", advice
    )


@night_shift.step("any other tool is rejected, with a reason")
def _(answer: Answer) -> None:
    calls = [_refund(5, "get_voucher"), _refund(300), LOOK_UP, _refund(7)]
    scenario = _overnight(answer, calls, [7, 50], "Reject every tool but issue_refund, and keep the order.")
    told = [message.text for message in scenario.tool_results]
    require(
        sum("morning" in text.lower() for text in told) == 2,
        f"The model was told {brief(told)}.",
        'Give each rejection a "message" with the word "morning".',
    )


close_the_gate = Exercise(
    "close-the-gate",
    takes=a_function,
    hints=[
        "There are three faults: in the gate's list, in what create_agent is given, and in the limit.",
        "Build the gate's dict from `tools` and READS, with no name typed by hand. Where is a paused run kept?",
        "Use `{t.name: t.name not in READS for t in tools}`, `checkpointer=InMemorySaver()` and `thread_limit=10`.",
    ],
)


def _built(answer: Answer, script: Iterable[Any]) -> tuple[Any, Scenario]:
    scenario = Scenario(script)
    outcome = call(answer, scenario.model, list(TOOLS))
    outcome.require(hasattr(outcome.value, "invoke"), "Return the agent that create_agent makes.")
    return outcome.value, scenario


@close_the_gate.step("every write waits, even one with a name that you have not seen")
def _(answer: Answer) -> None:
    for name, advice in [
        ("issue_refund", "A name that is not exactly the tool's gates nothing."),
        ("get_voucher", "Gate every tool that is not in READS."),
    ]:
        result = _ask(_built(answer, [_refund(80, name), "Done."])[0]).value
        require_paid(f"After a call to {name} that nobody had approved", [], advice)
        require("__interrupt__" in result, f"A call to {name} did not pause.", "Keep the tool, and gate it.")


@close_the_gate.step("reads run at once, and a crash gives nothing away")
def _(answer: Answer) -> None:
    agent, scenario = _built(answer, [LOOK_UP, {"name": "search_help", "args": {"topic": "tyres"}}, "Done."])
    result = _ask(agent).returned("Keep ToolErrorMiddleware(report).").value
    require("__interrupt__" not in result, "A read waited for approval.", "Let the tools in READS through.")
    told = [message.text for message in scenario.tool_results]
    require(SECRET not in str(told), f"The model was told {told}.", "Let `report` word a failure.")


@close_the_gate.step("a waiting refund can be rejected, or approved")
def _(answer: Answer) -> None:
    agent, _ = _built(answer, [_refund(80), _refund(30), "Done."])
    _ask(agent).returned()
    for decision in (REJECT, APPROVE):
        _resume(agent, decision).returned(
            "A paused run is kept by a checkpointer. Set the gate up as in the lesson."
        )
    require_paid("After 80 was rejected and 30 approved", [30], "Only the approved call should run.")


@close_the_gate.step("a model that never stops is stopped, with or without pauses")
def _(answer: Answer) -> None:
    for request, times, advice in [
        (LOOK_UP, 5, "Keep the run_limit."),
        (_refund(80), 10, "Each resume is a new run. Which limit counts the whole conversation?"),
    ]:
        agent, scenario = _built(answer, repeat(request))
        outcome = _ask(agent)
        while "__interrupt__" in (outcome.result or {}) and scenario.times_asked <= times:
            outcome = _resume(agent, REJECT)
        require(
            scenario.times_asked == times,
            f"A model that always calls {request['name']} had been asked {scenario.times_asked} times.",
            f"The limit is {times}. {advice}",
        )


refund_once = Exercise(
    "refund-once",
    takes=a_function,
    hints=[
        "Follow the table from the top, with an early `return` for each row. A query that finds nothing gives [].",
        'What has been refunded so far is `sum(row["amount"] for row in rows)`, over the rows of this order.',
        "Refuse if `round(refunded + amount, 2) > total`. Only after all the tests, insert the row, with its key.",
    ],
)


def _records(answer: Answer, advice: str, *tries: tuple[str, float, str, str]) -> None:
    """Each try is an order, an amount, a key and the expected word."""
    before = [row["amount"] for row in shop.query("SELECT amount FROM refunds")]
    for order_id, amount, key, expected in tries:
        outcome = call(answer, order_id, amount, key).equals(expected, advice)
        before += [amount] * (expected == "paid")
        require_paid(f"After {outcome.tried}", sorted(before), "Record a refund only when it is paid.")


@refund_once.step("a refund is recorded, with its key")
def _(answer: Answer) -> None:
    _records(answer, "The order cost 64 euros.", ("BK-1009", 20, "k1", "paid"))
    rows = shop.query("SELECT order_id, request_key FROM refunds")
    require(
        rows == [{"order_id": "BK-1009", "request_key": "k1"}], f"The row holds {rows}.", "Store the key too."
    )


@refund_once.step("a repeat is not paid, but a new key is")
def _(answer: Answer) -> None:
    shop.query("INSERT INTO refunds (order_id, amount, request_key) VALUES ('BK-1009', 9, 'k2')")
    advice = "The table held 9 euros with the key 'k2'. Look there for the key, and only the key."
    _records(answer, advice, ("BK-1009", 9, "k2", "already paid"), ("BK-1009", 9, "k3", "paid"))


@refund_once.step("an unknown order, or an amount that is not above 0, is refused")
def _(answer: Answer) -> None:
    _records(answer, "There is no such order.", ("BK-0000", 5, "k4", "refused"))
    _records(
        answer,
        "The amount must be above 0.",
        ("BK-1009", 0, "k5", "refused"),
        ("BK-1009", -5, "k6", "refused"),
    )


@refund_once.step("refunds may add up to the order's total, and no more")
def _(answer: Answer) -> None:
    _records(
        answer, "Each order has its own total.", ("BK-1004", 900, "k7", "paid"), ("BK-1009", 40, "k8", "paid")
    )
    _records(answer, "It cost 64 euros, and 40 were refunded already.", ("BK-1009", 24.01, "k9", "refused"))
    _records(answer, "40 and 24 are exactly the total.", ("BK-1009", 24, "k10", "paid"))


@refund_once.step("a float's tiny error does not refuse a refund")
def _(answer: Answer) -> None:
    tries = [("BK-1005", amount, f"part-{amount}", "paid") for amount in (10.8, 7.9, 7.3)]
    _records(
        answer, "10.8, 7.9 and 7.3 make exactly the total of 26, but not as floats. Round the sum.", *tries
    )


@refund_once.step("a retry of a full refund is already paid, not refused")
def _(answer: Answer) -> None:
    tries = [("BK-1009", 64, "k11", word) for word in ("paid", "already paid")]
    _records(answer, "Look for the key before you test the total.", *tries)


test_the_gate = Exercise(
    "test-the-gate",
    takes=a_function,
    hints=[
        "Each case is: reset the shop, build an agent, invoke it, assert, resume with a decision, assert.",
        'Use `build(practice_model(script=[refund, "Done."]))`, and pass the same config to both invokes.',
        "Loop over three pairs of a decision and what `paid()` should then equal: [], [40] and, for an edit, [15].",
    ],
)


EARLY = "pays while the call waits, and settles up afterwards"


def _build(model: BaseChatModel, fault: str = "") -> Any:
    """The agent under test: sound, or with one seeded fault."""

    @tool("issue_refund")
    def refund(order_id: str, amount: float) -> str:
        """Refund an amount, in euros, on an order such as BK-1001."""
        for _ in range({"pays twice": 2, "never pays": 0}.get(fault, 1)):
            _pay(order_id, amount)
        return "Refunded."

    agent = _gated(model, [refund], "issue_refunds" if fault == "has no gate" else "issue_refund")
    misread = {"pays after a rejection": "reject", "ignores an edit": "edit"}.get(fault)
    invoke = agent.invoke

    def invoke_faultily(input: Any, *args: Any, **options: Any) -> Any:
        if isinstance(input, Command) and isinstance(input.resume, dict) and misread:
            decisions = [APPROVE if d["type"] == misread else d for d in input.resume["decisions"]]
            input = Command(resume={"decisions": decisions})
        if fault == EARLY:
            shop.query("DELETE FROM refunds")
        result = invoke(input, *args, **options)
        if fault == EARLY and "__interrupt__" in result:
            _pay(**result["__interrupt__"][0].value["action_requests"][0]["args"])
        return result

    agent.invoke = invoke_faultily
    return agent


@test_the_gate.step("a sound agent passes your test")
def _(answer: Answer) -> None:
    attempt("Given a sound agent, your test", lambda: answer(_build)).returned(
        "Start each case with shop.reset() and a new agent, and give both invokes the same thread id."
    )


def _catches(fault: str, advice: str, answer: Answer) -> None:
    outcome = attempt(f"Given an agent that {fault}, your test", lambda: answer(partial(_build, fault=fault)))
    require(outcome.error, f"{outcome.tried} raised nothing.", advice)
    outcome.raised(AssertionError, advice)


for _fault, _advice in {
    "has no gate": "Assert that nothing is paid before you resume.",
    EARLY: "Look at paid() after the first invoke, before any decision.",
    "pays after a rejection": "Reject the call, and assert that nothing is paid.",
    "never pays": "Approve the call, and assert that it is paid.",
    "pays twice": "Compare the whole list of payments.",
    "ignores an edit": "Edit the call to another amount, and assert that this is what is paid.",
}.items():
    test_the_gate.step(f"it catches an agent that {_fault}")(partial(_catches, _fault, _advice))
