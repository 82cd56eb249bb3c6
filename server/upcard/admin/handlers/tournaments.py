"""Tournaments. The operator may do all that an organiser can, in any of them."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Annotated

from msgspec import Meta
from starlette.responses import Response

from upcard.admin.model import Cursor, Limit, Why
from upcard.admin.operations import operation
from upcard.admin.problems import Problem, unusable
from upcard.admin.responses import csv_response
from upcard.api.casino import Casino
from upcard.identity import actions
from upcard.identity.actions import Action, ActionKind
from upcard.lobby import organising
from upcard.tournament.board import Board
from upcard.tournament.messages import Expel, Look, Run, TournamentMessage
from upcard.tournament.results import standings_csv
from upcard.tournament.state import TournamentDocument
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.replies import League, Standings, TournamentList, TournamentState
from upcard_protocol.requests import CreateTournament
from upcard_protocol.tournaments import MOST_ENTRANTS

Code = Annotated[str, Meta(min_length=1, max_length=32)]
PlayerId = Annotated[str, Meta(min_length=1, max_length=32)]
StandingsLimit = Annotated[int, Meta(ge=1, le=MOST_ENTRANTS)]


class TournamentRequest(CreateTournament, forbid_unknown_fields=True):
    """The same `key` gives the same one. `starts_at` is in RFC 3339, or in seconds since 1970."""


class OperatorTournaments:
    def __init__(self, casino: Casino) -> None:
        self._context = casino.context
        self._store = casino.context.store
        self._tournaments = casino.tournaments

    @operation("POST", "/tournaments")
    async def create_tournament(self, body: TournamentRequest) -> TournamentState:
        """Make a tournament, with the operator as its organiser."""
        secret = (self._context.settings.admin_key or "").encode()
        action = actions.new_action(self._store, "make_tournament", None)
        async with self._recording(action):
            with _as_problems():
                it = await organising.create(self._context, body, None, "", secret)
            action.tournament = it.code
        return await self._state(it.code, Look())

    @operation("GET", "/tournaments")
    async def list_tournaments(
        self, after: Cursor | None = None, limit: Limit = 50
    ) -> TournamentList:
        """Everybody's tournaments, the newest first."""
        return await organising.list_tournaments(self._store, None, after, limit, _pause)

    @operation("GET", "/tournaments/{code}")
    async def get_tournament(self, code: Code) -> TournamentState:
        """A tournament, as its watchers see it."""
        return await self._state(code, Look())

    @operation("GET", "/tournaments/{code}/standings")
    async def get_standings(
        self,
        code: Code,
        after: Cursor | None = None,
        cursor: Cursor | None = None,
        limit: StandingsLimit = 50,
    ) -> Standings:
        """Its entrants, by place.

        `cursor` is another name for `after`.
        """
        everyone = (await self._board(code)).standings
        with _as_problems():
            page, cursor = organising.page_bounds(after or cursor, limit, len(everyone))
        return Standings(everyone[page], cursor)

    @operation("GET", "/tournaments/{code}/standings.csv", gives=str)
    async def export_standings(self, code: Code) -> Response:
        """All of its standings, as a CSV file."""
        return csv_response(standings_csv((await self._board(code)).standings))

    @operation("GET", "/tournaments/{code}/league")
    async def get_league(self, code: Code) -> League:
        """The league that it is in, with all of its standings."""
        it = (await self._board(code)).tournament
        with _as_problems():
            return await organising.league_of(self._store, it, None, _pause)

    @operation("POST", "/tournaments/{code}/start")
    async def start_tournament(self, code: Code, body: Why | None = None) -> TournamentState:
        """Close entry, and seat the entrants."""
        return await self._act("start_tournament", code, Run(None, "start"), body)

    @operation("POST", "/tournaments/{code}/pause")
    async def pause_tournament(self, code: Code, body: Why | None = None) -> TournamentState:
        """Have each table wait after its round."""
        return await self._act("pause_tournament", code, Run(None, "pause"), body)

    @operation("POST", "/tournaments/{code}/resume")
    async def resume_tournament(self, code: Code, body: Why | None = None) -> TournamentState:
        """End a pause."""
        return await self._act("resume_tournament", code, Run(None, "resume"), body)

    @operation("POST", "/tournaments/{code}/cancel")
    async def cancel_tournament(self, code: Code, body: Why | None = None) -> TournamentState:
        """End it, with no places."""
        return await self._act("cancel_tournament", code, Run(None, "cancel"), body)

    @operation("DELETE", "/tournaments/{code}/entrants/{entrant}")
    async def remove_entrant(
        self, code: Code, entrant: PlayerId, body: Why | None = None
    ) -> TournamentState:
        """Remove a player, or once it has started, disqualify them."""
        return await self._act("remove_entrant", code, Expel(None, entrant), body)

    async def _act(
        self, kind: ActionKind, code: str, message: Run | Expel, why: Why | None
    ) -> TournamentState:
        it = (await self._board(code)).tournament
        action = actions.new_action(self._store, kind, why.reason if why else None)
        action.tournament = it.code
        if isinstance(message, Expel):
            is_known = message.player in it.entrants or message.player in it.removed
            action.player = message.player if is_known else None
        elif action.reason:
            action.present = sorted(filter(None, {it.organiser, *it.entrants}))
        async with self._recording(action):
            return await self._state(it.code, message)

    @asynccontextmanager
    async def _recording(self, action: Action) -> AsyncIterator[None]:
        """Record an action, and then its outcome. An outage leaves it unconfirmed."""
        await actions.begin(self._store, action)
        try:
            yield
        except Problem:
            await actions.conclude(self._store, action.id, "refused")
            raise
        await actions.conclude(self._store, action.id, "done", tournament=action.tournament)

    async def _state(self, code: str, message: TournamentMessage) -> TournamentState:
        with _as_problems():
            return await self._tournaments.state(organising.checked_code(code), message, None)

    async def _board(self, code: str) -> Board:
        with _as_problems():
            return await self._tournaments.ask(organising.checked_code(code), Look())


@contextmanager
def _as_problems() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        if refusal.code == ErrorCode.NO_SUCH_TOURNAMENT:
            raise Problem(404, refusal.code, refusal.message) from None
        if refusal.code in (
            ErrorCode.BAD_MESSAGE,
            ErrorCode.NO_SUCH_RULES,
            ErrorCode.ILLEGAL_CHOICE,
        ):
            raise unusable(refusal.message) from None
        raise


async def _pause(_: TournamentDocument) -> None:
    await asyncio.sleep(0)
