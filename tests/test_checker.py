import sys
import threading
import time

import pytest
from langchain_core.tools import tool

from toolcourse import check, hint, shop
from toolcourse.checks import CheckFailed, catalog
from toolcourse.checks.exercise import Exercise
from toolcourse.checks.kinds import a_function
from toolcourse.checks.probes import call
from toolcourse.checks.scenarios import Scenario


def delivery_tool(body):
    @tool
    def get_delivery_cost(order_total: float) -> float:
        """Work out the delivery cost."""
        return body(order_total)

    return get_delivery_cost


def right(total):
    return 0 if total >= 50 else 4.95


@pytest.fixture
def takes_a_model(monkeypatch):
    exercise = Exercise("loop", a_function, ["a", "b"], seconds=3)
    exercise.step("it ends")(lambda answer: call(answer, Scenario().model).returned())
    monkeypatch.setattr(catalog, "find", lambda slug: exercise)


def test_a_failure_says_what_was_tried_and_what_came_back(capsys):
    check("first-tool", delivery_tool(lambda total: {6.5: 4.95, 34.5: 4.95, 49.99: 4.95}[total]))
    assert capsys.readouterr().out.splitlines() == [
        "Not yet: first-tool (1 of 3)",
        "  ok  a small order pays for delivery",
        "  no  a large order is delivered free",
        "      get_delivery_cost.invoke({'order_total': 549.0}) raised KeyError: 549.0",
        "  ..  an order of exactly 50 euros is delivered free",
    ]


@pytest.mark.parametrize(
    ("slug", "answer", "says"),
    [
        ("first_tool", delivery_tool(right), 'Did you mean "first-tool"?'),
        ("first-tool", right, "right is a plain function"),
        ("first-tool", 4.95, "a result or other plain value: 4.95"),
        ("first-tool", object(), "an object of type object"),
        (delivery_tool(right), "first-tool", "comes first"),
        ("first-tool", delivery_tool(sys.exit), "raised SystemExit"),
    ],
)
def test_a_slip_is_named_and_nothing_raises(slug, answer, says):
    verdict = check(slug, answer)
    assert not verdict and says in verdict.reason


def test_a_placeholder_is_not_started():
    def unwritten(total):
        raise NotImplementedError

    assert (
        check("first-tool", ...).state == check("first-tool", delivery_tool(unwritten)).state == "not started"
    )


def test_under_a_grader_only_a_pass_does_not_raise(monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert check("first-tool", delivery_tool(right))
    for answer in (..., right, delivery_tool(abs)):
        with pytest.raises(CheckFailed):
            check("first-tool", answer)


def test_hints_come_one_at_a_time_and_run_out(capsys):
    shown = []
    for _ in range(4):
        hint("first-tool")
        shown.append(capsys.readouterr().out)
    assert [text.count("of 3:") for text in shown] == [1, 2, 3, 3]
    assert "last hint" in shown[-1]


def test_an_endless_tool_loop_is_stopped_even_if_it_catches_errors(takes_a_model):
    def loop(model):
        while True:
            try:  # noqa: SIM105
                model.invoke("Hello")
            except Exception:
                pass

    assert "the check stopped it" in check("loop", loop).reason


def test_an_endless_async_loop_is_stopped(takes_a_model):
    async def loop(model):
        while True:
            await model.ainvoke("Hello")

    assert "the check stopped it" in check("loop", loop).reason


@pytest.mark.parametrize("pause", [0, 0.05])
def test_any_other_endless_loop_is_stopped_and_does_not_run_on(takes_a_model, pause):
    workers = []

    def loop(model):
        workers.append(threading.current_thread())
        while True:
            if pause:
                time.sleep(pause)

    assert "still running" in check("loop", loop).reason
    workers[0].join(10)
    assert not workers[0].is_alive()


def test_a_check_sees_fresh_data_and_leaves_the_learners_as_it_was():
    db = shop.connect()
    db.execute("DELETE FROM reviews")
    seen = set()

    def meddle(total):
        seen.add(db.execute("SELECT count(*) FROM reviews").fetchone()[0])
        db.execute("DELETE FROM orders")
        return right(total)

    assert check("first-tool", delivery_tool(meddle))
    assert seen == {8}
    assert shop.query("SELECT * FROM reviews") == [] and len(shop.query("SELECT * FROM orders")) == 12
    shop.reset()
