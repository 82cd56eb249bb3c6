"""What keeps a shared table moving: when to deal, which deadline runs, and time-outs."""

from collections.abc import Container

from upcard.table import rounds as deal
from upcard.table import seating
from upcard.table.state import Deadline, TableState
from upcard.table.table import Table


def advance(table: Table) -> None:
    """After any change, do all that now needs nobody's word."""
    state = table.state
    if state.deal is None and _bets_are_in(state):
        _deal(table)
    while state.deal and (
        gone := [player for player in state.deal.round.prompts if state.members[player].leaving]
    ):
        deal.answer(table, state.deal, gone[0], None)
    if state.deal is None:
        for player, member in list(state.members.items()):
            if member.leaving and member.transfer is None:
                seating.see_off(table, player, member)
    state.deadline = _deadline(table)


def time_out(table: Table, connected: Container[int]) -> None:
    """The deadline has passed. Whoever it was for may be on a process that was killed."""
    state = table.state
    table.changed = True
    if (current := state.deal) is None:
        for member in state.members.values():
            if member.boxes and not member.seed:
                member.away = member.place not in connected
        _deal(table)
        return
    phase = current.round.phase
    for player in list(current.round.prompts):
        member = state.members[player]
        member.away = member.place not in connected
        deal.answer(table, current, player, None)
        while phase == current.round.phase == "offers" and player in current.round.prompts:
            deal.answer(table, current, player, None)


def _bets_are_in(state: TableState) -> bool:
    any_bet = False
    for member in state.members.values():
        if member.seed:
            any_bet = True
        elif member.boxes and not member.away:
            return False
    return any_bet


def _deal(table: Table) -> None:
    for player, member in list(table.state.members.items()):
        if member.boxes and not member.seed:
            member.missed_rounds += 1
            if member.missed_rounds >= table.settings.missed_rounds and member.transfer is None:
                seating.leave(table, player, member)
    deal.start(table)


def _deadline(table: Table) -> Deadline | None:
    """Its id stays the same for as long as the table waits for the same thing."""
    state, settings = table.state, table.settings
    if state.deal is None:
        if not any(member.seed for member in state.members.values()):
            return None
        # The version tells a window apart from an earlier one whose only bet was withdrawn.
        waiting_for, seconds = f"b{state.round}.", settings.bet_seconds
    elif state.deal.round.phase == "offers":
        waiting_for, seconds = f"o{state.round}.", settings.offer_seconds
    else:
        waiting_for, seconds = f"p{state.deal.round.last_prompt}.", settings.decision_seconds
    if state.deadline and state.deadline.id.startswith(waiting_for):
        return state.deadline
    return Deadline(f"{waiting_for}{state.version}", seconds, table.now)
