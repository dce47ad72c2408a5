"""A wrong call is worse than a refusal: what the practice model declines to do, and why it says it did."""

from datetime import date

import pytest
from test_practice_reading import ask, converse, spec, written

LOCK = spec("lock_gate", "Lock a gate.", gate="string")
CLOSE = spec("close_case", "Close a case.", case_id="string")
HAND = spec("assign_case", "Assign a case to a colleague.", case_id="string", colleague="string")
FIND = spec("search_cases", "Search cases by keyword.", query="string", status={"enum": ["open", "closed"]})
TIDES = spec("get_tides", "Get the tides for a port.", port="string")
PRESENCE = spec("mark_presence", "Mark a pupil as present or absent.", pupil="string", present="boolean")
DATE = {"type": "string", "format": "date"}


@pytest.mark.parametrize(
    ("tool", "question", "reason"),
    [
        (LOCK, "Unlock the north gate", "opposite"),
        (LOCK, "Is the north gate locked?", "only ask a question"),
        (LOCK, "Did I lock the north gate?", "only ask a question"),
        (LOCK, "Don't lock the north gate", "you said not to"),
        (
            spec("stash", "Use this when the user wants to stash money.", amount="number"),
            "Did I stash $20?",
            "only ask",
        ),
        (
            spec("return_kayak", "Return a kayak.", kayak_id="string"),
            "When do I return kayak K-17?",
            "only ask",
        ),
        (PRESENCE, "Was Mina absent today?", "only ask a question"),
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
        ({"months": "integer"}, "2000", [2000]),
        ({"period": {"enum": ["last_week", "last_month"]}}, "the last month", ["last_month"]),
        ({"points": {"type": "array", "items": {"type": "array"}}}, "(0, 1) and (2, 3)", [[[0, 1], [2, 3]]]),
        ({"x": "number", "y": "number"}, "(2, 3)", [2, 3]),
        ({"members": {"type": "array", "items": {"type": "integer"}}}, "{2, 5}", [[2, 5]]),
        ({"function": "string"}, "cos(x)", ["cos(x)"]),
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


def test_a_noun_that_opens_a_name_is_no_action():
    tool = spec("book_search", "Search for a book that is in stock.", title="string")
    assert written(ask('Is the book "Emma" in stock?', [tool]).calls) == ["book_search('Emma')"]


def test_a_sum_may_be_asked_as_a_yes_or_no_question():
    assert written(ask("Is 3 plus 4 prime?").calls) == ["add(3, 4)"]


def test_a_forbidden_clause_gives_no_call_and_no_value():
    tools = [spec(f"{verb}_memo", f"{verb} a memo.", title="string") for verb in ("create", "read", "delete")]
    assert written(ask("Don't delete the Rota memo, just read it", tools).calls) == ["read_memo('Rota')"]


@pytest.mark.parametrize(("said", "state"), [("present", True), ("absent", False)])
def test_a_switch_knows_the_opposite_that_its_description_gives(said, state):
    assert written(ask(f"Mark Mina as {said}", [PRESENCE]).calls) == [f"mark_presence('Mina', {state})"]


def test_a_number_that_the_description_holds_is_no_value():
    assert converse("Can you add two numbers?", "8 and 9")[0] == ["add(8, 9)"]


def test_a_number_that_no_slot_wants_stays_in_the_text():
    tool = spec("search_archive", "Search the archive.", query="string")
    assert written(ask("search the archive for apollo 11", [tool]).calls) == ["search_archive('apollo 11')"]


def test_free_text_that_was_asked_for_arrives_whole():
    tool = spec("add_chore", "Add a chore.", task="string")
    calls, _ = converse(
        "Add a chore", "Sweep the stairs and the hall", tools=[tool], result=lambda _: "Added."
    )
    assert calls == ["add_chore('Sweep the stairs and the hall')"]


@pytest.mark.parametrize(
    ("follow_up", "values"), [("What about Bob?", ("Bob", "maths")), ("And in physics?", ("Mina", "physics"))]
)
def test_a_follow_up_replaces_the_value_that_it_resembles(follow_up, values):
    tool = spec("get_grade", "Get a student's grade in a subject.", student="string", subject="string")
    calls, _ = converse("What is Mina's grade in maths?", follow_up, tools=[tool], result=lambda _: "B")
    assert calls[-1] == f"get_grade{values}"


def test_an_id_goes_only_to_the_slot_whose_example_it_resembles():
    ids = {
        name: {"type": "string", "description": f"Such as {name[0].upper()}-55."}
        for name in ("kayak_id", "member_id")
    }
    tools = [
        spec("hire_kayak", "Hire a kayak.", **ids),
        spec("get_dues", "Get the dues.", member_id=ids["member_id"]),
    ]
    assert converse("Hire K-30", "M-12", tools=tools, result=lambda _: "Done.")[0] == [
        "hire_kayak('K-30', 'M-12')"
    ]


def test_a_name_is_looked_up_and_not_sent_as_an_id():
    find = spec("find_rower", "Find a rower by name. Returns the rower ID.", name="string")
    dues = spec("get_dues", "Get the dues of a rower, such as R-100.", rower_id="string")
    calls, _ = converse("Get the dues of Ann Lee", tools=[find, dues], result=lambda _: {"rower_id": "R-107"})
    assert calls == ["find_rower('Ann Lee')", "get_dues('R-107')"]


def test_a_second_request_that_lacks_a_value_is_not_dropped():
    read = spec("read_file", "Read a file and return its contents.", path="string")
    write = spec("write_file", "Write text to a file.", path="string", text="string")
    question = "Read a.txt and write its contents to b.txt"
    calls, answer = converse(question, tools=[read, write], result=lambda _: "One line, and another.")
    assert calls == ["read_file('a.txt')"] and "I need `text`" in answer


def test_it_shows_the_options_of_a_value_that_it_lacks():
    rota = spec("get_rota", "Get the rota.", shift={"enum": ["early", "late"]})
    assert '`shift` can be "early" or "late".' in ask("Get the rota", [rota]).reasons


def test_one_example_does_not_keep_an_id_from_another_slot():
    move = spec(
        "move_stock",
        "Move stock.",
        source={"type": "string", "description": "Such as BIN-10."},
        target="string",
    )
    assert written(ask("Move stock from BIN-11 to BIN-12", [move]).calls) == [
        "move_stock('BIN-11', 'BIN-12')"
    ]


def test_a_reason_does_not_misquote_the_question():
    reply = ask("Set a timer for half an hour", [spec("set_timer", "Set a timer.", minutes="integer")])
    assert reply.reasons[1] == "`minutes` = 30: from the question (read as 0.5 hour)."
