import re

from langchain_core.tools import BaseTool, ToolException

from toolcourse import shop
from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import a_tool
from toolcourse.checks.probes import Outcome, attempt, invoke, require_arguments

_FEWEST_WORDS = 4


def _answered(outcome: Outcome, advice: str) -> Outcome:
    outcome.require(
        not isinstance(outcome.error, ToolException),
        "A ToolException becomes a message only if you set handle_tool_error = True on the tool.",
    )
    return outcome.returned(advice)


def _explains(outcome: Outcome, value: str, advice: str) -> Outcome:
    """A sentence came back, and it names the value that caused the trouble."""
    words = _answered(outcome, advice).text.split()
    outcome.require(
        not isinstance(outcome.value, Exception), "That is an exception, not text. Return the words alone."
    )
    outcome.require(
        len(words) >= _FEWEST_WORDS,
        f"That gives the model too little. Use at least {_FEWEST_WORDS} words: what went wrong, and what next?",
    )
    return outcome.mentions(value, advice="Say which value the message is about, in an f-string.")


def _numbers(outcome: Outcome) -> list[float]:
    """Those that stand alone, and not the digits of a code such as P-04."""
    text = re.sub(r"[A-Za-z]+-\d+|(?<=\d),(?=\d{3})", "", outcome.text)
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", text)]


def _states(outcome: Outcome, number: float, advice: str) -> Outcome:
    found = _numbers(_answered(outcome, advice))
    return outcome.require(
        any(abs(n - number) < 0.001 for n in found), f"Expected {number:g} in it. {advice}"
    )


square_root = Exercise(
    "square-root",
    takes=a_tool,
    hints=[
        "Test for the bad case before math.sqrt is reached, and return early.",
        "Start with `if number < 0:`. An f-string puts the number into your message.",
        'Under the `if`, write `return f"{number} is negative, so it has no square root."`',
    ],
)


@square_root.step("a positive number gives its square root")
def _(answer: BaseTool) -> None:
    require_arguments(answer, number="number")
    for number, root in [(144, 12), (0.25, 0.5)]:
        _states(invoke(answer, {"number": number}), root, "Keep the last line for numbers that have a root.")


@square_root.step("a negative number gives a message that says what is wrong")
def _(answer: BaseTool) -> None:
    for number in (-49, -0.5):
        outcome = invoke(answer, {"number": number})
        _explains(outcome, str(number), "The model never sees an exception. What could you return instead?")
        outcome.mentions("negative", advice="Say why there is no answer.")


@square_root.step("zero has a square root")
def _(answer: BaseTool) -> None:
    outcome, advice = invoke(answer, {"number": 0}), "Zero is not negative: its square root is 0."
    _states(outcome, 0, advice).require("negative" not in outcome.text.casefold(), advice)


unknown_order = Exercise(
    "unknown-order",
    takes=a_tool,
    hints=[
        "You need two tests: one before rows[0] is read, and one after.",
        '`if not rows:` finds an unknown order. `if order["parcel_id"] is None:` finds one with no parcel.',
        "Under each `if`, return an f-string that holds {order_id}. The second also needs {order['status']}.",
    ],
)


@unknown_order.step("an order that has been sent gives its parcel number")
def _(answer: BaseTool) -> None:
    require_arguments(answer, order_id="string")
    for order, parcel in [("BK-1006", "PX-7004"), ("BK-1009", "PX-7006")]:
        invoke(answer, {"order_id": order}).mentions(parcel, advice="This order has a parcel.")


@unknown_order.step("an unknown order gives a message that the model can pass on")
def _(answer: BaseTool) -> None:
    for order in ("BK-2040", "1003"):
        outcome = invoke(answer, {"order_id": order})
        _explains(outcome, order, "Customers mistype numbers. What should the tool return then?")


@unknown_order.step("an order with no parcel gives its status")
def _(answer: BaseTool) -> None:
    for order, status in [("BK-1008", "processing"), ("BK-1005", "cancelled")]:
        advice = "This order exists, but it has no parcel."
        outcome = _answered(invoke(answer, {"order_id": order}), advice)
        outcome.require("None" not in outcome.text, "None means nothing to a customer. Test for it.")
        _explains(outcome, order, advice).mentions(
            status, advice="The status tells the customer what to expect."
        )


undo_catch_all = Exercise(
    "undo-catch-all",
    takes=a_tool,
    hints=[
        "Take out the try and the except first. Then run the tool on P-01, and read the real error.",
        "Compare the column in the query with the key on the next line. Then try P-08: what fails now?",
        'The key is "stars". Straight after the query, add `if not rows:` and return the message there.',
    ],
)


@undo_catch_all.step("a product with reviews gives its average")
def _(answer: BaseTool) -> None:
    require_arguments(answer, sku="string")
    shop.query("INSERT INTO reviews (sku, stars, body) VALUES ('P-09', 5, 'Soft at last.')")
    for sku, average in [("P-05", 3), ("P-09", 3.5)]:
        outcome = invoke(answer, {"sku": sku}).returned("That is the bug that was hidden. Now mend it.")
        _states(outcome, average, "This product has reviews. Take the catch-all away to see the real error.")


@undo_catch_all.step("a product with no reviews gives a message")
def _(answer: BaseTool) -> None:
    for sku in ("P-11", "P-40"):
        _explains(
            invoke(answer, {"sku": sku}), sku, "Having no reviews is expected. Test for that case alone."
        )


@undo_catch_all.step("an unexpected failure is not hidden")
def _(answer: BaseTool) -> None:
    shop.query("DROP TABLE reviews")
    invoke(answer, {"sku": "P-04"}).raised(
        Exception,
        "For this try the reviews table was removed, and the tool hid that. Is a catch-all still there?",
    )


mark_a_failure = Exercise(
    "mark-a-failure",
    takes=a_tool,
    hints=[
        "One of the two `raise` lines is no failure at all. The other raises the wrong kind of exception.",
        "Return the sold-out sentence. For an unknown code, raise ToolException with a sentence that holds {sku}.",
        "Then, below the function and not indented, add `check_stock.handle_tool_error = True`.",
    ],
)


def _called_for(answer: BaseTool, sku: str) -> Outcome:
    request = {"type": "tool_call", "id": "call_1", "name": answer.name, "args": {"sku": sku}}
    return attempt(f"A model's call to {answer.name} for {sku!r}", lambda: answer.invoke(request))


def _has_status(outcome: Outcome, status: str, advice: str) -> None:
    outcome.require(outcome.value.status == status, f"Its status is {outcome.value.status!r}. {advice}")


@mark_a_failure.step("a product in stock is a success")
def _(answer: BaseTool) -> None:
    require_arguments(answer, sku="string")
    advice = "Return the number in stock."
    for sku, stock in [("P-05", 41), ("P-02", 3)]:
        _has_status(_states(_called_for(answer, sku), stock, advice), "success", advice)


@mark_a_failure.step("a product that is sold out is a success too")
def _(answer: BaseTool) -> None:
    advice = "The look-up worked, so return this answer rather than raising it."
    _has_status(_called_for(answer, "P-11").returned(advice).mentions("sold out"), "success", advice)


@mark_a_failure.step("an unknown product gives a message that is marked as an error")
def _(answer: BaseTool) -> None:
    outcome = _called_for(answer, "P-57")
    _explains(outcome, "P-57", "Which kind of exception can a tool turn into a message?")
    _has_status(outcome, "error", "Whatever a tool returns is a success. Raise instead.")


price_any_case = Exercise(
    "price-any-case",
    takes=a_tool,
    hints=[
        "Loop over the rows of the query. Return when a name matches; the message for a miss goes after the loop.",
        'Lower both sides: `row["name"].lower() == product.lower()`.',
        'After the loop, `names = ", ".join(row["name"] for row in rows)` gives the list for your message.',
    ],
)


def _quotes(answer: BaseTool, product: str, price: float, advice: str) -> None:
    outcome = _states(invoke(answer, {"product": product}), price, advice)
    outcome.mentions("euro", advice="A bare number could be in any currency.")
    outcome.require(len(_numbers(outcome)) < 4, "Give the price of this product only.")


@price_any_case.step("a product's exact name gives its price")
def _(answer: BaseTool) -> None:
    require_arguments(answer, product="string")
    for product, price in [("Saddle", 72), ("Front Light", 34.5)]:
        _quotes(answer, product, price, "Look through every row before you give up, and lower both names.")


@price_any_case.step("letter case makes no difference")
def _(answer: BaseTool) -> None:
    for product, price in [("gravel bike", 1290), ("U-LOCK", 64), ("rider's gloves", 24)]:
        _quotes(answer, product, price, "Put both names into the same letter case before you compare them.")


@price_any_case.step("an unknown product gives a message that lists what the shop sells")
def _(answer: BaseTool) -> None:
    shop.query("INSERT INTO products VALUES ('P-13', 'Bell', 'safety', 9.0, 5)")
    names = [row["name"] for row in shop.query("SELECT name FROM products")]
    outcome = _explains(invoke(answer, {"product": "Tandem"}), "Tandem", "What if no name matches?")
    for name in names:
        outcome.mentions(
            name, advice="List every name that is in the database now, so the model can try again."
        )
    outcome.require(549 not in _numbers(outcome), "Keep it short: the names, without the prices.")


@price_any_case.step("part of a name is not a match")
def _(answer: BaseTool) -> None:
    advice = "The shop has two lights, so do not pick one. Compare whole names, with ==."
    invoke(answer, {"product": "light"}).mentions("Front Light", "Rear Light", advice=advice)
