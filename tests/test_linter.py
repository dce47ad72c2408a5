import re
from pathlib import Path
from typing import Annotated, Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.tools import BaseTool, InjectedToolArg, StructuredTool, Tool, tool
from pydantic import BaseModel, Field

from toolcourse import lint
from toolcourse.errors import CourseError
from toolcourse.linter.findings import RULES

ABOUT = "Water one bed of the garden."


def rules(tools):
    return [finding.rule for finding in lint(tools)]


def water(bed: str, litres: int = 2) -> str:
    raise AssertionError("lint ran a tool")


def made(function=water, name="water_bed", description=ABOUT, **options):
    return StructuredTool.from_function(function, name=name, description=description, **options)


def definition(parameters, **more):
    return {"name": "water_bed", "description": ABOUT, "parameters": parameters, **more}


def taking(**arguments):
    return definition({"type": "object", "properties": arguments})


def test_small_clear_tools_get_no_finding():
    @tool
    def multiply(a: int, b: int) -> int:
        """Multiply two numbers."""

    @tool
    def add(a: int, b: int) -> int:
        """Add two numbers."""

    def search(query: str, tags: list[str], weights: dict[str, float]) -> str:
        """Search the gardening handbook."""

    class PruneTree(BaseModel):
        """Prune one tree of the orchard."""

        tree: str

    findings = lint([multiply, add, search, PruneTree, made(), {"type": "web_search"}])
    assert findings == []
    assert repr(findings) == "No findings."


def test_the_report_puts_errors_first_and_names_the_lesson():
    findings = lint([made(description="Does stuff."), made(name="water bed")])
    assert [(f.tool, f.level) for f in findings] == [("water bed", "error"), ("water_bed", "advice")]
    assert findings[0].message.endswith("for example to `water_bed`. See lesson 01.")
    assert repr(findings).startswith("error: water bed [name-that-providers-refuse]\n    Providers")
    assert repr(findings).endswith("1 error, 1 piece of advice.")


@pytest.mark.parametrize("gather", [list, tuple, iter, lambda tools: dict(enumerate(tools))])
def test_tools_come_in_any_collection(gather):
    assert rules(gather([made(), made()])) == ["duplicate-name"]


@pytest.mark.parametrize("wrong", ["water_bed", None, 3, [made(), "prune"], [[made()]], BaseTool])
def test_what_is_no_tool_is_refused(wrong):
    with pytest.raises(CourseError, match="lint"):
        lint(wrong)


@pytest.mark.parametrize("name", ["water.bed", "arroser_légumes", "w" * 65, "water_bed\n", "<lambda>"])
def test_names_that_providers_refuse(name):
    assert rules(made(name=name)) == ["name-that-providers-refuse"]


def test_an_argument_name_that_anthropic_refuses():
    assert rules(taking(**{"bed name": {"type": "string"}})) == ["name-that-providers-refuse"]


def test_too_many_tools():
    tools = [{"name": f"water_bed_{n}", "description": f"Water garden bed {n}."} for n in range(129)]
    assert rules(tools[:128]) == []
    assert rules(tools) == ["too-many-tools"]


def fixed_pair(corner: tuple[int, int]): ...


@pytest.mark.parametrize(
    "subject",
    [
        made(fixed_pair),
        definition({"bed": {"type": "string"}}),
        definition({"type": "object", "required": ["bed"]}),
        definition({"type": "object", "anyOf": [{"required": ["bed"]}]}),
        definition({"type": "object", "properties": {"bed": {"type": "string"}}}, strict=True),
        taking(bed={"type": "str"}),
        taking(bed={"type": "string", "required": True}),
        taking(beds={"type": "array"}),
        taking(bed={"type": str}),
        {"bed": "roses"},
    ],
)
def test_schemas_that_cannot_be_used(subject):
    assert rules(subject) == ["unusable-schema"]


@pytest.mark.parametrize(
    "text", ["TODO", "Does stuff.", "Handles orders.", "A useful tool to get some data."]
)
def test_vague_descriptions(text):
    assert rules(made(description=text)) == ["vague-description"]


@pytest.mark.parametrize("text", ["Water a bed.", "给花园里的一个花坛浇水", "Поливает одну грядку."])
def test_short_descriptions_that_say_enough(text):
    assert rules(made(description=text)) == []


def untyped(bed, litres: Any): ...
def cryptic(s: str, data: str): ...
def explained(s: Annotated[str, "The bed's name"]): ...
def open_dict(plan: dict[str, Any] | None): ...
def open_rows(rows: list[dict]): ...
def open_list(beds: list): ...
def buried_note(bed: Annotated[str, "The bed's name"] | None = None): ...
def noted(bed: Annotated[str, "The bed's name"], litres: int = 2): ...
def hidden(bed: Annotated[str, InjectedToolArg], litres: int = 2): ...
def other_default(bed: str, litres: int = 5): ...


def google(bed: str):
    """Water one bed of the garden.

    Args:
        bed (str): Its name.
    """


def sphinx(bed: str):
    """Water one bed of the garden.

    :param bed: Its name.
    """


def numpy(bed: str):
    """Water one bed of the garden.

    Parameters
    ----------
    bed : str
        Its name.
    """


def weed_bed(bed: str):
    """Water one bed of the garden.

    Args:
        bed: Its name.

    Returns:
        The litres used.
    """


class Watering(BaseModel):
    bed: str
    litres: int = 2


class WithExamples(Watering):
    bed: str = Field(examples=["roses"])


class WithNote(Watering):
    bed: Annotated[str, "The bed's name"]


ADVICE = [
    (water, "missing-description"),
    (made(name="tool_1"), "vague-name"),
    (made(name="getData"), "vague-name"),
    (made(untyped), "untyped-argument"),
    (made(cryptic), "undescribed-argument"),
    (Tool("water_bed", water, ABOUT), "undescribed-argument"),
    *((made(function), "shapeless-argument") for function in (open_dict, open_rows, open_list)),
    *((tool(function), "unparsed-docstring") for function in (google, sphinx, numpy)),
    (made(google), "unsent-text"),
    (tool(parse_docstring=True)(weed_bed), "unsent-text"),
    (made(buried_note), "unsent-text"),
    (made(noted, args_schema=Watering), "unsent-text"),
    (made(args_schema=WithExamples), "unsent-text"),
    (made(args_schema=WithNote), "unsent-text"),
    (made(other_default, args_schema=Watering), "ignored-default"),
    (made(hidden, args_schema=Watering), "exposed-parameter"),
]


@pytest.mark.parametrize(("subject", "rule"), ADVICE)
def test_advice(subject, rule):
    assert [(finding.rule, finding.level) for finding in lint(subject)] == [(rule, "advice")]


@pytest.mark.parametrize(
    "subject", [made(explained), made(noted), made(hidden), tool(parse_docstring=True)(google)]
)
def test_following_the_advice_silences_it(subject):
    assert rules(subject) == []


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ("Get the rainfall for a town.", "Look up rainfall in a town.", True),
        ("Get the rainfall for a town.", "Get the current rainfall for a town.", True),
        ("Look up product information.", "Check product information.", True),
        ("Shows the rainfall for a town.", "Obtain the rainfall for a town.", True),
        ("Use this tool to check rainfall.", "Retrieving the rainfall.", True),
        ("Find and display the rainfall.", "Query the rainfall.", True),
        ("Check the rainfall for a town.", "Read the current rainfall for a town.", True),
        ("Check the rainfall for a town.", "Record the rainfall for a town.", False),
        ("Get the rainfall for a town.", "Record the rainfall for a town.", False),
        ("Get the views of a video.", "Look up a video.", False),
        ("Convert litres to gallons.", "Convert gallons to litres.", False),
        ("Add two numbers and return the answer.", "Divide two numbers and return the answer.", False),
        (
            "Get the rainfall for a town.",
            "Get the rainfall for a town tomorrow; for today, use rain_now.",
            False,
        ),
    ],
)
def test_look_alikes(first, second, alike):
    tools = [made(name="rain_now", description=first), made(name="rain_later", description=second)]
    assert rules(tools) == ["look-alike-tools"] * alike


KEYS = st.sampled_from(["type", "properties", "required", "items", "anyOf", "default", "description", "bed"])
JSON = st.recursive(
    st.sampled_from([None, True, 1, "object", "array", "string", "bed"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=10,
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.dictionaries(KEYS, JSON), JSON, st.booleans())
def test_any_hand_written_schema_gets_findings_and_no_crash(top, bed, strict):
    for schema in (top, {"type": "object", "properties": {"bed": bed}, **top}):
        found = rules(made(args_schema=schema)) + rules(definition(schema, strict=strict))
        assert set(found) <= set(RULES)


def test_the_manual_lists_every_rule():
    manual = (Path(__file__).parents[1] / "docs" / "linter.md").read_text(encoding="utf-8")
    assert re.findall(r"(?m)^\| `([a-z-]+)` \|", manual) == list(RULES)
