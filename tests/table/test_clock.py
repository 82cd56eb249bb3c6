import asyncio
import time
from types import SimpleNamespace

import pytest

from upcard.runtime.timers import Clock
from upcard.table.messages import Tend, TimeOut
from upcard.table.state import Deadline


@pytest.fixture
async def rig():
    rig = SimpleNamespace(letters=asyncio.Queue(), steady=True)
    health = SimpleNamespace(steady_since=lambda moment: rig.steady)
    rig.clock = Clock(rig.letters.put_nowait, health, idle_seconds=0.2)
    yield rig
    rig.clock.close()


async def next_letter(rig, kind):
    while not isinstance(letter := await asyncio.wait_for(rig.letters.get(), 30), kind):
        pass
    return letter


async def test_time_out_already_posted_is_withdrawn_by_an_outage(rig):
    deadline = Deadline("p1", 0.01, time.time())
    rig.clock.follow(deadline)
    posted = await next_letter(rig, TimeOut)
    assert not rig.clock.stop_if_unfair() and not posted.withdrawn
    rig.steady = False
    assert rig.clock.stop_if_unfair() and posted.withdrawn
    rig.clock.follow(deadline)
    assert not (await next_letter(rig, TimeOut)).withdrawn


async def test_nobody_is_checked_for_idleness_just_after_an_outage(rig):
    rig.steady = False
    await asyncio.sleep(0.05)
    assert rig.letters.empty()
    rig.steady = True
    assert await next_letter(rig, Tend)


@pytest.mark.parametrize(
    ("age", "steady", "most"), [(15, True, 5), (15, False, 20), (99, True, 20)]
)
async def test_latecomer_is_shown_what_others_have_left(rig, age, steady, most):
    rig.steady = steady
    rig.clock.follow(Deadline("p1", 20, time.time() - age))
    assert 1000 * (most - 4) < rig.clock.countdown().remaining_ms <= 1000 * most
