"""What a starter is told names the symptom and never the cause: finding that is the exercise."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from itertools import repeat, takewhile
from typing import Annotated, Any

from langchain.agents import create_agent
from langchain_core.exceptions import ModelInvalidRequestError
from langchain_core.messages import HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, InjectedToolArg, tool
from langgraph.types import Command
from pydantic import ValidationError

from toolcourse import shop
from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import a_function, a_tool, some_tools
from toolcourse.checks.probes import Outcome, arguments_of, attempt, call, invoke, require, require_arguments
from toolcourse.checks.safeguards import require_paid
from toolcourse.checks.scenarios import Scenario

Answer = Callable[..., Any]
THREAD = {"configurable": {"thread_id": "clinic"}}


@tool
def refund_order(order_id: str, amount: float) -> str:
    """Refund an amount, in euros, on an order."""
    shop.query("INSERT INTO refunds (order_id, amount) VALUES (?, ?)", [order_id, amount])
    return f"Refunded {amount:g} euros."


@tool
def find_order_status(order_id: str) -> str:
    """Look up the status of an order by its number, such as BK-1001."""
    return f"Order {order_id} has the status: {_status(order_id)}."


def _status(order_id: str) -> str:
    return str(shop.query("SELECT status FROM orders WHERE id = ?", [order_id])[0]["status"])


def _refund(amount: float) -> dict[str, Any]:
    return {"name": "refund_order", "args": {"order_id": "BK-1006", "amount": amount}}


def _built(answer: Answer, *arguments: Any) -> Any:
    outcome = call(answer, *arguments)
    return outcome.require(hasattr(outcome.value, "invoke"), "Return the agent.").value


def _put(agent: Any, question: str) -> Outcome:
    request = {"messages": [HumanMessage(question)]}
    return attempt(f"Asked {question!r}, the agent", lambda: agent.invoke(request, THREAD))


not_even_hello = Exercise(
    "not-even-hello",
    takes=a_tool,
    hints=[
        "Look at the schema. What goes to the provider with every request, even a greeting?",
        "The error points at one field of the tool, and says which characters it may hold. Try `lint`.",
        "A tool's name may not hold a dot. A bare `@tool` takes the function's name.",
    ],
)


@not_even_hello.step("a request with this tool is accepted")
def _(answer: BaseTool) -> None:
    model = Scenario().model.bind_tools([answer])
    attempt("Saying hello", lambda: model.invoke("Hello!")).returned(
        f"Which part of the tool {answer.name!r} is the provider refusing?"
    )


@not_even_hello.step("the hours are as they were")
def _(answer: BaseTool) -> None:
    require_arguments(answer, day="string")
    for day, hours in [("Tuesday", "09:00"), ("Saturday", "16:00"), ("Sunday", "closed")]:
        invoke(answer, {"day": day}).mentions(hours, advice="The body was not at fault. Keep it.")


vanishing_argument = Exercise(
    "vanishing-argument",
    takes=a_tool,
    hints=[
        "Look at the schema, and call the tool by hand. Does it fail with no model?",
        "Something takes the value between `.invoke` and your function. `lint` knows what.",
        "LangChain keeps the name `config` for itself. Rename the argument, in the body too.",
    ],
)


@vanishing_argument.step("the model is offered one argument, with both choices")
def _(answer: BaseTool) -> None:
    choices = [sorted(schema.get("enum", [])) for schema in arguments_of(answer).values()]
    require(
        choices == [["gravel", "road"]],
        f"The model is offered {arguments_of(answer)}.",
        "Keep one argument, and its Literal.",
    )


@vanishing_argument.step("a call that follows the schema gets its quote")
def _(answer: BaseTool) -> None:
    (name,) = arguments_of(answer)
    for kind, price in [("road", 45), ("gravel", 60)]:
        outcome = invoke(answer, {name: kind})
        outcome.require(not isinstance(outcome.error, NameError), "Rename it in the body too.")
        outcome.returned("No model took part in that call, so the fault is in the tool.")
        outcome.mentions(price, advice="The error has gone, but does the value reach the body?")


only_asked = Exercise(
    "only-asked",
    takes=some_tools,
    hints=[
        "Look at the schemas side by side, with `show(order_tools)`, and then at the request.",
        "There are two tools in the list. How many is the model offered, and how does a call say which it means?",
        'Both have the same name, so the second replaces the first. Give it `name="cancel_order"`.',
    ],
)


def _converse(tools: Sequence[BaseTool], question: str) -> Scenario:
    scenario = Scenario()
    _put(create_agent(scenario.model, tools), question).returned()
    return scenario


@only_asked.step("a question about an order changes nothing")
def _(tools: Sequence[BaseTool]) -> None:
    question = "What is the status of order BK-1008?"
    results = [message.text for message in _converse(tools, question).tool_results]
    require(_status("BK-1008") == "processing", f"{question!r} cancelled the order.", "Which function ran?")
    require(
        any("processing" in text for text in results),
        f"For {question!r} the model was told {results}.",
        "It should hear that the order is processing.",
    )


@only_asked.step("an order can still be cancelled")
def _(tools: Sequence[BaseTool]) -> None:
    _converse(tools, "Cancel order BK-1011.")
    require(
        _status("BK-1011") == "cancelled",
        "'Cancel order BK-1011.' did not cancel it.",
        "The model needs to be offered both tools, each named for what it does.",
    )


moving_house = Exercise(
    "moving-house",
    takes=a_tool,
    hints=[
        "Look at the schema. From that alone, could you write a call that works?",
        "The keys appear only in the body. Lesson 04 puts one schema inside another.",
        "Write `class Address(BaseModel)` with three `str` fields, and use it as the type hint. "
        "The body then gets an object: `address.street`.",
    ],
)
ADDRESS = {"street": "Oudegracht 12", "postcode": "3511 AB", "city": "Utrecht"}


@moving_house.step("a whole address still works")
def _(answer: BaseTool) -> None:
    require_arguments(answer, order_id="string", address="object")
    outcome = invoke(answer, {"order_id": "BK-1011", "address": ADDRESS})
    outcome.require(not isinstance(outcome.error, TypeError), "A Pydantic object is read with a dot.")
    outcome.equals("BK-1011 will go to Oudegracht 12, 3511 AB Utrecht.", "Every part of an address is text.")


@moving_house.step("the model is told what to send")
def _(answer: BaseTool) -> None:
    schema = arguments_of(answer)["address"]
    require(
        set(ADDRESS) <= set(schema.get("properties", {})),
        f"The schema of `address` is {schema}.",
        "How would the model know what goes in it?",
    )


@moving_house.step("part of an address is refused by validation")
def _(answer: BaseTool) -> None:
    for missing in ADDRESS:
        rest = {key: value for key, value in ADDRESS.items() if key != missing}
        outcome = invoke(answer, {"order_id": "BK-1011", "address": rest})
        handled = answer.handle_validation_error and not outcome.error and "will go to" not in outcome.text
        outcome.require(
            handled or isinstance(outcome.error, ValidationError), f"The {missing} should be required."
        )


two_of_a_kind = Exercise(
    "two-of-a-kind",
    takes=a_function,
    hints=[
        "Look at the history in the second request: put a `Spy` on the model. Count the results.",
        "Two calls were run, and one result was sent. What happens when a dict is given the same key twice?",
        'Collect the results in a list, or in a dict by `call["id"]`.',
    ],
)


def _loop(answer: Answer, situation: str, script: Iterable[Any]) -> Outcome:
    model, tools = Scenario(script).model, [refund_order, find_order_status]
    outcome = attempt(f"When {situation}, your loop", lambda: answer(model, tools, "Refund BK-1006."))
    refused = isinstance(outcome.error, ModelInvalidRequestError)
    return outcome.require(not refused, "What was in the request that was refused?")


@two_of_a_kind.step("calls to two different tools are answered")
def _(answer: Answer) -> None:
    look_up = {"name": "find_order_status", "args": {"order_id": "BK-1006"}}
    _loop(answer, "two tools are called", [[look_up, _refund(1)], "Done."]).equals("Done.")
    require_paid("After one call for a refund", [1], "Run each call once.")


@two_of_a_kind.step("several calls to one tool are answered")
def _(answer: Answer) -> None:
    script = [[_refund(1), _refund(2), _refund(2)], _refund(3), "Done."]
    _loop(answer, "one tool is called three times in a reply", script).equals("Done.")
    require_paid("After four calls", [1, 2, 2, 3], "Run every call, and keep them all in the history.")


@two_of_a_kind.step("the step limit still holds")
def _(answer: Answer) -> None:
    _loop(answer, "the model never stops", repeat(_refund(1))).equals(None)
    require_paid("With a model that never stops", [1] * 5, "Keep the limit of five requests.")


crossed_lines = Exercise(
    "crossed-lines",
    takes=a_function,
    hints=[
        "Look at the second customer's request. Whose words are in it?",
        "There is an entry in `histories` for each customer. But how many lists are ever made?",
        "Every entry is the one list, `opening`. Give each customer a copy: `list(opening)`.",
    ],
)


def _last_request(answer: Answer, customers: list[str], expected: list[str], advice: str) -> None:
    scenario = Scenario(f"Answer {number}" for number in range(1, 10))
    made = call(answer, scenario.model)
    chat = made.require(callable(made.value), "Return the function `chat`.").value
    for number, customer in enumerate(customers, 1):
        call(chat, customer, f"Question {number}").equals(f"Answer {number}", "Return the model's text.")
    first, *rest = messages = scenario.requests[-1].messages
    require(first.role == "system", "The request does not start with the system message.", "Keep it.")
    require(
        [message.text for message in rest] == expected,
        f"After questions from {', '.join(customers)}, the last request held {[m.text for m in messages]}.",
        advice,
    )


@crossed_lines.step("a customer's conversation is remembered")
def _(answer: Answer) -> None:
    expected = ["Question 1", "Answer 1", "Question 2"]
    _last_request(answer, ["C-104", "C-104"], expected, "The assistant has lost its memory.")


@crossed_lines.step("customers are kept apart")
def _(answer: Answer) -> None:
    _last_request(answer, ["C-103", "C-105"], ["Question 2"], "Question 1 was someone else's.")
    expected = ["Question 1", "Answer 1", "Question 3"]
    _last_request(answer, ["C-106", "C-101", "C-106"], expected, "Each should carry on where they left off.")


tidy_report = Exercise(
    "tidy-report",
    takes=a_function,
    hints=[
        "Look at the request, with a `Spy`. What is on offer, and how many requests are there?",
        "`with_structured_output` drops the tools, and nothing here would run a call anyway. You need a loop first.",
        'Use `create_agent(model, tools, response_format=OrderReport)`, and return its "structured_response".',
    ],
)


@tidy_report.step("the report is written from a tool's result")
def _(answer: Answer) -> None:
    for order_id in ["BK-1006", "BK-1005"]:
        scenario, status = Scenario(), _status(order_id)
        outcome = call(
            answer, scenario.model, [find_order_status], f"What is the status of order {order_id}?"
        )
        outcome.require(hasattr(outcome.value, "order_id"), "Return the OrderReport itself.")
        sent = [message.text for request in scenario.requests[-1:] for message in request.messages]
        outcome.require(
            any(f"status: {status}" in text for text in sent),
            "When it wrote that, the model had seen no result from the tool. What was it sent?",
        )


runaway_bill = Exercise(
    "runaway-bill",
    takes=a_function,
    hints=[
        "Look at the history: `show(messages[:12])`. What happens after the third result?",
        "The limit stops tools from running, and then asks the model again. What should be counted instead?",
        "Use `ModelCallLimitMiddleware`. Its `run_limit` counts requests, and the answer takes one too.",
    ],
)


@runaway_bill.step("a model that never stops is asked at most four times")
def _(answer: Answer) -> None:
    scenario = Scenario([_refund(1)] * 12)
    outcome = _put(_built(answer, scenario.model, [refund_order]), "Refund BK-1006.")
    outcome.returned("End without an exception.")
    require(
        scenario.times_asked <= 4,
        f"A model that kept calling a tool was asked {scenario.times_asked} times.",
        "What does the limit count, and what happens when it is reached?",
    )


@runaway_bill.step("three rounds of calls still get their answer")
def _(answer: Answer) -> None:
    scenario = Scenario([_refund(1), _refund(2), _refund(3), "All three are paid."])
    last = _put(_built(answer, scenario.model, [refund_order]), "Refund BK-1006.").value["messages"][-1]
    require(
        last.text == "All three are paid.",
        f"The customer read {last.text!r}.",
        "The answer is a request too.",
    )
    require_paid("After three rounds", [1, 2, 3], "All three calls should run.")


nobody_approved = Exercise(
    "nobody-approved",
    takes=a_function,
    hints=[
        "Look at the schema: `show(issue_refund)`. Then read the approval settings.",
        "Approval goes by the name in the call. Is that the name of the variable?",
        "Write `interrupt_on={issue_refund.name: True}`.",
    ],
)


def _decide(answer: Answer, decision: str, expected: list[float]) -> None:
    agent = _built(answer, Scenario([_refund(8), "Done."]).model)
    result = _put(agent, "Refund 8 euros on BK-1006.").value
    require_paid("Before anyone was asked", [], "How does the gate know which calls to stop?")
    require("__interrupt__" in result, "The agent did not pause.", "It must still be able to make refunds.")
    resume: Command[Any] = Command(resume={"decisions": [{"type": decision}]})
    attempt(f"Resuming with {decision!r}", lambda: agent.invoke(resume, THREAD)).returned(
        "Staff must be able to approve or reject, and resuming needs the checkpointer."
    )
    require_paid(f"After {decision!r}", expected, "The decision should settle it.")


@nobody_approved.step("a refund waits, and is paid once approved")
def _(answer: Answer) -> None:
    _decide(answer, "approve", [8])


@nobody_approved.step("a rejected refund is not paid")
def _(answer: Answer) -> None:
    _decide(answer, "reject", [])


@nobody_approved.step("a look-up does not wait")
def _(answer: Answer) -> None:
    scenario = Scenario([{"name": "get_order_status", "args": {"order_id": "BK-1006"}}, "Done."])
    _put(_built(answer, scenario.model), "Where is BK-1006?").returned()
    require(
        any("shipped" in message.text for message in scenario.tool_results),
        "A call to get_order_status did not get its result.",
        "Only refunds need approval.",
    )


key_in_the_chat = Exercise(
    "key-in-the-chat",
    takes=a_function,
    hints=[
        "Look at the history: `show(result)`. In which message does the key first appear?",
        "The tool raised, so it did not write that result. What did, and can it be given other words?",
        'As in lesson 10: give the retries `on_failure="error"`, and list a `ToolErrorMiddleware` before them.',
    ],
)


def _told_after(answer: Answer, failures: int) -> str:
    tries: list[None] = []

    @tool
    def book_courier() -> str:
        """Book a courier."""
        tries.append(None)
        if len(tries) <= failures:
            raise ConnectionError("login with hunter2 timed out")
        return "Booked."

    scenario = Scenario([{"name": "book_courier", "args": {}}, "Done."])
    _put(_built(answer, scenario.model, [book_courier]), "Book a courier.").returned(
        "The conversation should go on, with a result that says that the tool failed."
    )
    require(len(tries) > 1, "The tool was never retried.", "Which middleware meets its exception first?")
    require(len(tries) == 3, f"The failing tool was tried {len(tries)} times.", "Keep three tries in all.")
    return " ".join(message.text for message in scenario.tool_results)


@key_in_the_chat.step("a tool that works on the third try gives its result")
def _(answer: Answer) -> None:
    told = _told_after(answer, failures=2)
    require(told == "Booked.", f"The model was told {told!r}.", "It should get the tool's result.")


@key_in_the_chat.step("a tool that stays down gives nothing away")
def _(answer: Answer) -> None:
    told = _told_after(answer, failures=10)
    require(told.strip(), "The model was told nothing.", "Say that the tool failed.")
    leaked = "hunter2" in told or "login with" in told
    require(not leaked, f"The model was told {told!r}.", "Who wrote that? A secret can take any form.")


signed_in_as = Exercise(
    "signed-in-as",
    takes=a_function,
    hints=[
        "Look at the reply: `show(reply)`. Which arguments did the model send?",
        "There are two values for `customer_id`. When a dict is built with a key twice, which one stays?",
        'The later one stays, so put yours last: `{**call["args"], "customer_id": customer_id}`.',
    ],
)


@tool
def list_orders(status: str, customer_id: Annotated[str, InjectedToolArg]) -> str:
    """List the customer's orders that have a given status."""
    return f"The {status} orders of {customer_id}."


def _runs_as(answer: Answer, advice: str, **extra: str) -> None:
    request = {"name": "list_orders", "args": {"status": "shipped", **extra}, "id": "c7", "type": "tool_call"}
    before = deepcopy(request)
    outcome = call(answer, request, {"list_orders": list_orders}, "C-104")
    outcome.returned("The tool should run, with the call's other arguments and the signed-in customer.")
    outcome.require(
        isinstance(outcome.value, ToolMessage), "Hand the tool a whole call, to get a ToolMessage."
    )
    outcome.require("The shipped orders of C-104" in outcome.text, advice)
    outcome.require(request == before, "The call itself has changed. Build a new dict.")


@signed_in_as.step("an ordinary call runs for the signed-in customer")
def _(answer: Answer) -> None:
    _runs_as(answer, "Use the customer_id that your function is given.")


@signed_in_as.step("so does a call that names someone else")
def _(answer: Answer) -> None:
    _runs_as(answer, "C-104 is signed in. Where did the other customer come from?", customer_id="C-105")


short_changed = Exercise(
    "short-changed",
    takes=a_function,
    hints=[
        "Look at the reply, once the chunks are added up: `.tool_calls`, `.tool_call_chunks` and `.response_metadata`.",
        "Adding up chunks closes unfinished JSON, so the call looks sound. What says that the model was cut short?",
        'Before you run anything, return `[]` unless `reply.response_metadata.get("normalized_finish_reason")` '
        'is "tool_call" or "stop".',
    ],
)


def _streamed(answer: Answer, situation: str, reply: object, *, dropped: bool = False) -> Outcome:
    chunks = Scenario([reply]).model.bind_tools([refund_order]).stream("Refund BK-1006.")
    if dropped:
        chunks = takewhile(lambda chunk: "normalized_finish_reason" not in chunk.response_metadata, [*chunks])
    outcome = attempt(f"For {situation}, your function", lambda: answer(chunks, [refund_order]))
    return outcome.returned("It should raise nothing.")


@short_changed.step("a complete reply has all its calls run")
def _(answer: Answer) -> None:
    outcome = _streamed(answer, "two complete calls", [_refund(7), _refund(54)])
    require_paid("After two complete calls", [7, 54], "A reply that finished should be run.")
    outcome.require(isinstance(outcome.value, list) and len(outcome.value) == 2, "Return both results.")
    _streamed(answer, "a reply with no calls", "Hello.").equals([])


@short_changed.step("an unfinished call is not run")
def _(answer: Answer) -> None:
    for written in ['{"order_id": "BK-1004", "amount": 129', '{"order_id": "BK-10']:
        _streamed(answer, "an unfinished call", {"name": "refund_order", "args": written, "cut_off": True})
        situation = f"When a call to the check's refund tool was cut off at {written}"
        require_paid(situation, [], "What does the reply say about how it ended?")


@short_changed.step("nor is one whose stream just stops")
def _(answer: Answer) -> None:
    unfinished = {"name": "refund_order", "args": '{"order_id": "BK-1004", "amount": 129'}
    _streamed(answer, "a stream with no finish reason", unfinished, dropped=True)
    require_paid("When the stream stopped with no finish reason", [], "List the good endings, not the bad.")
