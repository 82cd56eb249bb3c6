"""A connection to one primary, with one batch of requests in flight."""

from collections.abc import Awaitable, Callable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

from redis.exceptions import NoScriptError, ReadOnlyError, ResponseError

from upcard.store.batching import Batcher
from upcard.store.interface import Unavailable
from upcard.store.redis.commands.barrier import Barrier, Watermarks
from upcard.store.redis.commands.operations import RedisRequest, load_scripts
from upcard.store.redis.nodes.connection import ASKING, Command, NodeConnection
from upcard.store.redis.nodes.topology import Topology
from upcard.store.redis.nodes.url import Address

Answered = Callable[[NodeConnection, list[RedisRequest], Any], None]
Check = Callable[[NodeConnection], Awaitable[None]]


class NodePipeline:
    """`answered` gets each run of requests with its reply, once the barrier has confirmed it."""

    def __init__(
        self,
        topology: Topology,
        watermarks: Watermarks,
        address: Address,
        writes: bool,
        check: Check,
        answered: Answered,
    ) -> None:
        self._topology = topology
        self._watermarks = watermarks
        self._connection = NodeConnection(topology.url, address)
        self._barrier = Barrier(topology, watermarks, self._connection)
        self._writes = writes
        self._check = check
        self._answered = answered
        self._opened_as_of: int | None = None  # The topology's count of demotions.
        self._confirmed_as_of: int | None = None  # The topology's count of changes.
        self.batcher = Batcher(self._send)

    async def close(self) -> None:
        await self.batcher.close()
        await self._connection.close()

    async def _send(self, batch: list[RedisRequest]) -> None:
        importing = (it.key for it in batch if it.importer)
        imported = next(importing, None) if self._topology.is_cluster else None
        oldest = min([request.made for request in batch])
        await self._get_ready(imported)
        self._fail_outdated(batch, oldest)
        commands: list[Command] = []
        runs = []
        for run in self._runs([request for request in batch if not request.future.done()]):
            if run[0].importer:
                commands.append(ASKING)
            runs.append((run, len(commands)))
            commands.append(run[0].operation.command(run))
        if not runs:
            return
        commands += self._barrier.commands(self._writes, imported)
        replies = await self._connection.exchange(commands)
        for reply in replies:
            if isinstance(reply, NoScriptError):
                self._opened_as_of = None
            elif isinstance(reply, ReadOnlyError):
                self._topology.demotions += 1
        # A refusal, such as a redirection, says nothing of the data, so it needs no barrier.
        answers = [(run, replies[index]) for run, index in runs]
        try:
            await self._barrier.confirm(replies, imported)
        except Unavailable as doubt:
            self._confirmed_as_of = None
            for run, reply in answers:
                for request in () if isinstance(reply, ResponseError) else run:
                    request.fail(Unavailable(str(doubt)))
        self._fail_outdated(batch, oldest)
        for run, reply in answers:
            self._answered(self._connection, run, reply)

    async def _get_ready(self, imported: bytes | None) -> None:
        """No write goes to a node that may have changed until a barrier has looked at it."""
        topology, connection = self._topology, self._connection
        if self._opened_as_of != topology.demotions or not await connection.is_open():
            self._opened_as_of = self._confirmed_as_of = None
            demotions = topology.demotions
            await connection.open_to_primary()
            await load_scripts(connection)
            await self._check(connection)
            self._opened_as_of = demotions
        if self._writes and self._confirmed_as_of != topology.changes:
            changes = topology.changes
            try:
                await self._barrier.ask(True, imported)
            except Unavailable:
                await connection.close()  # After a failover, its address leads to the new primary.
                raise
            self._confirmed_as_of = changes

    def _fail_outdated(self, batch: list[RedisRequest], oldest: float) -> None:
        """A write from before a new epoch or a cold start may deal from a revealed seed."""
        rose_at = self._watermarks.rose_at
        if self._writes and oldest < rose_at:
            for request in batch:
                if request.made < rose_at:
                    request.fail(Unavailable("The store may have lost commits."))

    def _runs(self, batch: list[RedisRequest]) -> Iterator[list[RedisRequest]]:
        """The requests that can share a command, with those on any one key kept in order."""
        if self._topology.is_cluster:
            batch.sort(key=attrgetter("slot"))
        for (operation, _, alone), like in groupby(batch, attrgetter("operation", "slot", "alone")):
            requests, size = list(like), 1 if alone else operation.most
            for start in range(0, len(requests), size):
                yield requests[start : start + size]
