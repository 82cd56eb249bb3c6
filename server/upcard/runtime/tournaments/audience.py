"""The connections that this process has watching one tournament, and all that they are told.

They are in no snapshot. The leaders are encoded once for each encoding.
"""

from collections.abc import Callable
from typing import Any

from msgspec import Raw
from msgspec.structs import replace

from upcard.runtime.context import Context
from upcard.runtime.tables import Tables
from upcard.runtime.tournaments.final_feed import FinalFeed
from upcard.runtime.tournaments.watcher import Outlet, Watcher, slices
from upcard.times import rfc_3339
from upcard.tournament.board import Board
from upcard_protocol.replies import TournamentState

LEADERS = 20


def public_state(board: Board) -> TournamentState:
    it = board.tournament
    return TournamentState(
        it.code,
        it.title,
        it.phase,
        len(it.entrants),
        board.standings[:LEADERS],
        it.rules.name,
        it.rounds,
        board.round,
        board.still_in,
        len(it.stage),
        board.tables_playing,
        it.max_entrants,
        it.clocks,
        it.organiser_name,
        waiting_for=board.waiting_for,
        paused=it.paused,
        league=it.league,
        starts_at=None if it.starts_at is None else rfc_3339(it.starts_at),
        ended_at=None if it.ended_at is None else rfc_3339(it.ended_at),
    )


def state_for(
    board: Board, player: str | None, now: float, public: TournamentState | None = None
) -> TournamentState:
    it, state = board.tournament, replace(public) if public else public_state(board)
    if player is not None:
        state.you, state.organising = board.entry(player), player == it.organiser
        state.removed = state.you is None and player in it.removed
    if it.phase == "open" and it.starts_at is not None:
        state.starts_in_ms = max(0, int((it.starts_at - now) * 1000))
    return state


class Audience:
    def __init__(self, context: Context, tables: Tables, board: Callable[[], Board]) -> None:
        self.connected: dict[Outlet, Watcher] = {}
        self._context = context
        self._tables = tables
        self._board = board
        self._public: tuple[Board, TournamentState] | None = None
        self._leaders: dict[str, Any] = {}  # Encoded, by subprotocol.
        self._final: FinalFeed | None = None

    def add(self, watcher: Watcher) -> TournamentState:
        """Add a watcher, and give the first message to send them."""
        self.connected[watcher.outlet] = watcher
        state = self._news_for(watcher)
        assert state is not None
        return state

    def forget_closed(self) -> None:
        for outlet in [it for it in self.connected if not it.open]:
            del self.connected[outlet]

    async def tell(self) -> None:
        """Send the board to each watcher for whom it has changed."""
        self._follow_final()
        async for some in slices(self.connected):
            for watcher in some:
                if state := self._news_for(watcher):
                    codec = watcher.outlet.codec
                    if codec.subprotocol not in self._leaders:
                        self._leaders[codec.subprotocol] = Raw(codec.encode(state.standings))
                    state.standings = self._leaders[codec.subprotocol]
                    watcher.outlet.write(codec.encode(state), codec.text)

    def close(self) -> None:
        if self._final:
            self._final.stop()

    def _news_for(self, watcher: Watcher) -> TournamentState | None:
        board = self._board()
        if self._public is None or self._public[0] is not board:
            public = public_state(board)
            if self._public and self._public[1] == public:
                public = self._public[1]  # The same object compares equal at no cost.
            else:
                self._leaders = {}
            self._public = board, public
        public = self._public[1]
        state = state_for(board, watcher.player, self._context.store.now(), public)
        if (news := (public, state.you, state.removed)) == watcher.told:
            return None
        watcher.told, state.addresses = news, watcher.addresses
        return state

    def _follow_final(self) -> None:
        it = self._board().tournament
        if self._final and not self.connected:
            self._final.stop()
            self._final = None
        elif self.connected and it.running and len(it.stage) == 1:
            if self._final is None or self._final.table != it.stage[0].id:
                self.close()
                self._final = FinalFeed(self._context, it.code, it.stage[0].id, self.connected)
            self._final.follow(self._tables)
