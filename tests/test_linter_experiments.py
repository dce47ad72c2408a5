"""Each verdict is proved on a real agent: a tool with an error misbehaves, and a sound one works.

Every function here returns "ok" when it has received what the call meant.
"""

import asyncio
import functools
import warnings
from datetime import date
from enum import Enum
from typing import Annotated, Literal

import pytest
from langchain.agents import create_agent
from langchain.tools import InjectedState, ToolRuntime
from langchain_core.callbacks import CallbackManagerForToolRun, Callbacks
from langchain_core.runnables import RunnableConfig, RunnableLambda
from langchain_core.tools import BaseTool, InjectedToolCallId, StructuredTool, Tool, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import AliasChoices, AliasPath, BaseModel, Field, RootModel, create_model, v1
from pydantic.alias_generators import to_camel

from toolcourse import lint, practice_model

ABOUT = "Reserve seats on a ferry crossing."
SEATS = {"seat_count": 3}


def ok(received, meant=3):
    return "ok" if received == meant else f"received {received!r}"


def reserve(seat_count: int) -> str:
    return ok(seat_count)


async def reserve_later(seat_count: int) -> str:
    return ok(seat_count)


def made(function=reserve, schema=None, **options):
    with warnings.catch_warnings(action="ignore"):
        return StructuredTool.from_function(
            function, name="reserve", description=ABOUT, args_schema=schema, **options
        )


def model(field=..., hint=int, more=None, **config):
    return create_model("Seats", seat_count=(hint, field), **(more or {}), __config__=config)


def json_schema(required=("seat_count",), kind="integer"):
    return {"type": "object", "properties": {"seat_count": {"type": kind}}, "required": list(required)}


def function(signature, result="ok(seat_count)", prefix=""):
    names = dict(globals())
    exec(f"{prefix}def reserve({signature}):\n    {ABOUT!r}\n    return {result}", names)
    return names["reserve"]


def subclass(signature, result="ok(seat_count)", schema=None, prefix=""):
    members = {"_run": function(f"self, {signature}", result, prefix), "__module__": __name__}
    return type("Reserve", (BaseTool,), members)(name="reserve", description=ABOUT, args_schema=schema)


def logged(inner):
    @functools.wraps(inner)
    def wrapper(*args, **kwargs):
        return inner(*args, **kwargs)

    return wrapper


def carelessly_logged(inner):
    def wrapper(*args, **kwargs):
        return inner(*args, **kwargs)

    return wrapper


def blocking(inner):
    @functools.wraps(inner)
    def wrapper(*args, **kwargs):
        return asyncio.run(inner(*args, **kwargs))

    return wrapper


def with_port(inner):
    @functools.wraps(inner)
    def wrapper(**kwargs):
        return inner(port="Oban", **kwargs)

    return wrapper


class Ferry:
    def reserve(self, seat_count: int) -> str:
        return ok(seat_count)

    @classmethod
    def reserve_any(cls, seat_count: int) -> str:
        return ok(seat_count)


class Party(BaseModel):
    seat_count: int = Field(alias="seatCount")


class BuriedParty(BaseModel):
    seat_count: int = Field(1, validation_alias=AliasPath("seats", 0))


class Route(BaseModel):
    port: str
    onward: "list[Route]" = []


class OldSeats(v1.BaseModel):
    seat_count: int = v1.Field(1, alias="seatCount")


class Deck(Enum):
    UPPER = "upper"


def yields(seat_count: int):
    yield ok(seat_count)


def forgets_one_artifact(seat_count: int):
    if seat_count > 2:
        return "ok"
    return "ok", {}


def keeps_artifact(seat_count: int):
    def label():
        return "ferry"

    return ok(seat_count), label()


def ignores_keywords(seat_count: int, **kwargs) -> str:
    return ok(seat_count)


def as_tool():
    with warnings.catch_warnings(action="ignore"):
        runnable = RunnableLambda(lambda given: ok(given["seat_count"]))
        return runnable.as_tool(name="reserve", description=ABOUT, arg_types={"seat_count": int})


def named(name, hint="int", default=""):
    return function(f"{name}: {hint}{default}", f"ok({name})")


CALL_ID = Annotated[str, InjectedToolCallId]
STATE = Annotated[dict, InjectedState]
PAIR = {"response_format": "content_and_artifact"}
RESERVED = ["config", "callbacks", "run_manager", "runtime", "args", "kwargs", "model_extra"]

# For each rule: a tool, and the call that is meant, if that is not SEATS.
BROKEN = {
    "reserved-parameter": [
        *((made(named(name)), {name: 3}) for name in RESERVED),
        *((made(named(name, default=" = 1")), {name: 3}) for name in RESERVED),
        (named("config"), {"config": 3}),
        (tool(function("config: int", "ok(config)", "async ")), {"config": 3}),
        (made(named("config"), create_model("Setup", config=int)), {"config": 3}),
        (
            made(lambda **given: ok(given["config"]), {"type": "object", "properties": {"config": {}}}),
            {"config": 3},
        ),
        (made(function("seat_count: int, self: int")), {**SEATS, "self": 1}),
        made(function("seat_count: int, config: RunnableConfig | None = None", "ok(bool(config), True)")),
        made(function("seat_count: int, run_manager: CallbackManagerForToolRun")),
        *(
            (subclass(f"{n}: int", f"ok({n})"), {n: 3})
            for n in ("func", "run_manager", "callbacks", "runtime")
        ),
    ],
    "unbound-method": [
        made(Ferry.reserve),
        made(Ferry.reserve, model()),
        made(Ferry.reserve_any.__func__, model()),
        Tool("reserve", Ferry.reserve, ABOUT),
    ],
    "unreachable-parameter": [
        (made(lambda **given: ok(given["from"]), create_model("Trip", **{"from": int})), {"from": 3}),
        made(function("seat_count: int, /")),
        made(function("seat_count: int, /"), json_schema()),
        (made(function("*seats: int", "ok(sum(seats))")), {"seats": [1, 2]}),
        (made(function("**seats: int", "ok(seats, {'car': 3})")), {"seats": {"car": 3}}),
        (made(carelessly_logged(reserve)), {"kwargs": SEATS}),
        (made(named("_seats")), {"_seats": 3}),
    ],
    "aliased-field": [
        (made(schema=v1.create_model("Old", seat_count=(int, v1.Field(1, alias="a-b")))), {"a-b": 3}),
        made(schema=model(Field(alias="seatCount"))),
        made(schema=model(Field(1, alias="seat-count"))),
        made(schema=model(Field(1, validation_alias="seats"))),
        made(schema=model(Field(1, validation_alias="seats"), populate_by_name=True)),
        made(schema=model(Field(1, validation_alias=AliasChoices("seats", "places")))),
        made(schema=model(Field(1, validation_alias=AliasPath("seats", 0)))),
        made(schema=model(Field(serialization_alias="seats"), serialize_by_alias=True)),
        made(schema=model(1, Annotated[int, Field(alias="seats")])),
        made(schema=model(1, alias_generator=to_camel)),
        subclass("seat_count: int", schema=model(Field(1, alias="seats"))),
        (made(function("party: BuriedParty", "ok(party.seat_count)")), {"party": SEATS}),
    ],
    "schema-and-signature-differ": [
        made(function("seats: int", "ok(seats)"), model()),
        made(function("seat_count: int, port: str"), model()),
        (
            made(function("seat_count: int, car: bool = False", "ok(car, True)"), model()),
            SEATS | {"car": True},
        ),
        made(schema=model(more={"port": (str, "Oban")})),
        made(logged(function("seats: int", "ok(seats)")), model()),
        made(reserve, model(), coroutine=function("seats: int", "ok(seats)", "async ")),
        made(function("request: Party", "ok(request.seat_count)"), model()),
        (made(schema=model(hint=str)), {"seat_count": "3"}),
        (made(schema=json_schema(kind="string")), {"seat_count": "3"}),
        (made(schema=json_schema(required=())), {}),
        (
            made(function("party: dict", "ok(party['seat_count'])"), create_model("Trip", party=Party)),
            {"party": {"seatCount": 3}},
        ),
        made(schema=model(Field(exclude=True))),
        made(schema=v1.create_model("Old", seat_count=(int, v1.Field(exclude=True)))),
        subclass("seats: int", "ok(seats)", model()),
        (Tool("reserve", lambda port, day: "ok", ABOUT), {"__arg1": "Oban"}),
        (Tool("reserve", lambda: "ok", ABOUT), {"__arg1": ""}),
        (Tool("reserve", reserve, ABOUT), {"__arg1": "3"}),
        Tool("reserve", reserve, ABOUT, args_schema=model(more={"port": (str, "Oban")})),
    ],
    "unconverted-argument": [
        (made(schema=model(Field("How many seats"))), {}),
        (subclass("party: Party", "ok(party.seat_count)"), {"party": {"seatCount": 3}}),
        (subclass("day: date", "ok(day.day)"), {"day": "2030-05-03"}),
        (subclass("seat_count: int = Field(3)"), {}),
        (
            made(
                function("deck: Deck", "'ok'"), create_model("Trip", deck=Deck, __config__={"strict": True})
            ),
            {"deck": "upper"},
        ),
        (made(function("day: Annotated[date, Field(strict=True)]", "ok(day.day)")), {"day": "2030-05-03"}),
    ],
    "broken-injection": [
        made(function("seat_count: int, call: CALL_ID | None = None", "ok(bool(call), True)")),
        made(function("seat_count: int, call: CALL_ID"), model()),
        made(function("seat_count: int, tool_call_id: CALL_ID"), json_schema()),
        made(function("seat_count: int, runtime: ToolRuntime"), model(extra="forbid")),
        (made(function("runtime: ToolRuntime", "'ok'"), create_model("Nothing")), {}),
        subclass("seat_count: int, runtime: ToolRuntime", schema=model()),
        made(function("seat_count: int, settings: RunnableConfig | None"), model()),
    ],
    "body-never-runs": [
        made(reserve_later),
        tool(description=ABOUT)(logged(reserve_later)),
        made(None, coroutine=reserve),
        made(yields),
        subclass("seat_count: int", prefix="async "),
        StructuredTool(name="reserve", description=ABOUT, args_schema=model()),
    ],
    "missing-artifact": [made(**PAIR), made(forgets_one_artifact, **PAIR)],
    "unusable-schema": [
        made(function("seat_count: int, ferry: Ferry")),
        made(function("seat_count: int, runtime: ToolRuntime | None = None")),
        made(function("seat_count: int, limit: float = float('inf')")),
        (made(function("root: list", "'ok'"), RootModel[list[int]]), {"root": [3]}),
        functools.partial(reserve),
    ],
}

SOUND = [
    made(),
    function("seat_count: int"),
    function("seat_count: int", prefix="async "),
    made(reserve, coroutine=reserve_later),
    made(None, model(), coroutine=lambda seat_count: reserve_later(seat_count)),
    made(logged(reserve)),
    made(blocking(reserve_later)),
    made(with_port(function("seat_count: int, port: str")), model()),
    made(Ferry().reserve),
    made(Ferry.reserve_any),
    made(ignores_keywords),
    made(keeps_artifact, **PAIR),
    made(lambda **given: ok(given["seat_count"]), model()),
    made(function("*, seat_count: 'int'")),
    made(function("seat_count: float"), model()),
    made(function("seat_count: int, _retries: int = 2, ferry=Ferry()"), model()),
    made(function("seat_count: int, config: RunnableConfig")),
    made(function("seat_count: int, config: 'RunnableConfig'"), model()),
    made(function("seat_count: int, settings: RunnableConfig"), json_schema()),
    made(function("seat_count: int, callbacks: Callbacks = None")),
    made(function("seat_count: int, run_manager: CallbackManagerForToolRun | None = None")),
    made(function("seat_count: int, runtime: ToolRuntime")),
    made(function("seat_count: int, runtime: ToolRuntime[None]"), model()),
    made(function("seat_count: int, runtime: ToolRuntime"), json_schema()),
    made(function("seat_count: int, call: CALL_ID, state: STATE")),
    made(function("seat_count: int, tool_call_id: CALL_ID, state: STATE"), model()),
    made(function("seat_count: Annotated[int, Field(alias='seats')]")),
    made(schema=json_schema()),
    made(schema=model(strict=True, extra="forbid")),
    made(schema=model(Field(alias="seats"), populate_by_name=True)),
    made(schema=model(alias_generator=to_camel, validate_by_name=True)),
    made(schema=model(Field(validation_alias=AliasChoices("seat_count", "seats")))),
    made(schema=model(Field(serialization_alias="seats"))),
    (made(schema=OldSeats), {"seatCount": 3}),
    (made(function("party: Party", "ok(party.seat_count)")), {"party": {"seatCount": 3}}),
    (made(function("route: Route", "ok(route.port, 'Oban')")), {"route": {"port": "Oban"}}),
    (made(function("day: date, deck: Deck", "ok(day.day)")), {"day": "2030-05-03", "deck": "upper"}),
    (made(function("deck: Literal['upper'] | None = None", "'ok'")), {}),
    (made(function("", "'ok'")), {}),
    *((made(named(name)), {name: 3}) for name in ("func", "title", "type", "name", "tool_call_id", "cls")),
    subclass("seat_count: int"),
    subclass("seat_count: int, run_manager: CallbackManagerForToolRun | None = None", schema=model()),
    subclass("seat_count: int, config: RunnableConfig", schema=model()),
    subclass("seat_count: int, runtime: ToolRuntime"),
    subclass("*args, **kwargs", "ok(kwargs['seat_count'])", model()),
    (subclass("config: int", "ok(config)"), {"config": 3}),
    (Tool("reserve", lambda port: ok(port, "Oban"), ABOUT), {"__arg1": "Oban"}),
    Tool("reserve", lambda seats: ok(seats), ABOUT, args_schema=model()),
    as_tool(),
    (made(function("party: OldSeats", "ok(party.seat_count)")), {"party": {"seatCount": 3}}),
]
# The signatures above are text, so the linter of this file cannot see these in use.
USED_IN_SIGNATURES = (date, Literal, ToolRuntime, CallbackManagerForToolRun, Callbacks, RunnableConfig)


def outcomes(subject, meant):
    """What an agent gets, sync and async, from a model that sends what the schema lets it send."""

    def outcome(run):
        try:
            told = convert_to_openai_tool(subject)["function"]
            sent = {name: value for name, value in meant.items() if name in told["parameters"]["properties"]}
            agent = create_agent(practice_model([{"name": told["name"], "args": sent}, "Done."]), [subject])
            return run(agent, {"messages": [("user", "Book it.")]})["messages"][2].content
        except Exception as error:
            return repr(error)

    found = {outcome(lambda agent, question: asyncio.run(agent.ainvoke(question)))}
    if getattr(subject, "func", True) and not asyncio.iscoroutinefunction(subject):
        found.add(outcome(lambda agent, question: agent.invoke(question)))
    return found


def unpack(case):
    return case if isinstance(case, tuple) else (case, SEATS)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("rule", "case"),
    [pytest.param(r, case, id=f"{r}-{i}") for r, cases in BROKEN.items() for i, case in enumerate(cases)],
)
def test_a_tool_with_an_error_misbehaves(rule, case):
    subject, meant = unpack(case)
    assert outcomes(subject, meant) != {"ok"}
    assert {finding.rule for finding in lint(subject) if finding.level == "error"} == {rule}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("case", SOUND, ids=range(len(SOUND)))
def test_a_tool_that_works_has_no_error(case):
    subject, meant = unpack(case)
    assert outcomes(subject, meant) == {"ok"}
    assert [finding for finding in lint(subject) if finding.level == "error"] == []


def test_a_partial_works_alone_but_not_in_an_agent():
    subject = made(functools.partial(function("seat_count: int, port: str"), port="Oban"), model())
    assert subject.invoke(SEATS) == "ok"
    with pytest.raises(TypeError):
        create_agent(practice_model(), [subject])
    assert [(finding.rule, finding.level) for finding in lint(subject)] == [("not-for-agents", "advice")]


def test_an_async_subclass_may_leave_run_as_a_stub():
    class Reserve(BaseTool):
        def _run(self):
            raise NotImplementedError

        async def _arun(self, seat_count: int):
            return ok(seat_count)

    subject = Reserve(name="reserve", description=ABOUT, args_schema=model())
    assert asyncio.run(subject.ainvoke(SEATS)) == "ok"
    assert lint(subject) == []


def test_of_two_tools_with_one_name_the_last_runs():
    tools = [made(), made(function("seat_count: int", "'the other'"))]
    agent = create_agent(practice_model([{"name": "reserve", "args": SEATS}, "Done."]), tools)
    assert agent.invoke({"messages": [("user", "Book it.")]})["messages"][2].content == "the other"
    assert [finding.rule for finding in lint(tools)] == ["duplicate-name"]
