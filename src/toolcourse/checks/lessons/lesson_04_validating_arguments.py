import re
from typing import Any

from langchain_core.tools import BaseTool
from pydantic import ValidationError

from toolcourse import shop
from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import a_tool
from toolcourse.checks.probes import (
    Outcome,
    arguments_of,
    description_of,
    invoke,
    require,
    require_arguments,
    require_lint_clean,
)


def _refuses(answer: BaseTool, arguments: dict[str, Any], advice: str) -> Outcome:
    outcome = invoke(answer, arguments)
    outcome.require(
        outcome.error or not answer.handle_validation_error,
        "Leave handle_validation_error off in this exercise, so that the check can see the refusal.",
    )
    outcome.require(
        not isinstance(outcome.error, TypeError | AttributeError),
        "To refuse a call, a validator must `raise ValueError(...)`. Pydantic makes the ValidationError.",
    )
    return outcome.raised(ValidationError, f"The schema should refuse this. {advice}")


def _told(answer: BaseTool, name: str, rule: str, advice: str) -> None:
    require(rule in arguments_of(answer)[name], f"The model is told no {rule} for `{name}`.", advice)


discount_cap = Exercise(
    "discount-cap",
    takes=a_tool,
    hints=[
        "After each field's type, write `= Field(...)`, with the rules and a description in the brackets.",
        "`gt` means more than. `ge` and `le` include the limit itself. percent needs a limit at each end.",
        'For price: `Field(gt=0, description="...")`. For percent, use `ge=0` and `le=50`.',
    ],
)


@discount_cap.step("a discount from 0 to 50 percent is applied")
def _(answer: BaseTool) -> None:
    require_arguments(answer, price="number", percent="number")
    for price, percent, reduced in [(200, 12.5, 175), (0.5, 20, 0.4)]:
        invoke(answer, {"price": price, "percent": percent}).equals(
            reduced, "Any price above 0 is allowed, and both numbers may have decimals."
        )
    for percent in (0, 50):
        invoke(answer, {"price": 64, "percent": percent}).equals(
            64 - 0.64 * percent, "0 and 50 are both allowed. Which rules include their limit?"
        )


@discount_cap.step("any other percentage is refused")
def _(answer: BaseTool) -> None:
    for percent in (90, 50.01):
        _refuses(answer, {"price": 64, "percent": percent}, "The cap is 50.")
    _refuses(answer, {"price": 64, "percent": -0.5}, "A negative discount raises the price.")


@discount_cap.step("a price of 0 or less is refused")
def _(answer: BaseTool) -> None:
    for price in (-30, 0):
        _refuses(answer, {"price": price, "percent": 10}, "A price is more than 0.")


@discount_cap.step("the model is told the rules, and what each argument means")
def _(answer: BaseTool) -> None:
    _told(answer, "percent", "maximum", "A rule in Field(...) reaches the model; one in code does not.")
    for name in ("price", "percent"):
        _told(answer, name, "description", 'Add description="..." to its Field.')


help_search_limit = Exercise(
    "help-search-limit",
    takes=a_tool,
    hints=[
        "Run show(search_help). Which of the function's parameters is the model offered?",
        "Add a `limit` field with a default and a range, and a `min_length` for query. "
        "Unknown names need a setting on the class.",
        'Add `limit: int = Field(default=3, ge=1, le=5)` and `model_config = ConfigDict(extra="forbid")`.',
    ],
)


def _finds(answer: BaseTool, arguments: dict[str, Any], count: int, advice: str) -> None:
    titles = [f"Bell guide {letter}" for letter in "ABCDEF"]
    shop.query("DELETE FROM help_articles")
    for title in titles:
        shop.query("INSERT INTO help_articles (title, body) VALUES (?, 'How to fit a bell.')", [title])
    invoke(answer, arguments).equals("; ".join(titles[:count]), advice)


@help_search_limit.step("limit reaches the function")
def _(answer: BaseTool) -> None:
    require(
        "limit" in arguments_of(answer),
        "The model is not offered `limit`.",
        "Only the schema's fields reach the function. What is missing from the class?",
    )
    require_arguments(answer, query="string", limit="integer")
    for limit in (2, 1, 5):
        _finds(
            answer,
            {"query": "fit", "limit": limit},
            limit,
            "Allow a query with a `min_length` of 3, and a limit from 1 to 5.",
        )


@help_search_limit.step("limit is 3 when it is left out")
def _(answer: BaseTool) -> None:
    _finds(answer, {"query": "bell"}, 3, "It is the schema's default that counts, not the function's.")


@help_search_limit.step("values outside the rules are refused")
def _(answer: BaseTool) -> None:
    for limit in (6, 0):
        _refuses(answer, {"query": "bell", "limit": limit}, "limit runs from 1 to 5.")
    _refuses(answer, {"query": "be"}, "query has at least 3 characters.")


@help_search_limit.step("an unknown argument is refused")
def _(answer: BaseTool) -> None:
    _refuses(answer, {"query": "bell", "top": 1}, "Pydantic drops unknown names unless you forbid extras.")
    require_lint_clean([answer])


price_range = Exercise(
    "price-range",
    takes=a_tool,
    hints=[
        "Write a class with the two fields, and pass it as `@tool(args_schema=...)`. One rule needs both fields.",
        'Put a method in the class, under `@model_validator(mode="after")`. It raises ValueError or returns self.',
        'In the method: `if self.min_price > self.max_price: raise ValueError("...")`, then `return self`.',
    ],
)


@price_range.step("a sensible range lists its products")
def _(answer: BaseTool) -> None:
    require_arguments(answer, min_price="number", max_price="number")
    outcome = invoke(answer, {"min_price": 0, "max_price": 19.5})
    outcome.require(not isinstance(outcome.error, NameError), "In a validator, a field is `self.min_price`.")
    outcome.require(not isinstance(outcome.error, AttributeError), "A validator must end with `return self`.")
    outcome.equals("Inner Tube, Rear Light", "A price of 0 is allowed.")
    invoke(answer, {"min_price": 59, "max_price": 59}).equals("Helmet", "Equal prices are allowed.")


@price_range.step("a range that is the wrong way round is refused, with a message that names both arguments")
def _(answer: BaseTool) -> None:
    for low, high in [(700, 60), (42.5, 42)]:
        outcome = _refuses(
            answer,
            {"min_price": low, "max_price": high},
            "A rule across fields goes in a model_validator, in the class that you pass as args_schema.",
        )
        assert isinstance(outcome.error, ValidationError)
        said = " ".join(f"{fault['loc']} {fault['msg']}" for fault in outcome.error.errors())
        outcome.require(
            "min_price" in said and "max_price" in said,
            "The model must know what to change. Name min_price and max_price in the message.",
        )


@price_range.step("a negative or missing price is refused")
def _(answer: BaseTool) -> None:
    _refuses(answer, {"min_price": -0.5, "max_price": 30}, "No price is negative.")
    for name in ("min_price", "max_price"):
        _refuses(answer, {name: 30}, "Both prices are required, so neither has a default.")


loyalty_reward = Exercise(
    "loyalty-reward",
    takes=a_tool,
    hints=[
        "Sort the rules first. Which can a schema know, and which need the database?",
        "The schema has a `pattern` and a `ge`. The body has two `if`s: no such customer, and too few points.",
        r"The pattern is r'^C-\d{3}$', and the value is f'{points / 100:.2f}'. Last, set "
        "quote_reward.handle_validation_error to a function that joins each fault's `loc` and `msg`.",
    ],
)


def _quote(answer: BaseTool, customer_id: str, points: int) -> Outcome:
    outcome = invoke(answer, {"customer_id": customer_id, "points": points})
    return outcome.require(
        not isinstance(outcome.error, ValidationError),
        "A good call should pass, and a bad one should come back as text: set handle_validation_error.",
    )


def _has_figure(text: str, figure: int) -> bool:
    return str(figure) in text.replace(",", "")


@loyalty_reward.step("the model is told the rules")
def _(answer: BaseTool) -> None:
    require_arguments(answer, customer_id="string", points="integer")
    _told(answer, "customer_id", "pattern", "Give its Field a pattern.")
    points = arguments_of(answer)["points"]
    require(
        points.get("minimum") == 1000 or points.get("exclusiveMinimum") == 999,
        "The schema does not say that `points` starts at 1000.",
        "Give its Field a lower limit that includes 1000 itself.",
    )
    require(
        re.search(r"1[,. ]?000", description_of(answer)),
        f"The description is {description_of(answer)!r}.",
        "State the minimum of 1,000 points in the docstring, so that the model can explain it.",
    )


@loyalty_reward.step("a customer with enough points is told the voucher's value")
def _(answer: BaseTool) -> None:
    before = shop.query("SELECT * FROM customers")
    _quote(answer, "C-105", 2115).mentions("21.15", advice="100 points are worth 1 euro.")
    _quote(answer, "C-103", 1000).mentions(
        "10.00", advice="A customer may swap every point that they have. Show two decimals."
    )
    require(shop.query("SELECT * FROM customers") == before, "The points changed. This tool only quotes.")


@loyalty_reward.step("too few points, or an unknown customer, gets a message and no voucher")
def _(answer: BaseTool) -> None:
    outcome = _quote(answer, "C-105", 3150)
    outcome.require(
        _has_figure(outcome.text, 2780) and "31.50" not in outcome.text,
        "C-105 has only 2780 points. Say so, and give no value.",
    )
    outcome = _quote(answer, "C-777", 1350).mentions("C-777", advice="What if the query finds no rows?")
    outcome.require("13.50" not in outcome.text, "There is no such customer, so give no value.")


@loyalty_reward.step("a refused call comes back as text that says what to change")
def _(answer: BaseTool) -> None:
    advice = "Give handle_validation_error a function that reports each fault's `loc` and `msg`."
    outcome = _quote(answer, "C-105", 640).mentions("points", advice=advice)
    outcome.require(
        _has_figure(outcome.text, 1000) or _has_figure(outcome.text, 999),  # gt=999 is the same rule
        f"It does not give the limit. {advice}",
    )
    _quote(answer, "Lucia", 1000).mentions("customer_id", advice=advice)
    for customer_id in ("C-1055", "XC-105", "C-10", "C-ABC"):
        _quote(answer, customer_id, 1000).mentions(
            "customer_id",
            advice="The pattern should fit the whole id, from ^ to $, with exactly three digits.",
        )
