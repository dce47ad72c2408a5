import io
import json
import re
from html.parser import HTMLParser
from types import SimpleNamespace
from typing import Annotated, Literal

import IPython
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import ToolException, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from openai.types.chat import ChatCompletionMessage
from pydantic import BaseModel, Field

from toolcourse import practice_model, show
from toolcourse.errors import CourseError
from toolcourse.models import reasons_for


class Page(HTMLParser):
    """What `show` hands to a notebook, and how that reads with no styles."""

    def __init__(self, subject):
        super().__init__()
        bundles = []
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(IPython, "get_ipython", SimpleNamespace)
            patch.setattr(IPython.display, "display", lambda bundle, raw: bundles.append(bundle))
            assert show(subject) is None
        (bundle,) = bundles
        self.html, self.text = bundle["text/html"], bundle["text/plain"]
        self.tags, self.runs, self.rows = [], [], []
        self.feed(self.html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")

    def handle_data(self, data):
        self.runs.append(data)
        if self.rows and self.rows[-1]:
            self.rows[-1][-1] += data

    def lane(self, title):
        column = self.rows[0].index(title)
        return [row[column] for row in self.rows[1:] if row[column]]


class Seed(BaseModel):
    """A packet of seeds."""

    packets: int = Field(1, ge=1, le=9, description="How many")


@tool
def sow(bed: Annotated[str, "The bed"], seeds: list[Seed], depth: Literal["low", "deep"] | None = None):
    """Sow seeds in a bed."""


@tool
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def asks(*ids):
    return AIMessage("", tool_calls=[{"name": f"tool_{i}", "args": {"n": 1}, "id": i} for i in ids])


def result(call_id, text="done", **more):
    return ToolMessage(text, tool_call_id=call_id, **more)


def test_a_tool_is_drawn_as_the_model_receives_it():
    page = Page(sow)
    assert page.text.splitlines() == [
        "Tool: sow",
        "  Sow seeds in a bed.",
        "  - bed (string; required): The bed",
        "  - seeds (array of object; required)",
        "  - seeds[].packets (integer, at least 1, at most 9; default 1): How many",
        '  - depth (one of "low", "deep" or null; default null)',
    ]
    assert page.lane("Argument") == ["bed", "seeds", "seeds[].packets", "depth"]
    assert json.loads(page.runs[-1]) == convert_to_openai_tool(sow)


def test_every_form_of_a_tool_is_drawn_alike():
    definition = convert_to_openai_tool(add)
    forms = [add, add.func, [add], {"add": add}, definition, definition["function"]]
    assert len({Page(form).text for form in forms}) == 1
    assert Page([Seed, add]).text.count("Tool: ") == 2


def test_the_model_asks_and_your_code_runs():
    page = Page([SystemMessage("Be kind"), HumanMessage("Hi"), asks("a", "b"), result("b"), result("a", "7")])
    assert page.lane("Person") == ["saysHi"]
    assert page.lane("Model") == ["asks for [a]tool_a(n=1)", "asks for [b]tool_b(n=1)"]
    assert page.lane("Your code")[1:] == ["runs tool_bsends back [b]", "runs tool_asends back [a]"]
    assert page.lane("Tools") == ["returnsdone", "returns7"]
    assert "✗" not in page.text


@pytest.mark.parametrize(
    ("messages", "mark"),
    [
        ([asks("a"), HumanMessage("Well?")], "✗ left unanswered"),
        ([asks("a")], "no result yet"),
        ([result("a")], "✗ no earlier call has this id"),
        ([asks("a"), result("a"), result("a")], "✗ this call already has a result"),
        ([asks("a"), HumanMessage("Well?"), result("a")], "✗ too late"),
        ([asks("a"), result("a", status="error")], "✗ sends back an error"),
        ([asks("a"), result("a", artifact=[])], "artifact (list), not sent to the model"),
        ([AIMessage("", invalid_tool_calls=[{"name": "add", "args": "{", "id": "a"}])], "not a valid JSON"),
    ],
)
def test_trouble_is_marked_in_words(messages, mark):
    page = Page(messages)
    assert mark in page.text and mark in page.html


def test_an_id_may_be_used_again_in_a_later_round():
    assert "✗" not in Page([asks("a"), result("a"), asks("a"), result("a")]).text


@pytest.mark.parametrize(("name", "runs"), [("fail", 1), ("invented", 0)])
def test_an_error_is_drawn_neither_as_a_run_nor_as_none(name, runs):
    ran = []

    @tool
    def fail() -> str:
        """Fail."""
        ran.append(True)
        raise ToolException("It broke.")

    fail.handle_tool_error = True
    agent = create_agent(practice_model([{"name": name, "args": {}}, "Sorry."]), [fail])
    page = Page(agent.invoke({"messages": [("user", "Go")]}))
    assert len(ran) == runs
    assert page.lane("Tools") == ["the tool failed, or was never run"]
    assert "failed, or was never run" in page.text and "runs" not in page.text


def test_a_malformed_call_reaches_no_tool():
    reply = AIMessage("", invalid_tool_calls=[{"name": "add", "args": "{", "id": "a"}])
    assert Page([reply, result("a", status="error")]).lane("Tools") == []


def test_an_id_is_kept_on_one_line_unless_it_is_long():
    long = "1b9d6bcd-7bfd-4b2d-9b5d-ab8dfbbd4bed"
    page = Page([asks("PX-7001"), result("PX-7001", f"BK-1001 on 2026-05-04: {long}")])
    whole = set(re.findall(r'nowrap">(.*?)<', page.html))
    assert whole == {"PX-7001", "tool_PX-7001", "BK-1001", "2026-05-04"}


def test_openai_messages_are_drawn_like_langchains():
    call = {"id": "a", "type": "function", "function": {"name": "tool_a", "arguments": '{"n": 1}'}}
    reply = {"role": "assistant", "content": None, "tool_calls": [call]}
    answer = {"role": "tool", "tool_call_id": "a", "content": "done"}
    expected = Page([HumanMessage("Hi"), asks("a"), result("a")]).html
    assert Page([{"role": "user", "content": "Hi"}, reply, answer]).html == expected
    assert Page([("user", "Hi"), ChatCompletionMessage(**reply), answer]).html == expected
    call["function"]["arguments"] = '{"n": '
    assert "not a valid JSON" in Page([reply]).text


def test_an_agents_result_is_drawn_the_same_every_time():
    agents = [create_agent(practice_model(), [add]) for _ in range(2)]
    first, second = (Page(agent.invoke({"messages": [("user", "Add 2 and 3")]})) for agent in agents)
    assert first.lane("Tools") == ["returns5"]
    assert first.html == second.html


def test_a_reply_comes_with_its_reasons():
    reply = practice_model().bind_tools([add]).invoke("Add 2 and 3")
    text = Page(reply).text
    assert "add(a=2, b=3)" in text
    assert reasons_for(reply) and all(reason in text for reason in reasons_for(reply))
    assert "Why" not in Page(AIMessage("Hello")).text


@pytest.mark.parametrize("wire", ["chat", "responses", "anthropic"])
def test_a_reply_that_was_cut_off_says_so(wire):
    reply = practice_model([{"text": "Once upon", "cut_off": True}], wire=wire).invoke("A story, please")
    assert "cut off at the token limit" in Page(reply).text


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["<img src=x>", "</pre>", "&lt;", '"', "\x1b", "\ud800", "a"]), min_size=1))
def test_text_stays_text(pieces):
    def pages(text):
        call = AIMessage("", tool_calls=[{"name": text, "args": {text: text}, "id": text}])
        argument = {"description": text, "enum": [text], "default": text, "pattern": text}
        definition = {"name": text, "description": text, "parameters": {"properties": {text: argument}}}
        return Page([HumanMessage(text), call, result(text, text)]), Page(call), Page(definition)

    for page, plain in zip(pages("".join(pieces)), pages("a"), strict=True):
        assert [tag for tag in page.tags if tag != "span"] == plain.tags
        assert b"\x1b" not in (page.html + page.text).encode()


def test_mathjax_finds_no_pair_of_delimiters():
    page = Page([HumanMessage(r"$5 and $6 \(x\)")])
    assert page.lane("Person") == [r"says$5 and $6 \(x\)"]
    assert all(len(run) == 1 for run in page.runs if "$" in run or "\\" in run)


def test_long_text_is_clipped():
    page = Page([asks("a"), result("a", "x" * 100_000)])
    assert "99,400 more characters" in page.text and len(page.html) < 4000


def test_a_long_conversation_keeps_its_ends_and_its_faults():
    messages = [HumanMessage(f"number {n}.") for n in range(1000)]
    messages[500] = result("stray")
    text = Page(messages).text
    assert all(part in text for part in ("number 0.", "400 more", "[stray]", "399 more", "number 999."))
    assert "number 100." not in text


def test_outside_ipython_it_prints_even_without_unicode(monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    monkeypatch.setattr("sys.stdout", pipe)
    show([HumanMessage("Hi")])
    assert b"says: Hi" in pipe.buffer.getvalue()


@pytest.mark.parametrize(
    ("subject", "message"),
    [
        ("Hello", "type str"),
        (None, "type NoneType"),
        ({"price": 3}, "type dict"),
        (add.args, "type dict"),
        (asks("a").tool_calls, "tool call"),
        ([HumanMessage("Hi"), 5], "cannot read 5 as a message"),
        ([{"role": "tool", "content": "5"}], "tool_call_id"),
        ({"name": "add", "parameters": {"properties": ["a"]}}, "not a valid JSON schema"),
    ],
)
def test_anything_else_is_refused_clearly(subject, message):
    with pytest.raises(CourseError, match=message):
        show(subject)
