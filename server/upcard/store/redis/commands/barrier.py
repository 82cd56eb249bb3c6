"""What ends every batch: a wait for the replicas, and a check that the node has not gone back.

barrier.lua does the check, and explains it with an example.
"""

import asyncio
import logging
import secrets
from time import monotonic
from typing import Any, NamedTuple

from redis.exceptions import AskError, MovedError, NoScriptError, ResponseError

from upcard.store.interface import COLD_SECONDS, Unavailable
from upcard.store.redis.commands.operations import BARRIER, READ_ONLY_BARRIER, load_scripts
from upcard.store.redis.nodes.connection import ASKING, Command, NodeConnection
from upcard.store.redis.nodes.topology import Topology
from upcard.store.redis.nodes.url import Address

log = logging.getLogger(__name__)

WAIT_MS = 100  # Between waits the replicas are counted again: one may have come or gone.
REPLICA_SECONDS = 1.5
MOST_REDIRECTIONS = 3


class Emptied(Unavailable):
    def __init__(self, address: Address) -> None:
        super().__init__(
            f"Redis at {address} has lost this casino's data. Stop every server. Then bring the "
            "data or a backup back and run `upcard restore`, or start them again to go on without."
        )


class Verdict(NamedTuple):
    """What barrier.lua returns."""

    state: bytes
    replicas: int
    epoch: int
    batches: int
    cold_start: int


class Watermarks:
    """What one process has been told by all the nodes, and so what they must still have."""

    def __init__(self, replicas: int | None, may_be_lossy: bool) -> None:
        self.replicas = replicas  # None waits for all that are online.
        self.may_be_lossy = may_be_lossy
        self.process_id = f"s{secrets.token_hex(8)}"
        self.enrolled = False  # Whether the nodes' records count this process's batches.
        self.confirmed: dict[bytes, tuple[int, int]] = {}  # For each record, a count and an epoch.
        self.epoch = self.cold_start = 0
        self.rose_at = 0.0  # When either of those last rose.
        self._probed_at: float | None = None

    def probed(self) -> None:
        self._probed_at = monotonic()

    def has_been_running(self) -> bool:
        """By a clock that makes no jumps, whether this server has lately reached every node."""
        return self._probed_at is not None and monotonic() - self._probed_at < COLD_SECONDS

    def learn(self, epoch: int, cold_start: int = 0) -> None:
        if epoch > self.epoch or cold_start > self.cold_start:
            self.epoch, self.cold_start = max(self.epoch, epoch), max(self.cold_start, cold_start)
            self.rose_at = monotonic()


class Barrier:
    """The barrier on one connection. WAIT covers only that connection's last write.

    So where there are replicas, a batch of reads ends with a write too. Otherwise a load could
    show another process's commit that the primary alone has.
    """

    def __init__(
        self, topology: Topology, watermarks: Watermarks, connection: NodeConnection
    ) -> None:
        self._topology = topology
        self._watermarks = watermarks
        self._connection = connection
        self._replicas = watermarks.replicas or 0
        self._key = b""
        self._wrote = False

    def commands(self, writes: bool, imported: bytes | None = None) -> list[Command]:
        """A node that is importing its first slot has no record: `imported` is a key in that."""
        watermarks, address = self._watermarks, self._connection.address
        record = self._topology.record_key(address)
        key = record or (imported and imported + b":record")
        if not key:
            raise Unavailable(f"Redis at {address} no longer serves any slot.")
        self._key = key
        self._wrote = writes or self._replicas > 0
        command = (BARRIER if self._wrote else READ_ONLY_BARRIER).command(
            [self._key],
            watermarks.process_id if record and watermarks.enrolled else "",
            *watermarks.confirmed.get(self._key, (0, 0)),
            watermarks.epoch if record else 0,
            int(watermarks.may_be_lossy),
            watermarks.cold_start if record else 0,
            int(watermarks.has_been_running()),
        )
        commands = [command] if record else [ASKING, command]
        return [*commands, (b"WAIT", self._replicas, WAIT_MS)] if self._replicas else commands

    async def ask(self, writes: bool, imported: bytes | None = None) -> None:
        """A barrier with no batch before it."""
        await self.confirm(
            await self._connection.exchange(self.commands(writes, imported)), imported
        )

    async def confirm(self, replies: list[Any], imported: bytes | None = None) -> None:
        """Given replies that end with those to `commands`, return once the rest may be believed."""
        connection, redirections = self._connection, 0
        give_up = monotonic() + REPLICA_SECONDS
        while True:
            reply, copies = replies[-2:] if self._replicas else (replies[-1], 0)
            if isinstance(copies, ResponseError):
                raise connection.failure(copies)
            if isinstance(reply, ResponseError):
                redirections += 1
                await self._overcome(reply, redirections)
            elif not self._is_settled(verdict := Verdict(*reply)):
                await asyncio.sleep(WAIT_MS / 1000 if self._wrote else 0)
                give_up = monotonic() + REPLICA_SECONDS
            elif copies >= self._replicas:
                self._remember(verdict)
                return
            elif monotonic() > give_up:
                raise Unavailable(
                    f"Redis at {connection.address} reached {copies} of {self._replicas} replicas."
                )
            writes = self._wrote or not isinstance(reply, ResponseError)
            replies = await connection.exchange(self.commands(writes, imported))

    def _is_settled(self, verdict: Verdict) -> bool:
        watermarks = self._watermarks
        if verdict.epoch > watermarks.epoch and watermarks.enrolled:
            log.warning("the store may have lost commits", extra={"epoch": verdict.epoch})
        watermarks.learn(verdict.epoch, verdict.cold_start)
        if watermarks.replicas is None:
            self._replicas = verdict.replicas
        if verdict.state == b"emptied":
            raise Emptied(self._connection.address)
        return verdict.state == b"ok"

    def _remember(self, verdict: Verdict) -> None:
        confirmed = self._watermarks.confirmed
        if verdict.batches > confirmed.get(self._key, (0, 0))[0]:
            confirmed[self._key] = (verdict.batches, verdict.epoch)

    async def _overcome(self, refusal: ResponseError, attempt: int) -> None:
        connection = self._connection
        if attempt > MOST_REDIRECTIONS:
            raise connection.failure(refusal)
        if isinstance(refusal, NoScriptError):
            await load_scripts(connection)
        elif isinstance(refusal, MovedError):
            self._topology.moved(refusal, connection.address)
        elif isinstance(refusal, AskError):
            self._topology.pass_over(self._key)
        else:
            raise connection.failure(refusal)


async def meet_primaries(topology: Topology, watermarks: Watermarks, *, writes: bool) -> None:
    """Exchange epochs with each. Unlike a store's call, this can sit out a roll call."""

    async def meet(address: Address) -> None:
        async with NodeConnection(topology.url, address) as connection:
            await Barrier(topology, watermarks, connection).ask(writes)

    await asyncio.gather(*map(meet, topology.primaries))
