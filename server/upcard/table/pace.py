"""What keeps a table moving: when to deal, which deadline runs, and what a time-out does."""

from upcard.table import boxes, early_moves, idleness, rounds, seating, tournament
from upcard.table.member import Presence
from upcard.table.state import Deadline, Deal
from upcard.table.table import Table

SHORT_WAIT_SECONDS = 5


def advance(table: Table) -> None:
    """After any change, do all that now needs nobody's word."""
    state, window = table.state, None
    while True:
        if state.deal is not None:
            if not _play_for_someone(table, state.deal):
                break
        elif not _send_home(table):
            if (window := _betting_window(table)) != 0:
                break
            _deal(table)
    if state.host is None and state.access == "unlisted":
        seats = [(it.seated_as_of, who) for who, member, it in state.seated() if not member.leaving]
        state.host = min(seats)[1] if seats else None
    if state.shared:
        state.deadline = _deadline(table, window)


def time_out(table: Table) -> None:
    state = table.state
    table.effects.changed = table.effects.timed_out = True
    if (deal := state.deal) is None:
        for _, member, _ in state.seated():
            if not member.bet:
                idleness.missed_deadline(table, member)
        _deal(table)
        return
    round, in_offers = deal.round, deal.round.phase == "offers"
    for player in list(round.prompts):
        member = state.members[player]
        idleness.missed_deadline(table, member)
        if member.presence and not in_offers:
            member.presence.timed_out = True  # `advance` then plays all their hands.
        while round.phase == "offers" and player in round.prompts:
            rounds.answer(table, deal, player, None)


def _play_for_someone(table: Table, deal: Deal) -> bool:
    """Answer one prompt that is not to be waited for. False if there is none."""
    for player, prompt in deal.round.prompts.items():
        member = table.state.members[player]
        presence = member.presence
        choice = early_moves.take(deal, prompt, presence) if presence else None
        if choice or member.leaving or (presence and presence.timed_out):
            rounds.answer(table, deal, player, choice)
            return True
    return False


def _send_home(table: Table) -> bool:
    """Between rounds, see off one player who is leaving. False if there is none."""
    state = table.state
    closing = state.status == "closing"
    for player, member in state.members.items():
        if (member.leaving or closing) and member.transfer is None:
            seating.leave(table, player, "closed")
            return True
    if closing and not state.members:
        state.status = "closed"
    return False


def _deal(table: Table) -> None:
    state = table.state
    boxes.count_misses(table)
    if running := state.running:
        tournament.bet_for_the_silent(table, running)
    for _, member, presence in state.seated():
        if any(presence.boxes.values()):
            boxes.free_unused(table, member, presence)
    rounds.start(table)


def _betting_window(table: Table) -> float | None:
    """For how long after the first bet the table waits. None if there is no bet."""
    state = table.state
    silent, any_bet = [], False
    for member in state.members.values():
        if member.bet:
            any_bet = True
        elif member.presence and member.presence.boxes:
            silent.append(member.presence)
    if not any_bet:
        return None
    deadline = state.deadline
    began = deadline.began if deadline and deadline.id.startswith(_bets_id(table)) else table.now
    longest = 0.0
    for presence in silent:
        longest = max(longest, _wait_for(table, presence, began))
    return min(longest, state.limits.bet_seconds)


def _wait_for(table: Table, presence: Presence, began: float) -> float:
    """For how long after `began` the table waits for one player's bet."""
    running = table.state.running
    if not running and (
        presence.sitting_out or presence.missed_rounds >= table.settings.missed_rounds
    ):
        return 0
    wait = SHORT_WAIT_SECONDS if presence.missed_rounds else table.state.limits.bet_seconds
    if presence.dropped_at is not None:
        return max(0, min(wait, presence.dropped_at + SHORT_WAIT_SECONDS - began))
    return wait


def _deadline(table: Table, window: float | None) -> Deadline | None:
    """Its id stays the same for as long as the table waits for the same thing."""
    state, limits = table.state, table.state.limits
    if state.deal is not None:
        if state.deal.round.phase == "offers":
            subject, seconds = f"o{state.round}.", limits.offer_seconds
        else:
            subject, seconds = f"p{state.deal.round.last_prompt}.", limits.decision_seconds
    elif window is not None:
        subject, seconds = _bets_id(table), window
    elif state.running:  # A tournament goes on even if nobody bets.
        subject, seconds = f"t{state.round}.", limits.bet_seconds
    else:
        return None
    if (current := state.deadline) and current.id.startswith(subject):
        return Deadline(current.id, seconds, current.began)
    # The version tells a window apart from an earlier one whose only bet was withdrawn.
    return Deadline(f"{subject}{state.version}", seconds, table.now)


def _bets_id(table: Table) -> str:
    return f"b{table.state.round}."
