import re
from typing import Any

from langchain_core.tools import BaseTool

from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import a_tool
from toolcourse.checks.probes import (
    arguments_of,
    description_of,
    invoke,
    require,
    require_arguments,
    required_of,
)


def _options(schema: dict[str, Any]) -> list[dict[str, Any]]:
    """The schema of each side of a hint written with |, or else the schema itself."""
    return list(schema.get("anyOf", [schema]))


def _has_choices(answer: BaseTool, name: str, choices: list[str]) -> None:
    offered = [choice for option in _options(arguments_of(answer)[name]) for choice in option.get("enum", [])]
    require(offered, f"The model is told of no fixed choices for `{name}`.", "List them with Literal[...].")
    require(
        set(offered) == set(choices),
        f"The model is offered the choices {offered}.",
        f"The task asks for exactly {choices}.",
    )


def _has_defaults(answer: BaseTool, **defaults: object) -> None:
    """These arguments have these defaults, and every other is required."""
    required = required_of(answer)
    for name, schema in arguments_of(answer).items():
        if name not in defaults:
            require(name in required, f"The model may leave out `{name}`.", "Take its default away.")
            continue
        require(
            name not in required,
            f"The model is told that `{name}` is required.",
            "Only a default, written with = after the type hint, lets an argument be left out.",
        )
        require(
            schema.get("default") == defaults[name],
            f"The model is told that the default of `{name}` is {schema.get('default')!r}.",
            f"The task asks for {defaults[name]!r}.",
        )


def _is_list_of(answer: BaseTool, name: str, json_type: str, type_hint: str) -> None:
    items = _options(arguments_of(answer)[name].get("items", {}))
    require(
        any(item.get("type") == json_type for item in items),
        f"The model is not told that each item of `{name}` may be any {json_type}.",
        f"Say what the list holds: {type_hint}.",
    )


def _note_on(answer: BaseTool, name: str) -> str:
    note = str(arguments_of(answer)[name].get("description", "")).strip()
    unparsed = "Args:" in description_of(answer)
    require(
        note,
        f"`{name}` has no description of its own.",
        "An Args: section is taken apart only with @tool(parse_docstring=True)."
        if unparsed
        else "Give it one with Annotated, or in a parsed Args: section.",
    )
    return note


def _gives(answer: BaseTool, arguments: dict[str, Any], expected: float, advice: str) -> None:
    outcome = invoke(answer, arguments).returned(advice)
    outcome.require(isinstance(outcome.value, int | float), "The task asks you to return one number.")
    outcome.equals(expected, advice)


weather_unit = Exercise(
    "weather-unit",
    takes=a_tool,
    hints=[
        "Literal[...] lists an argument's choices, and a default lets it be left out. `unit` needs both.",
        'After `city: str`, add `unit: Literal["celsius", "fahrenheit"] = "celsius"`.',
        'Add `if unit == "fahrenheit":` and, under it, `degrees = degrees * 9 / 5 + 32`. '
        "In the last line, put {unit} in place of the word celsius.",
    ],
)


def _reports(answer: BaseTool, arguments: dict[str, str], degrees: int, advice: str) -> None:
    outcome = invoke(answer, arguments).returned(advice)
    numbers = [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", outcome.text)]
    outcome.require(any(abs(n - degrees) < 0.01 for n in numbers), f"Expected {degrees} degrees. {advice}")
    outcome.mentions(arguments.get("unit", "celsius"), advice="The sentence must name the unit that it uses.")


@weather_unit.step("the model is offered two units, and may leave the unit out")
def _(answer: BaseTool) -> None:
    require_arguments(answer, city="string", unit="string")
    _has_choices(answer, "unit", ["celsius", "fahrenheit"])
    _has_defaults(answer, unit="celsius")


@weather_unit.step("Celsius is given when it is asked for, or when no unit is")
def _(answer: BaseTool) -> None:
    advice = "Take the figure from CELSIUS, and convert it only when Fahrenheit is asked for."
    _reports(answer, {"city": "Oslo"}, 5, advice)
    _reports(answer, {"city": "Tromso", "unit": "celsius"}, -10, advice)


@weather_unit.step("Fahrenheit is given when it is asked for")
def _(answer: BaseTool) -> None:
    for city, degrees in [("Paris", 59), ("Tromso", 14)]:
        _reports(answer, {"city": city, "unit": "fahrenheit"}, degrees, "Multiply by 9, divide by 5, add 32.")


describe_balance = Exercise(
    "describe-balance",
    takes=a_tool,
    hints=[
        "Run show(get_balance), and compare it with the docstring. Which words never reach the model?",
        "Parsing drops the Returns: section, so say what comes back in the first line. Then improve the line "
        "under Args:.",
        "Add `Returns loyalty points.` to the first line, and write `customer_id: An ID such as C-101.`",
    ],
)


@describe_balance.step("the description says that the balance is in points")
def _(answer: BaseTool) -> None:
    description = description_of(answer)
    require(
        "point" in description.casefold(),
        f"The model is given the description {description!r}.",
        "It says nothing of points. Remember that parsing drops the Returns: section.",
    )


@describe_balance.step("the argument's own description shows what an ID looks like")
def _(answer: BaseTool) -> None:
    require_arguments(answer, customer_id="string")
    note = _note_on(answer, "customer_id")
    require(
        re.search(r"\bC-\d{3}\b", note),
        f"Of `customer_id`, the model is told {note!r}.",
        "Put an example of an ID there, written exactly as the shop writes it.",
    )


@describe_balance.step("the tool still gives the balance")
def _(answer: BaseTool) -> None:
    for customer, points in [("C-102", 320), ("C-105", 2780)]:
        invoke(answer, {"customer_id": customer}).mentions(points, advice="Leave the body as it was.")


moving_average = Exercise(
    "moving-average",
    takes=a_tool,
    hints=[
        "Start with the arguments: a list of floats, and an int with a default. Annotated can describe each.",
        'A default goes after the whole hint: `window: Annotated[int, "your note"] = 3`. '
        "The slice `values[-window:]` gives the last `window` values.",
        "The body is `latest = values[-window:]`, then `return sum(latest) / len(latest)`.",
    ],
)


@moving_average.step("the model is asked for a list of numbers, and may leave the window out")
def _(answer: BaseTool) -> None:
    require_arguments(answer, values="array", window="integer")
    _is_list_of(answer, "values", "number", "list[float]")
    _has_defaults(answer, window=3)


@moving_average.step("each argument has a description")
def _(answer: BaseTool) -> None:
    for name in ("values", "window"):
        _note_on(answer, name)


@moving_average.step("the latest values are averaged")
def _(answer: BaseTool) -> None:
    values = [90, 4, 7.5, 12, 6]
    _gives(answer, {"values": values}, 8.5, "The latest three values are at the end of the list.")
    for window, average in [(1, 6), (4, 7.375)]:
        _gives(answer, {"values": values, "window": window}, average, "Use `window`, and do not round.")


@moving_average.step("a list that is shorter than the window is averaged whole")
def _(answer: BaseTool) -> None:
    advice = "Take all the values, and divide by how many there really are."
    _gives(answer, {"values": [8, 13]}, 10.5, advice)
    _gives(answer, {"values": [2, 10, 12], "window": 4}, 8, advice)


match_the_schema = Exercise(
    "match-the-schema",
    takes=a_tool,
    hints=[
        "Take the properties one at a time, and compare show(quote_engraving) with the task as you go.",
        "An array of strings is list[str], an enum is Literal[...], and anyOf with null is `| None`. "
        "Whatever is not in `required` needs a default.",
        'The arguments are `lines: Annotated[list[str], "your note"]`, `metal: Literal["steel", "brass"] = '
        '"steel"` and `gift_note: str | None = None`. The price starts from len(lines).',
    ],
)


@match_the_schema.step("the name and the types match the schema")
def _(answer: BaseTool) -> None:
    require(answer.name == "quote_engraving", f"The tool is named {answer.name!r}, not 'quote_engraving'.")
    require_arguments(answer, lines="array", metal="string", gift_note="string")
    _is_list_of(answer, "lines", "string", "list[str]")
    _has_choices(answer, "metal", ["steel", "brass"])
    require(
        {"type": "null"} in _options(arguments_of(answer)["gift_note"]),
        "The model is not told that `gift_note` may be null.",
        "Add `| None` to its type hint.",
    )


@match_the_schema.step("the defaults match, and `lines` is described")
def _(answer: BaseTool) -> None:
    _has_defaults(answer, metal="steel", gift_note=None)
    _note_on(answer, "lines")


@match_the_schema.step("the price is right")
def _(answer: BaseTool) -> None:
    lines = ["Jonas Berg", "Oslo", "2026"]
    _gives(answer, {"lines": lines}, 12, "Steel is 4 euros a line.")
    _gives(answer, {"lines": lines, "metal": "brass", "gift_note": None}, 18, "Brass is 6 euros a line.")
    _gives(answer, {"lines": lines, "metal": "brass", "gift_note": "Hi"}, 20, "A note adds 2 euros, once.")
