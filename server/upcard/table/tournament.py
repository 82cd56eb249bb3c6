"""A tournament: a set number of rounds for chips, which never meet the table's credits."""

from upcard.game.rules import RuleSet
from upcard.table import terms
from upcard.table.member import Bet, Purse
from upcard.table.state import Entrant, Tournament
from upcard.table.table import Table
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.model import BOXES, CREDIT, Stake

STARTING_CHIPS = 1000 * CREDIT
LEAST_STAKE = terms.TOURNAMENT_STAKES[0]


def refuse_during(table: Table, reason: str) -> None:
    if table.state.running:
        raise Refusal(ErrorCode.ILLEGAL_CHOICE, reason)


def start(table: Table, rules: RuleSet, rounds: int) -> None:
    """Everyone who has a box, and is not sitting out, plays."""
    state = table.state
    refuse_during(table, "A tournament is being played already.")
    if state.has_wagers():
        raise Refusal(ErrorCode.HAND_IN_PLAY, "A tournament can start when this round is over.")
    seated = list(state.seated())
    players = [player for player, _, presence in seated if not presence.sitting_out]
    if len(players) < 2:
        raise Refusal(ErrorCode.ILLEGAL_CHOICE, "A tournament needs two seated players or more.")
    drawn = dict(zip(players, sorted(range(BOXES), key=lambda _: table.entropy(8)), strict=False))
    entrants = {}
    for player, member, presence in seated:
        presence.boxes = {drawn[player]: 0} if player in drawn else {}
        if player in drawn:
            presence.missed_rounds, member.last_stakes = 0, []
            purse = Purse(STARTING_CHIPS)
            entrants[player] = Entrant(presence.name, drawn[player], STARTING_CHIPS, purse)
    state.tournament = Tournament(rules, rounds, entrants)
    terms.adopt(table)


def bet_for_the_silent(table: Table, tournament: Tournament) -> None:
    for player, entrant in _still_in(tournament).items():
        member = table.state.members[player]
        if member.bet is None:
            entrant.purse.stake(LEAST_STAKE)
            member.bet = Bet([Stake(entrant.box, LEAST_STAKE)], LEAST_STAKE, None)


def count_round(table: Table, tournament: Tournament) -> None:
    tournament.played += 1
    for player, entrant in _still_in(tournament).items():
        member = table.state.members[player]
        entrant.chips = 0 if member.leaving else entrant.purse.balance
        if entrant.chips < LEAST_STAKE:
            entrant.out_in = tournament.played
            if member.presence:
                member.presence.boxes = {}
    _end_if_over(table, tournament)


def forfeit(table: Table, player: str) -> None:
    """Leaving between rounds is going out, with no chips, in the next."""
    tournament = table.state.running
    if tournament and (entrant := _still_in(tournament).get(player)):
        entrant.out_in, entrant.chips = tournament.played + 1, 0
        entrant.purse = Purse()
        _end_if_over(table, tournament)


def places(tournament: Tournament) -> dict[str, int]:
    """Most chips first, then those who went out, the latest first. Ties share a place."""
    scores = {
        player: (entrant.out_in is None, entrant.out_in or 0, entrant.chips)
        for player, entrant in tournament.entrants.items()
    }
    return {
        player: 1 + sum(it > score for it in scores.values()) for player, score in scores.items()
    }


def _still_in(tournament: Tournament) -> dict[str, Entrant]:
    return {player: it for player, it in tournament.entrants.items() if it.out_in is None}


def _end_if_over(table: Table, tournament: Tournament) -> None:
    """Whoever is still here gets their box back, ready for a rematch."""
    if tournament.played < tournament.rounds and len(_still_in(tournament)) > 1:
        return
    tournament.finished = table.effects.seats_changed = True
    for player, entrant in tournament.entrants.items():
        member = table.state.members.get(player)
        if member and member.presence:
            member.bet, member.last_stakes = None, []
            if not member.leaving:
                member.presence.boxes, member.presence.missed_rounds = {entrant.box: 0}, 0
                member.active_at = member.presence.played_at = int(table.now)
    terms.adopt(table)
