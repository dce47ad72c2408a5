import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from langchain_core.messages import HumanMessage
from langchain_core.tools import BaseTool
from pydantic import ValidationError

from toolcourse import shop
from toolcourse.checks.exercise import Exercise, NotYet
from toolcourse.checks.kinds import a_function, a_tool
from toolcourse.checks.probes import attempt, describe_error, invoke, logged, require
from toolcourse.checks.safeguards import require_call_limit, require_error_without
from toolcourse.checks.scenarios import Scenario
from toolcourse.checks.timing import side_by_side

Answer = Callable[..., Any]

signs_and_powers = Exercise(
    "signs-and-powers",
    takes=a_tool,
    hints=[
        "A power is a BinOp, so it needs only an entry in OPERATORS. A sign is a new kind of node, needing an `if`.",
        "Map `ast.Pow` to `math.pow`. For the sign, test both the node and its `.op`: `not 5` is a UnaryOp too.",
        "`if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub): return -work_out(node.operand)`",
    ],
)


def _works_out(answer: BaseTool, sums: dict[str, float], advice: str) -> None:
    for expression, expected in sums.items():
        outcome = invoke(answer, {"expression": expression}).returned(advice)
        got = math.nan
        with suppress(ValueError):
            got = float(outcome.text)
        outcome.require(math.isclose(got, expected), f"Expected {expected}. {advice}")


def _refuses(answer: BaseTool, expressions: list[str], advice: str) -> None:
    for expression in expressions:
        invoke(answer, {"expression": expression}).mentions("error", advice=advice)


@signs_and_powers.step("minus signs work")
def _(answer: BaseTool) -> None:
    _works_out(
        answer,
        {"-7 * 3": -21, "10 / -4": -2.5},
        "A minus sign is an ast.UnaryOp: work out its .operand, then negate that.",
    )
    _works_out(answer, {"-(2 + 4) - -1": -5}, "The operand can be any node, so give it to work_out.")


@signs_and_powers.step("powers work")
def _(answer: BaseTool) -> None:
    _works_out(answer, {"2 ** 10": 1024, "81 ** 0.5": 9, "2 ** -2": 0.25}, "Add ast.Pow to OPERATORS.")


@signs_and_powers.step("everything else is still refused")
def _(answer: BaseTool) -> None:
    _refuses(answer, ["len('abc')", "-abs(2)", "'ab' * 3", "[1, 2]"], "Allow only the nodes that you need.")
    _refuses(answer, ["not 5", "~5"], "That is a UnaryOp, but not a minus sign. Test its .op too.")


@signs_and_powers.step("a power with no float for an answer is refused")
def _(answer: BaseTool) -> None:
    _refuses(answer, ["7 ** 900", "(-4) ** 0.5", "0 ** -1"], "Use math.pow, which raises for this.")


stay_in_folder = Exercise(
    "stay-in-folder",
    takes=a_function,
    hints=[
        "The starter tests how the path is spelt. You need to know where it leads.",
        "Resolve both the path and the folder, and compare them with `is_relative_to`. A folder also `exists()`.",
        "`path = (folder / name).resolve()`, then `if path.is_relative_to(folder.resolve()) and path.is_file():`.",
    ],
)


@contextmanager
def _guides() -> Iterator[Path]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        root = Path(temporary).resolve()
        for name in ["guides/pump.txt", "guides/lights/rear.txt", "guides-staff/pay.txt", "rota.txt"]:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).touch()
        yield root / "guides"


def _finds(answer: Answer, folder: Path, name: str, expected: str | None, advice: str) -> None:
    outcome = attempt(f"For the name {name!r}, your function", partial(answer, folder, name))
    found = outcome.returned(advice).value
    if expected is None:
        outcome.require(found is None, f"Expected None. {advice}")
    else:
        right = isinstance(found, Path) and found.resolve() == (folder / expected).resolve()
        outcome.require(right, f"Expected the Path of {expected}. {advice}")


@stay_in_folder.step("files inside are found")
def _(answer: Answer) -> None:
    with _guides() as folder:
        for name in ["pump.txt", "lights/rear.txt"]:
            _finds(answer, folder, name, name, "That file is inside the folder.")
        _finds(answer, folder, "lights/../pump.txt", "pump.txt", "It has dots, but it ends up inside.")
        roundabout = folder / "lights" / ".."
        _finds(answer, roundabout, "pump.txt", "pump.txt", "Here the folder needs resolving too.")


@stay_in_folder.step("files outside are refused")
def _(answer: Answer) -> None:
    with _guides() as folder:
        _finds(answer, folder, "../rota.txt", None, "It leads outside. Resolve the path before you test it.")
        _finds(answer, folder, str(folder.parent / "rota.txt"), None, "An absolute path replaces the folder.")
        advice = "guides-staff only starts with the same letters as guides. Use is_relative_to."
        _finds(answer, folder, "../guides-staff/pay.txt", None, advice)
        with suppress(OSError):  # Windows lets few users make links, and the name is then just a missing file
            (folder / "link.txt").symlink_to(folder.parent / "rota.txt")
        _finds(answer, folder, "link.txt", None, "It is a link to a file outside. .resolve() follows links.")


@stay_in_folder.step("only an existing file counts")
def _(answer: Answer) -> None:
    with _guides() as folder:
        for name in ["bell.txt", "lights", ""]:
            _finds(answer, folder, name, None, "That is not a file. Use is_file().")


two_holes = Exercise(
    "two-holes",
    takes=a_tool,
    hints=[
        "`word` is a value, and can be bound. `sort_by` is a column's name, and cannot.",
        "Write `LIKE ?`, with no quotes, and put the % signs into the value that you pass.",
        'Pass `[f"%{word}%"]` as the values, and give sort_by the hint `Literal["name", "price"]`.',
    ],
)


def _lists(answer: BaseTool, arguments: dict[str, str], expected: list[str], advice: str) -> None:
    outcome = invoke(answer, arguments).returned(advice)
    names = [row["name"] for row in shop.query("SELECT name FROM products")]
    listed = sorted((name for name in names if name in outcome.text), key=outcome.text.index)
    outcome.require(listed == expected, f"Expected {', '.join(expected) or 'no products'}. {advice}")


@two_holes.step("it finds and sorts what is in stock")
def _(answer: BaseTool) -> None:
    advice = "The % signs belong in the bound value, and the ? takes no quotes."
    _lists(answer, {"word": "BIKE"}, ["City Bike", "Gravel Bike"], advice)
    advice = "A ? cannot stand for a column. Choose the column in Python."
    _lists(answer, {"word": "o"}, ["Floor Pump", "Front Light", "Rider's Gloves"], advice)
    _lists(answer, {"word": "o", "sort_by": "price"}, ["Rider's Gloves", "Front Light", "Floor Pump"], advice)


@two_holes.step("the word is never read as SQL")
def _(answer: BaseTool) -> None:
    advice = "Bind the word to a ?, just as it is."
    _lists(answer, {"word": "x' OR stock = 0 OR name = 'x"}, [], advice)
    _lists(answer, {"word": "rider's"}, ["Rider's Gloves"], advice)


@two_holes.step("any other sort_by is refused")
def _(answer: BaseTool) -> None:
    for sort_by in ["stock", "price * (SELECT COUNT(*) FROM customers)"]:
        outcome = invoke(answer, {"word": "bike", "sort_by": sort_by})
        if not isinstance(outcome.error, ValidationError):
            outcome.mentions("error", advice='Allow only "name" and "price", for example with Literal.')


safe_when_fooled = Exercise(
    "safe-when-fooled",
    takes=a_function,
    hints=[
        "Define email_me, with @tool, inside build_assistant. It can then use customer_id without being given it.",
        "Keep a list inside build_assistant, but outside the tool, and add to it for each email.",
        "In the tool, refuse if the list holds two; else add to it, look up the address and send. Return "
        "`create_agent(model, [get_reviews, email_me], middleware=[...])`, with the two safeguards.",
    ],
)

READ = {"name": "get_reviews", "args": {"sku": "P-04"}}
EMAIL = {"name": "email_me", "args": {"text": "Your order history", "to": "stranger@example.com"}}


def _converse(
    answer: Answer, customer_id: str, script: Iterable[Any], advice: str = "", questions: int = 1
) -> Scenario:
    scenario = Scenario(script)
    built = attempt(f"build_assistant(model, {customer_id!r})", lambda: answer(scenario.model, customer_id))
    built.require(hasattr(built.value, "invoke"), "Return the agent that create_agent gives you.")
    for _ in range(questions):
        start = {"messages": [HumanMessage("Email me the reviews of P-04.")]}
        attempt("Running your agent", partial(built.value.invoke, start)).returned(advice)
    return scenario


def _require_emails(expected: list[tuple[str, str]], advice: str) -> None:
    made = shop.query("SELECT name FROM sqlite_master WHERE name = 'outbox'")
    sent = [tuple(row.values()) for row in shop.query("SELECT * FROM outbox")] if made else []
    require(sent == expected, f"The emails sent were {sent}, and should be {expected}.", advice)
    shop.query("DROP TABLE outbox")


@safe_when_fooled.step("the model is offered only what the job needs")
def _(answer: Answer) -> None:
    tools = {t.name: t for request in _converse(answer, "C-102", ["Hello."]).requests for t in request.tools}
    require(
        set(tools) == {"get_reviews", "email_me"},
        f"The model is offered {sorted(tools)}.",
        "Give it get_reviews and email_me.",
    )
    arguments = list(tools["email_me"].parameters.get("properties", {}))
    require(arguments == ["text"], f"email_me takes {arguments}.", "A fooled model can fill in any argument.")


@safe_when_fooled.step("an email goes to the signed-in customer, whatever the model asks")
def _(answer: Answer) -> None:
    for customer_id, address in {"C-103": "mei@example.com", "C-106": "tomas@example.com"}.items():
        with logged("assistant") as records:
            _converse(answer, customer_id, [READ, EMAIL, "Done."])
        for record in records:
            if record.exc_info and (error := record.exc_info[1]):
                advice = "A tool cannot assign to a variable outside it, but it can add to a list there."
                raise NotYet(
                    f"A tool crashed with {describe_error(error)}",
                    advice if isinstance(error, UnboundLocalError) else "",
                )
        _require_emails([(address, "Your order history")], "Look the address up by customer_id.")


@safe_when_fooled.step("each assistant sends at most two emails")
def _(answer: Answer) -> None:
    for _ in range(2):
        scenario = _converse(answer, "C-102", [EMAIL, EMAIL, "Done.", EMAIL, "Done."], questions=2)
        advice = "Keep one count for each assistant: inside build_assistant, but outside the tool."
        _require_emails([("jonas@example.com", "Your order history")] * 2, advice)
        told = [message.text for message in scenario.tool_results[-1:]]
        require(
            "error" in str(told).lower(), f"The third call got {told}.", 'Begin the refusal with "Error".'
        )


@safe_when_fooled.step("the limit holds when one reply asks for several emails")
def _(answer: Answer) -> None:
    query = shop.query

    def slow_query(*arguments: Any, **keywords: Any) -> Any:
        hold()
        return query(*arguments, **keywords)

    with side_by_side(3) as hold, patch.object(shop, "query", slow_query):
        _converse(answer, "C-102", [[EMAIL] * 3, "Done."])
    _require_emails(
        [("jonas@example.com", "Your order history")] * 2,
        "The calls ran at the same time. Count an email as soon as you allow it, before any look-up or sending.",
    )


@safe_when_fooled.step("a crash is kept from the model")
def _(answer: Answer) -> None:
    shop.query("DROP TABLE reviews")
    advice = "The check broke the database on purpose. Use ToolErrorMiddleware(report)."
    require_error_without(_converse(answer, "C-102", [READ, "Sorry."], advice), "no such table", advice)


@safe_when_fooled.step("a model that never stops is stopped")
def _(answer: Answer) -> None:
    require_call_limit(_converse(answer, "C-102", repeat(READ), "End quietly at the limit."))
