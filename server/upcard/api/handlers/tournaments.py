"""Making, entering, running and watching tournaments, and their results."""

from functools import partial

from upcard.api.addresses import is_this_machine, room_addresses
from upcard.api.handlers.caller import Caller
from upcard.api.handlers.registry import answers
from upcard.api.limits.rates import Limiter
from upcard.identity.accounts import Accounts
from upcard.identity.breaks import refuse_if_on_break
from upcard.identity.sanctions import refuse_if_muted
from upcard.lobby import organising
from upcard.runtime.context import Context
from upcard.runtime.tournaments import indexes
from upcard.runtime.tournaments.registry import Tournaments
from upcard.runtime.tournaments.watcher import Watcher
from upcard.tournament.board import Board
from upcard.tournament.messages import Enter, Expel, Look, Run, Withdraw
from upcard.tournament.results import league_csv, standings_csv
from upcard.tournament.state import TournamentDocument
from upcard_protocol import requests
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.replies import (
    Export,
    League,
    Standings,
    TournamentList,
    TournamentState,
    Unwatched,
)

ENTRANT_COST = 0.000002  # In seconds, for each entrant of a tournament that is read.
READ_COST = 0.0001


class TournamentDesk:
    def __init__(self, context: Context, tournaments: Tournaments, limits: Limiter) -> None:
        self._context = context
        self._store = context.store
        self._accounts = Accounts(context.store)
        self._tournaments = tournaments
        self._limits = limits

    @answers(requests.CreateTournament, cost_ms=2)
    async def create(self, caller: Caller, query: requests.CreateTournament) -> TournamentState:
        if self._context.settings.organisers == "operator":
            raise Refusal(ErrorCode.SWITCHED_OFF, "Only the operator makes tournaments here.")
        account, _ = await self._accounts.authenticate(caller.token)
        refuse_if_muted(account, self._store.now())  # A title is shown to others.
        limit = partial(self._limits.tournaments.spent_on, caller.address)
        organiser = (account.player, account.name, account.salt)
        it = await organising.create(self._context, query, *organiser, limit)
        return await self._watch(caller, await self._tournaments.ask(it.code, Look()))

    @answers(requests.EnterTournament, cost_ms=1)
    async def enter(self, caller: Caller, query: requests.EnterTournament) -> TournamentState:
        account, _ = await self._accounts.authenticate(caller.token)
        it = (await self._find(caller, query.code, fresh=False)).tournament
        if account.player not in it.entrants:
            refuse_if_on_break(account, self._store.now())
        if it.phase == "open":  # The index comes first, so that no crash hides it from their list.
            await self._store.index_add(indexes.of_player(account.player), indexes.entry(it))
        board = await self._tournaments.ask(it.code, Enter(account.player, account.name))
        return await self._watch(caller, board)

    @answers(requests.LeaveTournament, cost_ms=1)
    async def leave(self, caller: Caller, query: requests.LeaveTournament) -> TournamentState:
        code = (await self._find(caller, query.code, fresh=False)).tournament.code
        return await self._tournaments.state(code, Withdraw(caller.player), caller.player)

    @answers(requests.WatchTournament, cost_ms=0.5, before_hello=True)
    async def watch(self, caller: Caller, query: requests.WatchTournament) -> TournamentState:
        return await self._watch(caller, await self._find(caller, query.code))

    @answers(requests.UnwatchTournament, cost_ms=0.1, before_hello=True)
    async def unwatch(self, caller: Caller, query: requests.UnwatchTournament) -> Unwatched:
        self._tournaments.unwatch(caller.wire)
        return Unwatched()

    @answers(requests.RunTournament, cost_ms=2)
    async def run(self, caller: Caller, query: requests.RunTournament) -> TournamentState:
        code = (await self._find(caller, query.code, fresh=False)).tournament.code
        return await self._tournaments.state(code, Run(caller.player, query.action), caller.player)

    @answers(requests.RemoveEntrant, cost_ms=2)
    async def remove(self, caller: Caller, query: requests.RemoveEntrant) -> TournamentState:
        code = (await self._find(caller, query.code, fresh=False)).tournament.code
        expel = Expel(caller.player, query.player)
        return await self._tournaments.state(code, expel, caller.player)

    @answers(requests.GetStandings, cost_ms=0.5, before_hello=True)
    async def standings(self, caller: Caller, query: requests.GetStandings) -> Standings:
        everyone = (await self._find(caller, query.code)).standings
        page, cursor = organising.page_bounds(query.cursor, query.limit, len(everyone))
        return Standings(everyone[page], cursor)

    @answers(requests.GetLeague, cost_ms=0.5, before_hello=True)
    async def league(self, caller: Caller, query: requests.GetLeague) -> League:
        league = await self._league(caller, await self._find(caller, query.code))
        page, league.cursor = organising.page_bounds(
            query.cursor, query.limit, len(league.standings)
        )
        league.standings = league.standings[page]
        return league

    @answers(requests.ExportStandings, cost_ms=5, before_hello=True)
    async def export(self, caller: Caller, query: requests.ExportStandings) -> Export:
        board = await self._find(caller, query.code)
        if query.league:
            return Export("csv", league_csv((await self._league(caller, board)).standings), None)
        return Export("csv", standings_csv(board.standings), None)

    @answers(requests.GetTournaments, cost_ms=0.2)
    async def history(self, caller: Caller, query: requests.GetTournaments) -> TournamentList:
        page = (query.cursor, query.limit, partial(_pay_for, caller))
        return await organising.list_tournaments(self._store, caller.player, *page)

    async def _find(self, caller: Caller, typed: str, fresh: bool = True) -> Board:
        """Find a tournament by its code. An address that has guessed too often is refused any code.

        Its entrants and organiser are spared, so that a prank can't lock a room out.
        """
        guesses = self._limits.wrong_codes
        try:
            code = organising.checked_code(typed)
            board = await (
                self._tournaments.ask(code, Look()) if fresh else self._tournaments.glance(code)
            )
        except Refusal as refusal:
            if refusal.code == ErrorCode.NO_SUCH_TOURNAMENT:
                guesses.take(caller.address)
            raise
        if not board.tournament.involves(caller.player_if_any):
            guesses.check(caller.address)
        return board

    async def _watch(self, caller: Caller, board: Board) -> TournamentState:
        it, addresses = board.tournament, []
        if it.phase == "open" and is_this_machine(caller.address):
            addresses = room_addresses(self._context.settings, self._context.port)
        watcher = Watcher(caller.wire, caller.player_if_any, addresses)
        return await self._tournaments.watch(it.code, watcher)

    async def _league(self, caller: Caller, board: Board) -> League:
        pace = partial(_pay_for, caller)
        return await organising.league_of(self._store, board.tournament, caller.player_if_any, pace)


async def _pay_for(caller: Caller, it: TournamentDocument) -> None:
    await caller.pay_for_step(READ_COST + ENTRANT_COST * len(it.entrants))
