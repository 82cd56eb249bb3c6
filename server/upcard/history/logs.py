"""The one reader of logs. A log's old end may be in the archive, and its tail in the store.

An entry leaves the store only once the archive has it. So the store is always read first: whatever
is missing there is then found in the archive. If that can't answer, neither can a reader.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from upcard.errors import BadInput
from upcard.formats import pack
from upcard.history.archive.errors import NotOwner
from upcard.history.archive.link import has_archive
from upcard.history.archive.ownership import Ownership
from upcard.history.archive.queries import Archive
from upcard.history.keys import REWINDS, ROUNDS, RoundLog, logs_of
from upcard.history.log_entry import LogEntry, unpack_entry
from upcard.identity.account import Visit, unpack_visit, visits_key
from upcard.store.interface import TIMEOUT_SECONDS, Append, Store, Unavailable
from upcard.store.log_scan import OnDamage, Scan, log_damage
from upcard.store.wrapper import watched
from upcard.table.deal import Rewind


class RoundLogs:
    def __init__(self, store: Store, archive: Archive | None = None) -> None:
        self.store = store
        self.archive = archive

    async def read(
        self,
        key: str,
        *,
        limit: int,
        after: int = 0,
        before: int | None = None,
        newest_first: bool = False,
    ) -> list[tuple[int, bytes]]:
        """Like `Store.read_log`, but of the whole log."""
        tail = await self.store.read_log(
            key, limit=limit, after=after, before=before, newest_first=newest_first
        )
        if self.archive is None or (newest_first and len(tail) == limit):
            return tail
        archived = await self.archive.read_log(key, limit, after, before, newest_first)
        return sorted(dict(archived + tail).items(), reverse=newest_first)[:limit]

    def rounds(self, log: RoundLog, on_damage: OnDamage = log_damage) -> Scan[LogEntry]:
        """One visit's rounds, by their numbers."""
        return Scan(self.read, log.key, unpack_entry, on_damage)

    def visits(self, player: str, on_damage: OnDamage = log_damage) -> Scan[Visit]:
        """A player's finished visits, by their places in the order of leaving."""
        key = visits_key(player)
        return Scan(self.read, key, unpack_visit, on_damage)

    async def in_store(self, table: str | None, player: str | None) -> AsyncIterator[RoundLog]:
        """The logs that have entries in the store. None stands for any table, or any player."""
        async for key in self.store.log_keys(logs_of(table) if table else ROUNDS):
            if player in (None, (log := RoundLog.at(key)).player):
                yield log

    async def has_rounds(self, key: str) -> bool:
        """Whether a log has any entry.

        True when in doubt, so that leaving never needs the archive.
        """
        in_store = bool(await self.store.read_log(key, limit=1))
        if in_store or self.archive is None:
            return in_store
        try:
            return await self.archive.has_rounds(key)
        except Unavailable:
            return True

    async def not_yet_logged(self, appends: list[Append]) -> list[Append]:
        """The appends that their logs lack.

        If only the snapshot went back, they have some already.
        """
        read = self.store.read_log
        return [it for it in appends if not await read(it[0], after=it[1] - 1, limit=1)]

    def rewind_appends(self, table: str, rewind: Rewind | None) -> list[Append]:
        """An archive doesn't go back with its store, so it must be told which rounds were lost."""
        if rewind is None or self.archive is None:
            return []
        return [(f"{REWINDS}{{{table}}}", rewind.next, pack(rewind))]


@asynccontextmanager
async def open_logs(
    store: Store, url: str | None, serving: bool = False
) -> AsyncIterator[RoundLogs]:
    """Open a store's logs.

    Without its archive, a server is refused now, and a command as it reads.
    """
    if url is None and not await has_archive(store):
        yield RoundLogs(store)
        return
    from upcard.history.archive.database import Database  # psycopg is slow to import.

    database = None if url is None else Database(url)
    archive = Archive(Ownership(store, database))
    try:
        if serving:
            await _check_owner(archive.ownership)
        yield RoundLogs(watched(store, archive.outbox.watch), archive)
    finally:
        if database:
            await database.close()


async def _check_owner(ownership: Ownership) -> None:
    """Refuse to serve a store that is not the archive's owner. An outage is left to the drain."""
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            await ownership.admit()
    except NotOwner as error:
        raise BadInput(f"This store can't use the archive. {error.cause}") from None
    except (Unavailable, TimeoutError):
        pass
