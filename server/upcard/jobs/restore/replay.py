"""Applying decisions again, in order, by the code that applied them first. It is safe to repeat.

Whatever `carry_out` can do is done again. A new kind of action needs only its `OVERRULED_BY`.
"""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from upcard.errors import Unreadable
from upcard.identity import actions
from upcard.identity.account import ACCOUNTS, Account
from upcard.identity.actions import ACTIONS, Action
from upcard.identity.credentials import CredentialsNote
from upcard.jobs.decisions import carry_out
from upcard.jobs.deletion import ask_if_there, delete_account
from upcard.jobs.restore.accounts import put_back_credentials, remake_account
from upcard.jobs.restore.records import SurvivingRecords, is_erasure, time_of, was_done
from upcard.jobs.tournaments import decide_again
from upcard.runtime.context import Context
from upcard.runtime.tables import Tables
from upcard.store.documents import Draft, get, update
from upcard.table.messages import AwaitTransfers, Remove
from upcard.table.snapshot import TABLES

PAYMENTS = ("deposit", "withdrawal")
# Nothing is done again for these. A tournament's progress is play, which a restore loses.
ONLY_RECORDED = (
    "export",
    "make_tournament",
    "start_tournament",
    "pause_tournament",
    "resume_tournament",
)
OVERRULED_BY = {
    **dict.fromkeys(("ban", "unban"), ("ban", "unban")),
    **dict.fromkeys(("mute", "unmute"), ("mute", "unmute")),
    "break": ("end_break",),  # A later break may be a shorter one.
    "end_break": ("break",),
}


class Replayed(Struct):
    applied: Counter[str]  # By kind.
    remade: list[Account] = []  # Accounts that are younger than the backup.
    issued: list[tuple[Action, int]] = []  # What each withdrawal found missing.
    unconfirmed: list[Action] = []  # Payments that wait to be sent again.
    no_account: list[Action] = []
    damaged: list[Action | CredentialsNote] = []  # They need a document that can't be read.


async def replay(context: Context, records: SurvivingRecords) -> Replayed:
    try:
        return await _Replayer(context, records).run()
    finally:
        await context.background.cancel()


class _Replayer:
    def __init__(self, context: Context, records: SurvivingRecords) -> None:
        self._context = context
        self._store = context.store
        self._tables = Tables(context)
        self._records = records
        self._result = Replayed(Counter())
        self._erased = {it.player for it in records.in_order() if is_erasure(it)}
        self._same_as: dict[str, str] = {}  # Two ids that one `sub` has had, in two histories.

    async def run(self) -> Replayed:
        for decision in self._records.in_order():
            try:
                if isinstance(decision, Action):
                    await self._replay(decision)
                elif await put_back_credentials(self._store, decision):
                    self._result.applied["credentials"] += decision.player not in self._erased
            except Unreadable:
                self._result.damaged.append(decision)
        return self._result

    async def _replay(self, action: Action) -> None:
        """Apply one action again.

        Its record ends as it was, so a payment's key gets the same answer.
        """
        own = await get(self._store, ACTIONS, action.id)
        if own and own.outcome != "unconfirmed":
            return  # The backup caught this payment half done, and a later one has concluded it.
        if action.outcome == "unconfirmed" and action.kind not in PAYMENTS:
            action.concluded_at = time_of(action)  # Its outcome was unknown, but it was wanted.
        if action.outcome != "refused" and action.kind not in ("export", "erase", "remove_entrant"):
            await self._find_account(action)
        if action.player in self._erased and action.kind != "erase":
            action.reason = action.sub = None
        if was_done(action):
            await self._apply(action)
            action.outcome = "done"
        elif action.outcome == "unconfirmed":
            self._result.unconfirmed.append(action)
        await actions.put(self._store, action)

    async def _apply(self, action: Action) -> None:
        store, logs, player = self._store, self._context.logs, action.player or ""
        if action.kind in ONLY_RECORDED or await self._is_overruled(action):
            return
        if action.tournament:
            self._result.applied[action.kind] += await decide_again(store, action)
            return
        pending = replace(action, outcome="unconfirmed", concluded_at=time_of(action))
        await actions.put(store, pending)
        if action.kind == "withdrawal":
            await self._cover(action)
        if (await carry_out(logs, self._tables, pending)).outcome == "done":
            self._result.applied[action.kind] += 1
        elif action.player and action.player not in self._erased:
            self._result.no_account.append(action)
        if action.kind == "erase":
            await self._settle(player)
            await delete_account(logs, self._tables, player)

    async def _is_overruled(self, action: Action) -> bool:
        """Whether the store has a later action that undoes this one, such as an unban."""
        if action.player is None or action.kind not in OVERRULED_BY:
            return False
        return any(
            it.kind in OVERRULED_BY[action.kind]
            and it.outcome == "done"
            and time_of(it) > time_of(action)
            for it in await actions.all_about(self._store, action.player)
        )

    async def _find_account(self, action: Action) -> None:
        if (player := action.player) is None:
            return
        if player not in self._same_as and not await self._store.load(ACCOUNTS.key(player)):
            account = await remake_account(self._context, self._records, action)
            if account and account.player != player:
                self._same_as[player] = account.player
            elif account and player not in self._erased:
                self._result.remade.append(account)
        action.player = self._same_as.get(player, player)

    async def _cover(self, withdrawal: Action) -> None:
        """The operator has paid these credits out, so the account must give them up in full.

        They come first from the player's balances at tables. What is still missing was won or
        given after the backup, and is issued now.
        """
        store, player = self._store, withdrawal.player or ""

        def missing(account: Account | None) -> int:
            paid = account and account.payment and account.payment.action == withdrawal.id
            if account is None or account.is_abandoned or paid:
                return 0
            return max(0, -(withdrawal.amount or 0) - account.credits)

        def issue(draft: Draft[Account]) -> int:
            if (amount := missing(draft.value)) and draft.value:
                draft.value.credits += amount
                draft.value.issued += amount
            return amount

        for table in await self._settle(player):
            if not missing(await get(store, ACCOUNTS, player)):
                return
            state = await get(store, TABLES, table)
            if state and (member := state.members.get(player)) and member.bought_in:
                await ask_if_there(self._tables, table, Remove(player, "away"))
                await ask_if_there(self._tables, table, AwaitTransfers(player))
        if amount := await update(store, ACCOUNTS, player, issue):
            self._result.issued.append((withdrawal, amount))

    async def _settle(self, player: str) -> list[str]:
        """Finish the player's open transfers, and give their tables."""
        account = await get(self._store, ACCOUNTS, player)
        tables = list(account.listings) if account else []
        for table in tables:
            await ask_if_there(self._tables, table, AwaitTransfers(player))
        return tables
