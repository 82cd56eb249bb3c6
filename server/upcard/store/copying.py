"""Copying all that one store holds into another, whatever its keys mean. Nobody else may write."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Protocol

from upcard.errors import BadInput
from upcard.formats import pack
from upcard.store.interface import ABSENT, Document, WholeStore
from upcard.store.numbering import FORMAT, HALF_COPIED
from upcard.store.scan import batches

KEYS_AT_ONCE = 200
PAGE = 50

Entries = list[tuple[int, bytes]]


async def copy_store(source: WholeStore, target: WholeStore) -> Counter[str]:
    """Gives how much was copied. The target stays `HALF_COPIED` until `finish_copy`."""
    if await target.format() == HALF_COPIED:
        await _visit(target, _Eraser(target))
    for keys in (target.document_keys, target.log_keys, target.index_keys):
        if key := await anext(keys(""), None):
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

    async def index(key: str) -> None:
        after = ""
        while page := await store.index_page(key, after, PAGE):
            after = page[-1]
            for visitor in visitors:
                await visitor.members(key, page)

    await _each(store.document_keys(""), document)
    await _each(store.log_keys(""), log)
    await _each(store.index_keys(""), index)


async def _each(keys: AsyncIterator[str], work: Callable[[str], Awaitable[None]]) -> None:
    async for batch in batches(keys, KEYS_AT_ONCE):
        await asyncio.gather(*map(work, batch))


class _Writer:
    def __init__(self, store: WholeStore) -> None:
        self._store = store

    async def document(self, key: str, document: Document) -> None:
        await self._store.put(key, document)

    async def entries(self, log: str, page: Entries) -> None:
        # A log grows only with a commit, so this deletes a document that isn't there.
        await self._store.commit(f"{log}:copying", ABSENT, None, [(log, *it) for it in page])

    async def members(self, index: str, page: list[str]) -> None:
        await asyncio.gather(*(self._store.index_add(index, member) for member in page))


class _Eraser:
    def __init__(self, store: WholeStore) -> None:
        self._store = store

    async def document(self, key: str, document: Document) -> None:
        await self._store.commit(key, document.etag, None)

    async def entries(self, log: str, page: Entries) -> None:
        await self._store.trim_log(log, page[-1][0])

    async def members(self, index: str, page: list[str]) -> None:
        await asyncio.gather(*(self._store.index_remove(index, member) for member in page))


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
