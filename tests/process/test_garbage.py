import asyncio
import gc
import sys
import weakref

import pytest

from upcard.process import garbage


class Knot:
    def __init__(self, ballast=0):
        self.itself = self
        self.ballast = [object() for _ in range(ballast)]


@pytest.fixture
async def collecting(monkeypatch):
    monkeypatch.setattr(garbage, "YOUNG_EVERY_SECONDS", 0.001)
    monkeypatch.setattr(garbage, "YOUNG_PER_HEAP_CHECK", 2)
    thresholds = gc.get_threshold()
    task = asyncio.create_task(garbage.keep_collecting(()))
    await asyncio.sleep(0)
    yield
    task.cancel()
    gc.unfreeze()
    gc.set_threshold(*thresholds)


async def freed(reference):
    async with asyncio.timeout(30):
        while reference() is not None:
            await asyncio.sleep(0.005)
    return True


async def test_young_cycle_is_collected(collecting):
    assert await freed(weakref.ref(Knot()))


async def test_old_cycle_is_collected_once_the_heap_has_outgrown_its_connections(collecting):
    knot = Knot()
    gc.collect(1)
    old = weakref.ref(knot)
    del knot
    await asyncio.sleep(0.05)
    assert old() is not None
    growth = Knot(ballast=sys.getallocatedblocks() // 2)
    assert await freed(old) and growth.ballast
