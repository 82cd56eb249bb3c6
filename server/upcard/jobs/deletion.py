"""Deleting an account, with all that is kept about its player.

The first write takes away every way into the account. That leaves it *abandoned*, like a guest who
has logged out, and the expiry sweep finishes any such account. So no crash leaves half of one.
"""

import asyncio

from upcard.accounts.account import ACCOUNTS, Account, guest_name, log_key, unpack_visit, visits_key
from upcard.accounts.attempts import forget_attempts
from upcard.accounts.charts import charts_key
from upcard.accounts.ledger import finish_retiring
from upcard.accounts.login_names import LOOKS, SPELLINGS, LoginNames
from upcard.accounts.site_accounts import release_link, sub_id
from upcard.history.damage import log_damage, readable
from upcard.history.statistics import tally_key
from upcard.runtime.tables import Tables
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Store
from upcard.store.numbering import LAST_POSITION
from upcard.table.messages import Remove
from upcard.table.snapshot import TABLES
from upcard_protocol.codes import ErrorCode, Refusal

VISITS_AT_ONCE = 20


async def delete_account(store: Store, tables: Tables, player: str) -> bool:
    """Delete an account, once, however often and wherever this runs. Its credits are forfeited.

    False where a shared table must first finish a round. The next expiry pass then does the rest,
    as does calling this again. The caller closes the player's connections.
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
        await _delete_records(store, account)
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


async def _delete_records(store: Store, account: Account) -> None:
    """The list of visits goes a page at a time, each after what it leads to."""
    player, key = account.player, visits_key(account.player)

    async def delete_visit(table: str, number: int) -> None:
        await store.trim_log(log_key(table, player, number), LAST_POSITION)
        await documents.delete(store, tally_key(table, player))

    await asyncio.gather(*(delete_visit(table, it.visit) for table, it in account.listings.items()))
    while page := await store.read_log(key, limit=VISITS_AT_ONCE):
        visits = [visit for _, visit in readable(page, unpack_visit, key, log_damage)]
        await asyncio.gather(*(delete_visit(visit.table, visit.number) for visit in visits))
        await store.trim_log(key, page[-1][0])
    await documents.delete(store, charts_key(player))
