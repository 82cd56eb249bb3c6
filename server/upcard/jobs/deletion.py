"""Deleting an account, with all that is kept about its player.

The first write takes away every way into the account. That leaves it *abandoned*, like a guest who
has logged out, and the expiry sweep finishes any such account. So no crash leaves half of one.
"""

import asyncio

from upcard.accounts.account import ACCOUNTS, Account, guest_name
from upcard.accounts.attempts import forget_attempts
from upcard.accounts.charts import charts_key
from upcard.accounts.ledger import finish_retiring
from upcard.accounts.login_names import LOOKS, SPELLINGS, LoginNames
from upcard.accounts.site_accounts import release_link, sub_id
from upcard.history.erasure import erase_logs
from upcard.runtime.tables import Tables
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Store, Unavailable
from upcard.table.messages import Remove
from upcard.table.snapshot import TABLES
from upcard_protocol.codes import ErrorCode, Refusal


async def delete_account(store: Store, tables: Tables, player: str) -> bool:
    """Delete an account, once, however often and wherever this runs. Its credits are forfeited.

    False where a shared table must first finish a round, or the archive is down. The next expiry
    pass then does the rest, as does calling this again. The caller closes the player's connections.
    """
    await _abandon(store, player)
    if retired := await retire_account(store, tables, player):
        await finish_retiring(store, [ACCOUNTS.key(player)])
    return retired


async def retire_account(store: Store, tables: Tables, player: str) -> bool:
    """Clear out an abandoned account, and mark it for the ledger. False if that must wait."""

    async def retire(draft: Draft[Account]) -> bool:
        if (account := draft.value) is None or account.retired:
            return True
        if not account.is_abandoned or await tables_with(store, account):
            return False
        try:
            await erase_logs(store, account)
        except Unavailable:  # The archive is down, or the store has faltered.
            return False
        await documents.delete(store, charts_key(player))
        account.retired, account.listings = True, {}  # A buy-in since the read makes this conflict.
        return True

    account = await documents.get(store, ACCOUNTS, player)
    for table in await tables_with(store, account) if account and account.is_abandoned else ():
        try:
            await tables.ask(table, Remove(player, "away"))
        except Refusal as refusal:
            if refusal.code != ErrorCode.NO_SUCH_TABLE:
                raise
    return await documents.update(store, ACCOUNTS, player, retire)


async def tables_with(store: Store, account: Account) -> list[str]:
    """The tables that have the player as a member."""
    states = await asyncio.gather(*(documents.get(store, TABLES, it) for it in account.listings))
    return [state.id for state in states if state and account.player in state.members]


async def _abandon(store: Store, player: str) -> None:
    def strip(draft: Draft[Account]) -> tuple[str | None, str | None]:
        if (account := draft.value) is None:
            return None, None
        names = account.login, account.sub
        account.name, account.tokens, account.familiar = guest_name(player), [], []
        account.login = account.sub = account.site_name = None
        account.password_hash = account.recovery_hash = None
        return names

    login, sub = await documents.update(store, ACCOUNTS, player, strip)
    if login is not None:
        for index in (SPELLINGS, LOOKS):
            await LoginNames(store).release(index, index.id(login))
        await forget_attempts(store, SPELLINGS.id(login))
    if sub is not None:
        await release_link(store, sub_id(sub))
