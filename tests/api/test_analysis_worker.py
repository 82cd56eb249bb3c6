"""The life of the real process that works out hints."""

import asyncio
import os
import signal

import psutil
import pytest

from tests.api.test_queries_coaching import hint
from tests.support import analyses
from tests.support.wire import PATIENCE, at_private_table


@pytest.fixture(autouse=True)
def unshared_analyses(monkeypatch):
    monkeypatch.delenv(analyses.FOLDER)


async def at_insurance(server, stack):
    """This hint needs no numpy, so a new worker answers it quickly."""
    player = await at_private_table(server)
    stack("TS AH 6D 9C")
    await player.bet(1000)
    await hint(player)
    [worker] = psutil.Process(server.pid).children()
    return player, worker


async def ended(process):
    async with asyncio.timeout(PATIENCE):
        while True:
            try:
                if process.status() == psutil.STATUS_ZOMBIE:
                    return True
            except psutil.NoSuchProcess:
                return True
            await asyncio.sleep(0.02)


@pytest.mark.slow
async def test_player_plays_on_while_their_hint_is_worked_out_and_a_dead_worker_is_replaced(casino):
    player, worker = await at_insurance(casino.serve(), casino.stack)
    worker.suspend()
    try:
        # By position: a move may overtake a query, and close the prompt before it is read.
        hand = {"rules": "american", "cards": ["9S", "7D"], "upcard": "TH"}
        await player.send("get_hint", position=hand | {"options": ["hit", "stand"]}, id=5)
        await player.answer("no", "stand")
    finally:
        worker.resume()
    assert (await player.expect("hint"))["id"] == 5
    worker.kill()
    await player.ask("get_hint", "hint", position=hand | {"options": ["hit", "stand"]})


async def test_busy_worker_holds_no_port_and_dies_with_a_killed_server(casino):
    server = casino.serve()
    assert psutil.Process(server.pid).children() == []
    player, worker = await at_insurance(server, casino.stack)
    assert worker.net_connections("inet") == []
    await player.send("get_strategy", rules="american")
    await player.ask("get_account", "account")
    os.kill(server.pid, signal.SIGKILL)
    assert await ended(worker)


@pytest.mark.slow
async def test_stuck_worker_does_not_hold_up_a_shutdown(casino):
    server = casino.serve()
    player, worker = await at_insurance(server, casino.stack)
    worker.suspend()
    await player.send("get_hint", prompt=player.prompt["id"])
    assert await asyncio.to_thread(server.terminate) == 0
    assert await player.close_code() == 1012
    assert await ended(worker)
    assert "ERROR" not in server.output()
