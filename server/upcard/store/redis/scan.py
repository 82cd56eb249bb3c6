"""Finds the keys that start with a prefix, on every primary."""

import re
from collections.abc import AsyncIterator

from upcard.store.interface import Unavailable
from upcard.store.redis.nodes.connection import NodeConnection
from upcard.store.redis.nodes.topology import Topology
from upcard.store.redis.nodes.url import Address

KEYS_PER_STEP = 1000
MOST_PASSES = 10


async def scan_keys(topology: Topology, prefix: bytes, *filters: str) -> AsyncIterator[list[bytes]]:
    """Gives pages of keys, each key once.

    A migration can carry a key from a node that is yet to be scanned to one that has been. So
    importing nodes are scanned again at the end, and all of them if any slot changed meanwhile.
    """
    pattern = re.sub(rb"[][*?\\]", rb"\\\g<0>", prefix) + b"*"
    seen: set[bytes] = set()
    layout = await slot_layout(topology)
    for _ in range(MOST_PASSES):
        importing = [address for address, slots in layout.items() if b"-<-" in slots]
        for address in [*layout, *importing]:
            async for keys in _scan_node(NodeConnection(topology.url, address), pattern, filters):
                fresh = set(keys) - seen
                seen |= fresh
                yield list(fresh)
        before, layout = layout, await slot_layout(topology)
        if layout == before:
            return
    raise Unavailable("The Cluster's slots kept moving. Try again once resharding is over.")


async def _scan_node(
    connection: NodeConnection, pattern: bytes, filters: tuple[str, ...]
) -> AsyncIterator[list[bytes]]:
    """A cursor means nothing after a restart, so a scan has one connection, and ends with it."""
    async with connection:
        await connection.open_to_primary()
        cursor = b"0"
        while True:
            cursor, keys = await connection.ask(
                "SCAN", cursor, "MATCH", pattern, "COUNT", KEYS_PER_STEP, *filters
            )
            yield keys
            if cursor == b"0":
                return


async def slot_layout(topology: Topology) -> dict[Address, bytes]:
    """What each primary says of its epoch, its slots, and the slots that are migrating."""
    if not topology.is_cluster:
        return {topology.url.address: b""}
    layout = {}
    for address in topology.primaries | {
        node.address for node in await topology.nodes() if node.is_primary
    }:
        async with NodeConnection(topology.url, address) as connection:
            lines = (await connection.ask("CLUSTER", "NODES")).splitlines()
        own = next(line for line in lines if b"myself" in line)
        layout[address] = own.split(maxsplit=6)[-1]
    return layout
