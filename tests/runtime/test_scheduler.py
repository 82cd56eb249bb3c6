import asyncio

import pytest

from upcard.runtime.scheduler import LONGEST_PAUSE_SECONDS, SPACING_SECONDS, Scheduler

pytestmark = pytest.mark.virtual


class Rig:
    def __init__(self):
        self.loop = asyncio.get_running_loop()
        self.scheduler = Scheduler(self.loop)
        self.done = []

    def add(self, name, stages=1):
        def work():
            for stage in range(stages):
                self.done.append((name, stage))
                yield

        self.scheduler.soon(work)

    async def wait_of_a_newcomer(self):
        asked, started = self.loop.time(), self.loop.create_future()

        def work():
            started.set_result(self.loop.time())
            yield

        self.scheduler.soon(work)
        return await started - asked

    async def make_a_pass(self, actors):
        await asyncio.sleep(1)
        for actor in range(actors - 1):
            self.add(actor)
        assert await self.wait_of_a_newcomer() == pytest.approx(0, abs=1e-4)


async def test_a_pass_runs_each_stage_for_all_with_nothing_else_in_between():
    rig = Rig()
    rig.add("a", 3)
    rig.add("b", 1)
    rig.add("c", 2)
    await asyncio.sleep(0)
    assert rig.done == [("a", 0), ("b", 0), ("c", 0), ("a", 1), ("c", 1), ("a", 2)]


@pytest.mark.parametrize(
    ("actors", "pause"), [(1, 0), (20, 20 * SPACING_SECONDS), (500, LONGEST_PAUSE_SECONDS)]
)
async def test_only_a_busy_process_spaces_its_passes(actors, pause):
    rig = Rig()
    await rig.make_a_pass(actors)
    assert await rig.wait_of_a_newcomer() == pytest.approx(pause, abs=1e-4)


@pytest.mark.parametrize(("takes", "pause"), [(0.004, 0.004), (2, LONGEST_PAUSE_SECONDS)])
async def test_a_pass_waits_for_the_last_commit_unless_it_is_slow(takes, pause):
    rig = Rig()
    await rig.make_a_pass(1)
    commit = rig.scheduler.last_commit = rig.loop.create_future()
    rig.loop.call_later(takes, commit.set_result, b"etag")
    rig.add("once")
    assert await rig.wait_of_a_newcomer() == pytest.approx(pause, abs=1e-4)
    await asyncio.sleep(3)
    assert rig.done.count(("once", 0)) == 1
