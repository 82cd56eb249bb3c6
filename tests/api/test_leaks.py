import asyncio
import os
import signal

from tests.support.operating import store_of
from tests.support.wire import Player
from upcard.jobs.lease import LEASES, Lease
from upcard.store.documents import Draft


async def census(server):
    """The server's tasks, blocks of memory and cyclic garbage, once it has come to rest."""

    def taken():
        return [line for line in server.output().splitlines() if line.startswith("census")]

    await asyncio.sleep(0.5)
    before = len(taken())
    os.kill(server.pid, signal.SIGUSR1)
    while len(taken()) == before:
        await asyncio.sleep(0.05)
    return [int(count) for count in taken()[-1].split()[1:]]


async def open_and_leave(server, tables):
    async def visit():
        player = await Player(server).hello()
        for number in range(tables // 100):
            await player.open(shared=number % 4 == 0)
            if number % 5 == 0:
                await player.buy_in(100)
            await player.leave()
            player.frames.clear()
        await player.socket.close()

    await asyncio.gather(*(visit() for _ in range(100)))


async def test_thousands_of_tables_opened_and_left_leave_nothing_behind(each_casino):
    server = each_casino.serve("--no-rate-limits", seat_sweep_seconds=3600)
    async with store_of(each_casino) as store:  # A sweep holds every key for as long as it runs.
        for sweep in ("seats", "expiry"):
            assert await Draft(
                store, LEASES.key(sweep), value=Lease(finished_at=store.now())
            ).save()
    await open_and_leave(server, 500)
    tasks, blocks, _ = await census(server)
    await open_and_leave(server, 2000)
    tasks_after, blocks_after, in_cycles = await census(server)
    assert tasks_after <= tasks + 2  # A probe of the store may be in flight.
    # Caches take about 900 blocks. One object left by each table would add 2,000.
    assert blocks_after < blocks + 1600
    assert in_cycles < 250  # A busy server seldom makes the full collection that frees these.
