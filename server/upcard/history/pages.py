"""Reading one player's rounds, newest first, across tables.

Each visit to a table has its own log, and visits overlap in time, so the logs are merged. The
merge starts with the visits that are open, and takes in a finished one only on reaching the time
at which it ended. So it holds a place only in the logs that were open at one moment, however long
the history is. Those places are the cursor.
"""

import asyncio
from typing import Annotated, Self

from msgspec import Meta, Struct

from upcard.formats import Unpacker
from upcard.history.cursors import cursor_text, read_cursor
from upcard.history.keys import RoundLog
from upcard.history.log_entry import LogEntry
from upcard.history.logs import RoundLogs
from upcard.identity.account import Account
from upcard.store.log_scan import OnDamage, Scan, log_damage
from upcard_protocol.codes import ErrorCode, Refusal

MOST_LOGS = 100  # The most logs that are open at once, so that a cursor fits in a frame.
FIRST_READ = 4
LATER_READS = 50

_Number = Annotated[int, Meta(ge=0, lt=2**53)]


class _Place(Struct, array_like=True, gc=False):
    """A place in one log.

    It names no player, so a forged cursor can read only its sender's logs.
    """

    table: Annotated[str, Meta(pattern=r"\A[a-z2-7]{1,32}\Z")]
    visit: _Number
    before: _Number | None = None


class _Places(Struct, array_like=True, tag=1):
    visits_before: _Number
    places: Annotated[list[_Place], Meta(max_length=MOST_LOGS)]


_unpack_places = Unpacker(_Places)


class PlayerRounds:
    """A walk through one player's rounds, which gives once each that was logged at its start."""

    def __init__(
        self, logs: RoundLogs, player: str, visits_before: int, on_damage: OnDamage
    ) -> None:
        self._logs = logs
        self._player = player
        self._on_damage = on_damage
        self._open: dict[RoundLog, Scan[LogEntry]] = {}  # Each has a next round.
        self._visits_before = visits_before
        self._visits = logs.visits(player, on_damage).newest_first().paged(LATER_READS)
        self._visits.between(before=visits_before)

    @classmethod
    async def open(
        cls,
        logs: RoundLogs,
        account: Account,
        cursor: str | None = None,
        on_damage: OnDamage = log_damage,
    ) -> Self:
        if cursor is None:
            places = [_Place(table, listing.visit) for table, listing in account.listings.items()]
            start = _Places(account.visits_logged + 1, places)
        elif given := read_cursor(cursor, _unpack_places):
            start = given
        else:
            raise Refusal(ErrorCode.BAD_MESSAGE, "That `cursor` did not come with a page.")
        rounds = cls(logs, account.player, start.visits_before, on_damage)
        await asyncio.gather(*map(rounds._take_in, start.places))
        await rounds._take_in_visits()
        return rounds

    async def next(self) -> tuple[str, int, LogEntry] | None:
        """A round's table, number and entry. None at the end."""
        if not self._open:
            return None
        log = max(self._open, key=self._newest)
        number, entry = await anext(self._open[log])
        if not await self._open[log].has_more():
            del self._open[log]
        await self._take_in_visits()
        return log.table, number, entry

    def cursor(self) -> str | None:
        """Where to carry on from. None at the end."""
        places = [_Place(log.table, log.visit, it.head[0] + 1) for log, it in self._open.items()]
        return cursor_text(_Places(self._visits_before, places)) if places else None

    def _newest(self, log: RoundLog) -> tuple[int, int]:
        return self._open[log].head[1].time_ms, log.visit

    async def _take_in(self, place: _Place) -> None:
        log = RoundLog(place.table, self._player, place.visit)
        scan = self._logs.rounds(log, self._on_damage).between(before=place.before)
        if await scan.newest_first().paged(LATER_READS, FIRST_READ).has_more():
            self._open[log] = scan

    async def _take_in_visits(self) -> None:
        """Open each finished visit that could hold the next round."""
        while self._visits_before > 1 and len(self._open) < MOST_LOGS:
            if not await self._visits.has_more():
                return
            if self._open and self._visits.head[1].ended_ms < max(map(self._newest, self._open))[0]:
                return
            self._visits_before, visit = await anext(self._visits)
            await self._take_in(_Place(visit.table, visit.number))
