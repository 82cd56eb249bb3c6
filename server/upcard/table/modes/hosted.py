"""A host's tournament, for those who are seated at a cash table."""

from upcard.table import terms
from upcard.table.batch import Batch
from upcard.table.modes.tournament import Contestant, TournamentPlay, tournament_rules
from upcard.table.seating import seats
from upcard.table.state import NextTournament, TableState
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.model import BOXES
from upcard_protocol.requests import StartTournament


def ask_for(table: TableState, host: str, command: StartTournament, batch: Batch) -> None:
    terms.check_offered(table, batch.settings)
    rules = tournament_rules(terms.offered_rules(batch.settings, command.rules))
    if len(_players(table)) < 2:
        raise Refusal(ErrorCode.ILLEGAL_CHOICE, "A tournament needs two seated players or more.")
    table.next_tournament = NextTournament(rules, command.rounds, host)


def start_if_due(table: TableState, batch: Batch) -> None:
    """Start the host's tournament once no round has wagers, unless too few players are left."""
    wanted = table.next_tournament
    if wanted is None or table.has_wagers():
        return
    players, table.next_tournament = _players(table), None
    if len(players) < 2 or table.status != "open":
        return
    drawn = sorted(range(BOXES), key=lambda _: batch.entropy(8))
    contestants = {
        player: Contestant(table.members[player].name, seat)
        for player, seat in zip(players, drawn, strict=False)
    }
    for player, member, _ in table.seated():
        member.last_stakes = []
        if player not in contestants:
            seats.stand_up(member, batch)
    play = table.mode = TournamentPlay(wanted.rules, wanted.rounds, contestants, 0, wanted.host)
    play.first_seat, table.deadline = min(drawn[: len(players)]), None
    play.give_boxes(table, batch)
    terms.adopt(table, batch)
    play.advance(table, batch)


def _players(table: TableState) -> list[str]:
    return [who for who, it, seat in table.seated() if not (seat.sitting_out or it.leaving)]
