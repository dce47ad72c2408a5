from collections.abc import Callable, Sequence
from typing import Annotated, Any

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool, tool
from pydantic import Field

from toolcourse import shop
from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import a_function, an_instance, some_tools
from toolcourse.checks.probes import (
    Outcome,
    arguments_of,
    attempt,
    call,
    invoke,
    require,
    require_arguments,
    require_lint_clean,
)
from toolcourse.checks.scenarios import calls_for


def _named(tools: Sequence[BaseTool], *names: str) -> list[BaseTool]:
    """The tools in the order of `names`, which must be all that there are."""
    found = [each.name for each in tools]
    require(sorted(found) == sorted(names), f"The tools are {found}.", f"The task asks for {list(names)}.")
    return [tools[found.index(name)] for name in names]


points_chain = Exercise(
    "points-chain",
    takes=an_instance(Runnable, "a chain, made with |"),
    hints=[
        "get_order_total gives a bare number. What does count_points take?",
        'Write one function that turns a total into {"euros": total}, and one that turns points into the sentence.',
        "The chain has five steps: to_order | get_order_total | to_euros | count_points | to_sentence.",
    ],
)


class _ToolsRun(BaseCallbackHandler):
    def __init__(self) -> None:
        self.names: list[str] = []

    def on_tool_start(self, serialized: dict[str, Any], *_: Any, **__: Any) -> None:
        self.names.append(serialized["name"])


def _earns(answer: Runnable[str, Any], text: str, points: int, advice: str) -> None:
    run = _ToolsRun()
    outcome = attempt(f"points_line.invoke({text!r})", lambda: answer.invoke(text, {"callbacks": [run]}))
    outcome.returned(advice)
    outcome.require(isinstance(outcome.value, str), "That is not a sentence yet. The chain needs more steps.")
    for name in ("get_order_total", "count_points"):
        outcome.require(name in run.names, f"The chain must go through {name}, and it never ran.")
    outcome.equals(f"You earned {points} points.", "Match the task's sentence exactly.")


@points_chain.step("an order number gives the sentence")
def _(answer: Runnable[str, Any]) -> None:
    shop.query("UPDATE orders SET total = 81.75 WHERE id = 'BK-1006'")
    for text, points in [("BK-1006", 81), ("BK-1004", 1290)]:
        _earns(
            answer, text, points, "A tool takes a dict of arguments. Put a function before it to make one."
        )


@points_chain.step("lower case and spaces make no difference")
def _(answer: Runnable[str, Any]) -> None:
    _earns(answer, "  bk-1010 ", 39, "Keep to_order as the first step: it tidies the number.")


basket_tools = Exercise(
    "basket-tools",
    takes=a_function,
    hints=[
        "Run show(make_basket_tools()[0]). What is the model asked for? And how many baskets does one call make?",
        "Take @tool off the methods. In make_basket_tools, make one Basket, then a tool from each of its methods.",
        "After `basket = Basket()`, use StructuredTool.from_function(basket.add_to_basket), "
        "and the same for the other, with handle_tool_error=True.",
    ],
)


def _new_basket(answer: Callable[[], Any]) -> list[BaseTool]:
    made = call(answer).returned("Is @tool still on a method? from_function needs a plain one.")
    made.require(
        isinstance(made.value, list | tuple) and all(isinstance(each, BaseTool) for each in made.value),
        "It should return a list of tools. StructuredTool.from_function makes a tool from a method.",
    )
    return _named(made.value, "add_to_basket", "remove_from_basket")


@basket_tools.step("each tool asks the model for a product, and nothing else")
def _(answer: Callable[[], Any]) -> None:
    for each in _new_basket(answer):
        require(
            "self" not in arguments_of(each),
            f"{each.name} asks the model for `self`.",
            "Make the tool after the object exists, from the object's method.",
        )
        require_arguments(each, product="string")


@basket_tools.step("each call of make_basket_tools starts a new basket")
def _(answer: Callable[[], Any]) -> None:
    (first, _), (second, _) = _new_basket(answer), _new_basket(answer)
    advice = "This basket should have been empty. Make the Basket inside make_basket_tools."
    invoke(first, {"product": "Helmet"}).equals("Basket: Helmet", advice)
    invoke(second, {"product": "Saddle"}).equals("Basket: Saddle", advice)


@basket_tools.step("the two tools share that basket")
def _(answer: Callable[[], Any]) -> None:
    add, remove = _new_basket(answer)
    for product in ("Helmet", "Saddle"):
        invoke(add, {"product": product}).returned()
    invoke(remove, {"product": "Helmet"}).equals(
        "Basket: Saddle", "A helmet and a saddle had just been added. Are both tools made from one Basket?"
    )


@basket_tools.step("removing what is not there gives a message")
def _(answer: Callable[[], Any]) -> None:
    _, remove = _new_basket(answer)
    invoke(remove, {"product": "Bell"}).equals(
        "Bell is not in the basket.", "Which setting turns a ToolException into a result?"
    )


seeded_bugs = Exercise(
    "seeded-bugs",
    takes=a_function,
    hints=[
        "Take the rules one phrase at a time. For each, which input would show that it had been broken?",
        "Test each limit from both sides, one cent apart. Test express on a large order, and with it left out.",
        "Try totals of 49.99, 50 and 0; 80 with express, and with no express key at all; "
        "and -0.01 under `with pytest.raises(ValidationError):`.",
    ],
)


def _delivery_tool(
    *, free_from: float = 50, lowest: float = 0, large_express: float = 10, by_default: bool = False
) -> BaseTool:
    """Right as it stands; each keyword plants a bug."""

    @tool
    def quote_delivery(order_total: Annotated[float, Field(ge=lowest)], express: bool = by_default) -> float:
        """Work out the delivery cost, in euros, for an order of a given total."""
        if order_total >= free_from:
            return large_express if express else 0.0
        return 14.95 if express else 4.95

    return quote_delivery


def _run_test(answer: Callable[[BaseTool], None], **bug: Any) -> Outcome:
    try:
        return call(answer, _delivery_tool(**bug))
    except pytest.fail.Exception as error:  # from pytest.raises, and not an Exception
        return Outcome("Your test", error=error)


def _catches(answer: Callable[[BaseTool], None], fault: str, advice: str, **bug: Any) -> None:
    require(_run_test(answer, **bug).error, f"Your test passed a tool that {fault}.", advice)


@seeded_bugs.step("the test passes on the right tool")
def _(answer: Callable[[BaseTool], None]) -> None:
    _run_test(answer).returned(
        "This tool has no bug, so the fault is in the test. Run test_delivery(quote_delivery) to see the line."
    )


@seeded_bugs.step("it catches two bugs in where free delivery starts")
def _(answer: Callable[[BaseTool], None]) -> None:
    _catches(
        answer,
        "starts free delivery too late",
        "Does it try `quote`, not `quote_delivery`, on the limit itself?",
        free_from=50.005,
    )
    _catches(answer, "starts free delivery too early", "Try one cent below the limit.", free_from=49.985)


@seeded_bugs.step("it catches two bugs in express delivery")
def _(answer: Callable[[BaseTool], None]) -> None:
    _catches(answer, "sometimes gives express away", "Try express on a large order too.", large_express=0)
    _catches(answer, "sends by express unasked", "Try a call that leaves express out.", by_default=True)


@seeded_bugs.step("it catches two bugs in which totals are refused")
def _(answer: Callable[[BaseTool], None]) -> None:
    _catches(answer, "accepts a negative total", "Try one cent below 0, under pytest.raises.", lowest=-0.015)
    _catches(answer, "refuses a total that is allowed", "What is the lowest total allowed?", lowest=0.005)


split_the_tool = Exercise(
    "split-the-tool",
    takes=some_tools,
    hints=[
        "Write get_order_status first. Both tools begin by looking up the order's status.",
        "cancel_order has three endings: no such order, a status other than processing, and the UPDATE.",
        "Return early if the query finds no rows, and again if the status is not 'processing'. Only then run the "
        "UPDATE from `orders`. Finish with `order_tools = [get_order_status, cancel_order]`.",
    ],
)


def _statuses() -> dict[str, str]:
    return {row["id"]: row["status"] for row in shop.query("SELECT id, status FROM orders")}


def _handles(
    answer: list[BaseTool], name: str, order_id: str, says: str, advice: str, *, cancels: bool = False
) -> None:
    expected = _statuses() | ({order_id: "cancelled"} if cancels else {})
    outcome = invoke(next(each for each in answer if each.name == name), {"order_id": order_id}).returned(
        advice
    )
    wrong = [f"{order} is {status}" for order, status in _statuses().items() if status != expected.get(order)]
    outcome.require(not wrong, f"Afterwards, in the database, {', '.join(wrong[:3])}. {advice}")
    outcome.require(
        isinstance(outcome.value, str) and len(outcome.text) <= 120,
        "Return one sentence, of at most 120 characters.",
    )
    outcome.mentions(order_id, says, advice=advice)


@split_the_tool.step("there are two tools, each with a description and one typed argument")
def _(answer: list[BaseTool]) -> None:
    for each in _named(answer, "get_order_status", "cancel_order"):
        require_arguments(each, order_id="string")
    require_lint_clean(answer, "vague-description")


@split_the_tool.step("get_order_status reports, and changes nothing")
def _(answer: list[BaseTool]) -> None:
    for order_id, status in [("BK-1008", "processing"), ("BK-1007", "delivered")]:
        _handles(answer, "get_order_status", order_id, status, "This tool only reads the order's status.")


@split_the_tool.step("cancel_order cancels an order only while it is processing")
def _(answer: list[BaseTool]) -> None:
    _handles(
        answer,
        "cancel_order",
        "BK-1011",
        "cancelled",
        "The UPDATE must cancel that order, and no other.",
        cancels=True,
    )
    for order_id, status in [("BK-1006", "shipped"), ("BK-1009", "delivered")]:
        _handles(answer, "cancel_order", order_id, status, f"It was {status}: too late to cancel. Say so.")


@split_the_tool.step("an unknown order gives a message")
def _(answer: list[BaseTool]) -> None:
    for each in answer:
        _handles(answer, each.name, "BK-4040", "no order", "Say so if the query finds no rows.")


@split_the_tool.step("the model picks the right tool")
def _(answer: list[BaseTool]) -> None:
    for question, name in [
        ("What is the status of order BK-1010?", "get_order_status"),
        ("Please cancel order BK-1008.", "cancel_order"),
    ]:
        chosen = [request["name"] for request in calls_for(question, answer)]
        require(
            chosen == [name],
            f"Asked {question!r}, the model chose {chosen or 'no tool'}.",
            f"Say plainly in the docstring what {name} does, and what an order number looks like.",
        )
