from collections.abc import Callable

from langchain_core.tools import BaseTool

from toolcourse import shop
from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import a_function, a_tool
from toolcourse.checks.probes import (
    Outcome,
    call,
    description_of,
    invoke,
    require,
    require_arguments,
)


def _gives(outcome: Outcome, expected: float, advice: str) -> None:
    value = outcome.returned(advice).value
    outcome.require(value is not None, "Nothing came back. Use `return`: the caller never sees a `print`.")
    outcome.require(not isinstance(value, str), "That is text. Return the value itself, with no quotes.")
    outcome.equals(expected, advice)


def _is_described(answer: BaseTool) -> None:
    description = description_of(answer)
    require(
        len(description.split()) >= 2,
        f"The model is given the description {description!r}.",
        "Write a docstring that says, in a sentence, what the tool does.",
    )


multiply = Exercise(
    "multiply",
    takes=a_tool,
    hints=[
        "The body needs one line, in place of the `raise`. Python's sign for times is *.",
        "Write `return a * b`, indented as far as the docstring is.",
    ],
)


@multiply.step("whole numbers are multiplied")
def _(answer: BaseTool) -> None:
    require_arguments(answer, a="number", b="number")
    for a, b in [(7, 6), (-3, 12), (59, 0)]:
        _gives(invoke(answer, {"a": a, "b": b}), a * b, "The result should be a times b.")


@multiply.step("decimals are kept")
def _(answer: BaseTool) -> None:
    for a, b in [(3, 34.5), (0.125, 0.5)]:
        _gives(invoke(answer, {"a": a, "b": b}), a * b, "Do not round the numbers or the result.")


invoke_a_tool = Exercise(
    "invoke-a-tool",
    takes=a_function,
    hints=[
        "get_hire_cost is a tool, so you cannot put brackets straight after it. How did the lesson run one?",
        "Use get_hire_cost.invoke(...), and give it one dict whose keys are the tool's argument names.",
        'Write `each = get_hire_cost.invoke({"bike": bike, "days": days})`.',
    ],
)


@invoke_a_tool.step("the tool is run")
def _(answer: Callable[..., float]) -> None:
    outcome = call(answer, 1, "city", 4)
    outcome.require(
        "not callable" not in str(outcome.error), "A tool is not a function. Run it with .invoke."
    )
    outcome.returned("Give .invoke one dict, in curly brackets, with the keys 'bike' and 'days' in quotes.")


@invoke_a_tool.step("one rider pays for the bike and the days that were asked for")
def _(answer: Callable[..., float]) -> None:
    for bike, days, cost in [("city", 4, 53), ("gravel", 3, 95)]:
        _gives(
            call(answer, 1, bike, days), cost, "Pass on the `bike` and `days` that your function was given."
        )


@invoke_a_tool.step("every rider pays")
def _(answer: Callable[..., float]) -> None:
    _gives(call(answer, 5, "gravel", 1), 175, "The tool gives the cost of one bike. How many are hired?")


count_words = Exercise(
    "count-words",
    takes=a_tool,
    hints=[
        "A tool needs three things that this function lacks: a decorator, a docstring and a type hint.",
        "Put @tool above the def. Then take the # off the comment, and put its words in triple quotes.",
        'The first three lines are `@tool`, `def count_words(text: str) -> int:` and `"""Count the words."""`.',
    ],
)


@count_words.step("the model is told what the tool does, and what to send")
def _(answer: BaseTool) -> None:
    _is_described(answer)
    require_arguments(answer, text="string")


@count_words.step("the words are counted")
def _(answer: BaseTool) -> None:
    for text, count in [("Light and airy, but it runs small.", 7), ("Very  good\nbike ", 3), ("", 0)]:
        _gives(invoke(answer, {"text": text}), count, "Keep the body as it was: len(text.split()).")


fits_budget = Exercise(
    "fits-budget",
    takes=a_tool,
    hints=[
        "The body is right. Run show(chk): what is the model told about the name, and about the types?",
        "Give both arguments the hint for a number with decimals. A name goes in brackets after @tool.",
        'The first two lines are `@tool("fits_budget")` and `def chk(price: float, budget: float) -> bool:`.',
    ],
)


@fits_budget.step("the model is asked for two numbers")
def _(answer: BaseTool) -> None:
    require_arguments(answer, price="number", budget="number")


@fits_budget.step("the price is compared with the budget, even when both are sent as text")
def _(answer: BaseTool) -> None:
    for price, budget, fits in [("1290", "800", False), ("72", "100", True), ("34.5", "34.25", False)]:
        outcome = invoke(answer, {"price": price, "budget": budget})
        _gives(outcome, fits, "Is the price within the budget?")
    _gives(invoke(answer, {"price": 59, "budget": 59}), True, "A price that equals the budget fits it.")


@fits_budget.step("the model knows the tool as fits_budget")
def _(answer: BaseTool) -> None:
    require(
        answer.name == "fits_budget",
        f"The model is given the name {answer.name!r}.",
        "Pass the exact name to the decorator, in brackets and quotes.",
    )


waiting_orders = Exercise(
    "waiting-orders",
    takes=a_tool,
    hints=[
        "Start with @tool, then a def with nothing between its brackets, then a docstring.",
        "Run the query inside the function. It gives a list, and len(...) counts the items of a list.",
        "Under `def count_waiting_orders() -> int:` and its docstring, write `rows = ` followed by the query "
        "from the cell above, and then `return len(rows)`.",
    ],
)


@waiting_orders.step("the model is told what the tool does, and that it takes no arguments")
def _(answer: BaseTool) -> None:
    _is_described(answer)
    require_arguments(answer)


@waiting_orders.step("the waiting orders are counted")
def _(answer: BaseTool) -> None:
    outcome = invoke(answer, {})
    outcome.require(not isinstance(outcome.result, list), "Those are the rows. Return how many there are.")
    _gives(outcome, 3, "Count the rows that the task's query gives.")


@waiting_orders.step("the count follows the database")
def _(answer: BaseTool) -> None:
    shop.query("UPDATE orders SET status = 'processing' WHERE id IN ('BK-1001', 'BK-1006')")
    _gives(invoke(answer, {}), 5, "Two more orders are waiting now. Is the query inside your function?")
