"""Giving a restored store the accounts and credentials that later decisions need."""

from upcard.identity import directory
from upcard.identity.account import ACCOUNTS, Account, site_user_name
from upcard.identity.accounts import new_account
from upcard.identity.actions import Action
from upcard.identity.credentials import CREDENTIALS, CredentialsNote, credentials_of
from upcard.identity.decision_outbox import change_decision
from upcard.identity.host_site.accounts import SUBS, SiteAccounts, SubLink, sub_id
from upcard.identity.login_names import claim_login
from upcard.jobs.restore.records import SurvivingRecords
from upcard.runtime.context import Context
from upcard.store.documents import Draft, update
from upcard.store.interface import Store
from upcard_protocol.codes import Refusal


async def remake_account(
    context: Context, records: SurvivingRecords, action: Action
) -> Account | None:
    """Make again the account of an action's player, with the free credits that it had then.

    None where no way into it is known. If the backup has an account with its `sub`, gives that.
    """
    store, player = context.store, action.player or ""
    later = records.accounts.get(player)
    sub = action.sub or (later.sub if later else None)
    if sub and (same := await SiteAccounts(context.settings, store).find(sub)):
        return same
    issued = later.issued if later and action.issued is None else action.issued or 0
    account = new_account(player, issued, store.now())
    account.sub = sub
    if sub:
        account.name = site_user_name(player)
        await _link(store, account, sub)
    if later:
        account.name, account.site_name, account.salt = later.name, later.site_name, later.salt
    if credentials := credentials_of(later, 0) if later else records.credentials(player):
        await _give(store, account, credentials)
    if account.is_abandoned:
        return None
    await Draft(store, ACCOUNTS.key(player), value=account).save()
    await directory.relist(store, account)
    return account


async def put_back_credentials(store: Store, credentials: CredentialsNote) -> bool:
    """Put credentials back, and say whether that changed an account.

    The note is stored last, so that a kill before then leaves the work to be done again.
    """

    async def change(draft: Draft[Account]) -> tuple[Account | None, list[str]]:
        if (account := draft.value) is None or account.is_abandoned:
            return None, []
        body, entries = draft.body(), directory.entries_of(account)
        await _give(store, account, credentials)
        return (None, []) if draft.body() == body else (account, entries)

    def note(draft: Draft[CredentialsNote]) -> None:
        draft.value = credentials

    account, before = await update(store, ACCOUNTS, credentials.player, change)
    await directory.relist(store, account, before)
    await change_decision(store, CREDENTIALS, credentials.player, note)
    return account is not None


async def _give(store: Store, account: Account, credentials: CredentialsNote) -> None:
    account.tokens = credentials.tokens
    if credentials.login and not account.login:
        try:
            await claim_login(store, credentials.login, account.player)
        except Refusal:  # The backup has another player with that login.
            return
        account.set_login(credentials.login)
    if account.login:
        password_hash = credentials.password_hash(account)
        if password_hash != account.password_hash:
            account.familiar, account.last_change = [], None
        account.password_hash, account.recovery_hash = password_hash, credentials.recovery_hash


async def _link(store: Store, account: Account, sub: str) -> None:
    def link(draft: Draft[SubLink]) -> None:
        account.no_gifts = bool(draft.value and draft.value.no_gifts)
        draft.value = SubLink(account.player, account.no_gifts)

    await update(store, SUBS, sub_id(sub), link)
