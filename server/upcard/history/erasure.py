"""Erasing one player's logs, from the store and from the archive.

The logs of those who shared a round with them keep its hands, under the erased player's random id,
and so still verify.
"""

import asyncio

from upcard.history.keys import RoundLog
from upcard.history.logs import RoundLogs
from upcard.history.statistics.checkpoints import tally_key
from upcard.identity.account import Account, log_key, visits_key
from upcard.store import documents
from upcard.store.numbering import LAST_POSITION
from upcard.store.scan import for_each

VISITS_AT_ONCE = 20
CLOCK_SLACK_SECONDS = 60.0  # Each process reckons the store's time for itself.


async def erase_logs(logs: RoundLogs, account: Account) -> None:
    """Erase the logs of a player who is at no table.

    A retry needs their visits, so those go last.
    """
    store, player = logs.store, account.player
    if not account.visits_begun:
        return

    async def erase_visit(key: str) -> None:
        await store.trim_log(key, LAST_POSITION)
        await documents.delete(store, tally_key(RoundLog.at(key).table, player))

    listed = (log_key(table, player, it.visit) for table, it in account.listings.items())
    await asyncio.gather(*map(erase_visit, listed))
    finished = (log_key(it.table, player, it.number) async for _, it in logs.visits(player))
    await for_each(finished, erase_visit, VISITS_AT_ONCE)
    if logs.archive:
        await logs.archive.erase(player, 1000 * (store.now() + CLOCK_SLACK_SECONDS))
    await store.trim_log(visits_key(player), LAST_POSITION)
