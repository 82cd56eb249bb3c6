"""Who else is using a Redis. Each subscribes to a channel, which ends with its process."""

import asyncio

from upcard.store.interface import InUse
from upcard.store.redis.operations import plain_key
from upcard.store.redis.store import RedisStore
from upcard.store.redis.url import RedisUrl

PRESENT = "present:{all}"
FORMAT_1_CHANNEL = "revocations:{all}"  # Servers of 0.1.0 subscribe to this, but not to PRESENT.
RECONNECT_SECONDS = 1.0  # For servers to come back to a Redis that has just restarted.


async def announce(store: RedisStore, url: RedisUrl, *, alone: bool, format_1: bool) -> None:
    """Refuse to go on beside a process that this one must not meet.

    Each announces itself before it looks, so of two that start together, one sees the other.
    """
    here = f"{PRESENT}:{url.database}"  # All of a Redis's databases share its channels.
    await store.subscribe(f"{here}:{'command' if alone else 'server'}", lambda _: None)
    if alone or format_1:
        await asyncio.sleep(RECONNECT_SECONDS)
    others: dict[bytes, set[str]] = {}
    for channel, mark in await store.subscribers("*{all}*"):
        others.setdefault(mark, set()).add(plain_key(channel))
    for channels in others.values():
        if f"{here}:command" in channels:
            raise InUse(f"Another Upcard command has Redis at {url.address} to itself.")
        if alone and f"{here}:server" in channels:
            raise InUse(f"An Upcard server is using Redis at {url.address}. Stop them all.")
        if format_1 and channels == {FORMAT_1_CHANNEL}:
            raise InUse(
                f"A server of Upcard 0.1.0 is using Redis at {url.address}. Stop them all: "
                "they can't read what this version writes."
            )
