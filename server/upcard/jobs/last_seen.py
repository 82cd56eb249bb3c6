"""Noting in accounts when their players were last connected.

Operators see that time, and it keeps a guest from expiring. The writes are paced, since a crowd can
drop all at once.
"""

import asyncio
from collections.abc import Callable
from itertools import islice

from upcard.errors import Unreadable
from upcard.identity.account import ACCOUNTS, Account
from upcard.jobs.lease import KEYS_AT_ONCE, REST_SECONDS
from upcard.lobby.cashier import seen_precision
from upcard.settings.model import Settings
from upcard.store.documents import Draft, update
from upcard.store.interface import Store, Unavailable

PRECISION_SECONDS = 60  # A `seen_at` that is this recent is not rewritten.
PERIOD_SECONDS = 2


async def keep_noting_sightings(
    store: Store, settings: Settings, sightings: dict[str, float], connected: Callable[[], set[str]]
) -> None:
    """`sightings` has the times that are yet to be stored, by player.

    A connection adds one as it ends. Those who stay connected are added here, now and then.
    """
    roll_call_seconds = seen_precision(settings)
    precision = min(PRECISION_SECONDS, roll_call_seconds)

    async def note(player: str, time: float) -> None:
        def see(draft: Draft[Account]) -> None:
            account, now = draft.value, store.now()
            if account and not account.is_abandoned:
                seen = min(time, now)  # Either time is in the future if the clock was set back.
                if not seen - precision <= account.seen_at <= now + precision:
                    account.seen_at = seen

        try:
            await update(store.reserve, ACCOUNTS, player, see)
        except Unreadable:
            pass
        except Unavailable:
            sightings.setdefault(player, time)
            await asyncio.sleep(PERIOD_SECONDS)

    called_at = store.now()
    while True:
        await asyncio.sleep(REST_SECONDS if sightings else min(PERIOD_SECONDS, roll_call_seconds))
        if abs(store.now() - called_at) > roll_call_seconds:  # The store's clock can jump back.
            called_at = store.now()
            sightings.update(dict.fromkeys(connected(), called_at))
        players = list(islice(sightings, KEYS_AT_ONCE))
        await asyncio.gather(*(note(player, sightings.pop(player)) for player in players))
