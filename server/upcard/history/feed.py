"""The feed of logged rounds: each once, with a cursor to come back with.

The archive and the embedded store number all entries in the order of their commits, and a cursor
holds such a number. Redis has no order across its logs, so there the feed follows one table's logs,
or one player's.
"""

import asyncio
from heapq import heappop, heappush, nsmallest
from typing import Annotated, Any, Literal, Protocol, runtime_checkable

from msgspec import Meta, Struct, structs

from upcard.errors import BadInput, Unreadable
from upcard.formats import Unpacker
from upcard.history.cursors import cursor_text, read_cursor
from upcard.history.keys import ROUNDS, RoundLog
from upcard.history.log_entry import LogEntry, unpack_entry
from upcard.history.logged_round import logged_round
from upcard.history.logs import RoundLogs
from upcard.identity.account import ACCOUNTS
from upcard.store import documents
from upcard.store.ids import is_id
from upcard.store.interface import Store
from upcard.store.log_scan import Scan, log_damage, readable
from upcard.store.numbering import LAST_POSITION
from upcard.store.scan import BATCH, batches
from upcard.table.snapshot import TABLES
from upcard_protocol.history import LoggedRound

MOST_ROUNDS = 1000
ROUNDS_BETWEEN_PAUSES = 20
SKEW_SECONDS = 3600  # How far the archive's clock may be behind the store's.

_Number = Annotated[int, Meta(ge=0, le=LAST_POSITION)]
_Order = Literal["archived", "logged", "table", "player"]
_Found = list[tuple[RoundLog, int, LogEntry]]


@runtime_checkable
class _Numbered(Protocol):
    """The embedded store, however it is wrapped."""

    async def numbering(self) -> int | None: ...

    async def read_all_logs(
        self, prefix: str, after: int, limit: int, position: int | None
    ) -> list[tuple[int, str, int, bytes]]: ...


class RoundsPage(Struct):
    rounds: list[LoggedRound]
    cursor: str


class NamedRound(LoggedRound, kw_only=True, gc=False):
    """A round, with its player's present `sub` and `name`. Both are null once the account goes."""

    sub: str | None
    name: str | None


class _FeedCursor(Struct, array_like=True, tag=5):
    order: _Order
    position: _Number = 0  # The last one given: an entry's number, a table's round, or a visit.
    numbering: int | None = None  # A position means nothing under another numbering.
    log: str = ""  # At a table, the last log that has given the round at `position`.
    rounds: dict[int, _Number] = {}  # For a player, the last round given of each later visit.

    def count_in(self, numbering: int | None, change: str) -> None:
        if (self.position or self.rounds) and self.numbering != numbering:
            raise BadInput(f"That cursor is from before {change}. Start with none.")
        self.numbering = numbering


_unpack_cursor = Unpacker(_FeedCursor, "cursor")


async def read_feed(
    logs: RoundLogs,
    after: str | None = None,
    limit: int = 100,
    *,
    player: str | None = None,
    table: str | None = None,
    round: int | None = None,
) -> RoundsPage:
    """Oldest first, and a shared round once for each player. Raises `BadInput` or `Unavailable`.

    A cursor is for the filters that it came with.
    """
    _check(limit, player, table, round)
    store = logs.store
    if logs.archive:
        cursor = _cursor(after, "archived")
        rows = await logs.archive.feed(cursor.position, limit, player, table, round)
        found = _numbered(rows, cursor)
    elif table:
        cursor = _cursor(after, "table")
        found = await _of_table(logs, table, player, round, cursor, limit)
    elif player:
        cursor = _cursor(after, "player")
        cursor.count_in(store.epoch, "the store went back")
        found = await _of_player(logs, player, round, cursor, limit)
    elif isinstance(store, _Numbered):
        cursor = _cursor(after, "logged")
        cursor.count_in(await store.numbering(), "the casino was copied or restored")
        found = _numbered(await store.read_all_logs(ROUNDS, cursor.position, limit, round), cursor)
    else:
        raise BadInput(
            "On Redis, the feed of all rounds needs `archive`. Give `player` or `table`."
        )

    page = RoundsPage([], cursor_text(cursor))
    for log, number, entry in found:
        page.rounds.append(logged_round(log.table, log.player, number, entry))
        if len(page.rounds) % ROUNDS_BETWEEN_PAUSES == 0:
            await asyncio.sleep(0)
    return page


async def cursor_from(logs: RoundLogs, time: float) -> str:
    """A cursor for the unfiltered feed, from before every round that has ended since `time`.

    An entry's number is never below the time of its commit, in microseconds.
    """
    position = max(0, int(1e6 * (time - SKEW_SECONDS)))
    if logs.archive or not isinstance(logs.store, _Numbered):
        return cursor_text(_FeedCursor("archived", position))
    return cursor_text(_FeedCursor("logged", position, await logs.store.numbering()))


async def with_names(store: Store, rounds: list[LoggedRound]) -> list[NamedRound]:
    names = await names_of(store, {it.player for it in rounds})
    return [NamedRound(**structs.asdict(it), **names[it.player]) for it in rounds]


async def names_of(store: Store, players: set[str]) -> dict[str, dict[str, Any]]:
    """Each player's `sub` and `name`."""
    names: dict[str, dict[str, Any]] = {it: {"sub": None, "name": None} for it in players}
    for player, account in (await documents.get_readable(store, ACCOUNTS, players)).items():
        if account and not account.erased:
            names[player] = {"sub": account.sub, "name": account.name}
    return names


def _numbered(rows: list[tuple[int, str, int, bytes]], cursor: _FeedCursor) -> _Found:
    found: _Found = []
    for cursor.position, key, number, body in rows:
        entries = readable([(number, body)], unpack_entry, key, log_damage)
        found += ((RoundLog.at(key), *it) for it in entries)
    return found


async def _of_table(
    logs: RoundLogs,
    table: str,
    player: str | None,
    round: int | None,
    cursor: _FeedCursor,
    limit: int,
) -> _Found:
    """A page of one table's rounds, in the order of their numbers and then of their logs."""
    # A round that ends while the logs are being read might be seen in only some of them.
    before = LAST_POSITION + 1 if round is None else round + 1
    try:
        if state := await documents.get(logs.store, TABLES, table):
            before = min(before, state.round)
    except Unreadable:
        pass  # Nobody plays at a damaged table.

    heap: list[tuple[int, str, Scan[LogEntry]]] = []  # Each log, by its next round.

    async def queue(key: str, scan: Scan[LogEntry]) -> None:
        if await scan.has_more():
            heappush(heap, (scan.head[0], key, scan))

    async def take_in(key: str) -> None:
        after = max(cursor.position - (key > cursor.log), (round or 0) - 1)
        await queue(key, logs.rounds(RoundLog.at(key)).between(after, before).paged(limit, first=1))

    async for batch in batches((it.key async for it in logs.in_store(table, player)), BATCH):
        await asyncio.gather(*map(take_in, batch))
        heap = nsmallest(limit, heap)
    found: _Found = []
    while heap and len(found) < limit:
        cursor.position, cursor.log, scan = heappop(heap)
        found.append((RoundLog.at(cursor.log), *await anext(scan)))
        await queue(cursor.log, scan)
    return found


async def _of_player(
    logs: RoundLogs, player: str, round: int | None, cursor: _FeedCursor, limit: int
) -> _Found:
    """A page of one player's rounds, a visit at a time: the finished ones, and then the open."""
    found: _Found = []

    async def fills_page(log: RoundLog) -> bool:
        after = max(cursor.rounds.get(log.visit, 0), (round or 0) - 1)
        scan = logs.rounds(log).between(after, round and round + 1).paged(limit - len(found))
        async for number, entry in scan:
            cursor.rounds[log.visit] = number
            found.append((log, number, entry))
            if len(found) == limit:
                return True
        return False

    # The account comes first. A visit that ends after this is still among its listings.
    account = await documents.get(logs.store, ACCOUNTS, player)
    finished = set()
    async for position, visit in logs.visits(player).between(cursor.position):
        if await fills_page(RoundLog(visit.table, player, visit.number)):
            return found
        cursor.position = position
        cursor.rounds.pop(visit.number, None)
        finished.add(visit.number)
    for table, it in account.listings.items() if account else ():
        if it.visit not in finished and await fills_page(RoundLog(table, player, it.visit)):
            break
    return found


def _check(limit: int, player: str | None, table: str | None, round: int | None) -> None:
    if not 1 <= limit <= MOST_ROUNDS:
        raise BadInput(f"`limit` must be from 1 to {MOST_ROUNDS}.")
    for name, id in (("player", player), ("table", table)):
        if id is not None and not is_id(id):
            raise BadInput(f"`{name}` is not a {name}'s id.")
    if round is not None and not 1 <= round <= LAST_POSITION:
        raise BadInput("`round` is not a round's number.")


def _cursor(text: str | None, order: _Order) -> _FeedCursor:
    cursor = read_cursor(text, _unpack_cursor) if text else _FeedCursor(order)
    if cursor is None or cursor.order != order:
        raise BadInput("`after` is no cursor of this store's feed with these filters.")
    return cursor
