"""The record of what operators have done. It is written ahead, so no crash hides an action.

An action is a document, found through two indexes that sort the newest first: one of all actions,
and one for its player. The entries are written first, and one that leads nowhere is passed over.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from msgspec import Struct

from upcard.admin.model import ActionKind, ActionOutcome, OperatorAction, time_of
from upcard.admin.problems import Problem
from upcard.formats import Kind
from upcard.store.documents import Draft, get, update
from upcard.store.ids import new_id
from upcard.store.interface import Store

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
    account: int | None = None  # Straight after a payment.
    request: bytes = b""  # A hash of a payment's key, with how its request named the player.
    table: str | None = None
    until: float | None = None

    def public(self) -> OperatorAction:
        until = None if self.until is None else time_of(self.until)
        what = (self.kind, self.outcome, self.reason, self.player, self.table, self.amount, until)
        return OperatorAction(self.id, time_of(self.at), *what)

    def entry(self) -> str:
        return f"{_LAST_MICROSECOND - int(self.at * 1e6):017}-{self.id}"


ACTIONS = Kind("action", Action)


def new_action(store: Store, kind: ActionKind, reason: str | None, player: str | None) -> Action:
    return Action(new_id(20), store.now(), kind, reason, player)


async def begin(store: Store, action: Action) -> Action:
    """Record it as unconfirmed. If there is one with its id already, give that."""

    def keep(draft: Draft[Action]) -> Action:
        draft.value = draft.value or action
        return draft.value

    indexes = {_index(None), _index(action.player)}
    await asyncio.gather(*(store.index_add(index, action.entry()) for index in indexes))
    return await update(store, ACTIONS, action.id, keep)


async def conclude(
    store: Store, id: str, outcome: ActionOutcome, account: int | None = None
) -> Action | None:
    """Gives the action to the one caller that concluded it."""

    def change(draft: Draft[Action]) -> Action | None:
        if draft.value is None or draft.value.outcome != "unconfirmed":
            return None
        draft.value.outcome, draft.value.account = outcome, account
        return draft.value

    return await update(store, ACTIONS, id, change)


@asynccontextmanager
async def recorded(store: Store, action: Action) -> AsyncIterator[None]:
    await begin(store, action)
    try:
        yield
    except Problem:
        await forget_reason(store, action.id)  # Its player may have been erased just now.
        await conclude(store, action.id, "refused")
        raise
    await conclude(store, action.id, "done")


async def forget_reason(store: Store, id: str) -> None:
    def change(draft: Draft[Action]) -> None:
        if draft.value:
            draft.value.reason = None

    await update(store, ACTIONS, id, change)


async def page(
    store: Store, player: str | None, after: str | None, limit: int
) -> tuple[list[Action], str | None]:
    entries = await store.index_page(_index(player), after or "", limit + 1)
    reads = (get(store, ACTIONS, entry.partition("-")[2]) for entry in entries[:limit])
    found = zip(entries, await asyncio.gather(*reads), strict=False)
    actions = [action for entry, action in found if action and action.entry() == entry]
    return actions, entries[limit - 1] if len(entries) > limit else None


async def all_about(store: Store, player: str) -> list[Action]:
    actions, after = await page(store, player, None, PAGE)
    while after:
        more, after = await page(store, player, after, PAGE)
        actions += more
    return actions


def _index(player: str | None) -> str:
    return f"actions:{{{player or 'all'}}}"
