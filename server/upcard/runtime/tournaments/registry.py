"""The tournaments that this process is running, each started on demand."""

import asyncio
from contextlib import suppress

from upcard.errors import Unreadable
from upcard.runtime.context import Context
from upcard.runtime.tables import Tables
from upcard.runtime.tournaments import indexes
from upcard.runtime.tournaments.actor import SOON_SECONDS, TournamentActor
from upcard.runtime.tournaments.audience import state_for
from upcard.runtime.tournaments.watcher import Outlet, Watcher
from upcard.store import documents
from upcard.table.messages import Direct
from upcard.table.scores import Orders, ScoreReport
from upcard.tournament.board import Board
from upcard.tournament.messages import Look, TournamentMessage
from upcard.tournament.state import TOURNAMENTS
from upcard.tournament.tables import hosted_by
from upcard_protocol.codes import Refusal
from upcard_protocol.replies import TournamentState

DUE_PAGE = 100


class Tournaments:
    def __init__(self, context: Context, tables: Tables) -> None:
        self._context = context
        self._tables = tables
        self._actors: dict[str, TournamentActor] = {}
        context.on_report = self._hear_table

    def actor(self, code: str) -> TournamentActor:
        """The tournament's actor.

        A new one steps at once, and stays while it has work or watchers.
        """
        actor = self._actors.get(code)
        if actor is None:
            actor = TournamentActor(code, self._context, self._tables, self._actors.pop)
            self._actors[code] = actor
        return actor

    async def ask(self, code: str, message: TournamentMessage) -> Board:
        """Apply a message and give the board, or raise its refusal."""
        actor = self.actor(code)
        it = await actor.ask(message)
        if it.running and not isinstance(message, Look):
            actor.hurry()
        await actor.settle()
        return actor.board()

    async def glance(self, code: str) -> Board:
        """The board, which may be a second old."""
        actor = self._actors.get(code)
        return actor.board() if actor and actor.has_board else await self.ask(code, Look())

    async def state(
        self, code: str, message: TournamentMessage, player: str | None
    ) -> TournamentState:
        return state_for(await self.ask(code, message), player, self._context.store.now())

    async def watch(self, code: str, watcher: Watcher) -> TournamentState:
        """Have a connection watch this tournament, in place of any other."""
        while not (actor := self.actor(code)).has_board:
            await self.ask(code, Look())
        self.unwatch(watcher.outlet)
        return actor.audience.add(watcher)

    def unwatch(self, outlet: Outlet) -> None:
        for actor in self._actors.values():
            actor.audience.connected.pop(outlet, None)

    async def keep_starting(self) -> None:
        """Load each tournament whose start time is near, since no process may have it."""
        store = self._context.store
        while True:
            horizon, after = indexes.due_entry(store.now() + SOON_SECONDS), ""
            while after < horizon and (
                page := await store.index_page(indexes.DUE, after, DUE_PAGE)
            ):
                for after in page:
                    if after < horizon:
                        await self._see_to_start(after)
            await asyncio.sleep(SOON_SECONDS / 2)

    async def _see_to_start(self, entry: str) -> None:
        """Wake a tournament that is due.

        With too few entrants, it starts when the second enters.
        """
        store, code = self._context.store, indexes.code_of(entry)
        has_passed = entry < indexes.due_entry(store.now())
        with suppress(Unreadable):
            it = await documents.get(store, TOURNAMENTS, code)
            if it and not it.released:
                self.actor(code)
            if it and (not has_passed or it.is_due(store.now())):
                return
        await store.index_remove(indexes.DUE, entry)

    def _hear_table(self, report: ScoreReport) -> None:
        if (actor := self._actors.get(report.code)) and actor.has_board:
            actor.director.calling.add(report.table)
            actor.hurry()
        else:
            self._context.background.spawn(self._answer_table(report))

    async def _answer_table(self, report: ScoreReport) -> None:
        """Act on a table's report where no actor is running.

        If this fails, the table reports again.
        """
        store, epoch = self._context.store, self._context.store.epoch
        with suppress(Unreadable, Refusal):
            draft = await documents.read(store, TOURNAMENTS, report.code)
            if draft.value is None and report.hosting is None:  # The tournament is lost.
                await self._tables.ask(report.table, Direct(report.code, Orders(over=True), epoch))
                return
            if store.epoch != epoch:
                return
            if draft.value is None:
                draft.value = it = hosted_by(report, epoch, store.now())
                await indexes.add(store, it)
                await draft.save()
            actor = self.actor(report.code)
            actor.director.calling.add(report.table)
            actor.hurry()
