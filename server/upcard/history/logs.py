"""The one reader of logs. A log's old end may be in the archive, and its tail in the store.

An entry leaves the store only once the archive has it. So the store is always read first: whatever
is missing there is then found in the archive. If that can't answer, neither can a reader.
"""

from collections.abc import AsyncIterator

from upcard.history.archive.attach import archive_of
from upcard.store.interface import Append, Store, Unavailable


async def read_log(
    store: Store,
    key: str,
    *,
    limit: int,
    after: int = 0,
    before: int | None = None,
    newest_first: bool = False,
) -> list[tuple[int, bytes]]:
    """Like `Store.read_log`, but of the whole log."""
    archive = archive_of(store)
    tail = await store.read_log(
        key, limit=limit, after=after, before=before, newest_first=newest_first
    )
    if archive is None or (newest_first and len(tail) == limit):
        return tail
    archived = await archive.read_log(key, limit, after, before, newest_first)
    return sorted(dict(archived + tail).items(), reverse=newest_first)[:limit]


async def whole_log(
    store: Store, key: str, after: int = 0, page: int = 200
) -> AsyncIterator[list[tuple[int, bytes]]]:
    """Its entries after a position, oldest first, a page at a time."""
    while read := await read_log(store, key, limit=page, after=after):
        yield read
        if len(read) < page:
            return
        after = read[-1][0]


async def has_rounds(store: Store, key: str) -> bool:
    """True when in doubt, because leaving a table must not need the archive."""
    in_store = bool(await store.read_log(key, limit=1))
    if in_store or (archive := archive_of(store)) is None:
        return in_store
    try:
        return archive.database.failing or await archive.has_rounds(key)
    except Unavailable:
        return True


async def not_yet_logged(store: Store, appends: list[Append]) -> list[Append]:
    """Where a snapshot went back and its logs did not, they have the round already."""
    return [it for it in appends if not await store.read_log(it[0], after=it[1] - 1, limit=1)]
