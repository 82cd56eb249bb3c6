"""Bringing a tournament's tables into line with it, by steps that are safe to repeat.

A step reads the tables, makes those that are missing, tells the tournament what they have
reached, and gives them its orders. It remembers nothing that matters, so any process can take the
next one, whatever has died or been lost.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from msgspec.structs import replace

from upcard.errors import Unreadable
from upcard.identity.account import ACCOUNTS, Account
from upcard.runtime import indexes
from upcard.runtime.context import Context
from upcard.runtime.tables import Tables
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Unavailable
from upcard.store.scan import for_each
from upcard.table.messages import Direct, Recode, Request
from upcard.table.modes.tournament import play_of, reports_of
from upcard.table.scores import ScoreReport
from upcard.table.seating.idleness import is_overdue
from upcard.table.snapshot import TABLES
from upcard.table.state import TableState
from upcard.tournament.messages import Look, Released, Reported, TournamentMessage
from upcard.tournament.state import StageTable, TournamentDocument
from upcard.tournament.tables import is_early, new_stage_table, orders_for
from upcard_protocol.codes import ErrorCode, Refusal

TABLES_AT_ONCE = 20  # Reading more at once would delay players' moves.

Ask = Callable[[TournamentMessage], Awaitable[TournamentDocument]]


class Director:
    def __init__(self, context: Context, tables: Tables, ask: Ask) -> None:
        self.reports: dict[str, ScoreReport] = {}  # Each table's latest, which feeds the board.
        self.calling: set[str] = set()  # Tables that have asked to be looked at.
        self.last_read = 0  # How many tables the latest step read.
        self._context = context
        self._tables = tables
        self._ask = ask

    async def step(self) -> TournamentDocument:
        """Take one step, and give the tournament as the step found it."""
        # The calls are taken first, or a table could be newer than the tournament that judges it.
        calling, self.calling, epoch = self.calling, set(), self._context.store.epoch
        it = await self._ask(Look())
        if calling or not it.released:
            await self._align(it, calling, epoch)
        return it

    async def _align(self, it: TournamentDocument, calling: set[str], epoch: int) -> None:
        playing = {table.id: table for table in it.stage if table.result is None}
        states: dict[str, TableState] = {}
        reports: dict[str, ScoreReport] = {}
        lost: list[ScoreReport] = []

        async def read(id: str) -> None:
            with suppress(Unreadable):  # The audit names it, and the organiser can cancel.
                state = await documents.get(self._context.store, TABLES, id)
                if state is None and it.running and not it.hosted and id in playing:
                    state = await self._seat(it, playing[id], epoch)
                found = [one for one in reports_of(state) if one.code == it.code] if state else []
                if state and found:
                    states[id], reports[id] = state, found[0]
                elif id in playing:  # Its table has gone back to before the start.
                    lost.append(ScoreReport(it.code, id, "cancelled", 0, {}))

        await for_each([*playing, *sorted(calling - playing.keys())], read, TABLES_AT_ONCE)
        news = [one for id, one in reports.items() if _is_news(playing.get(id), one)]
        if news or lost:
            it = await self._ask(Reported(news + lost, epoch))
        known = {table.id: table for table in it.tables}
        # A final that was lost gets its id again, and must not seem to be there before it is.
        self.reports = {id: one for id, one in self.reports.items() if id in known} | reports
        self.last_read = len(reports)

        async def direct(id: str) -> None:
            await self._direct(it, known.get(id), states[id], reports[id], epoch)

        current = [id for id in reports if not is_early(it, reports[id])]
        await for_each(current, direct, TABLES_AT_ONCE)
        all_ended = all(report.ended for report in reports.values())
        if it.ended_at is not None and all_ended and not it.released:
            await self._ask(Released(epoch))

    async def _seat(
        self, it: TournamentDocument, table: StageTable, epoch: int
    ) -> TableState | None:
        """Make a stage's table.

        As in a join, each account lists it first, and numbers the visit.
        """
        context, store = self._context, self._context.store

        def list_table(draft: Draft[Account]) -> int:
            if draft.value is None or draft.value.erased or draft.value.retired:
                return 0
            listing = draft.value.listing(table.id)
            listing.listed_at = store.now()
            return listing.visit

        async def visit(player: str) -> int:
            with suppress(Unreadable):
                return await documents.update(store, ACCOUNTS, player, list_table)
            return 0

        visits = await asyncio.gather(*map(visit, table.players))
        if store.epoch != epoch:
            raise Unavailable("The store has gone back since the tournament was read.")
        state = new_stage_table(
            it,
            table,
            dict(zip(table.players, visits, strict=True)),
            epoch=epoch,
            cold_start=store.cold_start,
            now=store.now(),
            entropy=context.entropy,
        )
        made = await Draft(store, TABLES.key(table.id), value=state).save()
        await store.index_add(indexes.SHARED, table.id)
        return state if made else await documents.get(store, TABLES, table.id)

    async def _direct(
        self,
        it: TournamentDocument,
        table: StageTable | None,
        state: TableState,
        report: ScoreReport,
        epoch: int,
    ) -> None:
        orders, play = orders_for(it, table), play_of(state)
        request: Request = Direct(it.code, orders, epoch)
        if table is None and report.hosting:
            request, is_needed = Recode(it.code), True
        elif orders.over:
            is_needed = not report.ended or any(one.code == it.code for one in state.reports)
        else:
            has_them = play is not None and replace(play.orders, version=orders.version) == orders
            is_needed = not has_them or self._has_stalled(state)
        try:
            if is_needed:
                await self._tables.ask(state.id, request)
        except Refusal as refusal:
            if refusal.code not in (ErrorCode.NO_SUCH_TABLE, ErrorCode.DAMAGED):
                raise

    def _has_stalled(self, state: TableState) -> bool:
        """Whether a table has no actor to run its clock: it is new, or its process died."""
        is_new, now = state.version == 0, self._context.store.now()
        return (is_new or is_overdue(state, now)) and state.id not in self._tables.live()


def _is_news(table: StageTable | None, report: ScoreReport) -> bool:
    return table is not None and (
        report.ended or (report.status == "ready" and table.ready is None)
    )
