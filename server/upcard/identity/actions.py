"""The record of what operators have done. It is written ahead, so no crash hides an action.

An action is a document, found through indexes that sort the newest first: one of all actions, and
one for its player. The entries are written before the document, and one that leads nowhere is
passed over.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import Literal, TypeVar

from msgspec import Struct, structs

from upcard.formats import Kind
from upcard.identity.account import Account
from upcard.identity.decision_outbox import change_decision
from upcard.store.documents import Draft, get_readable
from upcard.store.ids import new_id
from upcard.store.interface import Store

T = TypeVar("T")

ActionKind = Literal[
    "deposit",
    "withdrawal",
    "ban",
    "unban",
    "mute",
    "unmute",
    "break",
    "end_break",
    "sign_out",
    "export",
    "erase",
    "close_table",
    "make_tournament",
    "start_tournament",
    "pause_tournament",
    "resume_tournament",
    "cancel_tournament",
    "remove_entrant",
]
ActionOutcome = Literal["done", "refused", "unconfirmed"]

ALL = "all"  # The subject of the index of all actions. No player's id is this short.
PAGE = 100
_LAST_MICROSECOND = 10**17 - 1


class Action(Struct, array_like=True, omit_defaults=True, tag=2):
    id: str
    at: float
    kind: ActionKind
    reason: str | None
    player: str | None = None
    outcome: ActionOutcome = "unconfirmed"
    amount: int | None = None
    account: int | None = None  # The account's credits straight after a payment.
    request: bytes = b""  # A hash of a payment's key, with how its request named the player.
    table: str | None = None
    until: float | None = None  # For a sign-out, when the JWTs that it ends have all expired.
    sub: str | None = None  # Lets a restore make an account that is younger than its backup.
    concluded_at: float | None = None
    present: list[str] = []  # The players at its table or tournament, whom `reason` may name.
    issued: int | None = None  # The account's free credits so far, which a restore also needs.
    revision: int = 0
    by_player: bool = False  # They asked for this break themselves.
    tournament: str | None = None


ACTIONS = Kind("action", Action)


def new_action(
    store: Store, kind: ActionKind, reason: str | None, account: Account | None = None
) -> Action:
    action = Action(new_id(20), store.now(), kind, reason)
    if account:
        action.player, action.sub = account.player, None if kind == "erase" else account.sub
        action.issued = account.issued
    return action


async def begin(store: Store, action: Action) -> Action:
    """Record an action before it is done. If its id is recorded already, give that action."""

    def keep(draft: Draft[Action]) -> Action:
        draft.value = draft.value or action
        return draft.value

    await _add_to_indexes(store, action)
    return await _change(store, action.id, keep)


async def put(store: Store, action: Action) -> None:
    """Record an action in place of any with its id. This is for a restore."""

    def change(draft: Draft[Action]) -> None:
        draft.value = structs.replace(action)

    await _add_to_indexes(store, action)
    await _change(store, action.id, change)


async def _add_to_indexes(store: Store, action: Action) -> None:
    subjects = filter(None, (ALL, action.player))
    await asyncio.gather(*(store.index_add(_index(it), _entry(action)) for it in subjects))


async def conclude(
    store: Store,
    id: str,
    outcome: ActionOutcome,
    account: int | None = None,
    tournament: str | None = None,
) -> Action | None:
    """Record an action's outcome, and give the action. Only the first outcome counts."""

    def change(draft: Draft[Action]) -> Action | None:
        if (action := draft.value) and action.outcome == "unconfirmed":
            action.outcome, action.tournament = outcome, action.tournament or tournament
            if action.concluded_at is None:  # A restore's repeat keeps the first time.
                action.account, action.concluded_at = account, store.now()
        return action

    return await _change(store, id, change)


async def redact(store: Store, id: str) -> None:
    """Take what is personal out of an action."""

    def change(draft: Draft[Action]) -> None:
        if draft.value:
            draft.value.reason = draft.value.sub = None

    await _change(store, id, change)


async def reword(store: Store, id: str, edit: Callable[[str], str]) -> None:
    def change(draft: Draft[Action]) -> None:
        if draft.value and draft.value.reason:
            draft.value.reason = edit(draft.value.reason)

    await _change(store, id, change)


async def page(
    store: Store, subject: str, after: str | None, limit: int
) -> tuple[list[Action], str | None]:
    """A page of actions, newest first, and the next cursor. A damaged action is left out."""
    entries = await store.index_page(_index(subject), after or "", limit + 1)
    ids = {entry: entry.partition("-")[2] for entry in entries[:limit]}
    found = await get_readable(store, ACTIONS, ids.values())
    actions = [it for entry, id in ids.items() if (it := found.get(id)) and _entry(it) == entry]
    return actions, entries[limit - 1] if len(entries) > limit else None


async def each_about(store: Store, subject: str) -> AsyncIterator[Action]:
    after: str | None = ""
    while after is not None:
        actions, after = await page(store, subject, after, PAGE)
        for action in actions:
            yield action


async def all_about(store: Store, subject: str) -> list[Action]:
    return [action async for action in each_about(store, subject)]


async def _change(store: Store, id: str, change: Callable[[Draft[Action]], T]) -> T:
    """Every write of an action comes through here."""
    return await change_decision(store, ACTIONS, id, change)


def _entry(action: Action) -> str:
    return f"{_LAST_MICROSECOND - int(action.at * 1e6):017}-{action.id}"


def _index(subject: str) -> str:
    return f"actions:{{{subject}}}"
