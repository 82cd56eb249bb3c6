"""Working through many keys, a batch at a time, while servers go on changing the store."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import TypeVar

from upcard.store.interface import Document, Store

T = TypeVar("T")

BATCH = 200
INDEX_PAGE = 1000


def tag_of(key: str) -> str:
    """The player or table that a key belongs to."""
    return key.partition("{")[2].partition("}")[0]


async def batches(items: AsyncIterator[T] | Sequence[T], size: int) -> AsyncIterator[list[T]]:
    if isinstance(items, Sequence):
        for start in range(0, len(items), size):
            yield list(items[start : start + size])
        return
    batch = []
    async for item in items:
        batch.append(item)
        if len(batch) == size:
            yield batch
            batch = []
    if batch:
        yield batch


async def for_each(
    items: AsyncIterator[T] | Sequence[T],
    work: Callable[[T], Awaitable[object]],
    at_once: int = BATCH,
) -> None:
    """Work on a batch of items together, so that they share the store's round trips."""
    async for batch in batches(items, at_once):
        await asyncio.gather(*map(work, batch))


async def index_members(store: Store, index: str) -> AsyncIterator[str]:
    after = ""
    while page := await store.index_page(index, after, INDEX_PAGE):
        for after in page:
            yield after


async def documents(store: Store, prefix: str) -> AsyncIterator[tuple[str, Document]]:
    """Each document as it stood at some moment of the scan, a batch to a round trip."""
    async for batch in batches(store.document_keys(prefix), BATCH):
        loaded = await asyncio.gather(*map(store.load, batch))
        for key, document in zip(batch, loaded, strict=True):
            if document is not None:
                yield key, document
