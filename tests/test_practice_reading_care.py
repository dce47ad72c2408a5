"""A wrong call is worse than a refusal: what the practice model declines to do, and why it says it did."""

from datetime import date

import pytest
from test_practice_reading import ask, converse, spec, written

LOCK = spec("lock_gate", "Lock a gate.", gate="string")
CLOSE = spec("close_case", "Close a case.", case_id="string")
HAND = spec("assign_case", "Assign a case to a colleague.", case_id="string", colleague="string")
FIND = spec("search_cases", "Search cases by keyword.", query="string", status={"enum": ["open", "closed"]})
TIDES = spec("get_tides", "Get the tides for a port.", port="string")
DATE = {"type": "string", "format": "date"}


@pytest.mark.parametrize(
    ("tool", "question", "reason"),
    [
        (LOCK, "Unlock the north gate", "opposite"),
        (LOCK, "Is the north gate locked?", "only ask a question"),
        (LOCK, "Did I lock the north gate?", "only ask a question"),
        (LOCK, "Don't lock the north gate", "you said not to"),
        (CLOSE, "Has case K-17 been closed?", "only ask a question"),
        (spec("turn_on_fan", "Start the fan.", room="string"), "Turn off the fan in the attic", "opposite"),
        (spec("check_out", "Check out of a room.", room="integer"), "Check in to room 12", "opposite"),
    ],
)
def test_to_mention_an_action_is_not_to_ask_for_it(tool, question, reason):
    reply = ask(question, [tool])
    assert not reply.calls
    assert f"`{tool.name}`" in reply.text and reason in reply.text


def test_a_question_may_end_in_a_request():
    assert written(ask("Is it late? Lock the north gate.", [LOCK]).calls) == ["lock_gate('north')"]


def test_a_tool_that_acts_is_not_run_to_feed_another():
    assert not any(call.name == "close_case" for call in ask("Is case K-17 closed?", [CLOSE, FIND]).calls)


@pytest.mark.parametrize("chatter", ["Ugh,", "Sorry,", "Honestly,", "Quick question:", "Excuse me,"])
def test_chatter_is_no_value(chatter):
    assert "I need `port`" in ask(f"{chatter} what are the tides?", [TIDES]).text
    assert written(ask(f"{chatter} what are the tides in Cork?", [TIDES]).calls) == ["get_tides('Cork')"]


def test_another_verb_is_no_value():
    assert not ask("Reopen case K-17", [HAND, CLOSE]).calls


@pytest.mark.parametrize("question", ["Tides for cork?", "tides for cork", "Cork tides?"])
def test_capitals_may_be_missing_or_first(question):
    assert ask(question, [TIDES]).calls[0].arguments["port"].lower() == "cork"


@pytest.mark.parametrize(
    "later", ["Gives news of a trunk.", "Use it when a traveller asks for news of a trunk."]
)
def test_a_later_sentence_counts(later):
    tool = spec(
        "get_status", f"Look up the status of a booking, such as LT-100. {later}", booking_id="string"
    )
    assert "I need `booking_id`" in ask("Any news of my trunk?", [tool]).text


@pytest.mark.parametrize("value", ["Port Talbot", "Great Yarmouth", "St Ives"])
def test_a_supplied_value_arrives_whole(value):
    tool = spec("get_tides", "Get the tides.", harbour="string")
    assert converse("Get the tides", value, tools=[tool], result=lambda _: "High")[0] == [
        f"get_tides({value!r})"
    ]


@pytest.mark.parametrize("reply", ["never mind", "Forget it.", "No thanks", "cancel"])
def test_a_withdrawn_request_is_no_value(reply):
    assert converse("Lock a gate", reply, tools=[LOCK])[0] == []


@pytest.mark.parametrize(
    ("questions", "last_call"),
    [
        (["Search open cases for timeout"], "search_cases('timeout', 'open')"),
        (["Search closed cases for timeout"], "search_cases('timeout', 'closed')"),
        (["Search open cases for timeout", "and closed ones?"], "search_cases('timeout', 'closed')"),
        (["Assign case K-17 to Mina", "Now close it"], "close_case('K-17')"),
    ],
)
def test_options_and_receipts_are_not_free_text(questions, last_call):
    assert converse(*questions, tools=[CLOSE, HAND, FIND], result=lambda _: "Assigned.")[0][-1] == last_call


def test_an_address_that_was_looked_up_is_the_recipient():
    find = spec("find_contact", "Find a contact.", name="string")
    send = spec("send_email", "Send an email.", to="string", subject="string")
    question = 'Find the contact Mina and send her an email with the subject "Tea"'
    calls, _ = converse(question, tools=[find, send], result=lambda _: {"email": "mina@example.com"})
    assert calls[-1] == "send_email('mina@example.com', 'Tea')"


@pytest.mark.parametrize(
    ("types", "said", "expected"),
    [
        ({"minutes": "integer"}, "half an hour", [30]),
        ({"minutes": "integer"}, "an hour and a half", [90]),
        ({"minutes": "number"}, "90 seconds", [1.5]),
        ({"minutes": "integer"}, "90 seconds", None),
        ({"days": "integer"}, "the next week", [7]),
        ({"days": "integer"}, "5 June", None),
        ({"days_per_week": "integer"}, "5 days per week", [5]),
        ({"months": "integer"}, "3 years", [36]),
        ({"height_cm": "number"}, "1.72 m", [172]),
        ({"millilitres": "integer"}, "2 litres", [2000]),
        ({"cups": "number"}, "3/4 cup", [0.75]),
        ({"charge": "number"}, "1.6 x 10^-19", [1.6e-19]),
        ({"hour": "integer", "minute": "integer"}, "6:45 pm", [18, 45]),
        ({"day": "integer", "month": "integer"}, "March 22", [22, 3]),
        ({"count": "integer", "sides": "integer"}, "2d20", [2, 20]),
        ({"grade": "integer"}, "the fourth grade", [4]),
        ({"day": DATE}, "June 5", [f"{date.today().year}-06-05"]),
        ({"start": DATE, "end": DATE}, "5 June to 9 June 2031", ["2031-06-05", "2031-06-09"]),
    ],
)
def test_an_amount_arrives_in_the_slots_unit_or_not_at_all(types, said, expected):
    calls = ask(
        f"Prepare the widget for {said}", [spec("prepare_widget", "Prepare the widget.", **types)]
    ).calls
    assert [list(call.arguments.values()) for call in calls] == ([expected] if expected else [])


def test_which_way_a_conversion_goes():
    tools = [
        spec("km_to_miles", "Convert kilometres to miles.", km="number"),
        spec("miles_to_km", "Convert miles to kilometres.", miles="number"),
    ]
    assert written(ask("How many kilometres is 13 miles?", tools).calls) == ["miles_to_km(13)"]


def test_a_sum_inside_a_division():
    tools = [spec(name, f"{name} a and b.", a="number", b="number") for name in ("add", "divide")]
    calls, _ = converse("Divide the sum of 8 and 4 by 3", tools=tools, result=lambda _: "12")
    assert calls == ["add(8, 4)", "divide(12, 3)"]


def test_a_list_of_options_is_one_call():
    facts = {"type": "array", "items": {"enum": ["depth", "area"]}}
    lake = spec("get_lake", "Get facts on a lake.", name="string", facts=facts)
    assert written(ask("Get the depth and area of the lake Ladoga", [lake]).calls) == [
        "get_lake('Ladoga', ['depth', 'area'])"
    ]


def test_a_refusal_does_not_deny_a_word_that_a_description_holds():
    reply = ask("Prune the rose", [spec("water", "Water a plant. Not for pruning.", plant="string")])
    assert "'Prune'" not in reply.text
    assert "Passed over `water`: its description rules out 'Prune'." in reply.reasons
