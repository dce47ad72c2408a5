"""The three wire formats, through the providers' own clients."""

import asyncio
import json
import operator
from functools import reduce

import anthropic
import httpx2
import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain.chat_models import init_chat_model
from langchain_core.exceptions import ModelAPIError, ModelInvalidRequestError, ModelRateLimitError
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import BaseModel, TypeAdapter

from toolcourse import practice_model, practice_options
from toolcourse.errors import CourseError
from toolcourse.models import reasons_for
from toolcourse.practice.provider import Provider

every_wire = pytest.mark.parametrize("wire", ["chat", "responses", "anthropic"])
HELLO = [{"role": "user", "content": "Hello"}]
SDK_TYPES = {
    "/chat/completions": ({"messages": HELLO}, ChatCompletion, ChatCompletionChunk),
    "/responses": ({"input": HELLO}, Response, ResponseStreamEvent),
    "/messages": (
        {"messages": HELLO, "max_tokens": 99},
        anthropic.types.Message,
        anthropic.types.RawMessageStreamEvent,
    ),
}
CALL = {"name": "get_weather", "args": {"city": "Oslo"}}
ASKS = AIMessage("", tool_calls=[CALL | {"id": "call_1"}])


@tool
def get_weather(city: str) -> str:
    """Get the weather in a city."""
    return f"Sleet in {city}."


def named(name, **parameters):
    schema = {"type": "object", "properties": {"city": {"type": "string"}}} | parameters
    return {"type": "function", "function": {"name": name, "description": "A tool.", "parameters": schema}}


def post(path, body, script=None):
    return Provider(script).handle(httpx2.Request("POST", f"http://practice.invalid/v1{path}", json=body))


@every_wire
@pytest.mark.parametrize(
    "send",
    [
        lambda model, messages: model.invoke(messages),
        lambda model, messages: asyncio.run(model.ainvoke(messages)),
        lambda model, messages: reduce(operator.add, model.stream(messages)),
    ],
    ids=["plain", "async", "streamed"],
)
def test_a_round_trip_with_two_calls(wire, send):
    model = practice_model(wire=wire).bind_tools([get_weather])
    question = "What is the weather in Oslo and in Lima?"
    reply = send(model, [question])
    assert [(c["id"], c["args"]["city"]) for c in reply.tool_calls] == [
        ("call_1", "Oslo"),
        ("call_2", "Lima"),
    ]
    assert "'weather'" in reasons_for(reply)[0]
    answer = send(model, [question, reply, *map(get_weather.invoke, reply.tool_calls)])
    assert "Sleet in Oslo" in answer.text and "Sleet in Lima" in answer.text
    assert answer.usage_metadata["input_tokens"] > reply.usage_metadata["input_tokens"] > 0


@pytest.mark.parametrize("path", SDK_TYPES)
@pytest.mark.parametrize("entry", ["Some text.", [CALL, CALL], CALL | {"cut_off": True}])
def test_replies_fit_the_sdks_own_types(path, entry):
    body, whole, chunk = SDK_TYPES[path]
    assert whole.model_validate(post(path, body | {"model": "x"}, [entry]).json()).usage
    lines = post(path, body | {"model": "x", "stream": True}, [entry]).text.splitlines()
    events = [json.loads(line[6:]) for line in lines if line.startswith("data: {")]
    assert len(TypeAdapter(list[chunk]).validate_python(events)) > 2


@pytest.mark.parametrize(
    ("wire", "field", "endings"),
    [
        ("chat", "finish_reason", ["stop", "tool_calls", "length"]),
        ("responses", "status", ["completed", "completed", "incomplete"]),
        ("anthropic", "stop_reason", ["end_turn", "tool_use", "max_tokens"]),
    ],
)
def test_a_reply_says_why_it_ended(wire, field, endings):
    model = practice_model(["Hi.", CALL, {"text": "It is", "cut_off": True}], wire=wire)
    assert [model.invoke("Hello").response_metadata[field] for _ in endings] == endings


@every_wire
def test_a_script_can_fail_and_then_runs_out(wire):
    model = practice_model([{"status": 429}, {"status": 500}], wire=wire).bind_tools([get_weather])
    for error in (ModelRateLimitError, ModelAPIError):
        with pytest.raises(error):
            model.invoke("Hello")
    assert model.invoke("Weather in Lima?").tool_calls[0]["args"] == {"city": "Lima"}


@pytest.mark.parametrize("wire", ["chat", "responses"])
def test_a_script_can_send_malformed_arguments(wire):
    reply = practice_model([CALL | {"args": "{city: Oslo}"}], wire=wire).invoke("Hello")
    assert not reply.tool_calls and reply.invalid_tool_calls[0]["args"] == "{city: Oslo}"


@pytest.mark.parametrize("script", ["text", [42], [{"name": "x", "arguments": {}}]])
def test_a_faulty_script_is_refused_where_it_is_written(script):
    with pytest.raises(CourseError):
        practice_model(script)


@every_wire
def test_tool_choice_and_structured_output_are_obeyed(wire):
    class Trip(BaseModel):
        city: str
        nights: int

    model = practice_model(wire=wire)
    assert model.bind_tools([get_weather], tool_choice="any").invoke("Hello").tool_calls
    never = {"type": "none"} if wire == "anthropic" else "none"
    assert not model.bind_tools([get_weather], tool_choice=never).invoke("Weather in Oslo?").tool_calls
    for method in ("function_calling", "json_schema"):
        reader = model.with_structured_output(Trip, method=method)
        assert reader.invoke("I want 3 nights in Oslo.") == Trip(city="Oslo", nights=3)


@every_wire
@pytest.mark.parametrize(
    ("messages", "tools", "says"),
    [
        (["Hi", ToolMessage("x", tool_call_id="call_1")], [], "before the tool's result"),
        (["Hi", ASKS, "Well?"], [], "one result for each of its calls"),
        (
            ["Hi", ASKS, ToolMessage("x", tool_call_id="other")],
            [],
            "id of the call",
        ),
        (["Hi"], [named("get weather")], "letters, digits"),
    ],
)
def test_every_provider_refuses(wire, messages, tools, says):
    with pytest.raises(ModelInvalidRequestError, match=says):
        practice_model(wire=wire).bind_tools(tools).invoke(messages)


@every_wire
@pytest.mark.parametrize(
    ("tools", "refused_by"),
    [
        ([named("same"), named("same")], {"anthropic"}),
        ([named(f"tool_{number}") for number in range(129)], {"chat", "responses"}),
        (
            [{"type": "function", "function": named("open")["function"] | {"strict": True}}],
            {"chat", "responses"},
        ),
    ],
    ids=["duplicates", "too many", "strict but open"],
)
def test_each_provider_has_rules_of_its_own(wire, tools, refused_by):
    model = practice_model(wire=wire).bind_tools(tools)
    if wire in refused_by:
        with pytest.raises(ModelInvalidRequestError, match="To mend it"):
            model.invoke("Hello")
    else:
        assert model.invoke("Hello").text


def test_practice_options_suit_every_client_whatever_the_environment_says(monkeypatch, caplog):
    for name in ("OPENAI_API_BASE", "OPENAI_PROXY", "ANTHROPIC_API_URL", "HTTP_PROXY"):
        monkeypatch.setenv(name, "http://127.0.0.1:9")
    for provider in ("openai", "anthropic"):
        model = init_chat_model(f"{provider}:any-name", **practice_options(provider))
        assert model.invoke("Hello").text == asyncio.run(model.ainvoke("Hello")).text != ""
    assert openai.OpenAI(**practice_options()).chat.completions.create(model="x", messages=HELLO).choices
    assert not caplog.records


FIELDS = st.sampled_from(
    [
        "model",
        "messages",
        "input",
        "tools",
        "tool_choice",
        "role",
        "content",
        "type",
        "name",
        "user",
        "function",
    ]
)
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | FIELDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner, max_size=4),
    max_leaves=10,
)


@given(st.sampled_from(list(SDK_TYPES)), st.dictionaries(FIELDS, ANY_JSON, max_size=2))
def test_any_request_gets_a_reply_or_a_400(path, changes):
    assert post(path, SDK_TYPES[path][0] | {"model": "x"} | changes).status_code in (200, 400)
