"""The real casino in the test's own process, on a store in memory and a virtual clock.

    async def test_a_hand_resumes(memory):
        server = await memory.serve(decision_seconds=20)
        player = await at_private_table(server)
        await server.kill()
        await player.resume(await memory.serve())

A test that takes the `memory` fixture, or is marked `virtual`, runs on `VirtualLoop`. Any client
made with asyncio reaches these servers: `Player`, `Operator`, httpx and our own `Client`.
"""

import asyncio
import logging
import os
import random
import sys
from contextlib import AsyncExitStack
from itertools import chain

import httpx
import pytest

from tests.support import QUICK_HASHER
from tests.support.analyses import in_this_process, sharing
from tests.support.memory_store import Disk, MemoryStore
from tests.support.virtual_loop import LOOPBACK
from upcard.identity import passwords
from upcard.jobs.audit import audit_store
from upcard.odds.analyst import Analyst
from upcard.process.application import running
from upcard.process.server import serving
from upcard.process.transport import listen
from upcard.settings.reading import settings_from_keywords
from upcard_protocol.shuffle import shuffled


class MemoryServer:
    """One process. `casino` and `store` are its own."""

    def __init__(self, disk, settings, shuffle):
        self.settings, self._disk, self._shuffle = settings, disk, shuffle
        self.port = 0
        self._stack = AsyncExitStack()

    async def start(self):
        """Again after `kill` or `stop`, on the same port."""
        self.store = MemoryStore(self._disk)
        self.casino = casino = await self._stack.enter_async_context(
            running(self.settings, self.store)
        )
        casino.context.shuffle, casino.context.entropy = self._shuffle, os.urandom
        listener = self._stack.enter_context(listen(LOOPBACK, self.port))
        self._listening = await self._stack.enter_async_context(serving(casino, listener))
        self.port = listener.getsockname()[1]
        self.url, self.http = f"ws://{LOOPBACK}:{self.port}/ws", f"http://{LOOPBACK}:{self.port}"
        return self

    async def get(self, path, **options):
        async with httpx.AsyncClient(verify=False, trust_env=False) as http:
            return await http.get(self.http + path, **options)

    def cut(self):
        """Every connection fails, and the server goes on."""
        self._listening.cut()

    async def stop(self):
        """As on SIGTERM."""
        await self.casino.finish()
        await asyncio.sleep(0.01)
        await self._end()

    async def kill(self):
        """As on SIGKILL: nothing more reaches the store or a client."""
        self.store.alive = False
        await self._end()

    async def _end(self):
        self._listening.close()
        self._listening.cut()
        await asyncio.sleep(0.001)
        await self._stack.aclose()


class MemoryCasino:
    def __init__(self):
        self.disk = Disk()
        self.store = MemoryStore(self.disk)  # For the test to read and write with.
        self.servers = []
        self._waiting, self._claimed = [], {}

    async def serve(self, config=None, **settings):
        """Start one more process. The keywords are settings, as in `upcard.create_app`."""
        settings = settings_from_keywords(config, settings)
        server = await MemoryServer(self.disk, settings, self.shuffled).start()
        self.servers.append(server)
        return server

    def stack(self, cards, table="any"):
        """Put cards, such as "TS AH 9D KC", on top of the next shoe dealt. END empties it."""
        self._waiting.append((table, cards.split()))

    def shuffled(self, decks, server_seed, table, round, client_seeds, remaining):
        """A round keeps its stack when it is loaded again."""
        waiting = [it for wanted in (table, "any") for it in self._waiting if it[0] == wanted]
        if waiting and (table, round) not in self._claimed:
            self._waiting.remove(waiting[0])
            self._claimed[table, round] = waiting[0][1]
        cards = self._claimed.get((table, round), [])
        if "END" in cards:
            return iter(cards[: cards.index("END")])
        return chain(cards, shuffled(decks, server_seed, table, round, client_seeds, remaining))

    async def audit(self):
        return await audit_store(self.store)


@pytest.fixture
async def memory(monkeypatch, caplog, request):
    """The test fails if a traceback is logged, unless it is marked `logs_tracebacks`."""
    casino = MemoryCasino()
    seeded = random.Random(request.node.nodeid).randbytes  # So a test is always dealt the same.
    monkeypatch.setattr("os.urandom", seeded)
    monkeypatch.setattr("random._urandom", seeded)  # For `secrets`.
    monkeypatch.setattr(passwords, "_hasher", QUICK_HASHER)
    monkeypatch.setattr(Analyst, "_run", sharing(in_this_process))
    for name in [name for name in sys.modules if name.startswith("upcard")]:
        if "monotonic" in vars(sys.modules[name]):
            monkeypatch.setattr(sys.modules[name], "monotonic", asyncio.get_running_loop().time)
    yield casino
    for server in casino.servers:
        await server.kill()
    failures = [
        it for it in caplog.get_records("call") if it.exc_info and it.levelno >= logging.ERROR
    ]
    assert not failures or request.node.get_closest_marker("logs_tracebacks")
