import asyncio
from contextlib import suppress

import pytest

from upcard.runtime.background import Background
from upcard.runtime.metrics import JobMetrics
from upcard.store.interface import Unavailable

pytestmark = pytest.mark.virtual


def failing_job(starts, error, times):
    async def job():
        starts.append(asyncio.get_running_loop().time())
        if len(starts) <= times:
            raise error
        await asyncio.sleep(10**6)

    return job


def shown(background):
    samples = (it for family in JobMetrics(background.jobs).collect() for it in family.samples)
    return {it.name: it.value for it in samples if it.labels == {"job": "saver"}}


async def test_a_job_that_fails_starts_again_later_each_time_and_shows_until_it_works(caplog):
    background, starts = Background(), []
    background.supervise("saver", failing_job(starts, ValueError("damaged"), 8))
    await asyncio.sleep(100)
    assert starts == [0, 0.5, 1.5, 3.5, 7.5, 15.5, 31.5, 61.5, 91.5]
    assert background.failing_jobs() == ["saver"]
    assert shown(background) == {"upcard_job_up": 0, "upcard_job_failures_total": 8}
    assert [it.job for it in caplog.records] == ["saver"] * 8
    await asyncio.sleep(60)
    assert shown(background) == {"upcard_job_up": 1, "upcard_job_failures_total": 8}
    await background.cancel()


async def test_an_outage_only_delays_a_job(caplog):
    background, starts = Background(), []
    background.supervise("saver", failing_job(starts, Unavailable(), 3))
    await asyncio.sleep(10)
    assert starts == [0, 0.5, 1, 1.5]
    assert (background.failing_jobs(), caplog.records) == ([], [])
    await background.cancel()


async def test_stopping_ends_a_job_that_misses_a_cancellation_and_what_it_then_starts():
    background, started_late = Background(), []

    async def job():
        with suppress(asyncio.CancelledError):  # As `asyncio.wait_for` can, before Python 3.12.
            await asyncio.sleep(1000)
        started_late.append(background.spawn(asyncio.sleep(1000)))
        await asyncio.sleep(1000)

    task = background.spawn(job())
    await asyncio.sleep(1)
    async with asyncio.timeout(5):
        await background.cancel()
    assert task.cancelled() and started_late[0].cancelled()
