"""A connection to one primary, with one batch of requests in flight."""

from collections.abc import Callable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

from redis.exceptions import AskError, NoScriptError, ReadOnlyError, ResponseError

from upcard.store.batching import Batcher
from upcard.store.interface import Unavailable
from upcard.store.redis.connection import Command, Link
from upcard.store.redis.operations import SCRIPTS, TOUCH, Request
from upcard.store.redis.topology import Topology
from upcard.store.redis.url import Address

ASKING = (b"ASKING",)
REPLICA_WAIT_MS = 1500
TOUCH_TRIES = 3

Answered = Callable[[Link, list[Request], Any], None]


class NodePipeline:
    """`answered` gets each run of requests with its reply, once `replicas` replicas have it."""

    def __init__(
        self, topology: Topology, address: Address, replicas: int, answered: Answered, writes: bool
    ) -> None:
        self._topology = topology
        self._link = Link(topology.url, address)
        self._replicas = replicas
        self._answered = answered
        self._ready_as_of: int | None = None  # The count of demotions when the link was opened.
        self.batcher = Batcher(self._send, spaced=writes)

    async def close(self) -> None:
        await self.batcher.close()
        await self._link.close()

    async def _send(self, batch: list[Request]) -> None:
        if self._ready_as_of != self._topology.demotions or not await self._link.is_open():
            await self._reopen()
            batch = [request for request in batch if not request.future.done()]
        commands: list[Command] = []
        runs = []
        for run in self._runs(batch):
            if run[0].importer:
                commands.append(ASKING)
            runs.append((run, len(commands)))
            commands.append(run[0].operation.command(run))
        if not runs:
            return
        if self._replicas:
            commands += self._replication_barrier(batch)
        replies = await self._exchange(commands)
        doubt = await self._replication_doubt(batch, *replies[-2:]) if self._replicas else None
        for run, index in runs:
            # A refusal claims nothing about the data, and it may say where to go instead.
            if doubt is None or isinstance(replies[index], ResponseError):
                self._answered(self._link, run, replies[index])
            else:
                for request in run:
                    request.fail(Unavailable(doubt))

    async def _reopen(self) -> None:
        self._ready_as_of, demotions = None, self._topology.demotions
        await self._link.open_to_primary()
        for script in SCRIPTS:
            await self._link.ask("SCRIPT", "LOAD", script.source)
        self._ready_as_of = demotions

    async def _exchange(self, commands: list[Command]) -> list[Any]:
        replies = await self._link.exchange(commands)
        for reply in replies:
            if isinstance(reply, NoScriptError):
                self._ready_as_of = None
            elif isinstance(reply, ReadOnlyError):
                self._topology.demotions += 1
        return replies

    def _runs(self, batch: list[Request]) -> Iterator[list[Request]]:
        """The requests that can share a command, with those on any one key kept in order."""
        if self._topology.is_cluster:
            batch = sorted(batch, key=attrgetter("slot"))
        for (operation, _, alone), like in groupby(batch, attrgetter("operation", "slot", "alone")):
            requests, size = list(like), 1 if alone else operation.most
            for start in range(0, len(requests), size):
                yield requests[start : start + size]

    def _replication_barrier(self, batch: list[Request]) -> list[Command]:
        """WAIT covers only its own connection's last write, so a read needs a write after it.

        Otherwise a load could show another process's commit that the primary alone has.
        """
        # A node that is importing its first slot has no other to write to.
        imported = [request.key + b":spare" for request in batch if request.importer]
        key = imported[0] if imported else self._topology.spare_key(self._link.address)
        return [ASKING] * bool(imported) + [
            TOUCH.command([key]),
            (b"WAIT", self._replicas, REPLICA_WAIT_MS),
        ]

    async def _replication_doubt(
        self, batch: list[Request], touched: Any, copies: Any
    ) -> str | None:
        """Why the replicas may lack what this batch wrote or read, given the barrier's replies."""
        for _ in range(TOUCH_TRIES):
            if isinstance(touched, NoScriptError):
                await self._link.ask("SCRIPT", "LOAD", TOUCH.source)
            elif isinstance(touched, AskError):  # The spare key's slot is moving, or has moved.
                self._topology.spare_key(self._link.address, another=True)
            else:
                break
            *_, touched, copies = await self._exchange(self._replication_barrier(batch))
        for reply in (touched, copies):
            if isinstance(reply, ResponseError):
                return str(self._link.failure(reply))
        if copies < self._replicas:
            return f"Redis at {self._link.address} reached {copies} of {self._replicas} replicas."
        return None
