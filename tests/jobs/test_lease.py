"""Each `Context` here stands for a process. They share one real store."""

import asyncio
import time
from collections import Counter
from contextlib import AsyncExitStack

import pytest

from tests.support.operating import eventually, overwrite, settings_of, store_of
from upcard.formats import pack
from upcard.jobs import lease
from upcard.jobs.lease import Lease, SweepLease
from upcard.jobs.seats import players_have_returned
from upcard.runtime.context import Context
from upcard.store.connect import open_store

KEYS = [str(number) for number in range(400)]


@pytest.fixture
async def start(redis_casino, monkeypatch):
    monkeypatch.setattr(lease, "SETTLE_SECONDS", 0.1)
    async with AsyncExitStack() as stack:

        async def start(
            work, period, keys=("only",), may_run=lambda it: it.health.answering_for(0)
        ):
            settings = settings_of(redis_casino, seat_sweep_seconds=period)
            context = Context(settings, await open_store(settings, serving=True))
            stack.push_async_callback(context.store.close)
            stack.push_async_callback(context.background.cancel)

            async def listed():
                for key in keys:
                    yield key

            async def steps():
                return [("keys", listed, work)]

            sweep = SweepLease(context, "test", period, lambda: may_run(context))
            for task in (context.health.watch(), sweep.keep(steps), sweep.warn_while_overdue()):
                context.background.spawn(task)
            return context

        yield start


def noting(moments):
    async def work(key):
        moments.append(time.monotonic())

    return work


def age(context):
    metrics = {it.name: it for it in context.metrics.collect()}
    return metrics["upcard_sweep_age_seconds"].samples[0].value


async def test_many_processes_make_one_pass_in_a_period(start, monkeypatch):
    monkeypatch.setattr(lease, "LEASE_SECONDS", 10)
    passes = []
    await asyncio.gather(*(start(noting(passes), 3600) for _ in range(4)))
    await eventually(lambda: passes)
    await start(noting(passes), 3600)
    await asyncio.sleep(0.5)
    assert len(passes) == 1


async def test_a_pass_is_carried_on_from_where_its_process_died(start, monkeypatch):
    monkeypatch.setattr(lease, "LEASE_SECONDS", 0.2)
    monkeypatch.setattr(lease, "SAVE_SECONDS", 0)
    first, second = [], []

    async def hang_halfway(key):
        first.append(key)
        if len(first) > 200:
            await asyncio.Future()

    async def carry_on(key):
        second.append(key)

    await start(hang_halfway, 3600, KEYS)
    await eventually(lambda: len(first) > 200)
    await start(carry_on, 3600, KEYS[::-1])
    await eventually(lambda: set(first[:200] + second) == set(KEYS))
    assert len(second) == 200


async def test_an_outage_neither_restarts_a_pass_nor_skips_a_key(redis_casino, start):
    done, begun, dead = Counter(), asyncio.Event(), asyncio.Event()

    async def work(key):
        if len(done) >= 200:
            begun.set()
            await dead.wait()
            await context.store.load("any:{key}")
        done[key] += 1

    context = await start(work, 3600, KEYS)
    await begun.wait()
    redis_casino.redis.kill()
    await eventually(lambda: not context.health.ready)
    dead.set()
    await asyncio.to_thread(redis_casino.redis.start)
    await eventually(lambda: len(done) == len(KEYS))
    assert set(done.values()) == {1}


@pytest.mark.parametrize(
    "body",
    [pack(Lease("other", time.time() + 10**6)), pack([1, 0.0])],
    ids=["far ahead", "from 0.1.0"],
)
async def test_a_lease_from_a_clock_far_ahead_or_from_0_1_0_is_ignored(redis_casino, start, body):
    passes = []
    await start(noting([]), 3600, may_run=lambda context: False)
    async with store_of(redis_casino) as store:
        await overwrite(store, "sweep:{test}", body)
    await start(noting(passes), 0.05)
    await eventually(lambda: passes)


async def test_players_get_time_to_return_after_a_start_and_after_an_outage(redis_casino, start):
    steps, started = [], time.monotonic()
    context = await start(noting(steps), 0.8, may_run=players_have_returned)
    await eventually(lambda: steps)
    assert steps[0] - started >= 0.79

    redis_casino.redis.kill()
    await eventually(lambda: not context.health.ready)
    steps.clear()
    restarted = time.monotonic()
    await asyncio.to_thread(redis_casino.redis.start)
    await eventually(lambda: steps)
    assert steps[0] - restarted >= 0.79


async def test_a_sweep_that_does_not_finish_shows_in_the_log_and_a_metric(
    start, monkeypatch, caplog
):
    monkeypatch.setattr(lease, "LEASE_SECONDS", 0.2)
    may_finish = asyncio.Event()
    context = await start(lambda key: may_finish.wait(), 0.1)
    await eventually(lambda: "a sweep is not finishing" in caplog.messages)
    assert age(context) > 0.4
    may_finish.set()
    await eventually(lambda: age(context) < 0.4)


async def test_a_key_that_fails_is_logged_and_holds_up_no_other(start, caplog):
    done = set()

    async def work(key):
        done.add(1 / int(key))

    await start(work, 3600, KEYS[:50])
    await eventually(lambda: len(done) == 49)
    assert caplog.messages.count("a sweep passed over a document") == 1
