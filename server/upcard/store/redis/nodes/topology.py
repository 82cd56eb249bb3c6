"""Which node holds which key. A standalone Redis is treated as a Cluster with one slot."""

import asyncio
import secrets
from contextlib import suppress
from typing import Any, NamedTuple

from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.exceptions import MovedError

from upcard.store.batching import stop
from upcard.store.interface import Unavailable
from upcard.store.redis.nodes.connection import NodeConnection, fields
from upcard.store.redis.nodes.url import Address, RedisUrl

REFRESH_SECONDS = 0.5
KEYS_TO_REACH_ANY_SLOT = 110_000


class Node(NamedTuple):
    address: Address
    is_primary: bool


class Topology:
    def __init__(self, url: RedisUrl, is_cluster: bool) -> None:
        self.url = url
        self.is_cluster = is_cluster
        self.owners = [url.address] * (REDIS_CLUSTER_HASH_SLOTS if is_cluster else 1)
        self.primaries = {url.address}
        self.changes = 0  # Rises whenever a slot has a new owner.
        self.demotions = 0  # Rises whenever a connection turns out to lead to a former primary.
        self._ranges: list[tuple[int, int, Address]] = []
        self._record_keys: dict[Address, bytes | None] = {}
        self._migrating: set[bytes] = set()
        self._known = [url.address]
        self._source = NodeConnection(url, url.address)
        self._follower: asyncio.Task[None] | None = None

    async def start(self) -> None:
        if self.is_cluster:
            await self._refresh()
            self._follower = asyncio.create_task(self._follow())

    async def close(self) -> None:
        await stop(self._follower)
        await self._source.close()

    def slot(self, key: bytes) -> int:
        return key_slot(key) if self.is_cluster else 0

    def owner(self, key: bytes) -> Address:
        return self.owners[self.slot(key)]

    def moved(self, redirection: MovedError, told_by: Address) -> None:
        self.owners[redirection.slot_id] = Address(
            redirection.host or told_by.host, redirection.port
        )
        self._ranges = []
        self._changed()

    def record_key(self, address: Address) -> bytes | None:
        """Where a node keeps its record (see barrier.lua). Every process finds the same key."""
        if address not in self._record_keys:
            keys = (b"upcard:node:{%d}" % n for n in range(KEYS_TO_REACH_ANY_SLOT))
            own = (it for it in keys if self.owner(it) == address and it not in self._migrating)
            self._record_keys[address] = next(own, None) if address in self.owners else None
        return self._record_keys[address]

    def pass_over(self, record_key: bytes) -> None:
        """The record's slot is on its way to another node, so the next key takes its place."""
        self._migrating.add(record_key)
        self._record_keys.clear()

    async def nodes(self) -> list[Node]:
        """Every node that has not failed, with those that serve no slot yet."""
        if not self.is_cluster:
            return [Node(self.url.address, True)]
        async with NodeConnection(self.url, self._source.address) as connection:
            shards = await connection.ask("CLUSTER", "SHARDS")
        nodes = [fields(node) for shard in shards for node in fields(shard)["nodes"]]
        ports = ("tls-port", "port") if self.url.is_tls else ("port", "tls-port")
        return [
            Node(
                self._address(node["endpoint"], node.get(ports[0]) or node[ports[1]]),
                node["role"] == b"master",
            )
            for node in nodes
            if not node["health"].startswith(b"fail")
        ]

    async def _follow(self) -> None:
        """A dead primary sends no redirection, so a failover is only learnt by asking."""
        while True:
            await asyncio.sleep(REFRESH_SECONDS)
            with suppress(Unavailable):
                await self._refresh()

    async def _refresh(self) -> None:
        try:
            slots = await self._source.ask("CLUSTER", "SLOTS")
            if b"cluster_state:ok" not in await self._source.ask("CLUSTER", "INFO"):
                raise Unavailable(f"Redis at {self._source.address} says its Cluster is down.")
        except Unavailable:
            await self._source.close()
            others = [it for it in self._known if it != self._source.address]
            self._source = NodeConnection(self.url, secrets.choice(others or self._known))
            raise
        known = {self._address(*node[:2]) for entry in slots for node in entry[2:]}
        self._known = list(known | {self.url.address})
        self._adopt([(entry[0], entry[1], self._address(*entry[2][:2])) for entry in slots])

    def _adopt(self, ranges: list[tuple[int, int, Address]]) -> None:
        if ranges != self._ranges:
            for first, last, owner in ranges:
                self.owners[first : last + 1] = [owner] * (last + 1 - first)
            self.primaries = {owner for _, _, owner in ranges}
            self._ranges = ranges
            self._changed()

    def _changed(self) -> None:
        self.changes += 1
        self._record_keys.clear()
        self._migrating.clear()

    def _address(self, host: Any, port: int) -> Address:
        """A node that gives no host name has the same host as the node that was asked."""
        return Address(host.decode() if host else self._source.address.host, port)
