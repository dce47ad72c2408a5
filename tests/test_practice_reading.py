"""What the practice model makes of tools and questions that it has never seen."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from datetime import date, timedelta
from typing import Annotated, Literal

import pytest
from langchain.agents import create_agent
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.tools import tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel, Field

from toolcourse import practice_model
from toolcourse.practice.conversation import Call, Message, Request, Tool
from toolcourse.practice.core import respond


@tool
def add(a: float, b: float):
    """Add two numbers."""
    return a + b


@tool
def subtract(a: float, b: float):
    """Subtract b from a."""
    return a - b


@tool
def multiply(a: float, b: float):
    """Multiply two numbers."""
    return a * b


@tool
def get_time(city: str):
    """Get the current time in a city."""
    return "12:00"


@tool
def get_weather(city: str, unit: Literal["celsius", "fahrenheit"] = "celsius"):
    """Get the weather in a city."""
    return f"Sunny in {city}"


@tool
def count_words(text: str):
    """Count the words in a text."""
    return len(text.split())


@tool
def get_parcel(parcel_id: str):
    """Look up a parcel by its ID, such as AB-1234. Not for insurance claims."""
    return {"parcel_id": parcel_id, "status": "sent", "address": {"city": "Bergen"}}


@tool
def cancel_parcel(parcel_id: str):
    """Cancel a parcel that has not shipped."""
    return "Cancelled."


@tool
def get_member(member_id: int):
    """Look up a member."""
    return "Ada Berg lives in Tromsø."


@tool
def average(values: list[float], rounded: bool = False):
    """Return the average of some values."""
    return sum(values) / len(values)


@tool
def book_sauna(day: date):
    """Book the sauna."""
    return "Booked."


@tool
def apply_discount(price: float, percent: Annotated[int, Field(le=50)]):
    """Apply a discount to a price."""
    return price * (100 - percent) / 100


class Line(BaseModel):
    sku: str
    quantity: int


class Address(BaseModel):
    city: str
    postcode: str | None = None


@tool
def send_crate(lines: list[Line], address: Address):
    """Send a crate of goods."""
    return "Sent."


TOOLS = [add, subtract, multiply, get_time, get_weather, count_words, get_parcel, cancel_parcel, get_member]
TOOLS += [average, book_sauna, apply_discount, send_crate]
SPECS = tuple(Tool(**convert_to_openai_tool(each)["function"]) for each in TOOLS)


def spec(name, description, /, **types):
    properties = {key: kind if isinstance(kind, dict) else {"type": kind} for key, kind in types.items()}
    return Tool(name, description, {"type": "object", "properties": properties, "required": list(types)})


def ask(question, tools=SPECS, **options):
    return respond(Request((Message("user", question),), tuple(tools), **options))


def written(calls):
    return [f"{call.name}({', '.join(map(repr, call.arguments.values()))})" for call in calls]


def converse(*questions, tools=SPECS, result=None, **options):
    """Run the tool loop. Returns every call and the last answer."""

    def run(call):
        return next(each for each in TOOLS if each.name == call.name).invoke(call.arguments)

    messages, calls = [], []
    for question in questions:
        messages.append(Message("user", question))
        while (reply := respond(Request(tuple(messages), tuple(tools), **options))).calls:
            for call in reply.calls:
                calls.append(replace(call, id=str(len(calls))))
                output = (result or run)(call)
                text = output if isinstance(output, str) else json.dumps(output)
                messages += [
                    Message("assistant", calls=(calls[-1],)),
                    Message("tool", text, call_id=calls[-1].id),
                ]
            assert len(calls) < 10
        messages.append(Message("assistant", reply.text))
    return written(calls), reply.text


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is 6 times -7?", ["multiply(6, -7)"]),
        ("12x7", ["multiply(12, 7)"]),
        ("negative three times two hundred and five", ["multiply(-3, 205)"]),
        ("What's forty-two plus 1,000.5?", ["add(42, 1000.5)"]),
        ("Subtract 2 from 9", ["subtract(9, 2)"]),
        ("10 minus 4", ["subtract(10, 4)"]),
        ("What time is it in Rio de Janeiro?", ["get_time('Rio de Janeiro')"]),
        ("weather in new york in fahrenheit", ["get_weather('new york', 'fahrenheit')"]),
        ("Weather in Oslo, Lima and Rome?", [f"get_weather('{city}')" for city in ("Oslo", "Lima", "Rome")]),
        ("The time and the weather in Oslo", ["get_time('Oslo')", "get_weather('Oslo')"]),
        ("What is 2 times 3, and what is the time in Rome?", ["multiply(2, 3)", "get_time('Rome')"]),
        ("Count the words in this: add one, and stop", ["count_words('add one, and stop')"]),
        ("Where is parcel AB-0042?", ["get_parcel('AB-0042')"]),
        ("Cancel parcel ab-0042", ["cancel_parcel('AB-0042')"]),
        ("Has parcel AB-0042 shipped?", ["get_parcel('AB-0042')"]),
        ("Don't cancel parcel AB-0042, just look it up", ["get_parcel('AB-0042')"]),
        ("Look up member #17", ["get_member(17)"]),
        ("The rounded average of 1, 2 and 4.5", ["average([1, 2, 4.5], True)"]),
        ("Average of [1, 2], not rounded", ["average([1, 2], False)"]),
        ("Book the sauna for 3rd March 2031", ["book_sauna('2031-03-03')"]),
        ("Apply a 20% discount to $80", ["apply_discount(80, 20)"]),
        ("Apply a 5% discount to $2k", ["apply_discount(2000, 5)"]),
        ("Book the sauna for 2031/03/04", ["book_sauna('2031-03-04')"]),
        ("Add 1 and 2, and add 30 and 40", ["add(1, 2)", "add(30, 40)"]),
        ("Weather in Paris, France?", ["get_weather('Paris')"]),
        ("Why does the weather change?", []),
        ("I have 3 pears. What is 5 plus 6?", ["add(5, 6)"]),
        ("Should I cancel parcel AB-0042?", ["get_parcel('AB-0042')"]),
        ("Who invented the plus sign?", []),
        ("What is the difference between weather and climate?", []),
        ("I love this weather!", []),
        ("What is the weather forecast?", []),
        ("Get me the weather report", []),
        ("Make an insurance claim for parcel AB-0042", []),
    ],
)
def test_calls(question, expected):
    assert written(ask(question).calls) == expected


@pytest.mark.parametrize("quotes", ['""', "''", "“”", "‘’", "«»", "``"])
def test_quoted_text_is_one_value(quotes):
    reply = ask(f"Count the words in {quotes[0]}it's time, add 2 and 3{quotes[1]}")
    assert written(reply.calls) == ['count_words("it\'s time, add 2 and 3")']


def test_ids_in_a_list_stay_with_their_tool():
    track = spec("track", "Track parcels.", ids={"type": "array", "items": {"type": "string"}})
    assert written(ask("Track AB-11, AB-22 and AB-33", [*SPECS, track]).calls) == [
        "track(['AB-11', 'AB-22', 'AB-33'])"
    ]


@pytest.mark.parametrize("label", ["word", "string", "name"])
def test_a_label_is_not_part_of_the_value(label):
    reverse = spec("reverse", "Reverse a piece of text.", text="string")
    assert written(ask(f"reverse the {label} banana", [reverse]).calls) == ["reverse('banana')"]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Stack 4 crates at height 2 and 7 crates at height 3.", [(4, 2), (7, 3)]),
        ("Stack 4 crates at height 2. Then do the same at height 5.", [(4, 2), (4, 5)]),
        ("The height is 2. Stack 4 crates, and then stack 9 crates.", [(4, 2), (9, 2)]),
        ("Stack 4, 7 and 9 crates at heights 1, 2 and 3 respectively.", [(4, 1), (7, 2), (9, 3)]),
        (
            "Stack two piles. One has height 2 and 4 crates. The other has 7 crates and height 3.",
            [(4, 2), (7, 3)],
        ),
    ],
)
def test_several_calls_with_several_values(question, expected):
    stack = spec("stack", "Stack a pile.", crates="integer", height="integer")
    assert written(ask(question, [stack]).calls) == [f"stack{values}" for values in expected]


def test_two_lists_make_every_pair():
    rainfall = spec("get_rainfall", "Get the rainfall.", city="string", year="integer")
    calls = ask("Get the rainfall in Bergen and Turin in 2019 and 2021.", [rainfall]).calls
    assert written(calls) == [f"get_rainfall('{c}', {y})" for c in ("Bergen", "Turin") for y in (2019, 2021)]


@pytest.mark.parametrize(("said", "days"), [("3 days", 3), ("2 weeks", 14), ("two weeks", 14)])
def test_a_span_of_time_is_given_in_the_slots_unit(said, days):
    loan = spec("extend_loan", "Extend the loan.", days="integer")
    assert written(ask(f"Extend the loan by {said}.", [loan]).calls) == [f"extend_loan({days})"]


@pytest.mark.parametrize("code", ["12B", "7/41", "N-5"])
def test_an_id_is_not_cut_short(code):
    locker = spec("open_locker", "Open a locker.", locker_id="string")
    assert written(ask(f"Open locker {code}.", [locker]).calls) == [f"open_locker('{code}')"]


@pytest.mark.parametrize("question", ["wether in oslo", "weathr in oslo"])
def test_a_mistyped_word_still_matches(question):
    assert written(ask(question).calls) == ["get_weather('oslo')"]


def test_an_enquiry_does_not_run_a_tool_that_acts():
    reset = spec("reset_scoreboard", "Reset the scoreboard.")
    assert not ask("Show the scoreboard", [reset]).calls
    assert written(ask("Reset the scoreboard", [reset]).calls) == ["reset_scoreboard()"]


def test_nested_objects():
    (call,) = ask("Send a crate with 2 of TB-100 and 1 of HL-200 to Oslo, postcode 0150").calls
    assert call.arguments == {
        "lines": [{"sku": "TB-100", "quantity": 2}, {"sku": "HL-200", "quantity": 1}],
        "address": {"city": "Oslo", "postcode": "0150"},
    }


def test_a_relative_date():
    assert ask("Book the sauna tomorrow").calls[0].arguments == {"day": str(date.today() + timedelta(1))}


def test_argument_descriptions_decide_which_number_goes_where():
    x, y = (
        {"type": "integer", "description": text} for text in ("The number of adults.", "The number of dogs.")
    )
    assert written(ask("Quote for 1 dog and 4 adults", [spec("quote", "Quote a stay.", x=x, y=y)]).calls) == [
        "quote(4, 1)"
    ]


def test_a_vague_tool_fails_and_a_heap_of_keywords_loses():
    question = "What does the Trail Helmet cost in euros?"
    assert not ask(question, [spec("tool1", "Gets stuff.", x="string")]).calls
    heap = spec("a", "cost price euros helmet trail stock order refund", x="string")
    clear = spec("b", "Return the cost of a product in euros.", x="string")
    assert written(ask(question, [heap, clear]).calls) == ["b('Trail Helmet')"]


@pytest.mark.parametrize(
    "warning",
    [
        "Not for refunds.",
        "Do not use it for refunds.",
        "For refunds, use other_tool.",
        "It does much but not its refunds.",
        "(No refunds)",
    ],
)
def test_a_description_can_rule_a_tool_out(warning):
    plain = spec("first", "Handle an order.", order_id="integer")
    other = replace(plain, name="second")
    warned = replace(plain, description=f"{plain.description} {warning}")
    assert ask("Refund order 7", [plain, other]).calls[0].name == "first"
    reply = ask("Refund order 7", [warned, other])
    assert reply.calls[0].name == "second"
    assert "Passed over `first`: its description rules out 'Refund'." in reply.reasons


@pytest.mark.parametrize(
    ("reply", "lack"),
    [
        (lambda: ask("Do I need an umbrella?"), "no description mentions 'umbrella'"),
        (lambda: ask("What's the weather?"), "I need `city`"),
        (lambda: ask("What's the weather today?"), "I need `city`"),
        (lambda: ask("What's the weather in Oslo?", []), "no tools"),
        (lambda: ask("What's the weather in Oslo?", tool_choice="none"), "tool_choice"),
    ],
)
def test_it_says_what_it_is_and_what_it_lacked(reply, lack):
    assert not reply().calls
    assert "practice model" in reply().text and lack in reply().text


def test_reasons():
    assert ask("Weather in Oslo?").reasons == [
        "Chose `get_weather`: it matches 'Weather'.",
        "`city` = \"Oslo\": from the question, beside 'in'.",
    ]


def test_tool_choice():
    assert written(ask("Weather in Oslo?", forced_tool="get_time").calls) == ["get_time('Oslo')"]
    forced = ask("Hello", tool_choice="required")
    assert len(forced.calls) == 1 and "placeholder" in forced.reasons[1]
    assert written(ask("Time in Oslo and Lima?", parallel_calls=False).calls) == ["get_time('Oslo')"]
    assert converse("Time in Oslo and Lima?", parallel_calls=False)[0] == [
        "get_time('Oslo')",
        "get_time('Lima')",
    ]


@pytest.mark.parametrize(
    ("questions", "last_call"),
    [
        (["Weather in Paris in fahrenheit?", "and in Oslo?"], "get_weather('Oslo', 'fahrenheit')"),
        (["Weather in Paris?", "What time is it there?"], "get_time('Paris')"),
        (["Weather in Paris?", "And what is the capital of Peru?"], "get_weather('Paris')"),
        (["What's the weather in fahrenheit?", "Lima"], "get_weather('Lima', 'fahrenheit')"),
        (["Apply a discount", "The price is 80", "10%"], "apply_discount(80, 10)"),
        (["Look up parcel AB-1000, then get the weather in its city"], "get_weather('Bergen')"),
        (["Look up member 4, then tell me the time there"], "get_time('Tromsø')"),
        (["What's the weather where parcel AB-1000 is going?"], "get_weather('Bergen')"),
        (["Add 3 and 4, then subtract 2 from the result"], "subtract(7, 2)"),
        (["What is 3 plus 4 times 5?"], "add(3, 20)"),
        (["What is (3 + 4) * 5?"], "multiply(7, 5)"),
        (["Add 1, 2 and 4"], "add(3, 4)"),
        (["Look up parcel AB-1000, and if it is late, cancel it"], "get_parcel('AB-1000')"),
    ],
)
def test_conversations(questions, last_call):
    assert converse(*questions)[0][-1] == last_call


def test_the_answer_quotes_every_result():
    assert converse("Weather and time in Oslo?")[1] == (
        "`get_weather` returned: Sunny in Oslo\n`get_time` returned: 12:00"
    )


def test_it_repairs_a_call_that_pydantic_refused_and_says_so():
    agent = create_agent(practice_model(), [apply_discount])
    messages = agent.invoke({"messages": ["Apply an 80% discount to $200"]})["messages"]
    assert messages[3].tool_calls[0]["args"] == {"price": 200, "percent": 50}
    assert messages[-1].text == (
        "`apply_discount` returned: 100.0\nI changed `percent` from 80 to 50, as the error advised."
    )


def test_the_answer_leaves_out_an_error_that_was_made_good():
    messages = (
        Message("user", "Weather in Oslo?"),
        Message("assistant", calls=(Call("get_weather", {"city": "weather"}, "1"),)),
        Message("tool", "Error: unknown city.", call_id="1"),
        Message("assistant", calls=(Call("get_weather", {"city": "Oslo"}, "2"),)),
        Message("tool", "Rain", call_id="2"),
    )
    assert respond(Request(messages, SPECS)).text == "`get_weather` returned: Rain"


def test_the_answer_keeps_an_error_when_only_another_call_worked():
    def result(call):
        return "Rain" if call.arguments["city"] == "Oslo" else "Error: unknown city."

    _, answer = converse("Weather in Atlantis and Oslo?", result=result, parallel_calls=False)
    assert answer == "`get_weather` returned: Error: unknown city.\n`get_weather` returned: Rain"


def test_a_structured_answer_takes_an_option_from_a_short_result():
    lookup = spec("get_status", "Get the status of a parcel.", parcel_id="string")
    schema = spec("", "", status={"enum": ["packed", "sent"]}).parameters
    _, answer = converse(
        "Status of parcel AB-1000?",
        tools=[lookup],
        result=lambda _: "AB-1000 is sent.",
        response_schema=schema,
    )
    assert json.loads(answer) == {"status": "sent"}


def test_a_remark_is_not_a_search():
    tools = [spec("search_guide", "Search the guide.", query="string")]
    assert not ask("You are a patient guide.", tools).calls
    assert written(ask("Search the guide for tides", tools).calls) == ["search_guide('tides')"]


@pytest.mark.parametrize(
    ("value", "error", "retry"),
    [
        ("helmit", "No such item. Did you mean 'helmet'?", "helmet"),
        ("Helmets", "Error: unknown item. Valid options: bell, helmet, pump.", "helmet"),
        ("ab1234", "Error: IDs look like AB-1000.", "AB-1234"),
        ("3 March 2031", "Error: write it as DD/MM/YYYY.", "03/03/2031"),
        ("kayak", "Error: unknown item. Valid options: bell, helmet, pump.", None),
        ("1042", "Error: not found. Known items: 1041, 1050.", None),
        ("bell", "Error: the service is down. Try again.", None),
    ],
)
def test_it_tries_again_only_as_the_error_advises(value, error, retry):
    tools = [spec("inspect", "Inspect an item.", item="string")]
    calls, answer = converse(f'Inspect "{value}"', tools=tools, result=lambda call: error)
    assert calls == [f"inspect({each!r})" for each in (value, retry) if each]
    assert error in answer


def test_endless_advice_is_not_followed_for_ever():
    tools = [spec("inspect", "Inspect an item.", item="string")]
    calls, _ = converse(
        'Inspect "bell"', tools=tools, result=lambda c: f"Did you mean '{c.arguments['item']}s'?"
    )
    assert len(calls) == 4


@pytest.mark.parametrize(
    ("call", "result", "expected"),
    [
        (Call("wether", {"city": "Oslo"}), "Error: wether is not a valid tool.", ["get_weather('Oslo')"]),
        (Call("get_weather", '{"city": '), "Error: not JSON.", ["get_weather('Oslo')"]),
        (Call("get_weather", {"city": "Bergen"}), "Rain", []),
        (Call("get_weather", {"city": "Oslo"}), "A person rejected the call.", []),
    ],
)
def test_after_a_call_that_it_did_not_make(call, result, expected):
    messages = (
        Message("user", "Weather in Oslo?"),
        Message("assistant", calls=(call,)),
        Message("tool", result),
    )
    assert written(respond(Request(messages, SPECS)).calls) == expected


class ParcelReport(BaseModel):
    """The status of a parcel."""

    parcel_id: str
    status: Literal["packed", "sent"]
    city: str
    weight: float | None


@pytest.mark.parametrize("strategy", [ProviderStrategy, ToolStrategy])
def test_an_agent_gives_a_structured_answer(strategy):
    agent = create_agent(practice_model(), [get_parcel], response_format=strategy(ParcelReport))
    report = agent.invoke({"messages": ["What is the status of parcel AB-1000?"]})["structured_response"]
    assert report == ParcelReport(parcel_id="AB-1000", status="sent", city="Bergen", weight=None)


@pytest.mark.parametrize("method", ["json_schema", "function_calling"])
def test_structured_output(method):
    class Person(BaseModel):
        name: str
        age: int
        city: str

    model = practice_model().with_structured_output(Person, method=method)
    assert model.invoke("Ada Berg is 34 and lives in Oslo.") == Person(name="Ada Berg", age=34, city="Oslo")


def test_replies_do_not_depend_on_the_hash_seed():
    question = "Weather and time in Oslo and Lima, then apply a 10% discount to $80"
    request = Request((Message("user", question),), SPECS)
    program = (
        "from toolcourse.practice.conversation import *; from toolcourse.practice.core import respond;"
        "import sys; print(ascii(respond(eval(sys.stdin.read()))))"
    )
    for seed in "12":
        env = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output(
            [sys.executable, "-c", program], input=ascii(request), text=True, env=env
        )
        assert printed.strip() == ascii(respond(request))
