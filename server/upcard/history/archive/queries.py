"""What Upcard asks of the archive. Each call raises `Unavailable` if PostgreSQL can't answer."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import msgspec

from upcard.history.archive.errors import ArchiveUnavailable, NotOwner
from upcard.history.archive.outbox import Outbox
from upcard.history.archive.ownership import WRITE_SECONDS, Ownership
from upcard.history.archive.rows import Rows, moment
from upcard.history.keys import VISITS, RoundLog
from upcard.store.interface import TIMEOUT_SECONDS
from upcard.store.numbering import positions_between
from upcard.store.scan import tag_of

if TYPE_CHECKING:
    from upcard.history.archive.database import Purpose

GLANCE_SECONDS = 0.5  # This query is short, because a player is waiting to leave a table.
SEARCH_SECONDS = 3600.0
ROWS_PER_DELETE = 2000
TABLES = ("rounds", "undone_rounds", "visits", "undone_visits")

Filters = dict[str, object]
"""Conditions such as `round =`, each with its value. One whose value is None is left out."""

log = logging.getLogger(__name__)


class Archive:
    """Each statement takes the store's term as `$1`, and fails unless that is the owner's."""

    def __init__(self, ownership: Ownership) -> None:
        self.ownership = ownership
        self.outbox = Outbox()

    async def add(self, rows: Rows) -> None:
        """Add rows.

        They are on PostgreSQL's disk once this returns, and a repeat changes nothing.
        """
        arrays = (msgspec.json.encode(it).decode() for it in msgspec.structs.astuple(rows))
        sql = "SELECT upcard.add($1, $2, $3, $4, $5)"
        await self._fetch(sql, *arrays, seconds=WRITE_SECONDS, purpose="draining")

    async def check_readable(self) -> None:
        await self._fetch("SELECT upcard.owned_in($1)", seconds=TIMEOUT_SECONDS)

    async def read_log(
        self, key: str, limit: int, after: int, before: int | None, newest_first: bool
    ) -> list[tuple[int, bytes]]:
        if not (positions := positions_between(after, before)):
            return []
        if key.startswith(VISITS):
            table, position, filters = "visits", "position", Filters({"player =": tag_of(key)})
        else:
            table, position, filters = "rounds", "round", _naming(RoundLog.at(key))
        rows = await self._select(
            f"{position}, entry FROM upcard.{table}",
            filters | {f"{position} >=": positions[0], f"{position} <=": positions[-1]},
            f"ORDER BY 1 {'DESC' if newest_first else 'ASC'} LIMIT {limit:d}",
        )
        return list(map(tuple, rows))

    async def has_rounds(self, key: str) -> bool:
        if self.ownership.database.failing:
            return True
        filters, first = _naming(RoundLog.at(key)), "ORDER BY round LIMIT 1"
        return bool(await self._select("FROM upcard.rounds", filters, first, GLANCE_SECONDS))

    async def logs(
        self,
        player: str | None,
        table: str | None,
        round: int | None,
        since_ms: int | None,
        until_ms: int | None,
    ) -> list[RoundLog]:
        """The logs that have a round which matches."""
        since, until = (None if it is None else moment(it) for it in (since_ms, until_ms))
        filters = _matching(player, table, round) | {"ended_at >=": since, "ended_at <": until}
        columns = "DISTINCT table_id, player, visit FROM upcard.rounds"
        return [RoundLog(*it) for it in await self._select(columns, filters, "", SEARCH_SECONDS)]

    async def tables_played(self, since_ms: float, until_ms: float) -> list[str]:
        columns = "DISTINCT table_id FROM upcard.rounds"
        period = Filters({"ended_at >=": moment(since_ms), "ended_at <": moment(until_ms)})
        rows = await self._select(columns, period, "", SEARCH_SECONDS)
        return [table for (table,) in rows]

    async def feed(
        self, after: int, limit: int, player: str | None, table: str | None, round: int | None
    ) -> list[tuple[int, str, int, bytes]]:
        """Each match's id, log, round and entry."""
        filters = _matching(player, table, round) | {"id >": after}
        columns = "id, table_id, player, visit, round, entry FROM upcard.rounds"
        rows = await self._select(columns, filters, f"ORDER BY id LIMIT {limit:d}")
        return [(id, RoundLog(*log).key, round, entry) for id, *log, round, entry in rows]

    async def decisions(self, after: str, limit: int) -> list[tuple[str, int, bytes]]:
        """The latest version of each of the operator's decisions, in the order of their ids."""
        columns = "id, position, entry FROM upcard.decisions"
        ending = f"ORDER BY id LIMIT {limit:d}"
        return await self._select(columns, {"id >": after}, ending, WRITE_SECONDS)

    async def decision_positions(self, ids: list[str]) -> dict[str, int]:
        sql = "SELECT id, position FROM upcard.decisions WHERE id = ANY ($2)"
        sql += " AND (SELECT upcard.owned_in($1))"
        return dict(await self._fetch(sql, ids, seconds=WRITE_SECONDS))

    async def erased_players(self) -> list[str]:
        rows = await self._select("player FROM upcard.erasures", {}, "", SEARCH_SECONDS)
        return [player for (player,) in rows]

    async def expire(self, oldest_ms: int) -> None:
        with _reported("old rounds can't be deleted from the archive"):
            for table in TABLES:
                await self._delete(table, "ended_at <", moment(oldest_ms))
            for table in ("erasures", "rewinds"):
                await self._delete(table, "through <", moment(oldest_ms))

    async def erase(self, player: str, through_ms: float) -> None:
        """Delete a player's rows. The erasure is recorded first, to keep out rows on their way."""
        sql = (
            "INSERT INTO upcard.erasures SELECT $2, $3 FROM upcard.start_writing($1) ON CONFLICT"
            " (player) DO UPDATE SET through = greatest(erasures.through, excluded.through)"
        )
        with _reported("a player can't be erased from the archive", player=player):
            await self._fetch(sql, player, moment(through_ms), seconds=TIMEOUT_SECONDS)
            for table in TABLES:
                await self._delete(table, "player =", player)

    async def _delete(self, table: str, condition: str, value: object) -> None:
        """Delete the matching rows a part at a time, so that no transaction is long."""
        part = f"SELECT ctid FROM upcard.{table} WHERE {condition} $2"
        part += f" ORDER BY {condition.split()[0]} LIMIT {ROWS_PER_DELETE} FOR UPDATE"
        where = f"(SELECT upcard.start_writing($1)) AND ctid = ANY (ARRAY({part}))"
        sql = f"DELETE FROM upcard.{table} WHERE {where} RETURNING 1"
        while await self._fetch(sql, value, seconds=WRITE_SECONDS):
            pass

    async def _select(
        self, source: str, filters: Filters, ending: str, seconds: float = TIMEOUT_SECONDS
    ) -> list[Any]:
        given = {condition: value for condition, value in filters.items() if value is not None}
        where = "".join(f" AND {condition} ${n}" for n, condition in enumerate(given, 2))
        sql = f"SELECT {source} WHERE (SELECT upcard.owned_in($1)){where} {ending}"
        return await self._fetch(sql, *given.values(), seconds=seconds)

    async def _fetch(
        self, sql: str, *values: object, seconds: float, purpose: "Purpose" = "reading"
    ) -> list[Any]:
        ownership, fetch = self.ownership, self.ownership.database.fetch
        if ownership.term is not None:
            with suppress(NotOwner):  # Another process of this store may have begun a term.
                return await fetch(sql, ownership.term, *values, seconds=seconds, purpose=purpose)
        term = await ownership.admit(seconds)
        return await fetch(sql, term, *values, seconds=seconds, purpose=purpose)


@contextmanager
def _reported(message: str, **about: str) -> Iterator[None]:
    """Log an outage here, since the callers only try again later and it would go unseen."""
    try:
        yield
    except ArchiveUnavailable as error:
        log.error(message, extra={"cause": str(error), **about})
        raise


def _matching(player: str | None, table: str | None, round: int | None) -> Filters:
    return {"player =": player, "table_id =": table, "round =": round}


def _naming(log: RoundLog) -> Filters:
    return {"player =": log.player, "visit =": log.visit, "table_id =": log.table}
