from collections import Counter
from collections.abc import Callable
from typing import Any, Literal

from langchain_core.language_models import LanguageModelLike
from langchain_core.tools import tool

from toolcourse import shop
from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import a_function
from toolcourse.checks.probes import Outcome, attempt, call, require
from toolcourse.checks.scenarios import Scenario
from toolcourse.practice.conversation import Call, Reply, Request

Answer = Callable[..., Any]
Case = tuple[str, str]


@tool
def cancel_order(order_id: str) -> str:
    """Cancel an order that has not yet left the warehouse, by its number."""
    shop.query("UPDATE orders SET status = 'called off' WHERE id = ?", [order_id])
    return "Cancelled."


@tool
def order_paint(colour: Literal["racing green", "midnight blue", "pillar-box red"], litres: int) -> str:
    """Order paint."""
    return "Ordered."


@tool
def get_tip() -> str:
    """Get a tip for the day."""
    return "Oil your chain."


TOOLS = [cancel_order, get_tip, order_paint]

accuracy_by_tool = Exercise(
    "accuracy-by-tool",
    takes=a_function,
    hints=[
        "`asked` holds the bottom of each fraction. You need another count for the top.",
        "Make a second Counter in the same way, from only the results where `chosen == expected`.",
        "If that is `right`, return `{label: right[label] / asked[label] for label in asked}`.",
    ],
)


def _shares(answer: Answer, pairs: list[Case], expected: dict[str, float], advice: str) -> None:
    outcome = call(answer, [(f"Q{number}", *pair) for number, pair in enumerate(pairs, 1)])
    outcome.returned(advice).require(isinstance(outcome.value, dict), "Return a dict.")
    outcome.equals(expected, advice)


@accuracy_by_tool.step("each label gets the share of its own questions")
def _(answer: Answer) -> None:
    pairs = [("get_tip", "get_tip"), ("get_tip", "none"), ("get_tip", "none"), ("none", "none")]
    advice = "Divide the label's right choices by the questions that expected it, and do not round."
    _shares(answer, pairs, {"get_tip": 1 / 3, "none": 1.0}, advice)


@accuracy_by_tool.step("a tool that is never chosen rightly gets 0")
def _(answer: Answer) -> None:
    pairs = [("cancel_order", "malformed"), ("get_tip", "get_tip")]
    advice = "Give an entry to every label that was expected, and to no other."
    _shares(answer, pairs, {"cancel_order": 0.0, "get_tip": 1.0}, advice)


flattering_harness = Exercise(
    "flattering-harness",
    takes=a_function,
    hints=[
        "Which wrong replies would it let by? Think of no call, a wrong argument, an extra call, a malformed one.",
        'Drop the `continue`. Build `got`, a list of `(call["name"], call["args"])`, and compare it with `wanted`.',
        "They match if `got.count(c) == wanted.count(c)` for every `c` in `got + wanted`. "
        "`reply.invalid_tool_calls` must be empty too.",
    ],
)
FIRST, SECOND = (("cancel_order", {"order_id": order_id}) for order_id in ("BK-1002", "BK-1008"))


class _ByQuestion(Scenario):
    """Replies by the question, since a harness that uses `.batch` asks in no fixed order."""

    def __init__(self, calls: dict[str, list[Any]]) -> None:
        super().__init__()
        self.calls = calls

    def _reply(self, request: Request) -> Reply:
        calls = tuple(Call(*each) for each in self.calls.get(request.messages[-1].text, []))
        return Reply("" if calls else "No.", calls)


def _marks(answer: Answer, wanted: list[Any], made: list[Any], right: bool, advice: str) -> None:
    """Beside the reply in question go two that are plainly right and one that is plainly wrong."""
    tip: list[Any] = [("get_tip", {})]
    cases = {"A tip?": tip, "Another tip?": tip, "One more tip?": tip, "Please see to it.": wanted}
    scenario = _ByQuestion(dict(zip(cases, [tip, tip, [FIRST], made], strict=True)))
    outcome = attempt(
        f"There were four replies: two right, one wrong, and one that needed {wanted} and had {made}.\nYour harness",
        lambda: answer(scenario.model, list(TOOLS), cases),
    )
    outcome.require(
        "'dict'" not in str(outcome.error),
        "Dicts cannot be sorted, or put in a set. A list's `.count` works on them.",
    )
    outcome.equals(0.75 if right else 0.5, advice)
    outcome.require(scenario.times_asked == 4, "Make one request for each question.")
    outcome.require(all(request.tools for request in scenario.requests), "Bind the tools.")
    outcome.require(not shop.query("SELECT id FROM orders WHERE status = 'called off'"), "Run no tool.")


@flattering_harness.step("the right calls count, in any order")
def _(answer: Answer) -> None:
    _marks(answer, [FIRST], [FIRST], True, "That is the call that was needed.")
    _marks(answer, [FIRST, SECOND], [SECOND, FIRST], True, "Order does not matter.")
    wanted = ("order_paint", {"colour": "racing green", "litres": 2})
    made = ("order_paint", {"litres": 2, "colour": "racing green"})
    _marks(answer, [wanted], [made], True, "Those arguments are equal. Compare them as dicts, not as text.")


@flattering_harness.step("a reply with no call is marked too")
def _(answer: Answer) -> None:
    _marks(answer, [FIRST], [], False, "An overlooked tool is a wrong reply, and must not be skipped.")
    _marks(answer, [], [], True, "No call was needed, so that reply is right.")


@flattering_harness.step("wrong arguments are wrong")
def _(answer: Answer) -> None:
    _marks(answer, [FIRST], [SECOND], False, "That would cancel another order. Compare the arguments too.")


@flattering_harness.step("missing, extra and repeated calls are wrong")
def _(answer: Answer) -> None:
    for made in [[FIRST], [FIRST, FIRST]]:
        _marks(answer, [FIRST, SECOND], made, False, "Every call that is needed must be there.")
    for wanted, made in [([FIRST], [FIRST, SECOND]), ([], [FIRST]), ([FIRST], [FIRST, FIRST])]:
        _marks(answer, wanted, made, False, "One call too many makes the reply wrong.")


@flattering_harness.step("a malformed call is wrong")
def _(answer: Answer) -> None:
    _marks(answer, [], [("cancel_order", '{"order')], False, "That call is in `invalid_tool_calls`.")


fair_split = Exercise(
    "fair-split",
    takes=a_function,
    hints=[
        "Go through the pairs once. You need to remember which questions you have seen, and how many of each label.",
        "Keep a set of `question.strip().lower()`, and skip any that is in it. Deal the rest out like cards.",
        "Keep a Counter by label. When a label's count is even, the pair goes to `working`; when odd, to `held_out`.",
    ],
)
LOGGED = [(f"Question {number}", label) for number, label in enumerate("ababababacacadd" + "e" * 8)]


def _split(answer: Answer, cases: list[Case]) -> tuple[Outcome, list[Case], list[Case]]:
    given = list(cases)
    outcome = call(answer, given)
    halves = outcome.value
    shaped = isinstance(halves, tuple | list) and [type(half) for half in halves] == [list, list]
    outcome.require(shaped, "Return two lists: `return working, held_out`.")
    require(given == cases, "The list that was passed in has changed.", "Build new lists.")
    return outcome, halves[0], halves[1]


def _keeps(answer: Answer, cases: list[Case], expected: list[Case], advice: str) -> None:
    outcome, working, held_out = _split(answer, cases)
    outcome.require(sorted(working + held_out) == sorted(expected), advice)


@fair_split.step("every pair goes into one list")
def _(answer: Answer) -> None:
    _keeps(answer, LOGGED, LOGGED, "Each (question, label) should be in one of the lists, once.")


@fair_split.step("repeats are dropped")
def _(answer: Answer) -> None:
    firsts = [("Any Bells?", "a"), ("Thanks", "b")]
    repeats = [("any bells?", "a"), (" Thanks ", "b"), ("Thanks", "b")]
    advice = f"Only {firsts} should be left, as first written. Compare without case or outer spaces."
    _keeps(answer, firsts + repeats, firsts, advice)


@fair_split.step("each label is shared evenly")
def _(answer: Answer) -> None:
    repeating = [(f"Question {number}", "a") for number in (1, 1, 2, 2, 3, 3, 4, 4)]
    for cases in [LOGGED, repeating]:
        _, *halves = _split(answer, cases)
        working, held_out = (Counter(label for _, label in half) for half in halves)
        for label in working + held_out:
            require(
                abs(working[label] - held_out[label]) <= 1,
                f"The label {label!r} got {working[label]} working questions and {held_out[label]} held out.",
                "Drop the repeats first, then share out each label separately.",
            )


@fair_split.step("the split is the same every time")
def _(answer: Answer) -> None:
    first, *others = (sorted(_split(answer, LOGGED)[1]) for _ in range(4))
    require(
        all(other == first for other in others),
        "The same questions were split differently the next time.",
        "If you shuffle, use a fixed seed: `random.Random(0).shuffle`.",
    )


dearest_tool = Exercise(
    "dearest-tool",
    takes=a_function,
    hints=[
        'Send the same short text every time, and read `reply.usage_metadata["input_tokens"]`.',
        "Ask the bare model once, before the loop. Then ask `model.bind_tools([t])` for each tool, and subtract.",
        "A dict keeps its order: `dict(sorted(costs.items(), key=lambda item: item[1], reverse=True))`.",
    ],
)


def _tokens_in(model: LanguageModelLike) -> int:
    reply: Any = model.invoke("Hi")
    return int(reply.usage_metadata["input_tokens"])


@dearest_tool.step("each tool's cost is measured")
def _(answer: Answer) -> None:
    model = Scenario(["Hello. " * length for length in range(1, 40)]).model  # replies vary, as real ones do
    costs = {t.name: _tokens_in(model.bind_tools([t])) - _tokens_in(model) for t in TOOLS}
    call(answer, model, list(TOOLS)).equals(
        costs, "Count input tokens only, offer one tool at a time, and subtract the request with none."
    )


@dearest_tool.step("the dearest comes first")
def _(answer: Answer) -> None:
    outcome = call(answer, Scenario().model, list(TOOLS))
    costs = list(outcome.value.values())
    outcome.require(costs == sorted(costs, reverse=True), "Sort by cost, from high to low.")


@dearest_tool.step("no request is wasted")
def _(answer: Answer) -> None:
    scenario = Scenario()
    call(answer, scenario.model, list(TOOLS)).returned()
    require(
        scenario.times_asked <= len(TOOLS) + 1,
        f"For {len(TOOLS)} tools it made {scenario.times_asked} requests.",
        "The request with no tools is needed only once.",
    )
