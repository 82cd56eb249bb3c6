"""Which processes are using a Redis database.

Each subscribes to a channel for its role, and Redis ends that subscription with the process.
"""

import asyncio
from typing import Any

from upcard.store.interface import SILENT_SECONDS, InUse, Use
from upcard.store.numbering import FORMAT
from upcard.store.redis.commands.operations import READ, redis_key
from upcard.store.redis.commands.router import Router
from upcard.store.redis.nodes.connection import fields
from upcard.store.redis.nodes.topology import Topology
from upcard.store.redis.notifications.subscriptions import Subscriptions, mark_of

RECONNECT_SECONDS = 1.0  # How long servers get to come back to a Redis that has restarted.


class Peers:
    def __init__(self, topology: Topology, router: Router, subscriptions: Subscriptions) -> None:
        self._topology = topology
        self._router = router
        self._subscriptions = subscriptions
        prefix = redis_key(f"present:{{all}}:{topology.url.database}:")
        self._commands, self._servers = prefix + b"command", prefix + b"server"
        self._of_this_format = prefix + b"format-%d" % FORMAT

    async def join(self, use: Use, upgrading: bool) -> None:
        """Raises `InUse` beside a process that this one must not meet.

        Each subscribes before it counts, so of two that start together, one sees the other.
        """
        alone, where = use is not Use.SERVE, f"Redis at {self._topology.url.address}"
        for channel in [self._commands] if alone else [self._of_this_format, self._servers]:
            await self._subscriptions.add(channel, lambda _: None)
        if alone or upgrading:
            await asyncio.sleep(RECONNECT_SECONDS)
        channels = [self._commands, self._servers, self._of_this_format]
        commands, servers, of_this_format = await self._count_subscribers(channels)
        if commands > alone:
            raise InUse(f"Another Upcard command has {where} to itself.")
        if alone and servers:
            raise InUse(f"An Upcard server is using {where}. Stop them all.")
        if upgrading and servers > of_this_format:
            raise InUse(
                f"A server of an earlier release is using {where}. Stop them all: they can't read "
                "what this release writes."
            )

    async def servers(self) -> set[str]:
        """The live servers. A frozen one stays subscribed, so each needs a recent barrier too."""
        record = self._topology.record_key(self._topology.owner(self._servers))
        assert record is not None
        found = fields(await self._router.request(READ, record, ("HGETALL", record)))
        now_ms = 1000 * int((await self._router.request(READ, record, ("TIME",)))[0])
        recent = [
            name.removeprefix("seen:")
            for name, time in found.items()
            if name.startswith("seen:") and int(time) > now_ms - 1000 * SILENT_SECONDS
        ]
        counts = await self._count_subscribers([self._servers + mark_of(id) for id in recent])
        return {id for id, count in zip(recent, counts, strict=True) if count}

    async def _count_subscribers(self, channels: list[bytes]) -> list[int]:
        command = ("PUBSUB", "SHARDNUMSUB", *channels)
        reply: list[Any] = await self._router.request(READ, self._servers, command)
        return reply[1::2]
