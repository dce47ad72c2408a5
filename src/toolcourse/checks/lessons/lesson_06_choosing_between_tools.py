import re
from collections.abc import Callable, Sequence
from typing import Any

import langchain_anthropic  # noqa: F401  (loaded here, so that the import is not timed as the learner's code)
from langchain_core.exceptions import ModelInvalidRequestError
from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool, tool

from toolcourse import shop
from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import a_function, some_tools
from toolcourse.checks.probes import (
    attempt,
    call,
    description_of,
    invoke,
    require,
    require_arguments,
    require_lint_clean,
)
from toolcourse.checks.scenarios import Scenario, calls_for
from toolcourse.models import connect

Answer = Callable[..., Any]
Tools = Sequence[BaseTool]

COST = r"\b(cost|pric|fee|charg|euro|pay|paid|amount|expens|rate|tariff|postage|how much)"
DAYS = r"\b(day|time|timing|long|duration|arriv|soon|fast|quick|speed|wait|take)"


@tool
def get_colours(product: str) -> str:
    """List the colours that a product comes in."""
    return "Red and black."


@tool
def cancel_order(order_id: str) -> str:
    """Cancel an order."""
    return "Cancelled."


@tool
def report_damage(order_id: str) -> str:
    """Report that an order arrived damaged."""
    shop.query("UPDATE orders SET status = 'damaged' WHERE id = ?", [order_id])
    return "Reported."


def _sentences(each: BaseTool) -> list[str]:
    return re.split(r"[.;!?]\s|\n\s*\n", description_of(each).lower())


def _routes(tools: Tools, question: str, wanted: BaseTool | None, advice: str) -> None:
    chosen = sorted({request["name"] for request in calls_for(question, tools)})
    require(
        chosen == ([wanted.name] if wanted else []),
        f"For {question!r} the model chose {' and '.join(chosen) or 'no tool'}.",
        f"It should choose {wanted.name if wanted else 'none'}. {advice}",
    )


request_or_answer = Exercise(
    "request-or-answer",
    takes=a_function,
    hints=[
        "Which attribute of a reply tells a request from an answer? It is not the text.",
        '`reply.tool_calls` is a list of dicts, each with a "name". An empty list counts as false.',
        'If there are calls, join their names: `", ".join(call["name"] for call in reply.tool_calls)`. '
        "Otherwise use `reply.text`.",
    ],
)


def _request(text: str, *names: str) -> AIMessage:
    return AIMessage(
        text, tool_calls=[{"name": name, "args": {}, "id": f"c{i}"} for i, name in enumerate(names)]
    )


@request_or_answer.step("a reply with no calls is an answer")
def _(answer: Answer) -> None:
    outcome = call(answer, AIMessage("We open at nine."))
    outcome.returned("This reply's list of calls is empty.").equals("Answer: We open at nine.")


@request_or_answer.step("a request names every call")
def _(answer: Answer) -> None:
    outcome = call(answer, _request("", "get_colours"))
    outcome.returned('Each call is a dict, so its name is call["name"].').equals("Request: get_colours")
    several = _request("", "get_colours", "cancel_order", "get_colours")
    call(answer, several).equals(
        "Request: get_colours, cancel_order, get_colours", "Name every call, in order."
    )


@request_or_answer.step("a reply with text and a call is a request")
def _(answer: Answer) -> None:
    advice = "This reply also says 'One moment.' Decide by the calls, not by the text."
    call(answer, _request("One moment.", "cancel_order")).equals("Request: cancel_order", advice)


@request_or_answer.step("an answer in another provider's format is read too")
def _(answer: Answer) -> None:
    blocks = AIMessage([{"type": "text", "text": "Ride safely."}])
    call(answer, blocks).equals(
        "Answer: Ride safely.", "Here .content is a list. Which attribute is always a string?"
    )


lost_binding = Exercise(
    "lost-binding",
    takes=a_function,
    hints=[
        "What happens to the result of the first `bind_tools`? And what does binding a second time do?",
        "Work out the whole list of tools first. Then bind once, and return the result.",
        "If signed in, return `model.bind_tools(product_tools + order_tools)`. Otherwise bind `product_tools` alone.",
    ],
)


def _offers(answer: Answer, signed_in: bool, expected: list[str], advice: str) -> None:
    scenario = Scenario()
    product_tools, order_tools = [get_colours], [cancel_order, report_damage]
    outcome = call(answer, scenario.model, product_tools, order_tools, signed_in)
    outcome.returned("bind_tools takes one list, of tools and not of lists. `+` joins two lists into one.")
    outcome.require(hasattr(outcome.value, "invoke"), "Return a model.").value.invoke("Hello!")
    outcome.require(scenario.requests, "Bind the model that your function is given.")
    offered = sorted(t.name for t in scenario.requests[0].tools)
    require(offered == expected, f"The model is offered {offered}, and should be offered {expected}.", advice)
    require(
        (product_tools, order_tools) == ([get_colours], [cancel_order, report_damage]),
        "One of the lists has changed, so the next customer would get the wrong tools.",
        "`+=` and `.extend` change a list. `+` makes a new one.",
    )


@lost_binding.step("a guest is offered only the product tools")
def _(answer: Answer) -> None:
    _offers(
        answer,
        False,
        ["get_colours"],
        "Bind just the product tools, and keep the model that bind_tools returns.",
    )


@lost_binding.step("a signed-in customer is offered all the tools")
def _(answer: Answer) -> None:
    advice = "Binding again replaces the tools. Bind them all in one list."
    _offers(answer, True, ["cancel_order", "get_colours", "report_damage"], advice)


words_that_route = Exercise(
    "words-that-route",
    takes=some_tools,
    hints=[
        "The names say nothing, so each docstring must do all the work. What would a customer call what it gives?",
        "Write one plain sentence for each tool that names both of its subjects.",
        'For the first: "Get the weight and size of a product." Do the same for the other two.',
    ],
)

QUESTIONS = {
    "api_a": {"weight": "What is the weight of the Saddle?", "size": "What size is the Chain?"},
    "api_b": {"rating": "What rating does the Chain have?", "reviews": "Show me the reviews of the Saddle."},
    "api_c": {
        "warranty": "Does the Saddle have a warranty?",
        "repairs": "Tell me about repairs for the Chain.",
    },
}


@words_that_route.step("the names and arguments are as they were")
def _(tools: Tools) -> None:
    names = sorted(t.name for t in tools)
    require(names == list(QUESTIONS), f"The tools are called {names}.", f"Keep the names {list(QUESTIONS)}.")
    for each in tools:
        require_arguments(each, product="string")


@words_that_route.step("each question goes to its tool")
def _(tools: Tools) -> None:
    for each in tools:
        for subject, question in QUESTIONS[each.name].items():
            advice = (
                f"Its description should mention {subject}, and the others should not claim to cover that."
            )
            _routes(tools, question, each, advice)


@words_that_route.step("a question on another subject goes to none")
def _(tools: Tools) -> None:
    # The practice model misses some denials, such as "except its price". That is no fault of the description.
    denial = r"\b(not|no|never|except|exclud\w+|without|cannot)\b|n't"
    undenied = [
        each
        for each in tools
        if not any(re.search(denial, part) and re.search(COST, part) for part in _sentences(each))
    ]
    if undenied:
        advice = "A description should promise only what its tool gives."
        _routes(undenied, "What is the price of the Saddle?", None, advice)


look_alikes = Exercise(
    "look-alikes",
    takes=some_tools,
    hints=[
        "What one word tells the two apart? Put it in each name, and in the first sentence of each docstring.",
        "A tool takes its name from its function. When you rename them, change the list at the bottom too.",
        'The first could be `get_delivery_cost`: "Get the cost of delivery to a country. For how many days it '
        'takes, use get_delivery_days." Write the second to match.',
    ],
)


@look_alikes.step("the two tools still work, with the one for cost first")
def _(tools: Tools) -> None:
    require(len(tools) == 2, f"The list should hold two tools, and holds {len(tools)}.")
    for each, result in zip(tools, ["12.50", "6 days"], strict=True):
        require_arguments(each, country="string")
        invoke(each, {"country": "Norway"}).mentions(
            result, advice="Keep the bodies, and list the tool for cost first."
        )


@look_alikes.step("each has a name and a description of its own")
def _(tools: Tools) -> None:
    for each in tools:
        old = each.name in ("get_delivery_info", "get_delivery_details")
        require(not old, f"{each.name} could be the name of either.", "Rename it, after def and in the list.")
    require_lint_clean(tools, "look-alike-tools", "vague-name", "vague-description")


@look_alikes.step("each description points to the other tool")
def _(tools: Tools) -> None:
    for each, other in zip(tools, reversed(tools), strict=True):
        require(
            other.name in description_of(each),
            f"The description of {each.name} does not name {other.name}.",
            f'End it with "For ..., use {other.name}."',
        )


@look_alikes.step("each description says which tool gives what")
def _(tools: Tools) -> None:
    cost, days = tools
    for each, other, own, others in [(cost, days, COST, DAYS), (days, cost, DAYS, COST)]:
        name, sentences = other.name.lower(), _sentences(each)
        about_itself = " ".join([part for part in sentences if name not in part] or sentences)
        require(
            re.search(own, about_itself),
            f"The description of {each.name} does not say what it gives.",
            f"Name the {'cost' if each is cost else 'days'} in its first sentence.",
        )
        pointer = " ".join(part.replace(name, "") for part in sentences if name in part)
        require(
            re.search(others, pointer) or not re.search(own, pointer),
            f"The description of {each.name} sends its own questions to {other.name}.",
            'After "For", name what the other tool gives.',
        )


@look_alikes.step("each question goes to its tool")
def _(tools: Tools) -> None:
    cost, days = tools
    advice = (
        'Use the word "{}" in its first sentence, and keep that subject out of the other\'s first sentence.'
    )
    # A sound description may say "sending" or "shipping", and so never have the word "delivery".
    subject = "of delivery " if "deliver" in f"{cost.name} {_sentences(cost)[0]}" else ""
    _routes(tools, f"What is the cost {subject}to Norway?", cost, advice.format("cost"))
    _routes(tools, "How many days will delivery to Ireland take?", days, advice.format("days"))


forced_call = Exercise(
    "forced-call",
    takes=a_function,
    hints=[
        "`bind_tools` has an argument that takes the choice away from the model.",
        'Set `tool_choice` to `ticket_tool.name`. A call keeps its arguments under "args".',
        "Invoke `model.bind_tools([ticket_tool], tool_choice=ticket_tool.name)` on the complaint, and return "
        '`reply.tool_calls[0]["args"]`.',
    ],
)


def _draft(answer: Answer, wire: str, advice: str) -> None:
    arguments = {"order_id": "BK-1007"}
    scenario = Scenario([{"name": "report_damage", "args": arguments}])
    model, complaint = connect(scenario, wire), "The pump in BK-1007 is bent."
    outcome = attempt(
        f"With {type(model).__name__} and the tool report_damage, your function",
        lambda: answer(model, report_damage, complaint),
    )
    outcome.require(
        "tool_choice type" not in str(outcome.error), "Give tool_choice the tool's .name, not the tool."
    )
    outcome.require(not isinstance(outcome.error, ModelInvalidRequestError), advice).returned()
    outcome.require(scenario.times_asked == 1, "Make one request, to the model that your function is given.")
    request = scenario.requests[0]
    outcome.require([t.name for t in request.tools] == ["report_damage"], "Bind the tool that you are given.")
    outcome.require(
        any(complaint in message.text for message in request.messages), "Send the model the complaint."
    )
    forced = request.forced_tool or request.tool_choice == "required"
    outcome.require(forced, "This time the model made a call, but it was free not to. Set tool_choice.")
    outcome.require(not shop.query("SELECT id FROM orders WHERE status = 'damaged'"), "Do not run the tool.")
    outcome.equals(arguments, "Return only the call's arguments.")


@forced_call.step("the call is forced, and its arguments come back")
def _(answer: Answer) -> None:
    _draft(answer, "chat", "tool_choice must suit whichever tool is given. A tool knows its own .name.")


@forced_call.step("it works in Anthropic's format too")
def _(answer: Answer) -> None:
    _draft(answer, "anthropic", "That spelling is OpenAI's own. Which ones do both providers understand?")
