import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Annotated, Any, get_args

from langchain.agents import create_agent
from langchain_core.messages import HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, InjectedToolArg, tool
from langchain_core.utils.pydantic import get_fields
from pydantic import BaseModel

from toolcourse import shop
from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import a_function, a_tool
from toolcourse.checks.probes import Outcome, arguments_of, attempt, brief, call, require, require_arguments
from toolcourse.checks.scenarios import Scenario

Answer = Callable[..., Any]


@dataclass
class Session:
    customer_id: str


def _call(name: str, **args: Any) -> dict[str, Any]:
    return {"type": "tool_call", "id": "call_7", "name": name, "args": args}


def _signed_in(answer: BaseTool, customer_id: str, **args: Any) -> Outcome:
    """The text that the tool gives when an agent runs it for this customer."""
    model = Scenario([_call(answer.name, **args), "Done."]).model
    agent = create_agent(model, [answer], context_schema=Session)

    def run() -> str:
        result = agent.invoke({"messages": [HumanMessage("Hello.")]}, context=Session(customer_id))
        return str(result["messages"][-2].text)

    outcome = attempt(f"With {customer_id} signed in and the arguments {args}, {answer.name}", run)
    outcome.require(
        not isinstance(outcome.error, AttributeError | TypeError),
        "The number is runtime.context.customer_id.",
    )
    return outcome.returned("Is there a path on which the query finds no rows?")


def _require_runtime(answer: BaseTool) -> None:
    hints = [field.annotation for field in get_fields(answer.get_input_schema()).values()]
    runtimes = [hint for hint in hints if getattr(hint, "__name__", "") == "ToolRuntime"]
    require(
        runtimes,
        "The tool has no way to reach the agent's context.",
        "Give it the parameter `runtime: ToolRuntime[Session]`. An agent does not fill an InjectedToolArg.",
    )
    require(get_args(runtimes[0]), "A bare ToolRuntime makes Pydantic warn.", "Write ToolRuntime[Session].")


def _has_number(text: str, number: int) -> bool:
    return str(number) in re.findall(r"\d+", text.replace(",", ""))


my_points = Exercise(
    "my-points",
    takes=a_tool,
    hints=[
        "Replace the parameter with one that the agent fills and the model never sees.",
        "The parameter is `runtime: ToolRuntime[Session]`, and the Session is its `.context`.",
        "Start the body with `customer_id = runtime.context.customer_id`. The rest can stay.",
    ],
)


@my_points.step("the model has no say in who the customer is")
def _(answer: BaseTool) -> None:
    require(
        "runtime" not in arguments_of(answer),
        "The model is offered `runtime` as an argument.",
        "It is hidden only when its type hint is ToolRuntime[Session].",
    )
    require_arguments(answer)
    _require_runtime(answer)


@my_points.step("each customer gets their own points")
def _(answer: BaseTool) -> None:
    for customer_id, points in [("C-104", 999), ("C-105", 2780), ("C-106", 0)]:
        outcome = _signed_in(answer, customer_id)
        outcome.require(_has_number(outcome.text, points), f"This customer has {points} points.")


whose_parcel = Exercise(
    "whose-parcel",
    takes=a_tool,
    hints=[
        "The tool has two parameters: one for the model to fill, and one for the agent.",
        "Ask the database for a row that matches both the parcel and the customer. Then there is one kind of no.",
        "Use `SELECT id FROM orders WHERE parcel_id = ? AND customer_id = ?`, and answer `if not rows:` first.",
    ],
)


@whose_parcel.step("the model chooses the parcel, and nothing else")
def _(answer: BaseTool) -> None:
    require_arguments(answer, parcel_id="string")
    _require_runtime(answer)


@whose_parcel.step("the customer's own parcel gives its order")
def _(answer: BaseTool) -> None:
    for customer_id, parcel_id, order_id in [
        ("C-103", "PX-7007", "BK-1010"),
        ("C-105", "PX-7004", "BK-1006"),
    ]:
        _signed_in(answer, customer_id, parcel_id=parcel_id).mentions(order_id, advice="It is their own.")


@whose_parcel.step("a stranger's parcel looks like one that does not exist")
def _(answer: BaseTool) -> None:
    theirs = _signed_in(answer, "C-103", parcel_id="PX-7004")
    theirs.require("BK-1006" not in theirs.text, "That is another customer's order. Check whose it is.")
    theirs.require(theirs.text.strip() not in ("", "null", "None"), "Return a sentence that says no.")
    nobodys = _signed_in(answer, "C-103", parcel_id="PX-7999")
    require(
        theirs.text.replace("PX-7004", "PX-7999") == nobodys.text,
        f"A stranger's parcel gave {theirs.text!r}, and an unknown one gave {nobodys.text!r}.",
        "The difference tells a customer which numbers are in use.",
    )


trusted_values = Exercise(
    "trusted-values",
    takes=a_function,
    hints=[
        "What does the starter do when the model has sent a `customer_id`? And whose dict does it write into?",
        "Build a new dict of the trusted values whose names are in `model_fields`. Join it to the arguments with `|`.",
        'With that dict as `wanted`, return `a_tool.invoke(call | {"args": call["args"] | wanted})`.',
    ],
)


@tool(response_format="content_and_artifact")
def get_invoice(
    order_id: str, account: Annotated[str, InjectedToolArg], is_staff: Annotated[bool, InjectedToolArg]
) -> tuple[str, dict[str, str]]:
    """Get an invoice."""
    return f"{order_id} for account={account}, is_staff={is_staff}", {"file": f"{order_id}.pdf"}


class _Topic(BaseModel, extra="forbid"):
    topic: str


@tool(args_schema=_Topic)
def search_help(topic: str) -> str:
    """Search the help pages."""
    return f"All about {topic}."


TRUSTED = {"account": "A-4", "is_staff": False}
INVOICE = "BK-1009 for account=A-4, is_staff=False"


def _trusting(answer: Answer, request: dict[str, Any], advice: str = "") -> Outcome:
    tools_by_name = {t.name: t for t in (get_invoice, search_help)}
    outcome = call(answer, deepcopy(request), tools_by_name, dict(TRUSTED)).returned(advice)
    labelled = isinstance(outcome.value, ToolMessage) and outcome.value.tool_call_id == request["id"]
    return outcome.require(labelled, "Return a ToolMessage with the call's id.")


@trusted_values.step("hidden arguments are filled")
def _(answer: Answer) -> None:
    advice = "Add the trusted values that the tool takes. `.args` leaves the hidden ones out."
    _trusting(answer, _call("get_invoice", order_id="BK-1009"), advice).mentions(INVOICE, advice=advice)


@trusted_values.step("a value that the model sends is overwritten")
def _(answer: Answer) -> None:
    forged = _call("get_invoice", order_id="BK-1009", account="A-1", is_staff=True)
    _trusting(answer, forged).mentions(
        INVOICE, advice="The model's value won. Put the trusted one in last, whatever the model sent."
    )


@trusted_values.step("a tool gets only the values that it takes")
def _(answer: Answer) -> None:
    advice = "This tool forbids extras. Leave out the names that are not among its model_fields."
    _trusting(answer, _call("search_help", topic="returns"), advice).mentions("returns", advice=advice)


@trusted_values.step("the call and the trusted values are left as they were")
def _(answer: Answer) -> None:
    request, trusted = _call("get_invoice", order_id="BK-1009"), TRUSTED | {"language": "en"}
    call(answer, request, {"get_invoice": get_invoice}, trusted).returned()
    require(
        request == _call("get_invoice", order_id="BK-1009"),
        f"Afterwards, the call was {brief(request)}.",
        "It is part of the history, so the model would read that. Copy the call, and its args too.",
    )
    require(
        trusted == TRUSTED | {"language": "en"}, f"Afterwards, `trusted` was {trusted}.", "Build a new dict."
    )


@trusted_values.step("the artifact survives")
def _(answer: Answer) -> None:
    outcome = _trusting(answer, _call("get_invoice", order_id="BK-1009"))
    outcome.require(outcome.value.artifact, "The message has no artifact. Give the tool a whole call.")


running_low = Exercise(
    "running-low",
    takes=a_tool,
    hints=[
        "The decorator needs an argument, and the function returns two things.",
        'Use `@tool(response_format="content_and_artifact")`, and return `text, rows` on every path.',
        "`SELECT name, stock FROM products WHERE stock < ?` gives the artifact as it is. `len(rows)` goes in the text.",
    ],
)


def _low(answer: BaseTool, below: int) -> tuple[Outcome, list[dict[str, Any]]]:
    """Demand the right artifact, and give it with the outcome."""
    request = _call(answer.name, below=below)
    outcome = attempt(f"With below={below}, {answer.name}", lambda: answer.invoke(request))
    artifact = outcome.returned(
        "Every `return` must give a pair: the text, then the artifact."
    ).value.artifact
    rows = shop.query("SELECT name, stock FROM products WHERE stock < ?", [below])
    require(
        isinstance(artifact, list) and len(artifact) == len(rows) and all(row in artifact for row in rows),
        f"With below={below}, the artifact was {brief(artifact)}.",
        f"Expected {brief(rows)}: just name and stock, where the stock is less than {below}.",
    )
    return outcome, rows


@running_low.step("the tool takes `below`, and declares an artifact")
def _(answer: BaseTool) -> None:
    require_arguments(answer, below="integer")
    require(
        answer.response_format == "content_and_artifact",
        "Everything that this tool returns would go to the model.",
        "Set response_format in the decorator.",
    )


@running_low.step("the rows are in the artifact, and only their number is in the text")
def _(answer: BaseTool) -> None:
    for below in (9, 20):
        outcome, rows = _low(answer, below)
        outcome.require(
            not any(row["name"] in outcome.text for row in rows), "Keep the names out of the text."
        )
        outcome.require(
            _has_number(outcome.text, len(rows)), f"The text should say that there are {len(rows)}."
        )


@running_low.step("finding nothing is not an error")
def _(answer: BaseTool) -> None:
    outcome, _ = _low(answer, 0)
    outcome.require(outcome.text.strip(), "Tell the model that there are none.")
