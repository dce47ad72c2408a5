"""The small tools that people write first, and the ways in which they talk to them."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_practice_reading import add, ask, converse, spec, subtract, written

from toolcourse.practice.conversation import Tool


def optional(tool, *names):
    required = [name for name in tool.parameters["required"] if name not in names]
    return replace(tool, parameters=tool.parameters | {"required": required})


NUMBERS = {"type": "array", "items": {"type": "number"}}
TOSS = spec("toss_coin", "Toss a coin.")
SPIN = optional(
    spec("spin_wheel", "Spin a wheel.", sectors="integer", turns={"type": "integer", "default": 1}),
    "sectors",
    "turns",
)
THROW = optional(spec("throw_die", "Throw a die.", faces="integer"), "faces")
SHOUT = spec("shout", "Shout a text in capitals.", text="string")
TALLY = spec("count_words", "Count the words in a text.", text="string")
OVEN = spec("set_oven", "Set the oven's timer.", minutes="integer")
POUR = spec("pour_milk", "Pour some milk.", cups="number")
SAVE = spec("add_friend", "Add a friend.", name="string", phone="string")
PHONE = spec("get_phone", "Look up a friend's phone number.", name="string")
TOWN = spec("get_town", "Look up a friend's town.", name="string")
TO_METRES = spec("feet_to_metres", "Convert feet to metres.", feet="number")
TO_FEET = spec("metres_to_feet", "Convert metres to feet.", metres="number")
DROP = spec("delete_chore", "Delete a chore.", chore_number="integer")
PICK = spec("play_round", "Play a round.", move={"enum": ["ninja", "cowboy", "bear"]})
ANGLE = spec("vector_angle", "Get the angle between two vectors.", a=NUMBERS, b=NUMBERS)
USAGE = spec("get_usage", "Get the usage.", period={"enum": ["last_day", "last_week", "last_month"]})


@pytest.mark.parametrize(
    ("tool", "question", "expected"),
    [
        (TOSS, "Toss a coin 3 times", ["toss_coin()"] * 3),
        (TOSS, "toss a coin twice please", ["toss_coin()"] * 2),
        (TOSS, "Toss a coin, I have lost 3 times", ["toss_coin()"]),
        (THROW, "Throw a die three times", ["throw_die()"] * 3),
        (TOSS, "Toss 4 coins", ["toss_coin()"] * 4),
        (
            optional(spec("make_key", "Make a key.", bits="integer"), "bits"),
            "Make 2 keys",
            ["make_key()"] * 2,
        ),
        (spec("list_keys", "List the keys."), "List 2 keys", ["list_keys()"]),
        (SPIN, "Spin the wheel 4 times", ["spin_wheel(4)"]),
        (SHOUT, "shout hello world", ["shout('hello world')"]),
        (SHOUT, "Shout the word banana", ["shout('banana')"]),
        (TALLY, "Count the words in see you later alligator", ["count_words('see you later alligator')"]),
        (TALLY, "word count of hello big world", ["count_words('hello big world')"]),
        (TALLY, "Can you count the words in my sentence?", []),
        (OVEN, "Set the oven for 1 hour 15 minutes", ["set_oven(75)"]),
        (OVEN, "Set the oven for 2 hours and 5 minutes", ["set_oven(125)"]),
        (OVEN, "Set the oven for two and a half hours", ["set_oven(150)"]),
        (POUR, "Pour 1 1/2 cups of milk", ["pour_milk(1.5)"]),
        (POUR, "Pour half a cup of milk", ["pour_milk(0.5)"]),
        (SAVE, "Add my friend Ida, 07700 900123", ["add_friend('Ida', '07700 900123')"]),
        (SAVE, "Add my friend Ida, +44 20 7946 0958", ["add_friend('Ida', '+44 20 7946 0958')"]),
        (SAVE, "Add my friend Ida, (415) 555-0134", ["add_friend('Ida', '(415) 555-0134')"]),
        (DROP, "Delete the second one of my chores", ["delete_chore(2)"]),
        (DROP, "Delete the chore, the last one", []),
        (PICK, "Play a round of ninja cowboy bear", []),
        (PICK, "Play a round of ninja cowboy bear, I pick bear", ["play_round('bear')"]),
        (ANGLE, "What is the angle between [2, 1] and [3, 5]?", ["vector_angle([2, 1], [3, 5])"]),
        (USAGE, "Get my usage for the past month", ["get_usage('last_month')"]),
        (
            spec("share_cost", "Share a cost between people.", total="number", people="integer"),
            "There are three of us and it came to 75. Share the cost.",
            ["share_cost(75, 3)"],
        ),
        (
            spec("make_badge", "Make a badge.", first_name="string", last_name="string"),
            "Make a badge for Grace Okafor",
            ["make_badge('Grace', 'Okafor')"],
        ),
        (
            spec("save_memo", "Save a memo.", title="string", text="string"),
            "Save a memo, title: bins, text: they go out tonight",
            ["save_memo('bins', 'they go out tonight')"],
        ),
        (
            spec("count_letter", "Count a letter in a word.", word="string", letter="string"),
            "How many e's are in beekeeper?",
            ["count_letter('beekeeper', 'e')"],
        ),
        (
            spec("set_fan", "Turn a room's fan on or off.", room="string", on="boolean"),
            "switch on the fan",
            [],
        ),
    ],
)
def test_a_first_experiment(tool, question, expected):
    assert written(ask(question, [tool]).calls) == expected


def test_a_count_goes_to_the_argument_that_counts():
    assert ask("Spin 3 wheels", [SPIN]).calls[0].arguments == {"turns": 3}


def test_hours_and_minutes_stay_apart_for_a_tool_that_takes_both():
    alarm = spec("set_nap", "Set a nap.", hours="integer", minutes="integer")
    assert written(ask("Set a nap of 1 hour 15 minutes", [alarm]).calls) == ["set_nap(1, 15)"]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(2, 23), st.integers(2, 59), st.sampled_from([" ", " and "]))
def test_any_hours_and_minutes_add_up(hours, minutes, joint):
    reply = ask(f"Set the oven for {hours} hours{joint}{minutes} minutes", [OVEN])
    assert written(reply.calls) == [f"set_oven({60 * hours + minutes})"]


@pytest.mark.parametrize(
    "question", ["Convert 9 metres to feet", "What is 9 m in feet?", "How many feet is 9 metres?"]
)
def test_a_converter_works_one_way(question):
    assert written(ask(question, [TO_METRES, TO_FEET]).calls) == ["metres_to_feet(9)"]
    assert "does not make that conversion" in ask(question, [TO_METRES]).text


@pytest.mark.parametrize("name", ["convert_to_metres", "convert_feet_to_metres", "ft_to_m", "to_metres"])
@pytest.mark.parametrize("unit", ["feet", "ft", "foot"])
def test_a_converter_is_used_however_it_is_named(name, unit):
    tool = spec(name, "Convert feet to metres.", feet="number")
    assert written(ask(f"Convert 1 {unit} to metres", [tool]).calls) == [f"{name}(1)"]


@pytest.mark.parametrize(
    ("name", "question"),
    [
        ("pounds_to_kg", "Convert 9 lbs to kg"),
        ("kg_to_pounds", "Convert 9 kilos to pounds"),
        ("celsius_to_kelvin", "Convert 9 centigrade to kelvin"),
        ("convert_to_metres", "Convert 9 yards to metres"),
    ],
)
def test_a_converter_takes_other_names_for_its_unit(name, question):
    assert written(ask(question, [spec(name, "Convert an amount.", value="number")]).calls) == [f"{name}(9)"]


def test_a_converter_is_not_used_for_other_units():
    assert not ask("Convert 9 feet to furlongs", [TO_METRES]).calls


def test_only_a_whole_word_opens_a_yes_or_no_question():
    check = spec("is_dairy", "Check whether a food contains milk.", food="string")
    assert written(ask("whipped cream with milk?", [check]).calls) == ["is_dairy('whipped cream')"]
    assert not ask("Donate the spare milk to the Leeds shelter", [check]).calls


def talk(*questions, tools, result="Done."):
    return converse(*questions, tools=tools, result=lambda call: result)


@pytest.mark.parametrize("again", ["again", "Do it again!", "Throw again", "one more time", "Another one"])
def test_again_repeats_the_last_call(again):
    assert talk("Throw a die with 20 faces", again, tools=[THROW])[0] == ["throw_die(20)"] * 2


@pytest.mark.parametrize("remark", ["Never again", "Thanks again", "Hello again"])
def test_not_every_again_is_a_request(remark):
    assert talk("Toss a coin", remark, tools=[TOSS])[0] == ["toss_coin()"]


@pytest.mark.parametrize(("result", "made"), [("heads", 3), ("Error: the coin is lost", 1)])
def test_repeats_come_one_at_a_time_and_end_at_a_failure(result, made):
    calls, _ = converse("Toss a coin 3 times", tools=[TOSS], result=lambda call: result, parallel_calls=False)
    assert calls == ["toss_coin()"] * made


def test_a_follow_up_keeps_the_year():
    tides = spec("get_tides", "Get the tides on a date.", date={"type": "string", "format": "date"})
    calls, _ = talk("Get the tides on 3 March 2041", "and on 4 March?", tools=[tides])
    assert calls[1] == "get_tides('2041-03-04')"


def test_a_follow_up_adds_no_argument_of_its_own():
    walk = optional(
        spec("plan_walk", "Plan a walk.", miles="integer", miles_per_day="integer"), "miles_per_day"
    )
    assert talk("Plan a walk of 90 miles", "again", tools=[walk])[0] == ["plan_walk(90)"] * 2


def test_a_number_in_a_result_is_no_name():
    calls, _ = talk("What is Ida's phone number?", "And her town?", tools=[PHONE, TOWN], result="555-0101")
    assert calls == ["get_phone('Ida')", "get_town('Ida')"]


def test_values_may_be_supplied_one_by_one():
    assert talk("Add a friend", "Sam", "555-9876", tools=[SAVE, PHONE])[0] == [
        "add_friend('Sam', '555-9876')"
    ]


def test_a_supplied_name_does_not_choose_another_tool():
    assert talk("Look up the town", "My name is Alex", tools=[PHONE, TOWN])[0] == ["get_town('Alex')"]


def test_a_date_is_left_to_its_own_argument():
    court = spec("book_court", "Book a tennis court.", court="string", day="string")
    calls, _ = talk("I need to book a tennis court for Friday", "court 12", tools=[court])
    assert calls == ["book_court('12', 'Friday')"]


def test_a_list_of_figures_feeds_the_next_call():
    tools = [
        spec("get_laps", "Get a runner's laps.", runner="string"),
        spec("average", "Average numbers.", numbers=NUMBERS),
    ]
    calls, _ = talk("Get the laps of Ida", "What's the average?", tools=tools, result=[80, 90])
    assert calls[1] == "average([80, 90])"


def test_a_sum_goes_on_from_the_last_result():
    tools = [Tool(each.name, each.description, each.get_input_jsonschema()) for each in (add, subtract)]
    assert converse("Add 10 and 5", "subtract 1", tools=tools)[0] == ["add(10, 5)", "subtract(15, 1)"]


def test_a_brief_result_can_be_pointed_at():
    tools = [spec("mirror", "Mirror a text.", text="string"), SHOUT]
    calls, _ = talk("Mirror 'stressed' and then shout the result", tools=tools, result="desserts")
    assert calls == ["mirror('stressed')", "shout('desserts')"]


@pytest.mark.parametrize("result", ["Loan LN-101 is out. Shelf: SH-77.", "SH-77 holds the book of LN-101."])
def test_of_two_ids_in_a_result_the_one_like_the_example_is_taken(result):
    tools = [
        spec("get_loan", "Look up a loan by its number, such as LN-104.", loan_id="string"),
        spec("find_shelf", "Find a shelf by its number, such as SH-12.", shelf_id="string"),
    ]
    calls, _ = talk("Look up loan LN-101 and find its shelf.", tools=tools, result=result)
    assert calls == ["get_loan('LN-101')", "find_shelf('SH-77')"]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.integers(1, 999),
    st.sampled_from([("plus", "+"), ("minus", "-"), ("times", "*"), ("divided by", "/")]),
    st.integers(1, 999),
    st.sampled_from(["What's {}?", "Can you tell me what {} is?", "{}", "How much is {}, please?"]),
)
def test_any_sum_reaches_a_calculator(left, operator, right, frame):
    calculator = spec("calculator", "Evaluate a maths expression.", expression="string")
    reply = ask(frame.format(f"{left} {operator[0]} {right}"), [calculator])
    assert written(reply.calls) == [f"calculator('{left} {operator[1]} {right}')"]


def test_a_date_gives_its_parts_to_a_tool_that_takes_them_apart():
    weekday = spec(
        "get_weekday", "Get the weekday of a date.", day="integer", month="integer", year="integer"
    )
    assert written(ask("Get the weekday of 9 May 1950", [weekday]).calls) == ["get_weekday(9, 5, 1950)"]


CHORES = [
    spec("add_chore", "Add a chore to the list.", chore="string"),
    spec("list_chores", "List all chores."),
]
DOUBLE = spec("double", "Double a number.", x="number")
HALVE = spec("half", "Get half of a number.", x="number")
SEAT = spec("get_seat", "Get the seat of a county.", county="string")
FORECAST = spec("get_forecast", "Get the forecast for a city.", city="string")
FERRIES = [
    spec(
        "search_ferries",
        "Search for ferries on a date.",
        origin="string",
        destination="string",
        date="string",
    ),
    spec("book_ferry", "Book a ferry for a passenger.", ferry_number="string", passenger="string"),
]
MOVE = spec(
    "transfer",
    "Transfer points between accounts.",
    amount="integer",
    from_account="string",
    to_account="string",
)


@pytest.mark.parametrize(
    ("tools", "question", "result", "expected"),
    [
        (
            CHORES,
            "add mop floor and then show my chores",
            "Done.",
            ["add_chore('mop floor')", "list_chores()"],
        ),
        ([DOUBLE, HALVE], "What is the double of the half of 18?", "9", ["half(18)", "double(9)"]),
        (
            [SEAT, FORECAST],
            "What is the forecast in the seat of Kent?",
            "Maidstone",
            ["get_seat('Kent')", "get_forecast('Maidstone')"],
        ),
        (FERRIES, "I need a ferry from Hull to Rotterdam", "", []),
        ([MOVE], "Transfer 40 from savings to checking", "Done.", ["transfer(40, 'savings', 'checking')"]),
        ([THROW], "throw 1 die", "4", ["throw_die()"]),
        ([TO_METRES], "convert 3 yards to metres", "", []),
        (
            [TO_METRES, TO_FEET],
            "3 feet to metres and 5 metres to feet",
            "1",
            ["feet_to_metres(3)", "metres_to_feet(5)"],
        ),
    ],
)
def test_a_request_to_a_few_small_tools(tools, question, result, expected):
    assert talk(question, tools=tools, result=result)[0] == expected


def test_a_follow_up_goes_where_its_preposition_points():
    tool = spec("translate", "Translate a text.", text="string", target_language="string")
    calls, _ = talk("Translate 'good night' into Welsh", "now in irish", tools=[tool])
    assert calls[1] == "translate('good night', 'irish')"


@pytest.mark.parametrize(
    ("question", "owned_up"),
    [("Pay the cleaner and list my chores", True), ("Add a chore: pay the cleaner, send the keys", False)],
)
def test_it_says_which_command_it_left_undone(question, owned_up):
    _, answer = talk(question, tools=CHORES)
    assert ("No description mentions 'Pay', so I did not do that." in answer) is owned_up
    assert answer.count("did not do") == owned_up


def test_a_name_is_not_blamed_for_a_refusal():
    assert "mentions 'sleeting'. So" in ask("Is it sleeting in Tromsø?", [FORECAST]).text
