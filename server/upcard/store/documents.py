"""Typed documents: read one, or change one by compare-and-set."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from inspect import isawaitable
from typing import Generic, TypeVar, overload

from upcard.errors import Unreadable
from upcard.formats import AnnexedKind, Kind, pack
from upcard.store.interface import ABSENT, Append, Store

T = TypeVar("T")
R = TypeVar("R")

log = logging.getLogger(__name__)


class Draft(Generic[T]):
    """A document as it was read. Change `value`, or set it to None to delete it, then `save`."""

    __slots__ = ("_store", "appends", "etag", "key", "value")

    def __init__(self, store: Store, key: str, etag: bytes = ABSENT, value: T | None = None):
        self._store = store
        self.key = key
        self.etag = etag
        self.value = value
        self.appends: list[Append] = []

    def body(self) -> bytes | None:
        return None if self.value is None else pack(self.value)

    async def save(self) -> bool:
        """Store the draft. False, with nothing written, if the document has changed meanwhile."""
        etag = await self._store.commit(self.key, self.etag, self.body(), self.appends)
        if etag is not None:
            self.etag, self.appends = etag, []
        return etag is not None


async def read(store: Store, kind: Kind[T], *id: str) -> Draft[T]:
    key = kind.key(*id)
    while document := await store.load(key):
        try:
            draft = Draft(store, key, document.etag, kind.unpack(document.body, key))
            if isinstance(kind, AnnexedKind) and not await _attach(store, kind, draft, *id):
                continue
            return draft
        except Unreadable as error:
            if not kind.hint:
                raise
            log.warning("a damaged hint is being rebuilt", extra={"cause": str(error)})
        rebuilt = await kind.rebuild(store, *id) if kind.rebuild else None
        await Draft(store, key, document.etag, rebuilt).save()
    return Draft(store, key)


async def _attach(store: Store, kind: AnnexedKind[T], draft: Draft[T], id: str) -> bool:
    """Read the document's annex. False if a later commit has replaced it meanwhile."""
    assert draft.value is not None
    if position := kind.annex_position(draft.value):
        found = await store.read_log(kind.annex_key(id), after=position - 1, limit=1)
        if not found or found[0][0] != position:
            current = await store.load(draft.key)
            if current is None or current.etag != draft.etag:
                return False
        kind.attach(draft.value, found[0][1] if found else None)
    return True


async def get(store: Store, kind: Kind[T], *id: str) -> T | None:
    return (await read(store, kind, *id)).value


async def get_readable(store: Store, kind: Kind[T], ids: Iterable[str]) -> dict[str, T | None]:
    """Like `get`, for many. A damaged one is left out, so that it hides no other."""
    ids, found = list(ids), {}
    results = await asyncio.gather(*(get(store, kind, id) for id in ids), return_exceptions=True)
    for id, result in zip(ids, results, strict=True):
        if not isinstance(result, BaseException):
            found[id] = result
        elif not isinstance(result, Unreadable):
            raise result
    return found


async def delete(store: Store, key: str) -> None:
    """Delete a document whatever it holds, even if it can't be read."""
    while document := await store.load(key):
        if await store.commit(key, document.etag, None) is not None:
            return


@overload
async def update(
    store: Store, kind: Kind[T], id: str, change: Callable[[Draft[T]], Awaitable[R]]
) -> R: ...
@overload
async def update(store: Store, kind: Kind[T], id: str, change: Callable[[Draft[T]], R]) -> R: ...
async def update(
    store: Store, kind: Kind[T], id: str, change: Callable[[Draft[T]], R | Awaitable[R]]
) -> R:
    """Call `change` on a fresh draft until what it leaves is stored, and give its result.

    A draft that is left as it was costs no write, and one whose `change` raises is dropped.
    """
    while True:
        draft = await read(store, kind, id)
        before = draft.body()
        outcome = change(draft)
        result: R = await outcome if isawaitable(outcome) else outcome
        if (draft.body() == before and not draft.appends) or await draft.save():
            return result
