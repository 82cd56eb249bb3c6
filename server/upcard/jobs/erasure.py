"""Erasing a player: their names go at once from all that is stored, and then their account.

One write takes away the account's names and every way into it, and marks it as `erased`. The expiry
sweep finishes any account with that mark, so no crash leaves half an erasure.
"""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import inf

from msgspec.structs import replace

from upcard.errors import Unreadable
from upcard.history.logs import RoundLogs
from upcard.identity import actions, directory
from upcard.identity.account import ACCOUNTS, Account, guest_name
from upcard.identity.attempts import forget_attempts
from upcard.identity.credentials import note_credentials
from upcard.identity.host_site.accounts import release_link, sub_id
from upcard.identity.login_names import SPELLINGS, release_login
from upcard.jobs.deletion import ask_if_there, delete_account
from upcard.jobs.tournaments import forget_in_tournaments
from upcard.runtime import indexes
from upcard.runtime.follow_ups import trim_rosters
from upcard.runtime.tables import Tables
from upcard.store.documents import Draft, get, update
from upcard.store.interface import Store
from upcard.store.purging import request_purge
from upcard.store.scan import for_each, index_members
from upcard.table.messages import ForgetName
from upcard.table.snapshot import TABLES

ERASED = "[erased]"


async def erase(logs: RoundLogs, tables: Tables, player: str) -> None:
    """Erase a player. It is safe to repeat, and leaves a nameless account if deletion must wait."""
    store = logs.store
    if (account := await get(store, ACCOUNTS, player)) is None:
        return
    if not account.erased:  # This comes first, while the account still has the names.
        await _redact_mentions(store, account)
        await directory.relist(store, None, directory.entries_of(account))
    await _strip(store, player)
    for action in await actions.all_about(store, player):
        if action.kind != "erase" and (action.reason or action.sub):
            await actions.redact(store, action.id)
    await _forget_at_tables(store, tables, account)
    await forget_in_tournaments(store, player)  # This is last, as a table's report can make one.
    await request_purge(store)  # The names must not wait for the account's deletion.
    await delete_account(logs, tables, player)


async def drop_stale_entry(store: Store, entry: str) -> None:
    """Drop a stale search entry. A crash may have left an erased player's name in one."""
    player = await directory.remove_if_stale(store, entry)
    if player and any(it.kind == "erase" for it in await actions.all_about(store, player)):
        await request_purge(store)


def without_names(reason: str, account: Account) -> str:
    return _any_of(_names(account)).sub(ERASED, reason)


def _names(account: Account, at: float = inf) -> list[str]:
    """The player's names at a time. The site's always count, as an operator may know them early."""
    chosen = ((account.name, account.named_at), (account.login, account.login_at))
    names = (account.site_name, account.sub, *(name for name, since in chosen if since <= at))
    return [it for it in names if it]


def _any_of(names: list[str]) -> re.Pattern[str]:
    """A pattern for any of the names as a whole word. With no names it matches nothing."""
    words = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<!\w)(?:{words})(?!\w)", re.IGNORECASE)


async def _redact_mentions(store: Store, account: Account) -> None:
    """Take the player's names out of the reasons of all recorded actions.

    A name that they chose after a reason was written is left in it. Otherwise a player could take
    any word out of the record, by calling themselves by it.
    """

    def edit_copies(edit: Callable[[str], str], draft: Draft[Account]) -> None:
        if other := draft.value:
            other.ban = other.ban and replace(other.ban, reason=edit(other.ban.reason))
            other.mute = other.mute and replace(other.mute, reason=edit(other.mute.reason))
            for notice in other.notices:
                if notice.kind == "mute":
                    notice.reason = edit(notice.reason)

    async for action in actions.each_about(store, actions.ALL):
        # A name that is only digits is left, since in a reason it is more likely an order's number.
        names = [it for it in _names(account, action.at) if not it.isdigit()]
        edit = partial(_any_of(names).sub, ERASED)
        if action.reason and account.player in action.present:
            await actions.redact(store, action.id)
        elif action.reason and edit(action.reason) != action.reason:
            if action.player:  # The account goes first, since a retry finds it by this reason.
                with suppress(Unreadable):
                    await update(store, ACCOUNTS, action.player, partial(edit_copies, edit))
            await actions.reword(store, action.id, edit)


async def _strip(store: Store, player: str) -> None:
    def strip(draft: Draft[Account]) -> tuple[str | None, str | None]:
        if (account := draft.value) is None:
            return None, None
        login, account.erased = account.login, True
        if account.sub is not None:
            account.former_sub = sub_id(account.sub)
        account.name, account.tokens, account.familiar = guest_name(player), [], []
        account.notices = []
        account.login = account.sub = account.site_name = account.ban = account.mute = None
        account.last_break = account.sign_out = None
        account.password_hash = account.recovery_hash = account.last_change = None
        return login, account.former_sub

    login, link = await update(store, ACCOUNTS, player, strip)
    await note_credentials(store, player)  # An earlier note may have the login.
    if login is not None:
        await release_login(store, login)
        await forget_attempts(store, SPELLINGS.id(login))
    if link is not None:
        await release_link(store, link)


async def _forget_at_tables(store: Store, tables: Tables, account: Account) -> None:
    """Take the name off every table. All are read, since the list of visits may be incomplete."""

    async def forget_at(id: str) -> None:
        with suppress(Unreadable):
            state = await get(store, TABLES, id)
            if state and state.shared and account.player in state.named():
                await ask_if_there(tables, id, ForgetName(account.player))
                state = await get(store, TABLES, id)
            if state and state.shared:  # A crash can leave earlier rosters of watchers untrimmed.
                await trim_rosters(store, state)

    await asyncio.gather(*map(forget_at, account.listings))
    await for_each(index_members(store, indexes.SHARED), forget_at)
