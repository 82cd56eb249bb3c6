"""What a committed batch sets going outside the table, so that the mailbox never waits for it."""

import asyncio
from collections.abc import Coroutine
from typing import Protocol

from upcard.history.statistics import checkpoints
from upcard.history.statistics.session import session_of
from upcard.money.transfers import answer_transfer
from upcard.runtime import indexes
from upcard.runtime.context import Context
from upcard.runtime.failures import refusal_for
from upcard.store.interface import Store, Unavailable
from upcard.table.batch import Batch
from upcard.table.deal import FinishedRound
from upcard.table.member import Transfer
from upcard.table.messages import Message, TransferAnswered, TransferFailed
from upcard.table.modes.tournament import news_of, reports_of
from upcard.table.snapshot import TABLES
from upcard.table.state import TableState

RETRY_SECONDS = 1.0
DAMAGED_SECONDS = 4.0  # The pause for a damaged account. A command is still answered within 5 s.
RELIST_SECONDS = 10.0
REPORT_SECONDS = 10.0


class Mailbox(Protocol):
    def post(self, message: Message) -> object: ...

    def refresh(self) -> None: ...


class FollowUps:
    __slots__ = ("_context", "_listed_as", "_relist_at", "_reported", "transfers")

    def __init__(self, context: Context) -> None:
        self.transfers: tuple[str, ...] = ()  # The ids of the transfers that this actor is running.
        self._context = context
        self._listed_as: str | None = None
        self._relist_at = 0.0
        self._reported: object = None

    def start(self, state: TableState, batch: Batch, mailbox: Mailbox) -> None:
        for player, transfer in batch.transfers:
            if transfer.id not in self.transfers:
                self.transfers += (transfer.id,)
                self._context.background.spawn(self._transfer(state.id, player, transfer, mailbox))
        if state.mode.for_chips or state.reports:
            self._report(state)
        if state.listed:
            self._relist(state)
        if batch.roster:
            self._context.background.spawn(trim_rosters(self._context.store, state))

    async def _transfer(
        self, table: str, player: str, transfer: Transfer, mailbox: Mailbox
    ) -> None:
        context, receipt = self._context, None
        try:
            receipt = await answer_transfer(
                context.store, context.settings, table, player, transfer
            )
        except Exception as error:
            mailbox.post(TransferFailed(player, refusal_for(error)))
            await asyncio.sleep(
                RETRY_SECONDS if isinstance(error, Unavailable) else DAMAGED_SECONDS
            )
        if receipt is None:
            mailbox.refresh()  # The load shows that it has closed, or starts it again.
        else:
            mailbox.post(TransferAnswered(player, transfer, receipt.accepted, receipt.visit))
        self.transfers = tuple(other for other in self.transfers if other != transfer.id)

    def after_round(self, state: TableState, finished: FinishedRound) -> None:
        context, deal = self._context, finished.deal
        if deal.void:
            context.metrics.voids += 1
        elif not finished.tournament:
            context.returns[deal.rules].add(deal.round)
            for wager in deal.round.wagers():
                context.metrics.staked[deal.rules.name] += wager.amount
                context.metrics.returned[deal.rules.name] += wager.returned
        if deal.number % checkpoints.CHECKPOINT_ROUNDS == 0:
            for player, member in state.members.items():
                if member.bought_in:
                    session = session_of(state, player)
                    context.background.spawn(checkpoints.checkpoint(context.logs, session))

    def _report(self, state: TableState) -> None:
        """Call the tournament when there is news, and now and then, in case a call was lost."""
        news = news_of(state)
        if (
            news
            and (called := (news, self._context.loop.time() // REPORT_SECONDS)) != self._reported
        ):
            self._reported = called
            for report in reports_of(state):
                self._context.on_report(report)

    def _relist(self, state: TableState) -> None:
        """The index is no part of the commit, so it is also written again now and then."""
        context = self._context
        entry, now = indexes.lobby_entry(state, context.settings), context.loop.time()
        if entry != self._listed_as or (entry and now > self._relist_at):
            before, self._listed_as, self._relist_at = self._listed_as, entry, now + RELIST_SECONDS
            context.background.spawn(indexes.relist(context.store, state.game, before, entry))


def trim_rosters(store: Store, state: TableState) -> Coroutine[None, None, None]:
    """Drop the rosters before this stored table's, and with them the names of those who left."""

    async def trim(through: int) -> None:
        await store.trim_log(TABLES.annex_key(state.id), through)

    # The position is taken now, since the actor goes on changing the table.
    return trim(state.roster_version - 1 if state.roster_version else state.version)
