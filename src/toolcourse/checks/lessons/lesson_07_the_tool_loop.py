import json
from collections.abc import Callable
from functools import partial
from itertools import repeat
from typing import Any

from langchain_core.exceptions import ModelInvalidRequestError
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import tool
from openai.types.chat import ChatCompletionMessageFunctionToolCall
from openai.types.chat.chat_completion_message_function_tool_call import Function

from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import a_function
from toolcourse.checks.probes import Outcome, attempt, brief, call, require
from toolcourse.checks.scenarios import Scenario
from toolcourse.models import connect

Answer = Callable[..., Any]


@tool
def get_wind(city: str) -> str:
    """Get the wind in a city."""
    return f"Gusty in {city}."


@tool
def get_sunset(city: str) -> str:
    """Get the time of sunset in a city."""
    return f"The sun sets at 19:40 in {city}."


TOOLS = [get_wind, get_sunset]
WIND = {"name": "get_wind", "args": {"city": "Dublin"}}
MORE_WIND = {"name": "get_wind", "args": {"city": "Paris"}}
SUNSET = {"name": "get_sunset", "args": {"city": "Madrid"}}


def _asking(**calls_by_id: dict[str, Any]) -> AIMessage:
    return AIMessage("", tool_calls=[{**request, "id": label} for label, request in calls_by_id.items()])


def _accepted(outcome: Outcome, scenario: Scenario) -> Outcome:
    """Explain a refused request, which is how most slips in a loop first show."""
    outcome.require(
        not isinstance(outcome.error, ModelInvalidRequestError),
        "The request was refused. Append the reply itself, then one result for each of its calls: "
        "a tool gives a labelled result when it is handed the whole call.",
    ).returned()
    outcome.require(scenario.requests, "The model was never asked. Use the one that your function is given.")
    return outcome.require(scenario.requests[0].tools, "The model was told of no tools. Bind them.")


def _answered(outcome: Outcome, scenario: Scenario, text: str, results: list[str]) -> None:
    outcome.require(not isinstance(outcome.value, BaseMessage), "That is a whole message. Return its .text.")
    outcome.require(
        scenario.times_asked > 1 or not results,
        "The model was asked only once, so it never saw the results. Is a `return` reached too soon?",
    )
    sent = [message.text for message in scenario.tool_results]
    outcome.require(
        sent == results, f"The model should have been sent the results {results}, but got {sent}."
    )
    outcome.equals(text, "Return the .text of the model's last reply.")


def _with_list_content(*script: Any) -> Scenario:
    """A model whose replies hold a list in .content, so that only .text gives a string."""
    scenario = Scenario(script)
    scenario.model = connect(scenario, "responses")
    return scenario


one_round_trip = Exercise(
    "one-round-trip",
    takes=a_function,
    hints=[
        "Two of the four steps are left: run and answer. Before either, is there anything to run?",
        "The second request needs the question, the reply, and a result for each call, in that order.",
        "If `not reply.tool_calls`, return `reply.text`. Otherwise append `reply`, append "
        "`one_tool.invoke(call)` for each call, and return `model_with_tools.invoke(messages).text`.",
    ],
)


def _round_trip(answer: Answer, question: str, *script: Any) -> tuple[Outcome, Scenario]:
    scenario = _with_list_content(*script)
    return _accepted(call(answer, scenario.model, get_wind, question), scenario), scenario


@one_round_trip.step("the result goes to the model, and its answer comes back")
def _(answer: Answer) -> None:
    outcome, scenario = _round_trip(answer, "Is it windy in Dublin?", WIND, "Hold on to your hat.")
    _answered(outcome, scenario, "Hold on to your hat.", ["Gusty in Dublin."])
    outcome.require(scenario.requests[-1].messages[0].role != "assistant", "Send the question again too.")


@one_round_trip.step("two calls in one reply are both answered")
def _(answer: Answer) -> None:
    outcome, scenario = _round_trip(answer, "Is it windy in Dublin or Paris?", [WIND, MORE_WIND], "In both.")
    _answered(outcome, scenario, "In both.", ["Gusty in Dublin.", "Gusty in Paris."])


@one_round_trip.step("a reply with no calls is the answer")
def _(answer: Answer) -> None:
    outcome, scenario = _round_trip(answer, "Good morning!", "Good morning to you.", "Anything else?")
    outcome.require(scenario.times_asked == 1, "The first reply had no calls, yet the model was asked again.")
    _answered(outcome, scenario, "Good morning to you.", [])


parallel_calls = Exercise(
    "parallel-calls",
    takes=a_function,
    hints=[
        "There is one fault on each of the three lines. Which call, which tool, and which label?",
        "Loop over `reply.tool_calls`, and find each call's tool in a dict from names to tools.",
        'With `tools_by_name = {t.name: t for t in tools}`, one result is `tools_by_name[call["name"]].invoke(call)`.',
    ],
)


def _results(answer: Answer, **calls_by_id: dict[str, Any]) -> None:
    outcome = call(answer, _asking(**calls_by_id), list(TOOLS))
    results = outcome.value
    outcome.require(
        isinstance(results, list) and all(isinstance(result, ToolMessage) for result in results),
        "Return a list of ToolMessages. A tool gives one when it is handed the whole call, not just the arguments.",
    )
    outcome.require(len(results) == len(calls_by_id), f"{len(calls_by_id)} calls need as many results.")
    for result, (label, request) in zip(results, calls_by_id.items(), strict=True):
        outcome.require(
            result.tool_call_id == label,
            f"The result for the call {label!r} is labelled {result.tool_call_id!r}. Use each call's id, in order.",
        )
        expected = {t.name: t for t in TOOLS}[request["name"]].invoke(request["args"])
        outcome.require(
            "tool_call_id=" not in result.text,
            "Handed the whole call, a tool gives a ToolMessage already. Do not wrap it in another.",
        )
        outcome.require(result.text == expected, f"Expected {expected!r}. Run the tool that the call names.")


@parallel_calls.step("a result is labelled with its call's id")
def _(answer: Answer) -> None:
    _results(answer, call_k=WIND)


@parallel_calls.step("each call goes to the tool that it names")
def _(answer: Answer) -> None:
    _results(answer, call_m=SUNSET)


@parallel_calls.step("every call is answered, even two to the same tool")
def _(answer: Answer) -> None:
    _results(answer, call_p=WIND, call_q=SUNSET, call_r=MORE_WIND)


@parallel_calls.step("a reply with no calls gives no results")
def _(answer: Answer) -> None:
    call(answer, AIMessage("Enjoy the ride."), list(TOOLS)).equals([], "There is nothing to answer.")


bare_sdk_call = Exercise(
    "bare-sdk-call",
    takes=a_function,
    hints=[
        "What type is `call.function.arguments`? And what tells the provider which call a message answers?",
        'Make a dict with `json.loads`, and spread it with `**`. The role is "tool", and the id is `call.id`.',
        "For the content: `result if isinstance(result, str) else json.dumps(result)`.",
    ],
)


def plan_route(start: str, end: str) -> str:
    return f"Ride from {start} to {end}."


FUNCTIONS: dict[str, Answer] = {
    "plan_route": plan_route,
    "get_opening_hours": lambda: {"opens": 9, "sundays": False},
    "list_sizes": lambda: ["S", "M"],
    "count_bikes": lambda: 12,
}


def _sdk_message(answer: Answer, name: str, arguments: str) -> Outcome:
    function = Function(name=name, arguments=arguments)
    request = ChatCompletionMessageFunctionToolCall(
        id=f"call_{len(name)}", type="function", function=function
    )
    outcome = attempt(
        f"For a call to {name} with the arguments {arguments!r}, your function",
        lambda: answer(request, dict(FUNCTIONS)),
    )
    outcome.require(
        "ToolCall' object" not in str(outcome.error),
        "The SDK's call is not a dict. It has .id, .function.name and .function.arguments.",
    )
    message = outcome.returned(
        "The arguments are a string of JSON. Make a dict, and spread it with **."
    ).value
    outcome.require(isinstance(message, dict), "Return a plain dict.")
    outcome.require(message.get("role") == "tool", 'A result has the role "tool".')
    return outcome.require(
        message.get("tool_call_id") == request.id, f"Its tool_call_id should be {request.id!r}."
    )


@bare_sdk_call.step("the function runs, and its text goes back in a tool message")
def _(answer: Answer) -> None:
    outcome = _sdk_message(answer, "plan_route", '{"end": "Delft", "start": "Gouda"}')
    content, expected = outcome.value.get("content"), "Ride from Gouda to Delft."
    outcome.require(
        content != json.dumps(expected), "json.dumps put quotes round it. Send a string as it is."
    )
    outcome.require(content == expected, f"The content should be {expected!r}. Pass the arguments by name.")


@bare_sdk_call.step("any other result goes back as JSON")
def _(answer: Answer) -> None:
    for name in ("get_opening_hours", "list_sizes", "count_bikes"):
        outcome = _sdk_message(answer, name, "{}")
        content = outcome.value.get("content")
        outcome.require(
            isinstance(content, str), "The content must be a string, whatever the function returns."
        )
        parsed = attempt("", partial(json.loads, content)).result
        outcome.require(parsed == FUNCTIONS[name](), "That is not the result as JSON. Use json.dumps.")


whole_loop = Exercise(
    "whole-loop",
    takes=a_function,
    hints=[
        "Bind the tools and append the question. Then repeat: ask, remember the reply, and stop or run its calls.",
        "Use `for _ in range(max_steps)`, and `history.append(...)`: `history = history + [...]` makes a new list.",
        "In the loop: invoke on `history`; append the reply; if it has no calls, return its text; else append a "
        "result for each call. After the loop, `return None`.",
    ],
)


def _turn(answer: Answer, scenario: Scenario, history: list[BaseMessage], **limit: int) -> Outcome:
    outcome = call(answer, scenario.model, list(TOOLS), history, "Good for a ride?", **limit)
    outcome.require(type(outcome.error) is not RuntimeError, "With no answer, return None rather than raise.")
    return _accepted(outcome, scenario)


@whole_loop.step("a reply with no calls is the answer")
def _(answer: Answer) -> None:
    scenario = _with_list_content("Where to?")
    _answered(_turn(answer, scenario, []), scenario, "Where to?", [])


@whole_loop.step("every call is answered, over several rounds")
def _(answer: Answer) -> None:
    remark = AIMessage("Now the sunset.", tool_calls=[{**SUNSET, "id": "call_s"}])
    scenario = Scenario([[WIND, MORE_WIND], remark, "Try Madrid."])
    outcome = _turn(answer, scenario, [])
    outcome.require(
        outcome.value != remark.text, "That reply had a call as well as text, so it is not the answer."
    )
    results = ["Gusty in Dublin.", "Gusty in Paris.", "The sun sets at 19:40 in Madrid."]
    _answered(outcome, scenario, "Try Madrid.", results)


@whole_loop.step("the history is sent, and grows")
def _(answer: Answer) -> None:
    scenario = Scenario([WIND, "Too gusty."])
    history: list[BaseMessage] = [HumanMessage("I am in Dublin."), AIMessage("Noted.")]
    _turn(answer, scenario, history)
    sent = [message.text for message in scenario.requests[0].messages if message.role != "system"]
    require(
        sent == ["I am in Dublin.", "Noted.", "Good for a ride?"],
        f"With two messages in the history, the model was first sent {sent}.",
        "Send the earlier messages, and then the question.",
    )
    require(
        len(history) > 2, "The history is as it was.", "Append to the list that you were given, not a copy."
    )
    require(
        [getattr(message, "type", None) for message in history[2:]] == ["human", "ai", "tool", "ai"],
        f"The history gained {brief(history[2:])}.",
        "It should gain a HumanMessage, the reply with the call, the result, and the final reply too.",
    )


@whole_loop.step("a model that never stops is asked max_steps times, and the chat can go on")
def _(answer: Answer) -> None:
    for steps in (3, 7):
        scenario = Scenario(repeat(WIND))
        history: list[BaseMessage] = []
        outcome = _turn(answer, scenario, history, max_steps=steps)
        outcome.require(scenario.times_asked == steps, f"It asked {scenario.times_asked} times, not {steps}.")
        outcome.equals(None, "There was no answer.")
        follow_up = attempt("The next request", partial(Scenario().model.invoke, [*history, "Hello?"]))
        follow_up.returned("Answer the last reply's calls before you give up.")


@whole_loop.step("an answer on the last step counts")
def _(answer: Answer) -> None:
    scenario = Scenario([WIND, "Too gusty."])
    _answered(_turn(answer, scenario, [], max_steps=2), scenario, "Too gusty.", ["Gusty in Dublin."])


repair_history = Exercise(
    "repair-history",
    takes=a_function,
    hints=[
        "It is easier to build a new list than to mend the old one. Let the calls decide which results go in.",
        "First make a dict from each tool message's `tool_call_id` to that message. Then go through the list, "
        "skipping the tool messages.",
        "After you append an AIMessage, loop over its `tool_calls`. For each, append "
        '`saved.get(call["id"], ToolMessage(LOST, tool_call_id=call["id"]))`.',
    ],
)

OPENING = [SystemMessage("Be brief."), HumanMessage("Good for a ride?"), _asking(call_w=WIND, call_s=SUNSET)]
GUSTY, DUSK = ToolMessage("Gusty.", tool_call_id="call_w"), ToolMessage("At 19:40.", tool_call_id="call_s")
NUDGE = HumanMessage("Hello?")


def _lost(label: str) -> ToolMessage:
    return ToolMessage("The result of this call was lost.", tool_call_id=label)


def _outline(messages: list[BaseMessage]) -> list[str]:
    """One line a message. The results of one reply may come in any order, so they are sorted."""
    lines: list[str] = []
    results: list[str] = []
    for message in messages:
        if isinstance(message, ToolMessage):
            results.append(f"result {message.tool_call_id}: {message.text}")
            continue
        labels = [request["id"] for request in getattr(message, "tool_calls", [])]
        lines += [*sorted(results), f"{message.type}: {message.text or 'calls ' + ', '.join(labels)}"]
        results = []
    return lines + sorted(results)


def _repairs(answer: Answer, damaged: list[BaseMessage], expected: list[BaseMessage], advice: str) -> None:
    given = list(damaged)
    outcome = call(answer, given)
    outcome.require(
        isinstance(outcome.value, list) and all(isinstance(m, BaseMessage) for m in outcome.value),
        "Return a list of messages.",
    )
    require(given == damaged, "The list that was passed in has changed.", "Build a new one.")
    require(
        _outline(outcome.value) == _outline(expected),
        f"Given:    {' | '.join(_outline(damaged))}",
        f"Returned: {' | '.join(_outline(outcome.value))}",
        advice,
    )


@repair_history.step("a sound history is left as it is")
def _(answer: Answer) -> None:
    sound = [*OPENING, GUSTY, DUSK, AIMessage("Go early."), NUDGE]
    _repairs(
        answer,
        sound,
        sound,
        "Nothing was wrong here. Keep every message, once. A result belongs to the call whose id is its .tool_call_id.",
    )


@repair_history.step("a result with no call is dropped")
def _(answer: Answer) -> None:
    _repairs(answer, [GUSTY, NUDGE], [NUDGE], "No call has the id call_w, so its result must go.")


@repair_history.step("a call with no result gets LOST")
def _(answer: Answer) -> None:
    advice = (
        "A call with no result needs a ToolMessage with its id, before any other message. "
        "Its text is the variable LOST, with no quotes round the name."
    )
    _repairs(answer, [*OPENING, DUSK, NUDGE], [*OPENING, _lost("call_w"), DUSK, NUDGE], advice)
    _repairs(answer, [*OPENING], [*OPENING, _lost("call_w"), _lost("call_s")], advice)


@repair_history.step("a result in the wrong place is moved")
def _(answer: Answer) -> None:
    advice = "Both results were saved. Each belongs straight after the AI message that called for it."
    _repairs(answer, [*OPENING, GUSTY, NUDGE, DUSK], [*OPENING, GUSTY, DUSK, NUDGE], advice)
    _repairs(answer, [GUSTY, *OPENING, DUSK], [*OPENING, GUSTY, DUSK], advice)
