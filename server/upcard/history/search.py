"""Every logged round that matches a search, for the operator."""

from collections.abc import AsyncIterator
from typing import Any

from upcard.history.keys import RoundLog
from upcard.history.log_entry import LogEntry
from upcard.history.logged_round import logged_round
from upcard.history.logs import RoundLogs
from upcard.history.pages import PlayerRounds
from upcard.identity.account import ACCOUNTS
from upcard.store import documents
from upcard.store.log_scan import OnDamage, log_damage
from upcard_protocol.history import LoggedRound

ENTRIES_PER_READ = 500
CLOCK_SKEW_MS = 600_000  # Several machines write one log, so its times may be out of order.


async def logged_rounds(logs: RoundLogs, **search: Any) -> AsyncIterator[LoggedRound]:
    """The rounds that `logged_entries` finds, as an export has them."""
    async for found in logged_entries(logs, **search):
        yield logged_round(*found)


async def logged_entries(
    logs: RoundLogs,
    *,
    player: str | None = None,
    table: str | None = None,
    round: int | None = None,
    since_ms: int | None = None,
    until_ms: int | None = None,
    on_damage: OnDamage = log_damage,
) -> AsyncIterator[tuple[str, str, int, LogEntry]]:
    """Each match's table, player, round and entry. A shared round comes once for each player.

    One player's rounds come newest first. Otherwise they come a visit at a time. `until_ms` is not
    included.
    """
    period = range(since_ms or 0, 2**64 if until_ms is None else until_ms)
    too_old = period.start - CLOCK_SKEW_MS
    by_time = player and not (table or round)
    if player and by_time and (account := await documents.get(logs.store, ACCOUNTS, player)):
        rounds = await PlayerRounds.open(logs, account, on_damage=on_damage)
        while (found := await rounds.next()) and found[2].time_ms >= too_old:
            if found[2].time_ms in period:
                yield found[0], player, *found[1:]
        return
    span = (0, None) if round is None else (round - 1, round + 1)
    async for log in _candidates(logs, player, table, round, since_ms, until_ms):
        scan = logs.rounds(log, on_damage).between(*span).newest_first().paged(ENTRIES_PER_READ)
        async for number, entry in scan:
            if entry.time_ms < too_old:
                break
            if entry.time_ms in period:
                yield log.table, log.player, number, entry


async def _candidates(
    logs: RoundLogs,
    player: str | None,
    table: str | None,
    round: int | None,
    since_ms: int | None,
    until_ms: int | None,
) -> AsyncIterator[RoundLog]:
    """The logs that may have a match. One that leaves the store meanwhile is in the archive."""
    seen = set()
    async for log in logs.in_store(table, player):
        seen.add(log)
        yield log
    if logs.archive:
        for log in await logs.archive.logs(player, table, round, since_ms, until_ms):
            if log not in seen:
                yield log
