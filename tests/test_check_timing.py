"""A right answer passes however long the machine stalls."""

import asyncio
import time

import pytest
from test_exercises import shell, verdict_on  # noqa: F401

from toolcourse.checks.timing import skipping_waits
from toolcourse.shop import endpoints


def test_a_time_limit_counts_sleeps_and_not_work():
    async def job():
        time.sleep(0.05)
        await asyncio.to_thread(time.sleep, 0.05)
        return "done"

    assert skipping_waits(asyncio.wait_for(job(), 0.01)) == "done"
    with pytest.raises(TimeoutError):
        skipping_waits(asyncio.wait_for(asyncio.sleep(7200), 3600))


def test_a_stall_is_not_taken_for_a_slow_courier(shell, monkeypatch):  # noqa: F811
    parcel, stalls = endpoints.parcel, iter([1.2])
    monkeypatch.setattr(endpoints, "parcel", lambda number: time.sleep(next(stalls, 0)) or parcel(number))
    assert verdict_on(shell, "18_capstone", "capstone-parcels")
