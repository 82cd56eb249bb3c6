"""Typed documents: read one, or change one by compare-and-set."""

from collections.abc import Awaitable, Callable
from inspect import isawaitable
from typing import Generic, TypeVar, overload

from upcard.formats import Kind, pack
from upcard.store.interface import ABSENT, Append, Store

T = TypeVar("T")
R = TypeVar("R")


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
        """False, with nothing written, if the document has changed since it was read."""
        etag = await self._store.commit(self.key, self.etag, self.body(), self.appends)
        if etag is not None:
            self.etag, self.appends = etag, []
        return etag is not None


async def read(store: Store, kind: Kind[T], *id: str) -> Draft[T]:
    key = kind.key(*id)
    document = await store.load(key)
    if document is None:
        return Draft(store, key)
    return Draft(store, key, document.etag, kind.unpack(document.body, key))


async def get(store: Store, kind: Kind[T], *id: str) -> T | None:
    return (await read(store, kind, *id)).value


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
