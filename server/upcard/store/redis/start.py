"""Connects to a Redis, and refuses one that can't keep the store's promises."""

import logging
from collections.abc import Callable
from contextlib import AsyncExitStack

from redis.exceptions import ResponseError

from upcard.errors import BadInput
from upcard.settings import Settings
from upcard.store.interface import Unavailable
from upcard.store.numbering import FORMAT, check_format
from upcard.store.redis.connection import Link, fields
from upcard.store.redis.store import RedisStore
from upcard.store.redis.topology import Topology
from upcard.store.redis.url import Address, RedisUrl

log = logging.getLogger(__name__)

DURABLE = {
    "appendonly": "yes",
    "appendfsync": "always",
    "no-appendfsync-on-rewrite": "no",
    "maxmemory-policy": "noeviction",
}
OVERRIDE = "or accept the risk with `--allow-lossy-redis`"

# A script that is denied a command stops half done, so every one is checked beforehand.
NEEDED = [
    *(f"{verb} upcard:key" for verb in ("MGET", "EXISTS", "TYPE", "DEL", "XLEN", "XINFO STREAM")),
    *(f"{verb} upcard:key value" for verb in ("SET", "MSET", "ZREM", "SPUBLISH")),
    *(f"{verb} upcard:key 0 0" for verb in ("XRANGE", "XREVRANGE", "XTRIM", "ZADD", "ZRANGE")),
    *(f"{verb} upcard:key" for verb in ("SSUBSCRIBE", "SUNSUBSCRIBE", "PUBSUB SHARDNUMSUB")),
    "XADD upcard:key 1 e entry",
    "SCAN 0",
    "PING",
    "TIME",
]
IS_ALLOWED = "#!lua flags=no-writes\nreturn redis.acl_check_cmd(unpack(ARGV))"


async def open_redis(text: str, settings: Settings, *, serving: bool) -> RedisStore:
    url = RedisUrl(text)
    try:
        async with AsyncExitStack() as unless_opened:
            topology = Topology(url, await _is_cluster(url))
            unless_opened.push_async_callback(topology.close)
            await topology.start()
            if serving:
                replicas = _replica_rule(await _inspect_nodes(topology, settings), settings)
                store = RedisStore(topology, replicas)
            else:
                store = RedisStore(topology, lambda _: settings.replicas or 0)
            unless_opened.push_async_callback(store.close)
            _check_format(await store.stored_format(FORMAT if serving else None), url.address)
            await store.set_clock()
            unless_opened.pop_all()
    except Unavailable as error:
        raise BadInput(f"Can't use the store. {error}") from None
    return store


async def _is_cluster(url: RedisUrl) -> bool:
    async with Link(url, url.address) as link:
        hello = fields(await link.ask("HELLO", 2))
    version = hello["version"].decode()
    if int(version.partition(".")[0]) < 7:
        raise BadInput(f"Redis at {url.address} is version {version}. Upcard needs 7.0 or newer.")
    if hello["mode"] == b"sentinel":
        raise BadInput(f"{url.address} is a Sentinel. Give an address that leads to the primary.")
    return bool(hello["mode"] == b"cluster")


async def _inspect_nodes(topology: Topology, settings: Settings) -> dict[Address, int]:
    """Check every node, and give each primary's number of replicas."""
    replicas = {}
    for address, _ in await topology.nodes():
        try:
            async with Link(topology.url, address) as link:
                if not settings.allow_lossy_redis:
                    await _check_durability(link)
                if address in topology.primaries:
                    await _check_permissions(link)
                    replicas[address] = await _count_replicas(link)
        except Unavailable as error:
            if address in topology.primaries:
                raise
            log.warning("A node's settings could not be checked. %s", error)
    return replicas


async def _check_durability(link: Link) -> None:
    (reply,) = await link.exchange([("CONFIG", "GET", *DURABLE)])
    found = {} if isinstance(reply, ResponseError) else fields(reply)
    wrong = ", ".join(
        f"`{name} {value}`" for name, value in DURABLE.items() if found.get(name) != value.encode()
    )
    if found.keys() != DURABLE.keys():
        raise BadInput(
            f"Redis at {link.address} won't show its settings, so it might lose acknowledged "
            f"writes. It needs {wrong}. Allow CONFIG GET, {OVERRIDE}."
        )
    if wrong:
        raise BadInput(
            f"Redis at {link.address} could lose acknowledged writes. Set {wrong}, {OVERRIDE}."
        )


async def _check_permissions(link: Link) -> None:
    replies = await link.exchange([("EVAL", IS_ALLOWED, 0, *it.split()) for it in NEEDED])
    for reply in replies:
        if isinstance(reply, ResponseError):
            raise link.failure(reply)
    if denied := [
        it.split()[0] for it, allowed in zip(NEEDED, replies, strict=True) if not allowed
    ]:
        raise BadInput(
            f"Redis at {link.address} denies this user {', '.join(denied)}. Allow those commands, "
            "the keys `~upcard:*` and the channels `&upcard:*`."
        )


async def _count_replicas(link: Link) -> int:
    lines = (await link.ask("INFO", "replication")).decode().splitlines()
    return int(dict(line.split(":", 1) for line in lines if ":" in line)["connected_slaves"])


def _replica_rule(found: dict[Address, int], settings: Settings) -> Callable[[Address], int]:
    """How many replicas of a primary must have a commit, also of one that is promoted later."""
    if (wanted := settings.replicas) is not None:
        for address, count in found.items():
            if count < wanted:
                raise BadInput(f"`replicas` is {wanted}, but Redis at {address} has {count}.")
        return lambda _: wanted
    usual = min(1, max(found.values(), default=0))
    for address, count in found.items():
        if count < usual:
            log.warning("Redis at %s has no replica, so its commits wait for none.", address)
    return lambda address: min(usual, found.get(address, usual))


def _check_format(found: bytes | None, address: Address) -> None:
    if found is None:
        raise BadInput(f"Redis at {address} holds no Upcard store. Check the URL.")
    if not found.isdigit():
        raise BadInput(f"In Redis at {address}, `upcard:format` is not Upcard's.")
    check_format(int(found), f"Redis at {address}")
