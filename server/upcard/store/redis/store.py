"""`Store` on Redis.

A document is a string (its etag, then its body), a log is a list or a stream (see logs.lua), an
index is a sorted set, and notifications go to a shard channel that is named like the key.
"""

import asyncio
import copy
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Sequence
from typing import Any

from upcard.store.interface import ABSENT, Append, Document, Full, Listener, Unavailable
from upcard.store.numbering import LAST_POSITION, etags, next_epoch, positions_between
from upcard.store.redis.clock import RedisClock
from upcard.store.redis.commands.barrier import Watermarks, meet_primaries
from upcard.store.redis.commands.operations import (
    COMMIT,
    COMMIT_WHEN_FULL,
    LOADS,
    LOG_READS,
    READ,
    TRIMS,
    WRITE,
    Commit,
    Plain,
    RedisRequest,
    channel_suffix,
    plain_key,
    redis_key,
    when_full,
)
from upcard.store.redis.commands.pipeline import Check
from upcard.store.redis.commands.router import Router
from upcard.store.redis.identity import KEY as IDENTITY_KEY
from upcard.store.redis.identity import identify
from upcard.store.redis.nodes.connection import Command, NodeConnection, WrongType
from upcard.store.redis.nodes.topology import Topology
from upcard.store.redis.notifications.subscriptions import Subscriptions, mark_of
from upcard.store.redis.peers import Peers
from upcard.store.redis.rewriting import rewrite_files
from upcard.store.redis.scan import KEYS_PER_STEP, scan_keys

FORMAT_KEY = redis_key("format")
OWN_KEYS = (FORMAT_KEY, redis_key("node:{"))
DROP_UNLESS_INDEX = (
    "#!lua flags=allow-oom\n"
    "if redis.call('TYPE', KEYS[1]).ok ~= 'zset' then redis.call('DEL', KEYS[1]) end"
)
DIRECTORY, SHORT_LOG = re.compile("[^}]*}:"), re.compile(rb"\d+:")

log = logging.getLogger(__name__)


class RedisStore:
    def __init__(self, topology: Topology, watermarks: Watermarks, check: Check) -> None:
        self.topology = topology
        self.has_directories = True  # Without them, finding a table's logs takes a scan.
        self._watermarks = watermarks
        self.process_id = watermarks.process_id
        self._mark = mark_of(self.process_id)
        self._suffix = channel_suffix(topology.url.database)
        self._etags = etags()
        self._clock = RedisClock()
        self._commits = Commit(COMMIT, self._mark, self._suffix)
        self._commits_when_full = Commit(COMMIT_WHEN_FULL, self._mark, self._suffix)
        self._router = Router(topology, watermarks, check, self._forward_notification)
        self._subscriptions = Subscriptions(topology, self._mark, bool(watermarks.replicas))
        self.peers = Peers(topology, self._router, self._subscriptions)
        self._identity = ""
        self._identified_as_of: int | None = None  # The value of `topology.changes` at the time.

    @property
    def epoch(self) -> int:
        return self._watermarks.epoch

    async def raise_epoch(self, to: int | None = None) -> None:
        await meet_primaries(self.topology, self._watermarks, writes=False)
        self._watermarks.learn(next_epoch(self.epoch, self.now()) if to is None else to)
        await meet_primaries(self.topology, self._watermarks, writes=True)

    @property
    def cold_start(self) -> int:
        return self._watermarks.cold_start

    async def identity(self) -> str:
        if self._identified_as_of != self.topology.changes:
            await self.identify(writes=self._watermarks.enrolled)
        return self._identity

    async def identify(self, *, writes: bool) -> None:
        topology, changes = self.topology, self.topology.changes
        async with NodeConnection(topology.url, topology.owner(IDENTITY_KEY)) as connection:
            self._identity = await identify(topology, connection, writes=writes)
        self._identified_as_of = changes

    async def servers(self) -> set[str]:
        return await self.peers.servers()

    @property
    def reserve(self) -> "RedisStore":
        view = copy.copy(self)
        view._commits = self._commits_when_full
        return view

    def now(self) -> float:
        return self._clock.now()

    async def load(self, key: str) -> Document | None:
        document: Document | None = await self._router.request(LOADS, redis_key(key))
        return document

    def commit(
        self,
        key: str,
        expected: bytes,
        body: bytes | None,
        appends: Sequence[Append] = (),
        notification: bytes | None = None,
    ) -> Awaitable[bytes | None]:
        logs: list[bytes] = []
        entries: list[bytes] = []
        for name, position, entry in appends:
            logs.append(redis_key(name))
            entries += (b"%d" % position, entry)
        value = body is not None and next(self._etags) + body
        payload = (expected, value, entries or False, notification is not None and notification)
        operation = self._commits if value or entries else self._commits_when_full
        return self._router.request(operation, redis_key(key), payload, logs)

    async def read_log(
        self,
        key: str,
        *,
        limit: int,
        after: int = 0,
        before: int | None = None,
        newest_first: bool = False,
    ) -> list[tuple[int, bytes]]:
        positions = positions_between(after, before)
        if not positions or limit < 1:
            return []
        span = (str(positions[0]), str(positions[-1]), limit, newest_first)
        _, entries = await self._router.request(LOG_READS, redis_key(key), span)
        return list(entries)

    async def log_length(self, key: str) -> int:
        length, _ = await self._router.request(LOG_READS, redis_key(key), ("1", "1", 1, False))
        return int(length)

    def trim_log(self, key: str, through: int) -> Awaitable[None]:
        return self._router.request(TRIMS, redis_key(key), min(max(through, 0), LAST_POSITION) + 1)

    async def document_keys(self, prefix: str) -> AsyncIterator[str]:
        # Whatever is no log or index is a document, so that an audit meets damaged ones too.
        async for key, kind in self._keys_and_types(prefix):
            if kind == b"list" and SHORT_LOG.match(await self._read("LINDEX", key, 0) or b"0:"):
                continue
            if kind not in (b"stream", b"zset", b"none") and not key.startswith(OWN_KEYS):
                yield plain_key(key)

    async def log_keys(self, prefix: str) -> AsyncIterator[str]:
        if DIRECTORY.fullmatch(prefix) and self.has_directories:
            after = ""
            while names := await self.index_page(prefix, after, KEYS_PER_STEP):
                for after in names:
                    yield prefix + after
            return
        async for key, kind in self._keys_and_types(prefix):
            if kind in (b"list", b"stream"):
                yield plain_key(key)

    async def index_keys(self, prefix: str) -> AsyncIterator[str]:
        async for keys in scan_keys(self.topology, redis_key(prefix), "TYPE", "zset"):
            for key in map(plain_key, keys):
                if not DIRECTORY.fullmatch(key):
                    yield key

    async def put(self, key: str, document: Document) -> None:
        await self._write("SET", redis_key(key), document.etag + document.body)

    async def subscribe(self, key: str, listener: Listener) -> None:
        await self._subscriptions.add(redis_key(key) + self._suffix, listener)

    def unsubscribe(self, key: str) -> None:
        self._subscriptions.remove(redis_key(key) + self._suffix)

    async def publish(self, key: str, notification: bytes) -> None:
        await self._write("SPUBLISH", redis_key(key) + self._suffix, self._mark + notification)

    async def index_add(self, index: str, member: str) -> None:
        add = ("ZADD", key := redis_key(index), 0, member.encode())
        is_reserve = self._commits is self._commits_when_full
        await self._on_index(WRITE, key, when_full(*add) if is_reserve else add)

    async def index_remove(self, index: str, member: str) -> None:
        await self._on_index(WRITE, key := redis_key(index), ("ZREM", key, member.encode()))

    async def index_page(self, index: str, after: str, limit: int) -> list[str]:
        key, span = redis_key(index), (b"(" + after.encode(), "+", "BYLEX", "LIMIT", 0)
        while True:
            members = await self._on_index(READ, key, ("ZRANGE", key, *span, max(limit, 0)))
            try:
                return [member.decode() for member in members]
            except UnicodeDecodeError as error:
                log.warning("a damaged index is being rebuilt", extra={"key": index})
                await self._router.request(WRITE, key, ("ZREM", key, error.object))

    async def purge(self) -> None:
        await rewrite_files(self.topology)

    async def probe(self) -> None:
        """Commit the deletion of a key that isn't there, on every primary."""
        records = filter(None, map(self.topology.record_key, self.topology.primaries))
        nothing = (ABSENT, False, False, False)
        probes = [self._router.request(self._commits, it + b":probe", nothing) for it in records]
        outcomes = await asyncio.gather(*probes, self.set_clock(), return_exceptions=True)
        failures = [it for it in outcomes if isinstance(it, BaseException)]
        if all(isinstance(it, Full) for it in failures):
            self._watermarks.probed()
        if failures:
            raise min(failures, key=lambda it: isinstance(it, Full))  # Report an outage first.

    async def set_clock(self) -> None:
        """A Cluster's time is that of the node with the format key."""
        await self._clock.set_by(self._router.request(READ, FORMAT_KEY, ("TIME",)))

    async def format(self) -> int | None:
        found = await self._read("GET", FORMAT_KEY)
        if found is not None and not found.isdigit():
            raise Unavailable("The key `upcard:format` is not Upcard's.")
        return None if found is None else int(found)

    async def mark_format(self, version: int) -> None:
        await self._router.request(WRITE, FORMAT_KEY, when_full("SET", FORMAT_KEY, version))

    async def close(self) -> None:
        await asyncio.gather(self._router.close(), self._subscriptions.close())
        await self.topology.close()

    async def _on_index(self, operation: Plain, key: bytes, command: Command) -> Any:
        try:
            return await self._router.request(operation, key, command)
        except WrongType:
            log.warning("a damaged index is being rebuilt", extra={"key": plain_key(key)})
            await self._router.request(WRITE, key, ("EVAL", DROP_UNLESS_INDEX, 1, key))
            return await self._router.request(operation, key, command)

    async def _keys_and_types(self, prefix: str) -> AsyncIterator[tuple[bytes, bytes]]:
        async for keys in scan_keys(self.topology, redis_key(prefix)):
            kinds = await asyncio.gather(*(self._read("TYPE", key) for key in keys))
            for pair in zip(keys, kinds, strict=True):
                yield pair

    def _read(self, verb: str, key: bytes, *arguments: object) -> asyncio.Future[Any]:
        return self._router.request(READ, key, (verb, key, *arguments))

    def _write(self, verb: str, key: bytes, *arguments: object) -> asyncio.Future[Any]:
        return self._router.request(WRITE, key, (verb, key, *arguments))

    def _forward_notification(self, request: RedisRequest) -> None:
        """A commit ran on the node that its slot is moving to, but listeners move last.

        So send the notification to the old node too. If that fails, listeners are told of a gap
        when they move.
        """
        if not isinstance(request.operation, Commit):
            return
        future, (*_, notification) = request.future, request.payload
        may_have_landed = future.cancelled() or future.exception() or future.result() is not None
        if notification is not False and may_have_landed:
            sent = self._write("SPUBLISH", request.key + self._suffix, self._mark + notification)
            sent.add_done_callback(asyncio.Future.exception)
