"""Connects to a Redis, and refuses one that can't be used as asked."""

import logging
from contextlib import AsyncExitStack

from redis.exceptions import ResponseError

from upcard.errors import BadInput
from upcard.migrations import redis as migration
from upcard.settings.model import Settings
from upcard.store.interface import Unavailable, Use
from upcard.store.numbering import FORMAT, check_format
from upcard.store.redis import checks
from upcard.store.redis.commands.barrier import Barrier, Emptied, Watermarks, meet_primaries
from upcard.store.redis.nodes.connection import NodeConnection
from upcard.store.redis.nodes.topology import Topology
from upcard.store.redis.nodes.url import RedisUrl
from upcard.store.redis.store import FORMAT_KEY, RedisStore

log = logging.getLogger(__name__)


async def open_redis(text: str, settings: Settings, use: Use) -> RedisStore:
    url, watermarks = RedisUrl(text), Watermarks(settings.replicas, settings.allow_lossy_redis)

    async def recheck(connection: NodeConnection) -> None:
        """What answers at an address after a reconnection may be quite another Redis."""
        if use is Use.SERVE and watermarks.enrolled:
            await _recheck_format(connection, Barrier(topology, watermarks, connection))
            if not settings.allow_lossy_redis:
                await checks.check_durability(connection)
            if not topology.is_cluster:
                await store.identify(writes=True)

    try:
        async with AsyncExitStack() as unless_opened:
            async with NodeConnection(url, url.address) as connection:
                topology = Topology(url, await checks.check_version(connection))
            unless_opened.push_async_callback(topology.close)
            await topology.start()
            if use.creates:
                await _check_nodes(topology, settings)
            store = RedisStore(topology, watermarks, recheck)
            unless_opened.push_async_callback(store.close)
            found = await _read_format(store, url, use)
            if use is Use.INSPECT:
                store.has_directories = migration.has_directories(found)
            else:
                await store.peers.join(use, upgrading=found not in (None, FORMAT))
                await _bring_to_format(store, watermarks, use, found)
            await meet_primaries(topology, watermarks, writes=False)
            if use is not Use.INSPECT:
                await store.identify(writes=True)
                watermarks.enrolled = True
                await meet_primaries(topology, watermarks, writes=True)
                watermarks.probed()
            await store.set_clock()
            unless_opened.pop_all()
    except Unavailable as error:
        raise BadInput(f"Can't use the store. {error}") from None
    return store


async def _check_nodes(topology: Topology, settings: Settings) -> None:
    for address, _ in await topology.nodes():
        async with NodeConnection(topology.url, address) as connection:
            if address in topology.primaries:
                await checks.check_permissions(connection)
                await checks.check_replicas(connection, settings.replicas or 0)
            else:
                try:
                    await connection.ask("PING")
                except Unavailable as error:
                    log.warning("a node's settings can't be checked", extra={"cause": str(error)})
                    continue
            if not settings.allow_lossy_redis:
                await checks.check_durability(connection)


async def _read_format(store: RedisStore, url: RedisUrl, use: Use) -> int | None:
    found = await store.format()
    if found is None and not use.creates:
        raise BadInput(f"Redis at {url.address} holds no Upcard store. Check the URL.")
    if found is not None:
        check_format(found, f"Redis at {url.address}", use)
    return found


async def _bring_to_format(
    store: RedisStore, watermarks: Watermarks, use: Use, found: int | None
) -> None:
    """Another server's cold start calls off any write that is waiting. These can be made again."""
    while True:
        rose_at = watermarks.rose_at
        try:
            if not migration.has_directories(found):
                await migration.add_directories(store)
            if use is Use.SERVE and await _read_format(store, store.topology.url, use) != FORMAT:
                await store.mark_format(FORMAT)
            return
        except Unavailable:
            if watermarks.rose_at == rose_at:
                raise


async def _recheck_format(connection: NodeConnection, barrier: Barrier) -> None:
    (found,) = await connection.exchange([("GET", FORMAT_KEY)])
    if found is None:
        await barrier.ask(writes=False)  # The barrier finds the loss, and raises the epoch.
        raise Emptied(connection.address)
    # The other nodes of a Cluster answer with a redirection.
    if not isinstance(found, ResponseError) and found != b"%d" % FORMAT:
        raise Unavailable(
            f"Redis at {connection.address} now holds another format than {FORMAT}. Stop every "
            "server. If a backup was put back, run `upcard restore` before starting them."
        )
