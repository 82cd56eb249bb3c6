"""What the host of an unlisted table may do."""

from msgspec.structs import asdict, replace

from upcard.game.rules import rule_set
from upcard.game.stakes import credits
from upcard.table import seating, terms, tournament
from upcard.table.table import Table
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.model import CREDIT, SideBets
from upcard_protocol.requests import RemovePlayer, SetTerms, StartTournament

BARRED_REMEMBERED = 50


def apply(table: Table, player: str, command: SetTerms | RemovePlayer | StartTournament) -> None:
    if table.state.host != player:
        raise Refusal(ErrorCode.NOT_HOST, "Only the table's host can do that.")
    if isinstance(command, SetTerms):
        _set_terms(table, command)
    elif isinstance(command, RemovePlayer):
        _remove(table, command.player)
    else:
        terms.check_offered(table)
        rules = terms.offered_rules(table.settings, command.rules).public()
        tournament.start(table, rule_set(replace(rules, side_bets=SideBets())), command.rounds)


def _set_terms(table: Table, command: SetTerms) -> None:
    state, settings = table.state, table.settings
    tournament.refuse_during(table, "The terms can't change during a tournament.")
    given = {name: it for name, it in asdict(command).items() if name != "seq" and it is not None}
    house = terms.house_limits(settings, settings.rules.get(state.game, state.rules), state.access)
    wanted = replace(house, **(state.chosen | given))
    if wanted.min_stake % CREDIT or wanted.max_stake % CREDIT:
        raise Refusal(ErrorCode.BAD_STAKE, "A stake is a whole number of credits.")
    if not house.min_stake <= wanted.min_stake <= wanted.max_stake <= house.max_stake:
        span = f"{credits(house.min_stake)} to {credits(house.max_stake)} credits"
        raise Refusal(ErrorCode.BAD_STAKE, f"Choose stakes from {span}, the lowest first.")
    if wanted.boxes_per_player > (most := house.boxes_per_player):
        raise Refusal(ErrorCode.ILLEGAL_CHOICE, f"This game gives a player {most} at most.")
    state.chosen |= given
    terms.adopt(table)


def _remove(table: Table, player: str) -> None:
    state = table.state
    member = state.members.get(player)
    if member is None or player == state.host:
        raise Refusal(ErrorCode.ILLEGAL_CHOICE, "Choose someone else who is at the table.")
    state.barred = [*state.barred, player][-BARRED_REMEMBERED:]
    if member.transfer is None:  # Otherwise they go when it closes.
        seating.leave(table, player, "removed")
