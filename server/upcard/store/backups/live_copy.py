"""Copying a Redis as of one moment, beside live servers and without SYNC.

Redis names each key that changes (`CLIENT TRACKING`). So everything is copied once, and then what
has changed meanwhile is read again in one script. The copy is as of that script's moment if no key
outside it has changed. On a Cluster each primary runs its own script, so nothing may change while
they do. Where play is too busy for that, writes are paused for the last read, if Redis allows it.

Indexes are in no commit, so nothing relies on their moment. They are copied last.
"""

import asyncio
from collections.abc import Collection
from contextlib import AsyncExitStack, suppress
from importlib.resources import files
from itertools import count, islice
from time import monotonic
from typing import Any

import hiredis

from upcard.errors import BadInput
from upcard.store import documents
from upcard.store.backups.redis_values import LogValue, log_of_list, write_value
from upcard.store.copying import KEYS_AT_ONCE, copy_indexes
from upcard.store.interface import Unavailable, WholeStore
from upcard.store.numbering import LAST_POSITION
from upcard.store.redis.commands.operations import PREFIX, plain_key
from upcard.store.redis.nodes.connection import pack
from upcard.store.redis.nodes.url import Address, RedisUrl
from upcard.store.redis.scan import slot_layout
from upcard.store.redis.snapshot import CHUNK_BYTES, SILENCE_SECONDS, Forbidden
from upcard.store.redis.store import OWN_KEYS, RedisStore

READ_KEYS = (files(__package__) / "read_keys.lua").read_bytes()
ENTRIES_AT_ONCE = 200
MOST_KEYS_IN_LAST_READ = 20_000
TRIES_WITHOUT_A_PAUSE = 5
PAUSE_MS = 1000
PATIENCE_SECONDS = 120.0
TOO_BUSY = (
    "Play never left a moment at which to copy Redis. Allow this user `+client|pause "
    "+client|unpause`, or back up when it is quieter."
)

Replies = dict[bytes, list[Any]]


async def copy_live(source: RedisStore, target: WholeStore, *, alone: bool = False) -> None:
    """`alone` says that nobody else writes. Otherwise, raises `Forbidden` without tracking."""
    topology, copy = source.topology, _Copy(target)
    layout = await slot_layout(topology)
    async with AsyncExitStack() as stack:
        nodes = [_TrackedNode(topology.url, address) for address in layout]
        for node in nodes:
            await node.open(stack, tracking=not alone)
            await node.scan()
        await _converge(nodes, copy)
    if await slot_layout(topology) != layout or any(b"[" in it for it in layout.values()):
        raise Unavailable("The Cluster's slots are moving. Wait until resharding is over.")
    await copy_indexes(source, target)
    await target.raise_epoch(source.epoch)
    await target.mark_format(await source.format() or 0)


async def _converge(nodes: list["_TrackedNode"], copy: "_Copy") -> None:
    for node in nodes:
        await copy.catch_up(node)
    give_up = monotonic() + PATIENCE_SECONDS
    for tries in count():
        if sum(len(node.changed) for node in nodes) > MOST_KEYS_IN_LAST_READ:
            for node in nodes:
                await copy.catch_up(node)
        elif await _last_read(nodes, copy, pause=tries >= TRIES_WITHOUT_A_PAUSE):
            return
        if monotonic() > give_up:
            raise BadInput(TOO_BUSY)


async def _last_read(nodes: list["_TrackedNode"], copy: "_Copy", pause: bool) -> bool:
    """Whether the copy is now of one moment. Tracking proves it; a pause only makes it likely."""

    async def ask_all(*command: str | int) -> None:
        with suppress(Forbidden):
            await asyncio.gather(*(node.ask(*command) for node in nodes))

    if pause:
        await ask_all("CLIENT", "PAUSE", PAUSE_MS, "WRITE")
    await ask_all("PING")  # Redis answers this only after it has named every earlier change.
    asked = [node.take_busy_keys() for node in nodes]
    replies = await asyncio.gather(*map(copy.read, nodes, asked))
    await ask_all("PING")
    if len(nodes) == 1:
        consistent = nodes[0].changed <= asked[0] | copy.indexes
    else:
        consistent = all(node.changed <= copy.indexes for node in nodes)
    if pause:
        await ask_all("CLIENT", "UNPAUSE")
    for node, its_replies in zip(nodes, replies, strict=True):
        unfinished = await copy.write(its_replies)
        node.changed |= unfinished
        consistent &= not unfinished
    return consistent


class _Copy:
    def __init__(self, target: WholeStore) -> None:
        self.indexes: set[bytes] = set()
        self._target = target
        self._documents: set[bytes] = set()
        self._log_ends: dict[bytes, int] = {}

    async def catch_up(self, node: "_TrackedNode") -> None:
        waiting, node.changed = node.changed, set()
        while waiting:
            keys = [waiting.pop() for _ in range(min(len(waiting), KEYS_AT_ONCE))]
            waiting |= await self.write(await self.read(node, keys))

    async def read(self, node: "_TrackedNode", keys: Collection[bytes]) -> Replies:
        arguments = (it for key in keys for it in (key, self._log_ends.get(key, 0)))
        replies = await node.ask("EVAL_RO", READ_KEYS, 0, ENTRIES_AT_ONCE, *arguments)
        return dict(zip(keys, replies, strict=True))

    async def write(self, replies: Replies) -> set[bytes]:
        """Write what was read to the target. Gives the streams that may have more entries."""
        items = iter(replies.items())
        while batch := list(islice(items, KEYS_AT_ONCE)):
            await asyncio.gather(*(self._write(key, *reply) for key, reply in batch))
        streams = ((key, reply[2]) for key, reply in replies.items() if reply[0] == b"stream")
        return {key for key, entries in streams if len(entries) == ENTRIES_AT_ONCE}

    async def _write(self, key: bytes, kind: bytes, value: Any = None, more: Any = ()) -> None:
        name, gone_through = plain_key(key), LAST_POSITION
        if kind == b"zset":
            self.indexes.add(key)
        elif kind == b"string":
            self._documents.add(key)
        elif kind == b"list":
            value = log_of_list(value)
        elif kind == b"stream" and value:
            gone_through = _position(value[0][0]) - 1
            value = LogValue([(_position(id), fields[-1]) for id, fields in more])
        elif key in self._documents:
            await documents.delete(self._target, name)
        if key in self._log_ends:
            await self._target.trim_log(name, gone_through)
        if isinstance(value, LogValue) and value.entries:
            self._log_ends[key] = value.entries[-1][0]
        await write_value(self._target, key, value)


def _position(id: bytes) -> int:
    return int(id.partition(b"-")[0])


class _TrackedNode:
    """A connection in RESP3, on which the news of changes keeps its order among the replies."""

    def __init__(self, url: RedisUrl, address: Address) -> None:
        self.changed: set[bytes] = set()  # The keys that changed since they were last read.
        self._busy: set[bytes] = set()
        self._url = url
        self._address = address
        self._parser = hiredis.Reader()

    async def open(self, stack: AsyncExitStack, tracking: bool) -> None:
        url = self._url
        self._reader, self._writer = await asyncio.open_connection(
            *self._address, ssl=url.tls_context()
        )
        stack.callback(self._writer.close)
        await self.ask("HELLO", 3, *(["AUTH", *url.credentials] if url.credentials else []))
        if url.database:
            await self.ask("SELECT", url.database)
        if tracking:
            await self.ask("CLIENT", "TRACKING", "ON", "BCAST", "PREFIX", PREFIX)

    async def scan(self) -> None:
        cursor = None
        while cursor != b"0":
            cursor, keys = await self.ask(
                "SCAN", cursor or 0, "MATCH", PREFIX + b"*", "COUNT", 1000
            )
            self._note(keys)

    def take_busy_keys(self) -> set[bytes]:
        """The keys that have changed lately, since those are the likeliest to change next."""
        if len(self._busy) > MOST_KEYS_IN_LAST_READ:
            self._busy = set()
        self._busy, self.changed = self._busy | self.changed, set()
        return self._busy

    async def ask(self, *command: bytes | str | int) -> Any:
        self._writer.write(pack([command]))
        while isinstance(reply := await self._receive(), hiredis.PushNotification):
            if reply[1] is None:
                raise Unavailable(f"Redis at {self._address} was flushed.")
            self._note(reply[1])
        if isinstance(reply, hiredis.ReplyError):
            cause = self._url.without_password(str(reply))
            kind = Forbidden if command[0] == "CLIENT" else Unavailable
            raise kind(f"Redis at {self._address} refused: {cause}.")
        return reply

    def _note(self, keys: list[bytes]) -> None:
        self.changed.update(key for key in keys if not key.startswith(OWN_KEYS))

    async def _receive(self) -> Any:
        while (reply := self._parser.gets()) is False:
            data = b""
            with suppress(OSError):
                data = await asyncio.wait_for(self._reader.read(CHUNK_BYTES), SILENCE_SECONDS)
            if not data:
                raise Unavailable(f"Redis at {self._address} hung up, or fell silent.")
            self._parser.feed(data)
        return reply
