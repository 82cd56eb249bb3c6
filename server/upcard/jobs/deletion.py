"""Deleting an *abandoned* account, with its logs and charts. Its credits are forfeited.

An account is abandoned once nobody can open it: its guest has logged out or expired, or its player
is erased.
"""

from contextlib import suppress

from upcard.errors import Unreadable
from upcard.history.erasure import erase_logs
from upcard.history.logs import RoundLogs
from upcard.identity.account import ACCOUNTS, Account
from upcard.identity.charts import CHARTS
from upcard.jobs.tournaments import unlist_tournaments
from upcard.money.ledger import finish_retiring
from upcard.money.payments import conclude_payment
from upcard.runtime.tables import Tables
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Store, Unavailable
from upcard.store.purging import request_purge
from upcard.table.messages import Remove, Request
from upcard.table.snapshot import TABLES
from upcard_protocol.codes import ErrorCode, Refusal


async def delete_account(logs: RoundLogs, tables: Tables, player: str) -> bool:
    """Delete an abandoned account, and say whether that is finished. It is safe to repeat.

    False while a shared table finishes its round, the archive is down, or a document that it needs
    is damaged. The next expiry pass then does the rest, as does calling this again.
    """
    if await retire_account(logs, tables, player):
        with suppress(Unreadable):
            await finish_retiring(logs.store, [ACCOUNTS.key(player)])
            return True
    return False


async def retire_account(logs: RoundLogs, tables: Tables, player: str) -> bool:
    """Clear out an abandoned account, and mark it for the ledger. False if that must wait."""
    store = logs.store

    async def retire(draft: Draft[Account]) -> bool:
        if (account := draft.value) is None or account.retired:
            return True
        if not account.is_abandoned:
            return False
        await conclude_payment(store, account.payment)
        if await tables_with(store, account):
            return False
        try:
            await erase_logs(logs, account)
        except Unavailable:  # The archive is down, or the store has faltered.
            return False
        await documents.delete(store, CHARTS.key(player))
        await unlist_tournaments(store, player)
        if account.erased:
            await request_purge(store)
        account.retired, account.listings = True, {}  # A later buy-in makes this conflict.
        return True

    account = await documents.get(store, ACCOUNTS, player)
    if account and account.is_abandoned:
        for table in await tables_with(store, account):
            await ask_if_there(tables, table, Remove(player, "away"))
    return await documents.update(store, ACCOUNTS, player, retire)


async def tables_with(store: Store, account: Account) -> list[str]:
    """The tables that have the player as a member. A damaged table counts, since it may."""
    states = await documents.get_readable(store, TABLES, account.listings)
    without = {id for id, it in states.items() if it is None or not it.member(account.player)}
    return [table for table in account.listings if table not in without]


async def ask_if_there(tables: Tables, table: str, request: Request) -> bool:
    """Send a table a request. False, with nothing done, if the table is gone or damaged."""
    try:
        await tables.ask(table, request)
    except Refusal as refusal:
        if refusal.code not in (ErrorCode.NO_SUCH_TABLE, ErrorCode.DAMAGED):
            raise
        return False
    return True
