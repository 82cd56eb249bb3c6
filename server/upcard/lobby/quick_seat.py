"""Quick seat: the live table with the most company, or else the one that all processes agree on."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable

from msgspec import Struct

from upcard.formats import Kind
from upcard.lobby.cashier import Cashier, StillJoining
from upcard.lobby.listing import Lobby
from upcard.runtime import indexes
from upcard.runtime.context import Context
from upcard.runtime.failures import refusal_for
from upcard.store import documents
from upcard.store.interface import Unavailable
from upcard.table.state import TableState
from upcard_protocol.codes import ErrorCode, Refusal

CANDIDATES = 20
LOST_THE_RACE = (ErrorCode.TABLE_FULL, ErrorCode.NO_SUCH_TABLE, ErrorCode.TABLE_CLOSED)

SitAt = Callable[[str, int], Awaitable[object]]
"""Joins a table, on the visit with this number, and takes a box."""


class NextTable(Struct, array_like=True, tag=2):
    """Where a game's players go when no live table has room. It is replaced by compare-and-set,
    so people who arrive together at several processes meet."""

    table: str


NEXT_TABLES = Kind("quick-seat", NextTable, hint=True)


class QuickSeat:
    def __init__(self, context: Context, lobby: Lobby, cashier: Cashier) -> None:
        self._store = context.store
        self._loop = context.loop
        self._lobby = lobby
        self._cashier = cashier
        self._outage_at = float("-inf")
        self._queues: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def seat(self, token: str, game: str, sit_at: SitAt) -> None:
        self._lobby.rules(game)
        account, _ = await self._cashier.accounts.authenticate(token)
        for state in (await self._lobby.read(account.listings)).values():
            seated = any(player == account.player for player, _, _ in state.seated())
            if seated and _is_public(state) and state.game == game:
                await sit_at(state.id, account.listings[state.id].visit)  # A repeat keeps the seat.
                return
        asked_at = self._loop.time()
        async with self._queues[game]:  # A crowd would otherwise all race for the same box.
            # One failure answers the whole queue, which saves each a wait.
            if self._outage_at > asked_at:
                raise Unavailable("The store failed the player ahead.")
            try:
                await self._take_a_box(token, game, sit_at)
            except StillJoining:
                raise
            except (Unavailable, Refusal) as error:
                if refusal_for(error).code == ErrorCode.UNAVAILABLE:
                    self._outage_at = self._loop.time()
                raise

    async def _take_a_box(self, token: str, game: str, sit_at: SitAt) -> None:
        while True:
            if table := await self._choose(game):
                try:
                    await sit_at(table, await self._cashier.admit(token, table))
                    return
                except Refusal as refusal:
                    if refusal.code not in LOST_THE_RACE:
                        raise

    async def _choose(self, game: str) -> str | None:
        """The table to try. None if something changed meanwhile, and the caller must ask again."""
        index, lobby = indexes.with_room(game), self._lobby
        next_table = await documents.read(self._store, NEXT_TABLES, game)
        entries = await self._store.index_page(index, "", CANDIDATES)
        states = await lobby.check(index, entries)
        if next_table.value:
            states += (await lobby.read([next_table.value.table])).values()
        if states := [it for it in states if it.free_boxes() and _is_public(it)]:
            return max(states, key=_appeal).id
        if entries:
            return None  # The entries were stale, and have now been mended.
        await lobby.create(state := lobby.new_table(game, "listed"))
        next_table.value = NextTable(state.id)
        return state.id if await next_table.save() else None  # A race's loser expires unused.


def _is_public(state: TableState) -> bool:
    return state.listed and state.status == "open" and not state.standing


def _appeal(state: TableState) -> tuple[int, int, int, str]:
    return indexes.company(state), state.watchers(), len(state.free_boxes()), state.id
