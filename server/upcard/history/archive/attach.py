"""A store together with its archive.

Once rounds have left a store, a document in it says so. Whoever then opens it without that archive
is refused, and is never given the few rounds that remain as if they were all.
"""

from collections.abc import Awaitable, Sequence
from functools import cached_property
from typing import TypeVar, cast

from msgspec import Struct

from upcard.errors import BadInput
from upcard.formats import Kind, Unreadable, pack
from upcard.history.archive.queries import Archive
from upcard.history.keys import REWINDS
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Append, Store, Unavailable
from upcard.store.wrapper import StoreWrapper
from upcard.table.effects import Rewind

S = TypeVar("S", bound=Store)

NOT_SET = (
    "This store's rounds are in a PostgreSQL archive. Give its URL as `archive` (UPCARD_ARCHIVE), "
    "or give those rounds up with `upcard forget-archive`."
)


class Link(Struct, array_like=True, tag=2):
    archive: str  # The id in `upcard.archive`.
    epoch: int = 0  # These two are for jobs/lost_tables.py.
    noted_at: float = 0


LINKS = Kind("archive", Link)


class ArchivedStore(StoreWrapper):
    """The same store. It notes each commit that adds to a log, for the drain.

    It goes outside any other wrapper, since its type is what says that there is an archive.
    """

    def __init__(self, store: Store, archive: Archive | None) -> None:
        super().__init__(store)
        self._archive = archive

    @property
    def archive(self) -> Archive:
        if self._archive is None:
            raise BadInput(NOT_SET)
        return self._archive

    @cached_property
    def reserve(self) -> Store:
        return cast(Store, ArchivedStore(self._store.reserve, self._archive))

    def commit(
        self,
        key: str,
        expected: bytes,
        body: bytes | None,
        appends: Sequence[Append] = (),
        notification: bytes | None = None,
    ) -> Awaitable[bytes | None]:
        outcome = self._store.commit(key, expected, body, appends, notification)
        if appends and self._archive:
            return self._archive.outbox.note(outcome, appends)
        return outcome

    async def close(self) -> None:
        if self._archive:
            self._archive.database.close()
        await self._store.close()


async def with_archive(store: S, url: str | None) -> S:
    """The store as it is, if it has no archive and is given none."""
    try:
        link = await documents.get(store, LINKS, "all")
    except Unreadable:
        link = Link("damaged")  # No archive has this id, so its rounds are not taken for lost.
    if url is None:
        return store if link is None else cast(S, ArchivedStore(store, None))
    from upcard.history.archive.database import Database  # asyncpg is slow to import.

    return cast(S, ArchivedStore(store, Archive(Database(url, link.archive if link else None))))


async def has_archive(store: Store) -> bool:
    return await store.load(LINKS.key("all")) is not None


def archive_of(store: Store) -> Archive | None:
    """Raises `BadInput` if the store has one that the settings don't name."""
    return store.archive if isinstance(store, ArchivedStore) else None


def rewind_appends(store: Store, table: str, rewind: Rewind | None) -> list[Append]:
    """An archive doesn't go back with its store, so it must be told which rounds were lost."""
    if rewind is None or not isinstance(store, ArchivedStore):
        return []
    return [(f"{REWINDS}{{{table}}}", rewind.next, pack(rewind))]


async def link(store: Store, archive: Archive) -> None:
    """Record which archive a store has. This comes before any round leaves the store."""
    await archive.ping()

    def record(draft: Draft[Link]) -> bool:
        assert archive.database.id is not None
        draft.value = draft.value or Link(archive.database.id, store.epoch, store.now())
        return draft.value.archive == archive.database.id

    if not await documents.update(store.reserve, LINKS, "all", record):
        raise Unavailable("The archive is unavailable. Another server has a different `archive`.")
