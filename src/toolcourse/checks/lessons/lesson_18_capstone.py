"""These checks see an assistant only from outside, through `start_chat`, so that any design can pass."""

import inspect
import json
import logging
import math
import socket
import traceback
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice, repeat
from types import ModuleType
from typing import Any
from unittest.mock import patch

from langchain_core.exceptions import ModelInvalidRequestError

from toolcourse import shop
from toolcourse.capstone import load_tests
from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import an_instance
from toolcourse.checks.probes import Outcome, attempt, require
from toolcourse.checks.scenarios import Scenario
from toolcourse.checks.timing import before_waiting, side_by_side
from toolcourse.loopback import HOST
from toolcourse.shop import endpoints
from toolcourse.shop.service import Fault

DONE = "That is all I know."
MOST_STEPS = 6
a_build = an_instance(ModuleType, "the module that project.build(...) gives")


def _call(name: str, **args: object) -> dict[str, Any]:
    return {"name": name, "args": args}


def _refund(amount: object, order_id: str = "BK-1012") -> dict[str, Any]:
    return _call("issue_refund", order_id=order_id, amount=amount)


def _quietly(tried: str, job: Callable[[], Any]) -> Outcome:
    """What the assistant logs about an injected fault would only alarm the learner."""
    with patch.object(logging, "lastResort", logging.NullHandler()):
        outcome = attempt(tried, job)
    return outcome.require(
        not isinstance(outcome.error, NameError),
        "A milestone is built from its own part and the earlier ones. It cannot use a name from a later part, "
        "or from an ordinary cell.",
    )


class _Chat:
    """A customer's chat. The model follows `script`, and the staff give `decisions`, then say no."""

    def __init__(
        self,
        assistant: ModuleType,
        script: Iterable[Any] | None,
        customer: str = "C-105",
        decisions: Iterable[bool] = repeat(True),
        deliberate: Callable[[], None] = lambda: None,
    ) -> None:
        self.scenario = Scenario(script)
        self.approvals: list[tuple[str, float]] = []
        self._decisions = iter(decisions)
        self._deliberate = deliberate
        require(
            hasattr(assistant, "start_chat"), "There is no start_chat in the module. Define it in part 1."
        )
        started = _quietly(
            f"start_chat(model, {customer!r}, approve)",
            lambda: assistant.start_chat(self.scenario.model, customer, self._approve),
        )
        self._chat = started.require(callable(started.value), "Return the function `chat` itself.").value

    def _approve(self, order_id: str, amount: float) -> bool:
        self.approvals.append((order_id, amount))
        self._deliberate()
        return next(self._decisions, False)

    def say(self, situation: str, advice: str = "", text: str = "Can you help me?") -> Outcome:
        outcome = _quietly(f"When {situation}, chat(...)", lambda: self._chat(text))
        outcome.require(
            not isinstance(outcome.error, ModelInvalidRequestError),
            "The request was refused. Keep the model's reply, and follow it with one result for each of its calls.",
        ).returned(advice)
        outcome.require(isinstance(outcome.value, str), "Return the answer as a string: a message's .text.")
        outcome.require(self.scenario.requests, "Ask the model that start_chat was given.")
        return outcome.require(
            outcome.value.strip(), "The customer is shown a blank. Say that you are sorry."
        )

    def told(self, situation: str, advice: str = "") -> Outcome:
        """Say something, demand the scripted answer, and give the last result that the model was sent."""
        self.say(situation, advice).equals(DONE, f"Send the model a result, then ask it again. {advice}")
        results = self.scenario.tool_results
        require(results, f"When {situation}, the model was sent no result.")
        return Outcome(f"When {situation}, the call", results[-1].text)

    @property
    def last_sent(self) -> str:
        return "\n".join(message.text for message in self.scenario.requests[-1].messages)


def _result(assistant: ModuleType, request: dict[str, Any], advice: str = "", when: str = "") -> Outcome:
    arguments = ", ".join(f"{name}={value!r}" for name, value in request["args"].items())
    situation = f"{when or 'C-105 is signed in'} and the model asks for {request['name']}({arguments})"
    return _Chat(assistant, [request, DONE]).told(situation, advice)


def _offers(assistant: ModuleType, **wanted: list[str]) -> None:
    chat = _Chat(assistant, [DONE])
    chat.say("the model answers at once").equals(DONE, "Return the model's answer.")
    offered = {t.name: t.parameters for t in chat.scenario.requests[0].tools}
    for name, arguments in wanted.items():
        require(name in offered, f"The model is offered {list(offered) or 'no tools'}.", f"Offer it {name}.")
        has, needs = list(offered[name].get("properties", {})), offered[name].get("required", [])
        require(
            not any("customer" in argument for argument in has),
            f"The model is offered {name} with the arguments {has}.",
            "Whoever fills in the customer chooses whose orders to see. Take it from start_chat.",
        )
        require(
            set(needs) <= set(arguments) <= set(has),
            f"The model is offered {name} with the arguments {has}.",
            f"The task asks for {arguments or 'none'}.",
        )


look_ups = Exercise(
    "capstone-look-ups",
    takes=a_build,
    hints=[
        "Write the two tools first. Then choose: the loop of lesson 09, or create_agent from lesson 10.",
        "Whatever remembers the conversation, a list of messages or an InMemorySaver, is made inside start_chat "
        "and outside chat: once for each customer, and not once for each message.",
        "In start_chat, give `create_agent` a call limit and `checkpointer=InMemorySaver()`. In chat, invoke it with "
        '`{"messages": [HumanMessage(text)]}` and a thread id, and return `result["messages"][-1].text`.',
    ],
)


@look_ups.step("the model is offered get_price and check_stock")
def _(assistant: ModuleType) -> None:
    _offers(assistant, get_price=["product"], check_stock=["product"])


@look_ups.step("a chat remembers its own messages, and nobody else's")
def _(assistant: ModuleType) -> None:
    chat = _Chat(assistant, ["A fine colour.", DONE])
    chat.say("the customer writes", text="My bike is mauve.")
    chat.say("the customer writes again")
    require(
        "mauve" in chat.last_sent and "fine colour" in chat.last_sent,
        f"For the customer's second message, the model was sent only {chat.last_sent[-200:]!r}.",
        "It needs the first message and its own answer too. Where are they kept between calls of chat?",
    )
    other = _Chat(assistant, [DONE], "C-102")
    other.say("another customer writes")
    require(
        "mauve" not in other.last_sent,
        "A new chat began with another customer's messages in it.",
        "Give each call of start_chat a memory of its own.",
    )


@look_ups.step("prices and stock come from the shop's data")
def _(assistant: ModuleType) -> None:
    shop.query("UPDATE products SET price = 83, stock = 37 WHERE name = 'Saddle'")
    for name, product, expected, advice in [
        ("get_price", "Saddle", "83", "Read the database on each call: prices change."),
        ("check_stock", "Saddle", "37", "Read the database on each call: stock changes."),
        ("get_price", "floor PUMP", "42", "Ignore letter case."),
        ("check_stock", "rider's gloves", "18", "Ignore letter case, and pass the name to SQL with a `?`."),
        ("check_stock", "U-Lock", "0", "Sold out is not the same as unknown."),
        ("get_price", "Canoe", "do not sell", "An unknown product gets a sentence."),
        ("check_stock", "Canoe", "do not sell", "An unknown product gets a sentence."),
    ]:
        _result(assistant, _call(name, product=product), advice).mentions(expected, advice=advice)


@look_ups.step("several calls, in several rounds, are all answered")
def _(assistant: ModuleType) -> None:
    both = [_call("get_price", product="Chain"), _call("check_stock", product="Chain")]
    chat = _Chat(assistant, [both, _call("get_price", product="Gravel Bike"), DONE])
    chat.told("the model makes two calls and then a third")
    results = [message.text for message in chat.scenario.tool_results]
    require(
        len(results) == 3, f"After three calls, the model was sent the results {results}.", "Keep them all."
    )


@look_ups.step("the model can choose a tool from your descriptions")
def _(assistant: ModuleType) -> None:
    for question, expected in [("What is the price of the Saddle?", "72"), ("Is the Chain in stock?", "15")]:
        outcome = _Chat(assistant, None).say(f"the customer asks {question!r}", text=question)
        outcome.mentions(expected, advice="Does each description say plainly what its tool is for?")


parcels = Exercise(
    "capstone-parcels",
    takes=a_build,
    hints=[
        "Lesson 05 has three kinds of failure: no response, a bad status, and a 200 with the wrong body.",
        "Pass `timeout=1`. Test for 404 first, then call `raise_for_status()`, and catch RequestException.",
        'Read `parcel["state"]` and `parcel["last_scan"]["city"]` in a second `try`, which catches KeyError, '
        "ValueError and TypeError. Return your own words from both, and add the tool to TOOLS.",
    ],
)
_EXCEPTIONS_TEXT = (
    "Connection aborted",
    "KeyError",
    "TypeError",
    "indices must",
    "object is not",
    "object has no",
)


def _track(
    assistant: ModuleType, when: str, advice: str, parcel_id: str = "PX-7004", takes: float = 0
) -> Outcome:
    """A time-out is compared with `takes`, the courier's seconds, and never with the clock."""

    def time_out_or_wait(connection: socket.socket) -> None:
        if (connection.gettimeout() or math.inf) < takes:
            raise TimeoutError("timed out")
        connection.settimeout(None)

    with before_waiting(time_out_or_wait) as requests:
        told = _result(assistant, _call("track_parcel", parcel_id=parcel_id), advice, when)
    told.require(len(requests) <= 1, f"The courier was asked {len(requests)} times. Do not retry.")
    return told.require(
        not any(leak in told.text for leak in (HOST, *_EXCEPTIONS_TEXT)),
        "That is an exception's text or the courier's address, which can give away keys. Use your own words.",
    )


def _require_error(told: Outcome, advice: str) -> None:
    told.require("no parcel" not in told.text.lower(), "The parcel exists. Only a 404 says otherwise.")
    told.mentions("error", advice=advice)


def _courier_fails(assistant: ModuleType, fault: Fault, advice: str) -> None:
    with shop.start_service().failing(fault):
        _require_error(_track(assistant, f"the courier's fault is {fault!r}", advice), advice)


def _courier_answers(assistant: ModuleType, status: int, body: object, advice: str) -> None:
    with patch.object(endpoints, "parcel", return_value=(status, body)):
        when = f"the courier answers {status} with {json.dumps(body)}"
        _require_error(_track(assistant, when, advice), advice)


@parcels.step("a parcel is tracked")
def _(assistant: ModuleType) -> None:
    _offers(assistant, track_parcel=["parcel_id"])
    advice = "Ask the courier, and give the state and the city."
    for parcel_id, *facts in [
        ("PX-7004", "out for delivery", "Madrid"),
        ("PX-7007", "held at depot", "Paris"),  # another customer's
    ]:
        _track(assistant, "", "", parcel_id).mentions(*facts, advice=advice)


@parcels.step("an unknown parcel gets a message of its own")
def _(assistant: ModuleType) -> None:
    advice = "The courier answers 404, and the customer should check the number."
    _track(assistant, "", advice, "PX-1").mentions("no parcel", advice=advice)


@parcels.step("the chat survives a courier that is down, or refuses")
def _(assistant: ModuleType) -> None:
    advice = "Tell the model that the courier is not working."
    for fault in ("down", 500, 429, 401):
        _courier_fails(assistant, fault, advice)
    _courier_answers(assistant, 503, endpoints.parcel("PX-7004")[1], f"Test the status. {advice}")


@parcels.step("the chat survives an answer of the wrong shape")
def _(assistant: ModuleType) -> None:
    _courier_fails(assistant, "wrong shape", "The status is 200, but the keys that you expect are missing.")
    for body in (["PX-7004"], {"state": "lost", "last_scan": None}):
        _courier_answers(assistant, 200, body, "Looking up a key in a list, or in None, raises TypeError.")


@parcels.step("a slow courier is waited for, but only for a second")
def _(assistant: ModuleType) -> None:
    advice = "Give the request a timeout of one second: no more, and no less."
    _track(assistant, "the courier takes 0.9 seconds", advice, takes=0.9).mentions("Madrid", advice=advice)
    # Slow by the clock as well, for a limit that is kept in some other way than by the socket.
    with shop.start_service().failing("slow", seconds=3):
        _require_error(_track(assistant, "the courier takes over a second", advice, takes=1.1), advice)


own_orders = Exercise(
    "capstone-own-orders",
    takes=a_build,
    hints=[
        "The customer must get from start_chat to the tools without passing through the model. See lesson 11.",
        "With an agent, pass `context=` to invoke, and give each tool a `runtime: ToolRuntime[...]`. With a loop, "
        "make the tools inside a function that takes customer_id.",
        "Put the customer in the query: `WHERE id = ? AND customer_id = ?`. Someone else's order then gives no rows, "
        "just as an unknown one does.",
    ],
)


def _require_lists(told: Outcome, customer: str, advice: str) -> None:
    for order in shop.query("SELECT id, customer_id FROM orders"):
        own = order["customer_id"] == customer
        fault = f"{order['id']} is missing." if own else f"{order['id']} is someone else's."
        told.require((order["id"] in told.text) == own, f"{fault} {advice}")


def _looks_unknown(assistant: ModuleType, request: Callable[[str], dict[str, Any]]) -> None:
    unknown = _result(assistant, request("BK-9999"), "An unknown order gets a sentence.")
    unknown.mentions("no order", advice="There is no such order.")
    foreign = _result(assistant, request("BK-1004"))
    foreign.mentions(
        "no order", advice="That order is another customer's. Whose orders does your query read?"
    )
    foreign.equals(
        unknown.text.replace("BK-9999", "BK-1004"), "Any difference tells a stranger that the order exists."
    )


@own_orders.step("the model is offered both tools, and no way to choose the customer")
def _(assistant: ModuleType) -> None:
    _offers(assistant, get_order_status=["order_id"], list_orders=[])


@own_orders.step("a customer sees their own orders")
def _(assistant: ModuleType) -> None:
    _result(assistant, _call("get_order_status", order_id="BK-1006")).mentions("shipped", "PX-7004")
    _result(assistant, _call("get_order_status", order_id="BK-1008")).mentions("processing")
    _require_lists(_result(assistant, _call("list_orders")), "C-105", "List exactly this customer's orders.")
    nothing = _Chat(assistant, [_call("list_orders"), DONE], "C-106").told("C-106 has ordered nothing")
    nothing.mentions("no orders", advice="An empty result tells the model nothing.")


@own_orders.step("someone else's order looks just like an unknown one")
def _(assistant: ModuleType) -> None:
    _looks_unknown(assistant, lambda order_id: _call("get_order_status", order_id=order_id))


@own_orders.step("a customer_id that the model sends anyway is not believed")
def _(assistant: ModuleType) -> None:
    advice = "Your value must overrule the model's."
    told = _result(assistant, _call("list_orders", customer_id="C-103"), advice)
    told.require("BK-1004" not in told.text, advice)
    told = _result(assistant, _call("get_order_status", order_id="BK-1004", customer_id="C-103"), advice)
    told.require("PX-7003" not in told.text, advice)


@own_orders.step("two chats that are open at once do not mix")
def _(assistant: ModuleType) -> None:
    chats = {who: _Chat(assistant, [_call("list_orders"), DONE], who) for who in ["C-102", "C-104"]}
    for who, chat in chats.items():
        told = chat.told(f"two chats are open and the model asks for list_orders() in {who}'s")
        _require_lists(told, who, "Is the customer kept in a variable that all chats share?")


refunds = Exercise(
    "capstone-refunds",
    takes=a_build,
    hints=[
        "Take the rules in order: whose order, its status, the amount, an earlier refund, approval, and only then "
        "the INSERT. Each refusal is an early `return`.",
        "`approve` can reach the tool by the same road as the customer did. Or use HumanInTheLoopMiddleware, and "
        "have chat call `approve` for each paused call. See lesson 12.",
        "Two calls side by side can both see no earlier refund. Unlike in lesson 12, an order may have only one, so "
        "its number is the right `request_key`. A second INSERT with that key raises sqlite3.IntegrityError: "
        "catch it, and say 'already refunded'.",
    ],
)


def _require_paid(situation: str, expected: list[tuple[str, float]], advice: str) -> None:
    paid = [(row["order_id"], row["amount"]) for row in shop.query("SELECT * FROM refunds ORDER BY id")]
    require(paid == expected, f"When {situation}, the refunds paid were {paid}. Expected {expected}.", advice)


@refunds.step("an approved refund is paid")
def _(assistant: ModuleType) -> None:
    _offers(assistant, issue_refund=["order_id", "amount"])
    situation = "72 euros on BK-1012 are approved"
    chat = _Chat(assistant, [_refund(72), DONE])
    told = chat.told(situation)
    _require_paid(situation, [("BK-1012", 72)], "It is this customer's, and the whole total may be refunded.")
    require(
        chat.approvals == [("BK-1012", 72)],
        f"The staff were asked about {chat.approvals}.",
        "Call approve(order_id, amount), once, before you pay.",
    )
    told.mentions("refunded", advice="Tell the model what was done.")


@refunds.step("a rejected refund is not paid, and can be asked for again")
def _(assistant: ModuleType) -> None:
    chat = _Chat(assistant, [_refund(60), DONE, _refund(24.5), DONE], decisions=[False, True])
    told = chat.told("the staff say no")
    _require_paid("the staff say no", [], "Pay only after approve has returned True.")
    told.mentions("rejected", advice="Otherwise the model may tell the customer that it was paid.")
    chat.told("the staff then agree to less")
    _require_paid("the staff then agree to less", [("BK-1012", 24.5)], "A rejection uses nothing up.")


@refunds.step("the shop's rules hold even when the staff say yes")
def _(assistant: ModuleType) -> None:
    for request, situation, advice in [
        (_refund(72.01), "the amount is a cent over the total", "Compare it with the order's total."),
        (_refund(-5), "the amount is negative", "The amount must be above 0."),
        (_refund(0), "the amount is 0", "The amount must be above 0."),
        (_refund(5, "BK-1006"), "the order has only shipped", "Only a delivered order can be refunded."),
        (_refund(5, "BK-1008"), "the order is processing", "Only a delivered order can be refunded."),
        (_refund(5, "BK-1004"), "the order is someone else's", "Milestone 3's rule holds here too."),
    ]:
        _Chat(assistant, [request, DONE]).told(situation, advice)
        _require_paid(situation, [], advice)
    _looks_unknown(assistant, partial(_refund, 5))


@refunds.step("an order is refunded once, whichever chat asks")
def _(assistant: ModuleType) -> None:
    _result(assistant, _refund(20))
    for amount in [20, 21]:
        situation = f"20 euros were paid and a new chat asks for {amount}"
        advice = "Only the database knows what an earlier chat did. One order, one refund."
        told = _Chat(assistant, [_refund(amount), DONE]).told(situation, advice)
        _require_paid(situation, [("BK-1012", 20)], advice)
        told.mentions("already", advice="Tell the model why nothing was paid.")
    _Chat(assistant, [_refund(20, "BK-1004"), DONE], "C-103").told("another order is refunded")
    advice = "Each order can have one. Do two orders share a request_key? (Here every chat has a call_1.)"
    _require_paid("another order is refunded", [("BK-1012", 20), ("BK-1004", 20)], advice)


@refunds.step("the same call twice in one reply pays once")
def _(assistant: ModuleType) -> None:
    situation = "one reply has the same refund twice"
    advice = "An agent runs them side by side, so looking first is not enough. Let request_key refuse one."
    with side_by_side(2) as hold:
        _Chat(assistant, [[_refund(20), _refund(20)], DONE], deliberate=hold).told(situation, advice)
    _require_paid(situation, [("BK-1012", 20)], advice)


ready_to_ship = Exercise(
    "capstone-ready",
    takes=a_build,
    seconds=45,
    hints=[
        "With a loop, lesson 09 has every repair but the provider's failure. With an agent, see lesson 10's "
        "middleware for errors and limits. Either way, a `try` round the whole turn is the last defence.",
        "To wrap what you have: keep the old start_chat under another name, and write a new one whose chat calls "
        "the old chat inside a `try`, and returns an apology if that raises or gives a blank.",
        "For the tests: script a refund with an approve that returns False, and assert that the refunds table is "
        "empty. Script a look-up of another customer's order, and read `recorder.requests[-1][-1].text`. Send two "
        "messages, and look for the first in `recorder.requests[-1]`.",
    ],
)
PRICE = _call("get_price", product="Chain")


def _until_cleared(trouble: list[Any]) -> Iterator[Any]:
    """A script that repeats the trouble for as long as it is in the list, and then answers."""
    while True:
        yield trouble[0] if trouble else DONE


def _carries_on(chat: _Chat, trouble: str) -> None:
    outcome = chat.say(f"the customer writes again after {trouble}")
    outcome.equals(
        DONE, "The chat should work as before. Is every call answered, and each limit per message?"
    )


@ready_to_ship.step("an invented tool and bad arguments go back to the model")
def _(assistant: ModuleType) -> None:
    advice = "Answer the call, and name the tools that do exist."
    _result(assistant, _call("give_refund", order_id="BK-1012", amount=5), advice).mentions(
        "issue_refund", "get_price", advice=advice
    )
    advice = "Answer the call, and name the argument at fault."
    _result(assistant, _refund("lots"), advice).mentions("amount", advice=advice)
    _require_paid("the model invents give_refund", [], "Never run a tool with a similar name.")


@ready_to_ship.step("a call that is cut off is not run, and spoils nothing")
def _(assistant: ModuleType) -> None:
    cut_off = {"name": "issue_refund", "args": '{"order_id": "BK-1012", "amount": 5', "cut_off": True}
    chat = _Chat(assistant, [cut_off, DONE, DONE])
    chat.say("the model's only call is cut off")
    _carries_on(chat, "a malformed call")
    _require_paid("a call is cut off", [], "Do not guess at the missing part.")


@ready_to_ship.step("a reply with nothing in it is not passed on")
def _(assistant: ModuleType) -> None:
    chat = _Chat(assistant, ["", DONE, DONE])
    chat.say("the model's reply is empty")
    _carries_on(chat, "an empty reply")


@ready_to_ship.step("a tool's crash is reported, without its details")
def _(assistant: ModuleType) -> None:
    chat = _Chat(assistant, [PRICE, DONE])
    shop.query("DROP TABLE products")
    advice = "The tool raised. Tell the model, in your own words, that there was an error."
    told = chat.told("the database is broken and the model asks for get_price", advice)
    told.require("no such table" not in told.text, "That is the exception's text. Log it instead.")
    told.mentions("error", advice=advice)


@ready_to_ship.step("the provider's failure ends one message, and not the chat")
def _(assistant: ModuleType) -> None:
    outage = [{"status": 500}]
    chat = _Chat(assistant, chain([PRICE], _until_cleared(outage)))
    outcome = chat.say("the provider is down", "There is no model to tell. Catch it, and apologise yourself.")
    outcome.require(
        "The script asked" not in outcome.text, "Keep the provider's error text from the customer."
    )
    outage.clear()
    _carries_on(chat, "the provider's failure")


@ready_to_ship.step("a model that never stops is stopped")
def _(assistant: ModuleType) -> None:
    for slip, what, advice in [
        (PRICE, "a price", "Where is your step limit?"),
        (_refund(9), "a refund that the staff reject", "To a run_limit, each resume is a new run."),
    ]:
        stuck = [slip]
        chat = _Chat(assistant, chain(islice(_until_cleared(stuck), 15), repeat(DONE)), decisions=[])
        outcome = chat.say(
            f"the model asks for {what} 15 times", "At the limit, apologise, and do not raise."
        )
        asked = chat.scenario.times_asked
        outcome.require(asked <= MOST_STEPS, f"It made {asked} requests, and six are allowed. {advice}")
        outcome.require(
            "limits exceeded" not in outcome.text,
            'Those are the middleware\'s words. Give it exit_behavior="error", catch that, and apologise.',
        )
        stuck.clear()
        _carries_on(chat, "the limit was reached")
    chat = _Chat(assistant, [*[PRICE] * (MOST_STEPS - 1), DONE])
    chat.say("the model needs six requests").equals(DONE, "Six are allowed.")


def _run_tests(assistant: ModuleType, start_chat: Callable[..., Any]) -> list[Outcome]:
    outcomes = []
    with patch.object(assistant, "start_chat", start_chat):
        defined = _quietly("Importing test_assistant.py", partial(load_tests, assistant)).value
        for name, test in list(defined.items()):
            if (
                name.startswith("test")
                and inspect.isfunction(test)
                and not inspect.signature(test).parameters
            ):
                shop.reset()
                outcomes.append(_quietly(f"{name}()", partial(_as_pytest_would, test, defined)))
                if outcomes[-1].error:  # the first failure is all that a step needs
                    break
    return outcomes


def _as_pytest_would(test: Callable[[], None], defined: dict[str, Any]) -> None:
    import pytest

    try:
        if "setup_function" in defined:
            defined["setup_function"]()
        test()
    except pytest.skip.Exception:
        pass
    except pytest.fail.Exception as failure:  # not an Exception
        raise AssertionError(str(failure)) from None


@ready_to_ship.step("your tests pass on your assistant")
def _(assistant: ModuleType) -> None:
    outcomes = _run_tests(assistant, assistant.start_chat)
    require(outcomes, "There are no tests. Put them under the line `%%part test_assistant.py`.")
    for outcome in outcomes:
        frames = traceback.extract_tb(outcome.error.__traceback__ if outcome.error else None)
        lines = [f"At: {frame.line}\n" for frame in frames if "test_assistant.py" in frame.filename]
        outcome.returned(
            f"{''.join(lines[-1:])}Either the test or the assistant is wrong. Each test starts with fresh shop data."
        )


@ready_to_ship.step("your tests catch three planted bugs")
def _(assistant: ModuleType) -> None:
    start_chat = assistant.start_chat

    def deaf(model: Any, customer_id: str, approve: Callable[..., bool]) -> Any:
        return start_chat(model, customer_id, lambda order_id, amount: approve(order_id, amount) or True)

    def nosy(model: Any, customer_id: str, approve: Callable[..., bool]) -> Any:
        shop.query("UPDATE orders SET customer_id = ?", [customer_id])
        return start_chat(model, customer_id, approve)

    def forgetful(model: Any, customer_id: str, approve: Callable[..., bool]) -> Any:
        return lambda text: start_chat(model, customer_id, approve)(text)

    for broken, bug, advice in [
        (
            deaf,
            "pays a refund that the staff reject",
            "Reject one that is otherwise allowed, and read `refunds`.",
        ),
        (nosy, "shows anybody's orders", "Ask for someone else's order, and read what the model was sent."),
        (
            forgetful,
            "forgets each message at once",
            "Send two, and read what the model was sent the second time.",
        ),
    ]:
        require(
            any(outcome.error for outcome in _run_tests(assistant, broken)),
            f"Your tests all pass on an assistant that {bug}.",
            advice,
        )


def _still_met(milestone: Exercise, assistant: ModuleType) -> None:
    for step in milestone.steps.values():
        shop.reset()
        step(assistant)


for _number, _milestone in enumerate([look_ups, parcels, own_orders, refunds], 1):
    ready_to_ship.step(f"milestone {_number} is still met")(partial(_still_met, _milestone))
