"""The table of a final, for all who watch its tournament."""

import asyncio

from upcard.runtime.context import Context
from upcard.runtime.table_actor import TableActor
from upcard.runtime.tables import Tables
from upcard.runtime.tournaments.watcher import Outlet, Watcher, slices
from upcard.table.modes.tournament import play_of
from upcard.table.state import TableState
from upcard.table.view import Commitments, info_of, view_of
from upcard_protocol.codec import CODECS
from upcard_protocol.events import Event
from upcard_protocol.model import Countdown
from upcard_protocol.replies import FinalTable

FINAL_TABLE_SECONDS = 0.25  # The pause after each state has gone to every watcher.


class FinalFeed:
    """A table actor's `spectator`, which passes its states on to a tournament's watchers."""

    def __init__(
        self, context: Context, code: str, table: str, watchers: dict[Outlet, Watcher]
    ) -> None:
        self.table = table
        self._context = context
        self._code = code
        self._watchers = watchers
        self._actor: TableActor | None = None
        self._commitments = Commitments()
        self._events: list[Event] = []
        self._shown: object = None
        self._newcomers = False
        self._resting = False
        self._sending = asyncio.Lock()
        self._ended = False

    def follow(self, tables: Tables) -> None:
        if self._ended:
            return
        self._newcomers = any(not it.has_seen_final for it in self._watchers.values())
        actor = self._actor = tables.actor(self.table)
        if actor.spectator is not self or self._newcomers or self._shown is None:
            actor.spectator = self
            actor.wake()

    def stop(self) -> None:
        self._ended = True
        if self._actor and self._actor.spectator is self:
            self._actor.spectator = None
            self._actor.wake()  # The actor exits if it has nothing else to do.

    def __call__(self, table: TableState, events: list[Event], countdown: Countdown | None) -> None:
        """Encode a stored state at once, since the actor will go on to change it in place."""
        self._events += events
        changed = (table.version, countdown is None) != self._shown
        if not (changed or self._newcomers) or self._actor is None:
            return
        play = play_of(table)
        if self._resting and play and not play.ended:
            return
        view = view_of(table, countdown, self._commitments)
        if view.tournament is None or view.tournament.code != self._code:
            self.stop()
            return
        info = info_of(table, self._context.settings)
        message = FinalTable(self._code, table.id, table.version, self._events, view, info)
        frames = {name: codec.encode(message) for name, codec in CODECS.items()}
        players = {seat.player for seat in view.seats}
        self._events, self._shown = [], (table.version, countdown is None)
        self._resting, self._newcomers = True, False
        self._context.background.spawn(self._send(frames, players, changed))
        if view.tournament.finished:
            self.stop()

    async def _send(self, frames: dict[str, bytes], players: set[str], to_all: bool) -> None:
        async with self._sending:
            async for some in slices(self._watchers):
                for watcher in some:
                    if (to_all or not watcher.has_seen_final) and watcher.player not in players:
                        codec = watcher.outlet.codec
                        watcher.outlet.write(frames[codec.subprotocol], codec.text)
                    watcher.has_seen_final = True
        await asyncio.sleep(FINAL_TABLE_SECONDS)
        self._resting = False
        if self._actor and not self._ended:
            self._actor.wake()  # It sends whatever happened during the pause.
