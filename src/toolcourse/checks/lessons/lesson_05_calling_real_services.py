import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from typing import Any
from unittest.mock import patch

import requests
from langchain_core.tools import BaseTool
from requests.adapters import HTTPAdapter

from toolcourse import shop
from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import a_tool
from toolcourse.checks.probes import Outcome, invoke, require, require_arguments
from toolcourse.shop import endpoints
from toolcourse.shop.service import Fault

_GHENT = {"city": "Ghent"}
_GHENT_AT_NINE = {"city": "Ghent", "hour": 9}
_TIMED_OUT = "Read timed out. (read timeout)"
_STATUSES: list[Fault] = [401, 429, 500]
_WHEN_UNHANDLED: dict[Fault, str] = {
    "wrong shape": "The status is 200, but the JSON is different. Catch the errors from reading it.",
    "down": "There was no response at all. Catch requests.RequestException.",
    "slow": "The request timed out. Catch requests.RequestException, which includes that.",
}


@contextmanager
def _unseen_weather() -> Iterator[None]:
    """Cities that no task shows, and the toy key in place of any key of the learner's."""
    cities = {"Ghent": (19.25, "mild", 47), "La Paz": (-8.25, "frost", 63)}
    with patch.dict(os.environ, WEATHER_API_KEY=endpoints.KEY), patch.dict(endpoints.WEATHER, cities):
        yield


def _ask(answer: BaseTool, arguments: dict[str, Any]) -> Outcome:
    with _unseen_weather():
        return invoke(answer, arguments)


def _ask_too_slow(answer: BaseTool, arguments: dict[str, Any]) -> Outcome:
    """Time the request out at once, so that nobody waits for the learner's timeout."""
    with patch.object(HTTPAdapter, "send", side_effect=requests.ReadTimeout(_TIMED_OUT)) as send:
        outcome = _ask(answer, arguments)
    outcome.require(send.called, "It sent nothing through `requests`. Ask the service on every call.")
    timeout = send.call_args.kwargs.get("timeout")
    require(
        all(limit and limit <= 10 for limit in (timeout if isinstance(timeout, tuple) else [timeout])),
        f"The request was sent with timeout={timeout}.",
        "A silent server would keep the customer waiting. Pass a timeout of at most 10 seconds.",
    )
    return outcome


def _during(fault: Fault, answer: BaseTool, arguments: dict[str, Any]) -> Outcome:
    """Demands only that the tool returns, and keeps the key to itself."""
    if fault == "slow":
        outcome = _ask_too_slow(answer, arguments)
    else:
        with shop.start_service().failing(fault):
            outcome = _ask(answer, arguments)
    outcome = replace(outcome, tried=f"Under service.failing({fault!r}), {outcome.tried}")
    outcome.returned(_WHEN_UNHANDLED.get(fault, "Look at the status before the body, and return a message."))
    return _keeps_the_key(outcome).require(
        _TIMED_OUT not in outcome.text,
        "That is the exception's text, which could hold anything. Write your own.",
    )


def _keeps_the_key(outcome: Outcome) -> Outcome:
    return outcome.require(
        endpoints.KEY not in outcome.text, "The key is in there. Build the message from your own words."
    )


def _reports(faults: list[Fault], answer: BaseTool, arguments: dict[str, Any]) -> None:
    for fault in faults:
        _during(fault, answer, arguments).mentions("Error", advice="The model must know that it failed.")


random_tip = Exercise(
    "random-tip",
    takes=a_tool,
    hints=[
        "Make it work first: requests.get(url, timeout=5), then .json(), then two keys, one inside the other.",
        "Put the request and response.raise_for_status() in a `try`, and catch requests.RequestException.",
        'Put `return response.json()["tip"]["text"]` in a second `try`, '
        "and catch (ValueError, KeyError, TypeError).",
    ],
)


@random_tip.step("it returns the text of the service's tip")
def _(answer: BaseTool) -> None:
    require_arguments(answer)
    for text in ("Oil the pedals each spring.", "Carry a spare tube."):
        with patch.object(endpoints, "TIPS", [("care", text)]):
            outcome = invoke(answer, {}).mentions(text, advice="That is the tip that the service sent.")
        outcome.require("{" not in outcome.text, "That is still JSON. Pick out the tip's text.")


@random_tip.step("a bad status, or no response, gives a message")
def _(answer: BaseTool) -> None:
    _reports([*_STATUSES, "down", "slow"], answer, {})


@random_tip.step("a body of the wrong shape gives a message")
def _(answer: BaseTool) -> None:
    _reports(["wrong shape"], answer, {})


@random_tip.step("a bug is not hidden")
def _(answer: BaseTool) -> None:
    with patch.object(HTTPAdapter, "send", side_effect=NameError("a planted bug")):
        invoke(answer, {}).raised(
            NameError, "For this try the request had a bug, and the tool hid it. Is there a catch-all?"
        )


orders_by_name = Exercise(
    "orders-by-name",
    takes=a_tool,
    hints=[
        "Write out the SQL that the f-string makes for Sean O'Brien. Where does the quoted name end?",
        "Keep the name out of the SQL. Put a ? in its place, and give the value to db.execute separately.",
        "Write `WHERE name = ?`, with no quotes round the ?, and call `db.execute(sql, [name])`.",
    ],
)


def _lists(answer: BaseTool, name: str, advice: str) -> None:
    shop.query("UPDATE customers SET name = ? WHERE id = 'C-102'", [name])
    invoke(answer, {"name": name}).equals("BK-1002, BK-1007", advice)


@orders_by_name.step("an ordinary name gives that customer's orders")
def _(answer: BaseTool) -> None:
    _lists(answer, "Ines Duarte", "A ? takes no quotes, and its value goes in a list: [name].")


@orders_by_name.step("a name with quotation marks in it works too")
def _(answer: BaseTool) -> None:
    _lists(
        answer,
        "Luca D'Angelo",
        "The apostrophe is part of the name. Pass the name as a parameter, unchanged.",
    )
    _lists(answer, 'Jo "Spokes" Berg', "Other quotes only move the trouble. Keep the name out of the SQL.")


@orders_by_name.step("anything else finds no orders")
def _(answer: BaseTool) -> None:
    for name in ("Ada Quill", "%", "x' OR 'a' = 'a"):
        invoke(answer, {"name": name}).equals(
            f"No orders were found for {name}.", "No customer has exactly that name."
        )


plug_the_leak = Exercise(
    "plug-the-leak",
    takes=a_tool,
    hints=[
        "Look at each {...} in each message. Could the key be inside that value?",
        "`error` holds the URL, and `params` holds the key itself. Take both out of the messages.",
        'Then take the key out of params, and pass headers={"X-API-Key": os.environ["WEATHER_API_KEY"]}.',
    ],
)


@plug_the_leak.step("a known city gives its wind speed, and an unknown one is named")
def _(answer: BaseTool) -> None:
    for city, speed in [("Ghent", 47), ("La Paz", 63)]:
        _keeps_the_key(
            _ask(answer, {"city": city}).mentions(speed, advice="Does the key still reach the service?")
        )
    _keeps_the_key(_ask(answer, {"city": "Narnia"}).mentions("Narnia", advice="Keep the message for 404."))


@plug_the_leak.step("a failed request gives a message without the key")
def _(answer: BaseTool) -> None:
    _reports([*_STATUSES, "down", "slow"], answer, _GHENT)


@plug_the_leak.step("a body of the wrong shape gives a message without the key")
def _(answer: BaseTool) -> None:
    _reports(["wrong shape"], answer, _GHENT)


@plug_the_leak.step("the key is not in the URL")
def _(answer: BaseTool) -> None:
    with patch.object(HTTPAdapter, "send", autospec=True, side_effect=HTTPAdapter.send) as send:
        _ask(answer, _GHENT)
    for sent in send.call_args_list:
        url = sent.args[1].url
        require(endpoints.KEY not in url, f"The tool asked for {url}", "URLs end up in logs. Use the header.")


keyed_forecast = Exercise(
    "keyed-forecast",
    takes=a_tool,
    hints=[
        "Get one good answer first. Then add the table's rows one at a time, running the check after each.",
        "Use the shape of the lesson's track_parcel: one `try` for the request and its status, another for the body.",
        'Begin the body with `key = os.environ.get("WEATHER_API_KEY")`, and return early if there is none. '
        'The temperature is response.json()["hourly"][hour]["temp_c"].',
    ],
)


def _is_short(outcome: Outcome) -> Outcome:
    return outcome.require(
        len(outcome.text) <= 200, "That is over 200 characters. Boil it down to a sentence."
    )


@keyed_forecast.step("it gives the temperature for that city and hour, in a sentence")
def _(answer: BaseTool) -> None:
    require_arguments(answer, city="string", hour="integer")
    for city, hour, celsius in [("Ghent", 9, 16.75), ("La Paz", 0, -15.25), ("Ghent", 23, 14.75)]:
        outcome = _ask(answer, {"city": city, "hour": hour})
        outcome.mentions(celsius, advice="Send the key, and take the entry for that hour from `hourly`.")
        _is_short(_keeps_the_key(outcome)).mentions("Celsius", advice="Give the unit.")


@keyed_forecast.step("the key is read from the environment on each call")
def _(answer: BaseTool) -> None:
    with _unseen_weather():
        del os.environ["WEATHER_API_KEY"]
        outcome = invoke(answer, _GHENT_AT_NINE)
    replace(outcome, tried=f"With the variable unset, {outcome.tried}").mentions(
        "WEATHER_API_KEY",
        advice="Read it inside the function, with os.environ.get, and say if it is missing.",
    )


@keyed_forecast.step("401, 404, 429 and 500 are told apart")
def _(answer: BaseTool) -> None:
    wanted: dict[Fault, tuple[str, str]] = {
        401: ("key", "401 means that the key was refused."),
        404: ("Ghent", "404 means that the city is unknown."),
        429: ("30", 'The wait is in response.headers["Retry-After"].'),
        500: ("later", "500 is the service's own trouble, and may pass."),
    }
    said: set[str] = set()
    for fault, (part, advice) in wanted.items():
        outcome = _is_short(_during(fault, answer, _GHENT_AT_NINE)).mentions(part, advice=advice)
        outcome.require(outcome.text not in said, "Another fault gave the same message. Give each its own.")
        said.add(outcome.text)
    busy = requests.Response()
    busy.status_code, busy.headers["Retry-After"], busy.raw = 429, "75", BytesIO(b"{}")
    with patch.object(requests.Session, "send", return_value=busy):
        _ask(answer, _GHENT_AT_NINE).mentions(75, advice="The wait varies. This time Retry-After said 75.")


@keyed_forecast.step("no response, or the wrong shape, gives a message")
def _(answer: BaseTool) -> None:
    silences: list[Fault] = ["down", "slow"]
    for fault in silences:
        _is_short(_during(fault, answer, _GHENT_AT_NINE)).mentions("later", advice="It may work next time.")
    _reports(["wrong shape"], answer, _GHENT_AT_NINE)
