"""The indexes that lead to shared tables.

An index is no part of a commit, so it may be out of date. Whoever reads one checks each entry
against its table, and mends those that are wrong.
"""

import asyncio

from upcard.settings.model import Settings
from upcard.store.interface import Store
from upcard.table.state import TableState
from upcard.table.terms import is_offered

SHARED = "shared:{all}"  # The id of every shared table, for the seat sweep.
LOBBY = "listed:{all}"  # A rank and an id for each live, listed table.

PLAYING_WITH_ROOM, EMPTY, FULL = "0:", "1:", "2:"


def with_room(game: str) -> str:
    """Like `LOBBY`, for the tables of one game that have a free box."""
    return f"room:{{{game}}}"


def table_of(entry: str) -> str:
    return entry.rpartition(":")[2]


def company(state: TableState) -> int:
    """How many seated players are connected."""
    return sum(it.dropped_at is None and not it.leaving for _, it, _ in state.seated())


def lobby_entry(state: TableState, settings: Settings) -> str | None:
    """The table's entry in the lobby's index. A closed, abandoned or standing table has none."""
    if not state.listed or state.standing or state.status != "open":
        return None
    playing = company(state)
    if not is_offered(state, settings) or not (playing or state.watchers()):
        return None
    if not state.free_boxes():
        return FULL + state.id
    return (PLAYING_WITH_ROOM if playing else EMPTY) + state.id


async def relist(store: Store, game: str, before: str | None, after: str | None) -> None:
    writes = []
    for index in (LOBBY, with_room(game)):
        if before and before != after:
            writes.append(store.index_remove(index, before))
        if after and (index == LOBBY or not after.startswith(FULL)):
            writes.append(store.index_add(index, after))
    await asyncio.gather(*writes)


async def forget(store: Store, state: TableState) -> None:
    """Remove every entry that could lead to a table that is being deleted."""
    writes = [store.index_remove(SHARED, state.id)] if state.shared else []
    if state.listed:
        for index in (LOBBY, with_room(state.game)):
            ranks = (PLAYING_WITH_ROOM, EMPTY, FULL)
            writes += [store.index_remove(index, rank + state.id) for rank in ranks]
    await asyncio.gather(*writes)
