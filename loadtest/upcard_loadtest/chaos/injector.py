"""Injects faults into this run's own processes and connections, and undoes them."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack
from itertools import cycle
from subprocess import TimeoutExpired
from time import monotonic

from upcard_loadtest.bots.greedy import GreedyClient
from upcard_loadtest.chaos.failover import Failover
from upcard_loadtest.chaos.schedule import Fault
from upcard_loadtest.runtime import CannotRun
from upcard_loadtest.servers.processes import START_SECONDS, Process, StartFailed
from upcard_loadtest.servers.relay import Relay

GREEDY_SECONDS = 2
SHORTEST_LAG_SECONDS = 0.5
# After a promotion the store holds a roll call of the servers that it saw lately.
LATELY_SECONDS, ROLL_CALL_SECONDS = 2, 5


class FaultInjector:
    """`greedy` gives a new greedy client for each burst of greed."""

    def __init__(
        self,
        relay: Relay,
        failover: Failover,
        servers: Sequence[Process],
        greedy: Iterator[GreedyClient],
        archive: Process | None = None,
    ) -> None:
        self.done: Counter[str] = Counter()
        self.greedy_replies: Counter[str] = Counter()
        self._relay = relay
        self._failover = failover
        self._greedy = greedy
        self._servers = cycle(servers)  # In turn, since players move to the one that was spared.
        self._server_locks = {server: asyncio.Lock() for server in servers}
        self._redis_lock = asyncio.Lock()
        self._archive, self._archive_lock = archive, asyncio.Lock()
        self._greed_lock = asyncio.Lock()
        self._restarted_at = 0.0

    @property
    def kills(self) -> int:
        return self.done["kill_server"] + self.done["kill_redis"]

    async def inject(self, fault: Fault) -> None:
        """Returns once the fault is undone. Faults overlap, but a process suffers one at a time."""
        if fault.kind == "promote_redis":
            await self._promote(fault)
        elif fault.kind.endswith("_redis"):
            async with self._redis_lock:
                await self._inject_process(fault, self._failover.primary)
        elif fault.kind.endswith("_server"):
            server = next(self._servers)
            async with self._server_locks[server]:
                await self._inject_process(fault, server)
        elif fault.kind.endswith("_archive") and self._archive:
            async with self._archive_lock:
                await self._inject_process(fault, self._archive)
        elif fault.kind == "greed":
            async with self._greed_lock:
                self.done[fault.kind] += 1
                self.greedy_replies.update(await next(self._greedy).run(GREEDY_SECONDS))
        elif self._relay.links:
            await self._inject_link(fault)

    async def _promote(self, fault: Fault) -> None:
        """Holds off kills of servers, since one that missed the roll call would cause voids."""
        async with AsyncExitStack() as locks:
            for lock in (*self._server_locks.values(), self._redis_lock):
                await locks.enter_async_context(lock)
            await asyncio.sleep(self._restarted_at + LATELY_SECONDS - monotonic())
            self.done[fault.kind] += 1
            await self._failover.promote_lagging(max(fault.seconds, SHORTEST_LAG_SECONDS))
            await asyncio.sleep(ROLL_CALL_SECONDS)

    async def _inject_link(self, fault: Fault) -> None:
        self.done[fault.kind] += 1
        link = self._relay.links[int(fault.aim * len(self._relay.links))]
        match fault.kind:
            case "cut_all":
                self._relay.cut()
            case "cut":
                link.cut()
            case "lose_reply":
                link.lose_reply()
            case "silence":
                link.silence()
            case "stall":
                link.stall()
                await asyncio.sleep(fault.seconds)
                link.flow()

    async def _inject_process(self, fault: Fault, process: Process) -> None:
        if not process.running:
            raise CannotRun(f"A process ended by itself:\n{process.output()[-2000:]}")
        self.done[fault.kind] += 1
        if fault.kind.startswith("pause"):
            process.pause()
            await asyncio.sleep(fault.seconds)
            process.resume()
        elif fault.kind == "restart_server":
            try:
                await asyncio.to_thread(process.terminate, START_SECONDS)
            except TimeoutExpired:
                raise CannotRun(f"A server ignored SIGTERM:\n{process.output()[-2000:]}") from None
            await self._start_again(process)
        else:
            process.kill()
            await self._start_again(process)

    async def _start_again(self, process: Process) -> None:
        give_up = monotonic() + START_SECONDS
        while True:
            try:
                await asyncio.to_thread(process.start)
                self._restarted_at = monotonic()
                return
            except StartFailed:  # A server refuses to start while Redis is down.
                if process is self._failover.primary or monotonic() > give_up:
                    raise
            async with self._redis_lock:
                pass
