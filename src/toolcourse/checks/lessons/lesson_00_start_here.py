from langchain_core.tools import BaseTool

from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import a_tool
from toolcourse.checks.probes import invoke, require_arguments

first_tool = Exercise(
    "first-tool",
    takes=a_tool,
    hints=[
        "The body of a tool is ordinary Python. It needs to give one of two results, depending on order_total.",
        "Above the last line, add an `if` that returns 0 when the total is large enough. Does 50 itself count?",
        "Add `if order_total >= 50:` and, indented under it, `return 0`. Keep `return 4.95` for the rest.",
    ],
)


def _costs(answer: BaseTool, totals: list[float], cost: float, advice: str) -> None:
    for total in totals:
        outcome = invoke(answer, {"order_total": total})
        outcome.require(outcome.value is not None, "Nothing came back. Does every path end in a `return`?")
        outcome.require(not isinstance(outcome.value, str), "That is text. Return a number, with no quotes.")
        outcome.equals(cost, advice)


@first_tool.step("a small order pays for delivery")
def _(answer: BaseTool) -> None:
    require_arguments(answer, order_total="number")
    _costs(answer, [6.5, 34.5, 49.99], 4.95, "An order under 50 euros still pays.")


@first_tool.step("a large order is delivered free")
def _(answer: BaseTool) -> None:
    _costs(answer, [549.0, 50.01], 0, "What should the tool do when the total is 50 or more?")


@first_tool.step("an order of exactly 50 euros is delivered free")
def _(answer: BaseTool) -> None:
    _costs(answer, [50.0], 0, "The offer says 50 or more. Which comparison includes 50?")
