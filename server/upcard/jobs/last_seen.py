"""Noting when players were last connected. It is paced, since a crowd can drop all at once."""

import asyncio
from contextlib import suppress
from itertools import islice

from upcard.errors import Unreadable
from upcard.identity.account import ACCOUNTS, Account
from upcard.jobs.lease import KEYS_AT_ONCE, REST_SECONDS
from upcard.store.documents import Draft, update
from upcard.store.interface import Store, Unavailable

PRECISION_SECONDS = 60  # A visit that is shorter than this costs no write.
PERIOD_SECONDS = 2


async def keep_noting_departures(store: Store, departed: dict[str, float]) -> None:
    """`departed` has the time at which each player's latest connection to this process ended."""

    async def note(player: str, time: float) -> None:
        def see(draft: Draft[Account]) -> None:
            account = draft.value
            if account and not account.is_abandoned and time > account.seen_at + PRECISION_SECONDS:
                account.seen_at = time

        with suppress(Unavailable, Unreadable):
            await update(store, ACCOUNTS, player, see)

    while True:
        await asyncio.sleep(REST_SECONDS if departed else PERIOD_SECONDS)
        players = list(islice(departed, KEYS_AT_ONCE))
        await asyncio.gather(*(note(player, departed.pop(player)) for player in players))
