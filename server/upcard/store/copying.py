"""Copying all that one store holds into another, whatever its keys mean. Nobody else may write."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Protocol

from upcard.errors import BadInput
from upcard.formats import pack
from upcard.store import documents
from upcard.store.interface import ABSENT, Document, WholeStore
from upcard.store.numbering import FORMAT, HALF_COPIED, LAST_POSITION
from upcard.store.scan import for_each

KEYS_AT_ONCE = 200
PAGE = 50
MEMBERS_AT_ONCE = 1000
PROGRESS_KEY = "restore:{all}"  # A restore's own note, which no copy takes or erases.

Entries = list[tuple[int, bytes]]


async def copy_store(source: WholeStore, target: WholeStore) -> Counter[str]:
    """Gives how much was copied. The target stays `HALF_COPIED` until `finish_copy`."""
    if await target.format() == HALF_COPIED:
        await _erase(target)
    if key := await any_key(target):
        raise BadInput(f"The target is not empty: it holds {key}. Nothing was copied.")
    await target.mark_format(HALF_COPIED)
    sent, arrived = _Checksum(), _Checksum()
    await _visit(source, sent, _Writer(target))
    await _visit(target, arrived)
    if sent.total != arrived.total:
        raise BadInput("What the target holds differs from what was sent. Run this again.")
    return sent.counts


async def finish_copy(source: WholeStore, target: WholeStore) -> None:
    await target.raise_epoch(source.epoch)  # The same epoch, so that no round is voided.
    await target.mark_format(FORMAT)


async def any_key(store: WholeStore) -> str | None:
    """Any one key that the store holds, or None if it is empty."""
    for keys in (store.document_keys, store.log_keys, store.index_keys):
        async for key in keys(""):
            if key != PROGRESS_KEY:
                return key
    return None


async def copy_indexes(source: WholeStore, target: WholeStore) -> None:
    await _visit_indexes(source, _Writer(target).members)


async def write_entries(store: WholeStore, log: str, entries: Entries) -> None:
    """Only a commit can add to a log, so this commits the deletion of an unused key."""
    for start in range(0, len(entries), PAGE):
        appends = [(log, *entry) for entry in entries[start : start + PAGE]]
        await store.commit(f"{log}:copying", ABSENT, None, appends)


async def _erase(store: WholeStore) -> None:
    """Delete everything. No log is read, since one may be damaged."""

    async def remove(index: str, page: list[str]) -> None:
        await asyncio.gather(*(store.index_remove(index, member) for member in page))

    await _each(store.document_keys(""), lambda key: documents.delete(store, key))
    await _each(store.log_keys(""), lambda key: store.trim_log(key, LAST_POSITION))
    await _visit_indexes(store, remove)


class _Visitor(Protocol):
    async def document(self, key: str, document: Document) -> None: ...

    async def entries(self, log: str, page: Entries) -> None: ...

    async def members(self, index: str, page: list[str]) -> None: ...


async def _visit(store: WholeStore, *visitors: _Visitor) -> None:
    async def document(key: str) -> None:
        if found := await store.load(key):
            for visitor in visitors:
                await visitor.document(key, found)

    async def log(key: str) -> None:
        after = 0
        while page := await store.read_log(key, limit=PAGE, after=after):
            after = page[-1][0]
            for visitor in visitors:
                await visitor.entries(key, page)

    await _each(store.document_keys(""), document)
    await _each(store.log_keys(""), log)
    await _visit_indexes(store, *(visitor.members for visitor in visitors))


async def _visit_indexes(
    store: WholeStore, *visitors: Callable[[str, list[str]], Awaitable[None]]
) -> None:
    async def index(key: str) -> None:
        after = ""
        while page := await store.index_page(key, after, MEMBERS_AT_ONCE):
            after = page[-1]
            for visitor in visitors:
                await visitor(key, page)

    await _each(store.index_keys(""), index)


async def _each(keys: AsyncIterator[str], work: Callable[[str], Awaitable[None]]) -> None:
    await for_each((key async for key in keys if key != PROGRESS_KEY), work, KEYS_AT_ONCE)


class _Writer:
    def __init__(self, store: WholeStore) -> None:
        self._store = store

    async def document(self, key: str, document: Document) -> None:
        await self._store.put(key, document)

    async def entries(self, log: str, page: Entries) -> None:
        await write_entries(self._store, log, page)

    async def members(self, index: str, page: list[str]) -> None:
        await asyncio.gather(*(self._store.index_add(index, member) for member in page))


class _Checksum:
    """A sum of hashes, so that the order of the keys doesn't matter."""

    def __init__(self) -> None:
        self.total = 0
        self.counts: Counter[str] = Counter()

    async def document(self, key: str, document: Document) -> None:
        self._add("documents", key, [document])

    async def entries(self, log: str, page: Entries) -> None:
        self._add("entries", log, page)

    async def members(self, index: str, page: list[str]) -> None:
        self._add("members", index, page)

    def _add(self, kind: str, key: str, items: Sequence[object]) -> None:
        self.total += int.from_bytes(hashlib.sha256(pack((kind, key, items))).digest())
        self.counts[kind] += len(items)
