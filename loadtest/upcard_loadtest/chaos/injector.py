"""Injects faults into this run's own processes and connections, and undoes them."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from itertools import cycle
from time import monotonic

from upcard_loadtest.chaos.schedule import Fault
from upcard_loadtest.processes import START_SECONDS, Process, StartFailed
from upcard_loadtest.relay import Relay
from upcard_loadtest.runtime import CannotRun


class FaultInjector:
    def __init__(self, relay: Relay, redis: Process, servers: Sequence[Process]) -> None:
        self.done: Counter[str] = Counter()
        self._relay = relay
        self._redis = redis
        self._servers = cycle(servers)  # In turn: players gather on the server that survived.
        self._busy = {process: asyncio.Lock() for process in (redis, *servers)}

    @property
    def kills(self) -> int:
        return self.done["kill_server"] + self.done["kill_redis"]

    async def inject(self, fault: Fault) -> None:
        """Returns once the fault is undone. Faults overlap, but a process suffers one at a time."""
        if fault.kind.endswith(("_server", "_redis")):
            process = self._redis if fault.kind.endswith("_redis") else next(self._servers)
            async with self._busy[process]:
                await self._inject_process(fault, process)
        elif self._relay.links:
            await self._inject_link(fault)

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
            return
        if fault.kind == "restart_server":
            await asyncio.to_thread(process.terminate, START_SECONDS)
        else:
            process.kill()
        await self._start_again(process)

    async def _start_again(self, process: Process) -> None:
        give_up = monotonic() + START_SECONDS
        while True:
            try:
                await asyncio.to_thread(process.start)
                return
            except StartFailed:  # A server refuses to start while Redis is down.
                if process is self._redis or monotonic() > give_up:
                    raise
            async with self._busy[self._redis]:
                pass
