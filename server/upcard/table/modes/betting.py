"""How long a shared table waits for each player's bet, and what that player's clock shows."""

from upcard.table.deadlines import BetsDeadline
from upcard.table.member import Member
from upcard.table.state import TableState
from upcard_protocol.model import Countdown

SHORT_WAIT_SECONDS = 5


def wait_for_bet(table: TableState, player: str, member: Member, began: float) -> float:
    """For how long, from when betting `began`, the deal waits for a seated player."""
    wait = whole = table.limits.bet_seconds
    if member.missed_rounds:
        wait = min(SHORT_WAIT_SECONDS, whole)
        if member.returned_at is not None:
            if player not in table.had_whole_window:
                wait = whole
            # Their time runs from their return, up to a cap, so that returns can't put a deal off
            # for ever.
            wait += min(max(member.returned_at - began, 0), whole)
    if member.dropped_at is not None:
        wait = min(wait, member.dropped_at + SHORT_WAIT_SECONDS - began)
    return wait


def own_countdown(
    table: TableState, player: str, member: Member, countdown: Countdown
) -> Countdown | None:
    """The countdown to show one player, who may be waited for less long than the others."""
    deadline = table.deadline
    if not isinstance(deadline, BetsDeadline) or member.bet or table.mode.for_chips:
        return countdown
    if (seat := member.seated) is None:
        return countdown
    if seat.sitting_out:
        return None
    wait = wait_for_bet(table, player, member, deadline.began)
    if wait >= deadline.seconds:
        return countdown
    less_ms = int((deadline.seconds - wait) * 1000)
    return Countdown(max(0, countdown.remaining_ms - less_ms), max(1, int(wait * 1000)))
