"""Keeping connected guests from expiring. Each process marks its own as seen."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from upcard.errors import Unreadable
from upcard.identity.account import ACCOUNTS, Account
from upcard.jobs.lease import KEYS_AT_ONCE, REST_SECONDS
from upcard.lobby.cashier import seen_precision
from upcard.runtime.clock import NOTE_SECONDS
from upcard.settings.model import Settings
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Store, Unavailable
from upcard.store.scan import batches

Connected = Callable[[], set[str]]
"""Gives the players who have a connection to this process."""


def may_expire(account: Account) -> bool:
    """Only a guest who has never bought in or had a deposit can expire."""
    return account.is_guest and not (account.sent or account.deposited)


async def keep_guests_seen(store: Store, settings: Settings, connected: Connected) -> None:
    precision = seen_precision(settings)
    marked_at: dict[str, float] = {}

    def see(draft: Draft[Account]) -> None:
        if draft.value and may_expire(draft.value) and is_stale(draft.value.seen_at):
            draft.value.seen_at = store.now()

    def is_stale(time: float) -> bool:
        return abs(store.now() - time) > precision / 2

    async def mark(player: str) -> None:
        with suppress(Unavailable, Unreadable):
            await documents.update(store.reserve, ACCOUNTS, player, see)
            marked_at[player] = store.now()

    while True:
        await asyncio.sleep(min(NOTE_SECONDS, precision / 2, settings.expiry_sweep_seconds))
        marked_at = {player: marked_at.get(player, 0) for player in connected()}
        due = [player for player, time in marked_at.items() if is_stale(time)]
        async for players in batches(due, KEYS_AT_ONCE):
            await asyncio.gather(*map(mark, players))
            await asyncio.sleep(REST_SECONDS)
