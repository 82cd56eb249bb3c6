"""Reading every document of one kind, while servers go on changing them."""

import asyncio
from collections.abc import AsyncIterator

from upcard.store.interface import Document, Store

ACCOUNTS = "account:"
TABLES = "table:"
BATCH = 200


def tag_of(key: str) -> str:
    """The player or table that a key belongs to."""
    return key.partition("{")[2].partition("}")[0]


async def documents(store: Store, prefix: str) -> AsyncIterator[tuple[str, Document]]:
    """Each document as it stood at some moment of the walk, a batch to a round trip."""
    keys = store.document_keys(prefix)
    while batch := await _take(keys):
        loaded = await asyncio.gather(*map(store.load, batch))
        for key, document in zip(batch, loaded, strict=True):
            if document is not None:
                yield key, document


async def _take(keys: AsyncIterator[str]) -> list[str]:
    batch = []
    async for key in keys:
        batch.append(key)
        if len(batch) == BATCH:
            break
    return batch
