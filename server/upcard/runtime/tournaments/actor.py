"""A tournament's actor: its core, joined to the loop in `runtime/actor.py`.

Beside that loop it runs a slower one, about once a second. That has the director take a step, and
sends the watchers the board.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from upcard.formats import pack
from upcard.history.announcements import announcement
from upcard.runtime.actor import Actor, Change
from upcard.runtime.context import Context
from upcard.runtime.failures import refusal_for
from upcard.runtime.tables import Tables
from upcard.runtime.tournaments.audience import Audience
from upcard.runtime.tournaments.director import Director
from upcard.store.interface import Append
from upcard.tournament import core
from upcard.tournament.board import Board
from upcard.tournament.messages import TournamentMessage
from upcard.tournament.state import TOURNAMENTS, TournamentDocument
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.tournaments import TournamentPhase

STEP_SECONDS = 1.0
SECONDS_A_TABLE = 0.004  # A step that comes early waits this long for each table that it reads.
SOON_SECONDS = 5.0  # An actor stays for a start that is this near.


class Asked(Struct):
    message: TournamentMessage
    done: asyncio.Future[TournamentDocument]


Answers = list[tuple[Asked, Refusal | None]]


class TournamentActor(Actor[TournamentDocument, Asked, Answers]):
    kind = TOURNAMENTS

    def __init__(
        self, code: str, context: Context, tables: Tables, on_exit: Callable[[str], object]
    ) -> None:
        super().__init__(code, context, on_exit)
        self.director = Director(context, tables, self.ask)
        self.audience = Audience(context, tables, self.board)
        self._stored: TournamentDocument | None = None  # A copy, which no batch changes.
        self._is_gone = False
        self._board: Board | None = None
        self._looked_in: TournamentPhase | None = None  # The phase of the latest whole step.
        self._next_step: asyncio.Future[Refusal | None] = context.loop.create_future()
        self._hurry = asyncio.Event()
        context.background.spawn(self._keep_stepping())

    async def ask(self, message: TournamentMessage) -> TournamentDocument:
        """Apply a message to the tournament as it is stored now, and give what is then stored."""
        asked = Asked(message, self.context.loop.create_future())
        self.refresh()
        self.post(asked)
        return await asked.done

    async def settle(self) -> None:
        """Wait until a step has read this stage's tables, without which the board says little."""
        while self._stored and self._stored.running and self._stored.phase != self._looked_in:
            self.hurry()
            if refusal := await asyncio.shield(self._next_step):
                raise refusal.copy()

    @property
    def has_board(self) -> bool:
        return self._stored is not None and not self._is_gone

    def board(self) -> Board:
        assert self._stored is not None
        self._board = self._board or Board(self._stored, self.director.reports)
        return self._board

    def hurry(self) -> None:
        """Take the next step early."""
        self._hurry.set()

    def found(self, it: TournamentDocument | None) -> TournamentDocument:
        if it is None:
            self.rollbacks.version, self._is_gone = 0, True
            raise core.no_such_tournament()
        self._is_gone = False
        return it

    def accepts(self, it: TournamentDocument, held: object, batch: list[Asked]) -> bool:
        return False

    def hear(self, notification: bytes | None) -> None:
        """A tournament sends no notifications, since every process loads it at each step anyway."""

    def decide(self, it: TournamentDocument, batch: list[Asked], fresh: bool) -> Change[Answers]:
        context, before, was_finished = self.context, pack(it), it.phase == "finished"
        now, answers = context.store.now(), Answers()
        if not it.released and (self.rollbacks.went_back or self.rollbacks.epoch > it.epoch):
            core.start_afresh(it, self.rollbacks.epoch, now)
        for asked in batch:
            try:
                core.start_if_due(it, now, context.entropy)
                core.apply(it, asked.message, now, context.entropy)
                answers.append((asked, None))
            except Refusal as refusal:
                answers.append((asked, refusal))
        core.start_if_due(it, now, context.entropy)
        if pack(it) == before:
            return Change(answers, False)
        it.version, it.changed_at = it.version + 1, now
        has_finished = it.phase == "finished" and not was_finished
        return Change(answers, True, [_announcement(it, now)] if has_finished else ())

    def snapshot(self, it: TournamentDocument) -> bytes:
        return pack(it)

    def tell(self, it: TournamentDocument, answers: Answers) -> None:
        before = self._stored
        if before is None or before != it:
            self._stored, self._board = TOURNAMENTS.unpack(pack(it), self.key), None
        assert self._stored is not None
        for asked, refusal in answers:
            if asked.done.done():
                continue
            if refusal:
                asked.done.set_exception(refusal)
            else:
                asked.done.set_result(self._stored)
        if before and (before.phase, before.paused) != (it.phase, it.paused):
            self.hurry()

    def refuse(self, messages: list[Asked], error: Exception) -> None:
        refusal = refusal_for(error)
        for asked in messages:
            if not asked.done.done():
                asked.done.set_exception(refusal.copy())

    def is_needed(self) -> bool:
        return True  # `_keep_stepping` decides when the actor closes.

    def close(self) -> None:
        super().close()
        self.audience.close()

    async def _keep_stepping(self) -> None:
        loop = self.context.loop
        try:
            while True:
                began, is_busy = loop.time(), await self._step()
                self.audience.forget_closed()
                if not (is_busy or self.audience.connected or self.busy or self._hurry.is_set()):
                    return
                await self._rest(began)
        finally:
            self.close()

    async def _step(self) -> bool:
        """Take one step. Gives whether there will be more to do, even if nobody asks."""
        self._hurry.clear()
        refusal = None
        try:
            self._looked_in, self._board = (await self.director.step()).phase, None
        except Exception as error:
            refusal = refusal_for(error)
        self._next_step.set_result(refusal)
        self._next_step = self.context.loop.create_future()
        if refusal:
            return refusal.code == ErrorCode.UNAVAILABLE
        await self.audience.tell()
        it = self.board().tournament
        if it.phase == "open":
            return it.is_due(self.context.store.now() + SOON_SECONDS)
        return not (it.released or it.paused)

    async def _rest(self, began: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(began + STEP_SECONDS):
                await self._hurry.wait()
        shortest = min(SECONDS_A_TABLE * (1 + self.director.last_read), STEP_SECONDS)
        await asyncio.sleep(began + shortest - self.context.loop.time())


def _announcement(it: TournamentDocument, now: float) -> Append:
    standings = [
        {"player": one.player, "place": one.place, "chips": one.chips}
        for one in Board(it, {}).standings
    ]
    data = {"code": it.code, "standings": standings}  # No title: an erasure would not reach it.
    return announcement(it.code, "tournament.finished", now, data)
