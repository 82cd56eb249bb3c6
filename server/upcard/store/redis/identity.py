"""Telling a Redis store from a copy of it.

A copy has the same bytes, so the store keeps its identity together with the place where it has it.
Found in another place, it takes a new identity, unless it came there as a replica.

A standalone Redis's place is its database, port and directory. A Cluster's places are its nodes,
and it is the same Cluster for as long as it has one of the nodes that were last noted.
"""

import hashlib
import secrets

from upcard.store.redis.commands.operations import when_full
from upcard.store.redis.nodes.connection import NodeConnection
from upcard.store.redis.nodes.topology import Topology

KEY, RECORD = b"upcard:node:{identity}", b"upcard:node:{0}"


async def identify(topology: Topology, connection: NodeConnection, *, writes: bool) -> str:
    """`connection` leads to the primary that has `KEY`.

    Call this before the first barrier there that writes, which clears the sign of a promotion.
    """
    if writes:
        await connection.ask(*when_full("HSETNX", KEY, "id", secrets.token_hex(16)))
    # This is read first, because another process may note the new place and then clear it.
    promoted = not topology.is_cluster and any(await connection.ask("HMGET", RECORD, "copy"))
    stored, known = await connection.ask("HMGET", KEY, "id", "places")
    identity: str = (stored or b"").decode()
    if topology.is_cluster:
        slots = await connection.ask("CLUSTER", "SLOTS")
        places = sorted({b"%b:%d" % (node[2], node[1]) for it in slots for node in it[2:]})
        moved = known and set(places).isdisjoint(known.split(b"\n"))
    else:
        place = await _place(connection, topology.url.database)
        places = [known if known and known.startswith(place) else place]
        moved = known and not places[0].startswith(known) and not promoted
    here = b"\n".join(places)
    if moved:  # The new identity is a hash, so that processes which find the move together agree.
        identity = hashlib.sha256(identity.encode() + here).hexdigest()[:32]
    if writes and here != known:
        await connection.ask(*when_full("HSET", KEY, "id", identity, "places", here))
    return identity


async def _place(connection: NodeConnection, database: int) -> bytes:
    """The database, port and directory. The directory is left out where Redis hides it."""
    port, directory = (await connection.info("server"))["tcp_port"], await connection.setting("dir")
    return f"{database} {port} ".encode() + (directory + b" " if directory else b"")
