"""Which node holds which key. A standalone Redis is treated as a Cluster with one slot."""

import asyncio
import itertools
import secrets
from contextlib import suppress
from typing import Any, NamedTuple

from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.exceptions import MovedError

from upcard.store.batching import stop
from upcard.store.interface import Unavailable
from upcard.store.redis.connection import Link, fields
from upcard.store.redis.url import Address, RedisUrl

REFRESH_SECONDS = 0.5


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
        self.demotions = 0  # Rises whenever a link turns out to lead to a former primary.
        self._ranges: list[tuple[int, int, Address]] = []
        self._spare_keys: dict[Address, bytes] = {}
        self._informants = [url.address]
        self._informant = Link(url, url.address)
        self._follower: asyncio.Task[None] | None = None

    async def start(self) -> None:
        if self.is_cluster:
            await self._refresh()
            self._follower = asyncio.create_task(self._follow())

    async def close(self) -> None:
        await stop(self._follower)
        await self._informant.close()

    def slot(self, key: bytes) -> int:
        return key_slot(key) if self.is_cluster else 0

    def owner(self, key: bytes) -> Address:
        return self.owners[self.slot(key)]

    def moved(self, redirection: MovedError, told_by: Address) -> None:
        self.owners[redirection.slot_id] = Address(
            redirection.host or told_by.host, redirection.port
        )
        self._ranges = []
        self.changes += 1

    def spare_key(self, address: Address, *, another: bool = False) -> bytes:
        """A key that is never stored, in one of a node's slots."""
        key = None if another else self._spare_keys.get(address)
        if key is None or self.owner(key) != address:
            if address not in self.owners:
                raise Unavailable(f"Redis at {address} no longer serves any slot.")
            keys = (b"upcard:spare:{%d}" % n for n in itertools.count(secrets.randbits(32)))
            key = self._spare_keys[address] = next(it for it in keys if self.owner(it) == address)
        return key

    async def nodes(self) -> list[Node]:
        """Every node that has not failed, with those that serve no slot yet."""
        if not self.is_cluster:
            return [Node(self.url.address, True)]
        async with Link(self.url, self._informant.address) as link:
            shards = await link.ask("CLUSTER", "SHARDS")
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
            slots = await self._informant.ask("CLUSTER", "SLOTS")
            if b"cluster_state:ok" not in await self._informant.ask("CLUSTER", "INFO"):
                raise Unavailable(f"Redis at {self._informant.address} says its Cluster is down.")
        except Unavailable:
            await self._informant.close()
            others = [it for it in self._informants if it != self._informant.address]
            self._informant = Link(self.url, secrets.choice(others or self._informants))
            raise
        known = {self._address(*node[:2]) for entry in slots for node in entry[2:]}
        self._informants = list(known | {self.url.address})
        self._adopt([(entry[0], entry[1], self._address(*entry[2][:2])) for entry in slots])

    def _adopt(self, ranges: list[tuple[int, int, Address]]) -> None:
        if ranges != self._ranges:
            for first, last, owner in ranges:
                self.owners[first : last + 1] = [owner] * (last + 1 - first)
            self.primaries = {owner for _, _, owner in ranges}
            self._ranges = ranges
            self.changes += 1

    def _address(self, host: Any, port: int) -> Address:
        """A node that gives no host means the one that we reached it by."""
        return Address(host.decode() if host else self._informant.address.host, port)
