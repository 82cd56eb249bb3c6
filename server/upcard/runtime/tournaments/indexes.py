"""The indexes that lead to tournaments. Each entry is a time to sort by, and then a code.

They are hints: whoever reads one checks each entry against its tournament, and the expiry sweep
adds what is missing.
"""

from collections.abc import AsyncIterator, Iterable

from upcard.store import documents
from upcard.store.interface import Store
from upcard.store.scan import for_each, index_members
from upcard.tournament.state import TOURNAMENTS, TournamentDocument

ALL = "tournaments:{all}"
LIVE = "tournaments:{live}"  # The tournaments that are not yet released.
DUE = "tournaments:{due}"  # The tournaments that wait for a start time, the soonest first.

_LAST_MILLISECOND = 10**14 - 1


def of_player(player: str) -> str:
    """The index of the tournaments that a player organises or has entered."""
    return f"entered:{{{player}}}"


def of_league(league_id: str) -> str:
    return f"league:{{{league_id}}}"


def entry(it: TournamentDocument) -> str:
    """A tournament's entry in an index. The newest sorts first."""
    return f"{_LAST_MILLISECOND - int(it.made_at * 1000):014}-{it.code}"


def due_entry(starts_at: float, code: str = "") -> str:
    return f"{int(starts_at * 1000):015}-{code}"


def code_of(entry: str) -> str:
    return entry.partition("-")[2]


async def add(store: Store, it: TournamentDocument) -> None:
    """Add a tournament to its indexes. `ALL` is last, so its entry shows that all were written."""
    await for_each(_lasting(it), lambda index: store.index_add(index, entry(it)))
    await _add_to_agenda(store, it)
    await store.index_add(ALL, entry(it))


async def mend(store: Store, it: TournamentDocument) -> None:
    is_listed = await store.index_page(ALL, entry(it)[:-1], 1) == [entry(it)]
    await (_add_to_agenda if is_listed else add)(store, it)


async def remove(store: Store, it: TournamentDocument) -> None:
    """Take a tournament out of its indexes. The readers of `LIVE` and `DUE` clean those."""
    await for_each([ALL, *_lasting(it)], lambda index: store.index_remove(index, entry(it)))


async def read(store: Store, entries: Iterable[str]) -> AsyncIterator[TournamentDocument]:
    """Read tournaments one at a time, since each may be large. A damaged one is passed over."""
    for listed in entries:
        found = await documents.get_readable(store, TOURNAMENTS, [code_of(listed)])
        if (it := found.get(code_of(listed))) and entry(it) == listed:
            yield it


async def read_all(store: Store, index: str) -> AsyncIterator[TournamentDocument]:
    async for it in read(store, [listed async for listed in index_members(store, index)]):
        yield it


async def _add_to_agenda(store: Store, it: TournamentDocument) -> None:
    if not it.released:
        await store.index_add(LIVE, entry(it))
    if it.phase == "open" and it.starts_at is not None:
        await store.index_add(DUE, due_entry(it.starts_at, it.code))


def _lasting(it: TournamentDocument) -> list[str]:
    people = dict.fromkeys(filter(None, (it.organiser, *it.entrants)))
    league = [of_league(it.league_id)] if it.league_id else []
    return [*league, *map(of_player, people)]
