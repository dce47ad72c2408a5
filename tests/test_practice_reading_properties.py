"""No valid schema and no text crashes the practice model."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from toolcourse.practice.conversation import Call, Message, Request, Tool
from toolcourse.practice.core import respond

FIELDS = "a b city order_id query text day to items expression rate x1 x2 é a.b hour month year days size_cm"
NAMES = st.sampled_from([*FIELDS.split(), ""])
PIECES = """add get weather order cancel and then if so it its , . ? : " ' “ ” ( ) [ ] { } + - * / % $ ^ 0 7 -2.5 007
    1e99 1,000 two hundred million minus times squared Oslo New in from to for AB-12 a@b.org 2031-02-30 tomorrow
    Friday 3pm 99:99 [1,2] ["a"] {"a":1} not on ² ٣ Error: did you mean at most 5 YYYY-MM-DD one of a b city
    half an hour km 3/4 10^99 x 2d20 third June 31 0004 next week unlock is don't kW µF kilos 2.5x^2 = both"""
TEXTS = st.text(max_size=30) | st.lists(st.sampled_from(PIECES.split()), max_size=16).map(" ".join)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXTS
DATA = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner), max_leaves=4
)
TYPES = st.sampled_from(["string", "integer", "number", "boolean", "null", "object", "array"])
KEYWORDS = {
    "type": TYPES | st.lists(TYPES, min_size=1, max_size=2, unique=True),
    "description": TEXTS,
    "default": DATA,
    "examples": st.lists(DATA, max_size=2),
    "minimum": st.integers(),
    "maximum": st.integers(),
    "format": st.sampled_from(["date", "date-time", "email"]),
    "pattern": st.sampled_from([r"^AB-\d+$", r"\p{L}"]),
}
LEAVES = st.one_of(
    st.fixed_dictionaries({}, optional=KEYWORDS),
    st.fixed_dictionaries({"type": TYPES}),
    st.fixed_dictionaries({"enum": st.lists(DATA, min_size=1, max_size=3)}),
    st.sampled_from([True, False, {"$ref": "#"}, {"$ref": "#/$defs/node"}, {"const": 7}]),
)


def objects(inner):
    return st.builds(
        lambda fields, count: {"type": "object", "properties": fields, "required": list(fields)[:count]},
        st.dictionaries(NAMES, inner, max_size=4),
        st.integers(0, 4),
    )


def containers(inner):
    choices = st.dictionaries(
        st.sampled_from(["anyOf", "oneOf", "allOf"]), st.lists(inner, min_size=1, max_size=2)
    )
    return objects(inner) | choices | st.fixed_dictionaries({"type": st.just("array"), "items": inner})


NODES = st.recursive(LEAVES, containers, max_leaves=4)
SCHEMAS = st.builds(lambda root, node: root | {"$defs": {"node": node}}, objects(NODES), NODES)
TOOL_NAMES = st.sampled_from(["add", "get_weather", "cancel_order", "Answer", "_"])
TOOLS = st.lists(st.builds(Tool, TOOL_NAMES, TEXTS, SCHEMAS), max_size=3, unique_by=lambda tool: tool.name)
CALLS = st.builds(Call, TOOL_NAMES, st.dictionaries(NAMES, DATA, max_size=3) | TEXTS)
EXCHANGES = st.lists(st.tuples(CALLS, TEXTS | DATA.map(json.dumps)), max_size=2)


@settings(max_examples=80)
@given(TOOLS, st.lists(st.tuples(TEXTS, EXCHANGES), max_size=2), st.sampled_from(["auto", "required"]))
def test_any_request_gets_a_reply(tools, turns, tool_choice):
    messages = []
    for question, exchanges in turns:
        messages.append(Message("user", question))
        for call, result in exchanges:
            messages += [Message("assistant", calls=(call,)), Message("tool", result)]
    reply = respond(Request(tuple(messages), tuple(tools), tool_choice))
    assert reply.reasons and (reply.text or reply.calls)
    assert {call.name for call in reply.calls} <= {tool.name for tool in tools}
    json.dumps([call.arguments for call in reply.calls], allow_nan=False)


@settings(max_examples=80)
@given(SCHEMAS, TEXTS)
def test_structured_output_has_every_required_field(schema, text):
    reply = respond(Request((Message("user", text),), response_schema=schema))
    assert set(schema["required"]) <= set(json.loads(reply.text)) <= set(schema["properties"])


@given(st.integers(), st.integers())
def test_numbers_arrive_unchanged(a, b):
    number = {"type": "integer"}
    tool = Tool("multiply", "Multiply.", {"properties": {"a": number, "b": number}, "required": ["a", "b"]})
    reply = respond(Request((Message("user", f"What is {a} times {b}?"),), (tool,)))
    assert reply.calls == (Call("multiply", {"a": a, "b": b}),)


def test_a_request_after_100_kilobytes_of_text_is_still_read():
    tool = Tool(
        "get_weather", "Get the weather.", {"properties": {"city": {"type": "string"}}, "required": ["city"]}
    )
    text = "some idle chatter. " * 5500 + "What is the weather in Oslo?"
    assert respond(Request((Message("user", text),), (tool,))).calls == (
        Call("get_weather", {"city": "Oslo"}),
    )
