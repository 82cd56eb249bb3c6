"""Carrying out an operator's decision, whether it comes from the API or from a restore.

All that a decision needs is in its action, and each is safe to repeat. Telling the player's
connections is left to the caller.
"""

from functools import partial

from msgspec import to_builtins

from upcard.history.announcements import announcement
from upcard.history.logs import RoundLogs
from upcard.identity import actions, breaks
from upcard.identity.account import ACCOUNTS, Account, Sanction
from upcard.identity.actions import ACTIONS, Action
from upcard.identity.credentials import note_credentials
from upcard.identity.sanctions import in_force
from upcard.identity.sign_out import sign_out
from upcard.jobs.deletion import ask_if_there
from upcard.jobs.erasure import erase
from upcard.money.payments import pay
from upcard.runtime.tables import Tables
from upcard.store.documents import Draft, get, update
from upcard.store.interface import Store
from upcard.table.messages import Close, Remove


async def carry_out(logs: RoundLogs, tables: Tables, action: Action) -> Action:
    """Record an action, apply it unless it is concluded, and give it with its outcome.

    It is `refused` where its player or table has gone, or a withdrawal finds too little.
    """
    store = logs.store
    action = await actions.begin(store, action)
    if action.outcome != "unconfirmed":
        return action
    player, applied = action.player or "", True
    match action.kind:
        case "deposit" | "withdrawal":
            await pay(store, action)
            applied = (await get(store, ACTIONS, action.id) or action).outcome != "unconfirmed"
        case "ban" | "unban" | "mute" | "unmute":
            applied = await _sanction(store, tables, action)
        case "break" | "end_break":
            applied = await update(store, ACCOUNTS, player, partial(_change_break, action))
        case "sign_out":
            if applied := await update(store, ACCOUNTS, player, partial(_sign_out, action)):
                await note_credentials(store, player)
        case "erase":
            await erase(logs, tables, player)
        case "close_table":
            applied = await ask_if_there(tables, action.table or "", Close())
    if player and not applied:  # The player was erased before the action could be found.
        await actions.redact(store, action.id)
    return await actions.conclude(store, action.id, "done" if applied else "refused") or action


def _change_break(action: Action, draft: Draft[Account]) -> bool:
    if (account := draft.value) is None or account.is_abandoned:
        return False
    if action.kind == "end_break":
        breaks.end(account, action.at)
    elif breaks.begin(account, action.at, action.until):
        times = breaks.described(account.last_break, action.at)
        data = {"player": account.player, "by": "player" if action.by_player else "operator"}
        data |= to_builtins(times) or {}
        draft.appends.append(announcement(account.player, "break.started", action.at, data))
    return True


def _sign_out(action: Action, draft: Draft[Account]) -> bool:
    if draft.value:
        sign_out(draft.value, action.at, action.until or 0)
    return draft.value is not None


async def _sanction(store: Store, tables: Tables, action: Action) -> bool:
    def change(draft: Draft[Account]) -> Account | None:
        if (account := draft.value) is None or account.is_abandoned:
            return None
        sanction = Sanction(action.reason or "", action.at, action.until)
        lifted = action.kind.startswith("un")
        _note_sanction(account, action, sanction)
        setattr(account, action.kind.removeprefix("un"), None if lifted else sanction)
        return account

    account = await update(store, ACCOUNTS, action.player or "", change)
    if account and action.kind == "ban":
        for table in account.listings:
            await ask_if_there(tables, table, Remove(account.player, "banned"))
    return account is not None


def _note_sanction(account: Account, action: Action, sanction: Sanction) -> None:
    """Leave the player a notice of a change. A ban needs none, since each `hello` tells of it."""
    if action.kind == "mute" and account.mute != sanction:
        until_ms = None if action.until is None else int(action.until * 1000)
        account.note("mute", action.at, reason=sanction.reason, until_ms=until_ms)
    elif action.kind == "unmute" and in_force(account.mute, action.at):
        account.note("unmute", action.at)
    elif action.kind == "unban" and in_force(account.ban, action.at):
        account.note("unban", action.at)
