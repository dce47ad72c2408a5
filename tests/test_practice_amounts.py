"""Units, formulas and lists: each number reaches the argument that it is meant for."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_practice_first_tools import NUMBERS, optional
from test_practice_reading import ask, spec, written


def described(description, kind="number"):
    return {"type": kind, "description": description}


WORDS = {"type": "array", "items": {"type": "string"}}
SCALES = {"enum": ["celsius", "fahrenheit"]}
ROOTS = spec("solve_quadratic", "Solve a quadratic equation.", a="integer", b="integer", c="integer")
FENCE = spec("price_fence", "Price a fence.", height="number", budget="number", duration="number")
SOW = optional(
    spec("sow_bed", "Sow a bed.", rows="integer", depth=described("Depth in cm.", "integer")), "depth"
)


@pytest.mark.parametrize(
    ("unit", "said", "expected"),
    [
        ("henries", "50 mH", 0.05),
        ("farads", "220µF", 0.00022),
        ("farads", "47 microfarads", 0.000047),
        ("ohms", "4.7 kΩ", 4700),
        ("watts", "3 mW", 0.003),
        ("watts", "3 MW", 3_000_000),
        ("Hz", "8 kHz", 8000),
        ("hertz", "8 kHz", 8000),
        ("kW", "3 kW", 3),
        ("kilowatts", "3 kW", 3),
        ("MHz", "2.4 GHz", 2400),
        ("kilowatts", "500 watts", 0.5),
        ("kWh", "2 MWh", 2000),
        ("mA", "15 mA", 15),
        ("megabytes", "700 MB", 700),
        ("minutes", "20 mins", 20),
        ("notes", "12 notes", 12),
        ("kW", "3 windows", 3),
        ("metres", "10 feet", 3.048),
        ("kilometres", "1500 m", 1.5),
        ("inches", "5 feet 9 inches", 69),
        ("kg", "100 pounds", 45.359237),
        ("nights", "two weeks", 14),
        ("Celsius", "20°C", 20),
        ("Celsius", "20 degrees", 20),
        ("km per hour", "30 km per hour", 30),
        ("eggs", "two dozen", 24),
        ("eggs", "half a dozen", 6),
    ],
)
def test_an_amount_arrives_in_the_argument_s_unit(unit, said, expected):
    tool = spec("log_reading", "Log a reading.", size=described(f"The reading in {unit}."))
    assert ask(f"Log a reading of {said}", [tool]).calls[0].arguments == {"size": expected}


@pytest.mark.parametrize(
    ("unit", "said"),
    [
        ("Celsius", "68°F"),
        ("Fahrenheit", "20 degrees Celsius"),
        ("litres", "2 gallons"),
        ("years", "30 days"),
        ("metres per second", "30 km per hour"),
    ],
)
def test_an_amount_that_does_not_convert_is_asked_for(unit, said):
    tool = spec("log_reading", "Log a reading.", size=described(f"The reading in {unit}."))
    reply = ask(f"Log a reading of {said}", [tool])
    assert not reply.calls and "I need `size`" in reply.text


@given(st.integers(1, 10**6), st.sampled_from(["n", "µ", "m", "k", "M", "G", ""]))
def test_an_amount_in_the_argument_s_own_unit_is_unchanged(number, prefix):
    tool = spec("log_reading", "Log a reading.", size=described(f"The reading in {prefix}W."))
    assert ask(f"Log a reading of {number} {prefix}W", [tool]).calls[0].arguments == {"size": number}


@given(st.integers(1, 999), st.sampled_from(["kilos", "microns", "kW", "milliamps", "ms", "s", "megas"]))
def test_a_bare_number_is_unchanged(number, unit):
    tool = spec("log_reading", "Log a reading.", size=described(f"The reading in {unit}."))
    assert ask(f"Log a reading of {number}", [tool]).calls[0].arguments == {"size": number}


@given(*[st.integers(-99, 99).filter(bool)] * 3)
def test_a_quadratic_gives_its_coefficients(a, b, c):
    formula = f"{a}x^2 {b:+}x {c:+}".replace("+", "+ ").replace(" -", " - ")
    assert ask(f"Solve the quadratic {formula} = 0", [ROOTS]).calls[0].arguments == {"a": a, "b": b, "c": c}


@pytest.mark.parametrize(
    ("tool", "question", "expected"),
    [
        (ROOTS, "Solve the quadratic x^2 - 9 = 0", ["solve_quadratic(1, 0, -9)"]),
        (ROOTS, "Solve the quadratic x**2 + x - 6", ["solve_quadratic(1, 1, -6)"]),
        (ROOTS, "Solve the quadratic x^2 + 2x = 8", []),
        (ROOTS, "Solve the quadratic x^2 + 2.5x + 1 = 0", []),
        (ROOTS, "Solve the quadratic with coefficients 2, 7 and -4", ["solve_quadratic(2, 7, -4)"]),
        (spec("deploy", "Deploy.", microservices="integer"), "Deploy 3 services", ["deploy(3)"]),
        (spec("deploy", "Deploy.", services="integer"), "Deploy 3 microservices", ["deploy(3)"]),
        (
            spec(
                "convert",
                "Convert.",
                value=described("Such as in metres."),
                from_unit="string",
                to_unit="string",
            ),
            "Convert 6 feet to metres",
            ["convert(6, 'feet', 'metres')"],
        ),
        (
            spec("sum_loads", "Sum loads.", loads=NUMBERS | {"description": "Loads in grams."}),
            "Sum the loads 2 kg and 300 g",
            ["sum_loads([2000, 300])"],
        ),
        (
            spec("price_fuel", "Price fuel.", litres="number", price="number"),
            "Price fuel at 6.5 litres per 100 km and 1.80",
            ["price_fuel(6.5, 1.8)"],
        ),
        (
            spec(
                "convert_temperature",
                "Convert a temperature.",
                value="number",
                from_unit=SCALES,
                to_unit=SCALES,
            ),
            "What is 40 degrees Celsius in Fahrenheit?",
            ["convert_temperature(40, 'celsius', 'fahrenheit')"],
        ),
        (FENCE, "Price a fence: 3 days, $900, 6 feet", ["price_fence(6, 900, 3)"]),
        (
            SOW,
            "Sow a bed of 4 rows and one of 9 rows, both at a depth of 2",
            ["sow_bed(4, 2)", "sow_bed(9, 2)"],
        ),
        (
            SOW,
            "Sow a bed of 4 rows and one of 9 rows. Only the second needs a depth of 2.",
            ["sow_bed(4)", "sow_bed(9, 2)"],
        ),
        (SOW, "1. Sow a bed of 4 rows\n2. Sow a bed of 9 rows", ["sow_bed(4)", "sow_bed(9)"]),
        (
            spec("mix_feed", "Mix a feed.", grains=WORDS, weights=NUMBERS),
            "Mix a feed with 20 kg oats, 8 kg barley and 15 kg maize",
            ["mix_feed(['oats', 'barley', 'maize'], [20, 8, 15])"],
        ),
        (
            spec("count_hives", "Count the hives of a keeper in a valley.", valley="string", keeper="string"),
            "Count the hives of Okonkwo in Lathkill",
            ["count_hives('Lathkill', 'Okonkwo')"],
        ),
        (
            spec("dim_lamp", "Dim the lamp in a room.", room="string"),
            "Dim the lamp in the living room",
            ["dim_lamp('living room')"],
        ),
        (
            spec("frame_print", "Frame a print.", width="integer", glazed="boolean"),
            "Frame an unglazed print of width 40",
            ["frame_print(40, False)"],
        ),
        (
            spec("get_tide", "Get the tide.", date=described("The date (month-day-year).", "string")),
            "Get the tide for 16 August 2031",
            ["get_tide('08-16-2031')"],
        ),
        (
            spec(
                "convert_currency",
                "Convert money.",
                amount="number",
                from_currency="string",
                to_currency="string",
            ),
            "Convert 5 miles to km",
            [],
        ),
    ],
)
def test_each_value_reaches_its_argument(tool, question, expected):
    assert written(ask(question, [tool]).calls) == expected
