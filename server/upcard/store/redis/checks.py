"""Whether a Redis node can keep the store's promises. Each refusal is an `Unavailable`."""

from redis.exceptions import ResponseError

from upcard.store.interface import Unavailable
from upcard.store.redis.nodes.connection import NodeConnection, fields

DURABLE = {
    "appendonly": "yes",
    "appendfsync": "always",
    "no-appendfsync-on-rewrite": "no",
    "maxmemory-policy": "noeviction",
}
OVERRIDE = "accept the risk with `--allow-lossy-redis`"

# A script that is denied a command stops half done, so every one is checked beforehand.
NEEDED = [
    *(f"{verb} upcard:key" for verb in ("MGET", "EXISTS", "TYPE", "DEL", "XLEN", "XINFO STREAM")),
    *(f"{verb} upcard:key value" for verb in ("SET", "MSET", "ZREM", "SPUBLISH", "HMGET", "HDEL")),
    *(f"{verb} upcard:key 0 0" for verb in ("XRANGE", "XREVRANGE", "XTRIM", "ZADD", "ZRANGE")),
    *(f"{verb} upcard:key" for verb in ("SSUBSCRIBE", "SUNSUBSCRIBE", "PUBSUB SHARDNUMSUB")),
    *("XADD upcard:key 1 e entry", "HSET upcard:key field value", "HGETALL upcard:key"),
    *(f"{verb} upcard:key 0 0" for verb in ("RPUSH", "LRANGE", "LTRIM")),
    *("LINDEX upcard:key 0", "SCAN 0", "PING", "TIME", "INFO"),
]
IS_ALLOWED = "#!lua flags=no-writes\nreturn redis.acl_check_cmd(unpack(ARGV))"


async def check_version(connection: NodeConnection) -> bool:
    """Refuse an old Redis or a Sentinel. Gives whether the node is in a Cluster."""
    hello, address = fields(await connection.ask("HELLO", 2)), connection.address
    version = hello["version"].decode()
    if int(version.partition(".")[0]) < 7:
        raise Unavailable(f"Redis at {address} is version {version}. Upcard needs 7.0 or newer.")
    if hello["mode"] == b"sentinel":
        raise Unavailable(f"{address} is a Sentinel. Give an address that leads to the primary.")
    return bool(hello["mode"] == b"cluster")


async def check_durability(connection: NodeConnection) -> None:
    (reply,) = await connection.exchange([("CONFIG", "GET", *DURABLE)])
    found = {} if isinstance(reply, ResponseError) else fields(reply)
    wrong = [f"{name} {it}" for name, it in DURABLE.items() if found.get(name) != it.encode()]
    if found.keys() != DURABLE.keys():
        raise Unavailable(
            f"Redis at {connection.address} won't show its settings, so it might lose acknowledged "
            f"writes. It needs `{'`, `'.join(wrong)}`. Allow CONFIG GET, or {OVERRIDE}."
        )
    if wrong:
        raise Unavailable(
            f"Redis at {connection.address} could lose acknowledged writes. While it runs, give it "
            f"`CONFIG SET {' '.join(wrong)}`. Then make that last, with `CONFIG REWRITE` or in its "
            "command line. Don't restart it before that, nor while INFO shows "
            f"aof_rewrite_in_progress:1: it could come back empty. Or {OVERRIDE}."
        )


async def check_permissions(connection: NodeConnection) -> None:
    replies = await connection.exchange([("EVAL", IS_ALLOWED, 0, *it.split()) for it in NEEDED])
    for reply in replies:
        if isinstance(reply, ResponseError):
            raise connection.failure(reply)
    if denied := [it.split()[0] for it, yes in zip(NEEDED, replies, strict=True) if not yes]:
        raise Unavailable(
            f"Redis at {connection.address} denies this user {', '.join(denied)}. Allow those "
            "commands, the keys `~upcard:*` and the channels `&upcard:*`."
        )


async def check_replicas(connection: NodeConnection, wanted: int) -> None:
    if (count := len(await connection.replicas())) < wanted:
        raise Unavailable(f"`replicas` is {wanted}, but Redis at {connection.address} has {count}.")
