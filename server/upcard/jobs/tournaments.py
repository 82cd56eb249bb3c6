"""What the sweeps, an erasure and a restore do to tournaments."""

from contextlib import suppress
from functools import partial

from upcard.errors import Unreadable
from upcard.identity.actions import Action
from upcard.runtime.tournaments import indexes
from upcard.runtime.tournaments.registry import Tournaments
from upcard.store import documents, scan
from upcard.store.documents import Draft
from upcard.store.interface import Store
from upcard.tournament import core
from upcard.tournament.state import TOURNAMENTS, TournamentDocument


async def carry_on(store: Store, tournaments: Tournaments, entry: str) -> None:
    """Give a live tournament an actor, since the process that had one may have died."""
    it = await documents.get(store, TOURNAMENTS, indexes.code_of(entry))
    if it is None or it.released:
        await store.index_remove(indexes.LIVE, entry)
    elif it.phase != "open" or it.is_due(store.now()):
        tournaments.actor(it.code)


async def expire(store: Store, code: str, oldest: float) -> None:
    """Delete a tournament if nothing has happened in it, or in its league, since `oldest`.

    One that has been paused since then is cancelled, which frees its tables.
    """
    draft = await documents.read(store, TOURNAMENTS, code)
    if (it := draft.value) is None:
        return
    if _last_use(it) >= oldest or await _league_goes_on(store, it, oldest):
        await indexes.mend(store, it)
    elif it.phase == "open" or it.released:
        await indexes.remove(store, it)
        draft.value = None
        await draft.save()
    elif it.paused:
        core.cancel(it, store.now())
        it.version += 1
        await draft.save()


async def forget_in_tournaments(store: Store, player: str) -> None:
    """Take a player's name out of every tournament. All are read, since an index is only a hint."""

    def forget(draft: Draft[TournamentDocument]) -> None:
        if (it := draft.value) and it.involves(player):
            core.forget(it, player, store.now())
            it.version += 1

    async for key, document in scan.documents(store, TOURNAMENTS.prefix):
        if player.encode() in document.body:
            with suppress(Unreadable):
                await documents.update(store, TOURNAMENTS, scan.tag_of(key), forget)


async def decide_again(store: Store, action: Action) -> bool:
    """Repeat a cancellation or a removal. False where the tournament is gone, or has ended."""

    def change(draft: Draft[TournamentDocument]) -> bool:
        if (it := draft.value) is None or it.ended_at is not None:
            return False
        if action.kind == "cancel_tournament":
            core.cancel(it, action.at)
        elif action.player:
            core.bar(it, action.player)
        it.version += 1
        return True

    return await documents.update(store, TOURNAMENTS, action.tournament or "", change)


async def unlist_tournaments(store: Store, player: str) -> None:
    index = indexes.of_player(player)
    await scan.for_each(scan.index_members(store, index), partial(store.index_remove, index))


def _last_use(it: TournamentDocument) -> float:
    return it.ended_at or max(it.changed_at, it.starts_at or 0)


async def _league_goes_on(store: Store, it: TournamentDocument, oldest: float) -> bool:
    if it.league_id and it.phase == "finished":
        async for other in indexes.read_all(store, indexes.of_league(it.league_id)):
            if other.phase == "finished" and _last_use(other) >= oldest:
                return True
    return False
