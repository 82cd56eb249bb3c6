"""Each `Context` here stands for a process. They share one real store."""

import asyncio
import itertools
import time
from contextlib import AsyncExitStack

import pytest

from tests.support.operating import eventually, overwrite, settings_of, store_of
from upcard.formats import pack
from upcard.jobs import lease as shifts
from upcard.jobs.lease import Claim, SweepLease
from upcard.runtime.context import Context
from upcard.store.connect import open_store


@pytest.fixture
async def start(redis_casino):
    async with AsyncExitStack() as stack:

        async def start(sweep, period):
            settings = settings_of(redis_casino)
            context = Context(settings, await open_store(settings, serving=True))
            stack.push_async_callback(context.store.close)
            stack.push_async_callback(context.background.cancel)
            context.background.spawn(context.health.watch())
            context.background.spawn(SweepLease(context, "test", period).keep(sweep))
            return context

        yield start


def noting(moments):
    async def sweep(lease):
        moments.append(time.monotonic())

    return sweep


async def test_many_processes_make_one_pass_in_a_period(start, monkeypatch):
    monkeypatch.setattr(shifts, "SETTLE_SECONDS", 0.1)
    monkeypatch.setattr(shifts, "LEASE_SECONDS", 10)
    passes = []
    await asyncio.gather(*(start(noting(passes), 3600) for _ in range(4)))
    await eventually(lambda: passes)
    await start(noting(passes), 3600)
    await asyncio.sleep(0.5)
    assert len(passes) == 1


async def test_a_pass_is_taken_over_from_a_process_that_died_in_it(start, monkeypatch):
    monkeypatch.setattr(shifts, "SETTLE_SECONDS", 0.1)
    monkeypatch.setattr(shifts, "LEASE_SECONDS", 0.2)
    begun, passes = asyncio.Event(), []

    async def hang(lease):
        begun.set()
        await asyncio.Future()

    await start(hang, 3600)
    await begun.wait()
    await start(noting(passes), 3600)
    await eventually(lambda: passes)


async def test_a_claim_from_a_clock_far_ahead_is_ignored(redis_casino, start):
    passes = []
    await start(noting([]), 3600)
    async with store_of(redis_casino) as store:
        await overwrite(store, "sweep:{test}", pack(Claim(time.time() + 10**6)))
    await start(noting(passes), 0.05)
    await eventually(lambda: passes)


async def test_players_get_time_to_return_after_a_start_and_after_an_outage(redis_casino, start):
    steps, started = [], time.monotonic()

    async def endless_keys():
        for number in itertools.count():
            yield str(number)

    async def step(key):
        steps.append(time.monotonic())

    context = await start(lambda lease: lease.each(endless_keys(), step), 0.8)
    await eventually(lambda: steps)
    assert steps[0] - started >= 0.79

    redis_casino.redis.kill()
    await eventually(lambda: not context.health.ready)
    steps.clear()
    restarted = time.monotonic()
    await asyncio.to_thread(redis_casino.redis.start)
    await eventually(lambda: steps)
    assert steps[0] - restarted >= 0.79


async def test_a_sweep_that_fails_is_logged_and_runs_again(start, caplog):
    async def fail(lease):
        raise ValueError

    await start(fail, 0.05)
    await eventually(lambda: caplog.messages.count("a sweep failed") >= 2)
