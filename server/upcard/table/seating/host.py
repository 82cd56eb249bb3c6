"""Who is an unlisted table's host: its opener when they are there, and otherwise a stand-in."""

from upcard.table.member import Member
from upcard.table.state import TableState

GONE_SECONDS = 60


def appoint(table: TableState, now: float) -> None:
    def is_there(member: Member) -> bool:
        is_gone = member.dropped_at is not None and now >= member.dropped_at + GONE_SECONDS
        return not (is_gone or member.leaving)

    opener = table.member(table.opener) if table.opener else None
    if opener and is_there(opener):
        table.host = table.opener
    elif not table.listed and table.mode.hosted:
        ranks = [(seat.rank, player) for player, it, seat in table.seated() if is_there(it)]
        table.host = min(ranks)[1] if ranks else None


def replaced_at(table: TableState) -> float | None:
    """When a host who has dropped will have been gone too long."""
    member = table.member(table.host) if table.host else None
    return member.dropped_at + GONE_SECONDS if member and member.dropped_at is not None else None
