"""Log entries as rows of the archive, in the order of schema.sql's columns."""

from datetime import UTC, datetime, timedelta

from upcard.accounts.account import unpack_visit
from upcard.formats import Unpacker, Unreadable
from upcard.game.operations import MOVE, SERVER_MOVE, lay_out
from upcard.history.keys import RoundLog
from upcard.history.log_entry import KINDS, OUTCOMES, LogEntry, unpack_entry
from upcard.table.effects import Rewind

Row = tuple[object, ...]

_INSURANCE = KINDS.index("insurance")  # Hands come before it, and side bets after.
_NO_COLUMNS = (None,) * 14
_EPOCH = datetime.fromtimestamp(0, UTC)
_LARGEST = 2**63 - 1
_DAMAGE = (Unreadable, LookupError, ValueError, OverflowError, StopIteration)

_unpack_rewind = Unpacker(Rewind)


def moment(time_ms: float) -> datetime:
    return _EPOCH + timedelta(0, 0, 0, time_ms)


def round_row(log: RoundLog, number: int, body: bytes, now_ms: float) -> Row:
    """A damaged entry is kept as it is, so that it holds up no other."""
    try:
        entry = unpack_entry(body, "")
        return (None, moment(entry.time_ms), *log, number, body, *_columns(entry))
    except _DAMAGE:
        return (None, moment(now_ms), *log, number, body, *_NO_COLUMNS)


def visit_row(player: str, position: int, body: bytes, now_ms: float) -> Row:
    try:
        visit = unpack_visit(body, "")
        _check(visit.table, visit.number)
        return (player, position, moment(visit.ended_ms), visit.table, visit.number, body)
    except _DAMAGE:
        return (player, position, moment(now_ms), None, None, body)


def rewind_row(table: str, body: bytes) -> Row | None:
    """None for a damaged entry, which can't be trusted to undo anything."""
    try:
        rewind = _unpack_rewind(body, "")
        _check(table, rewind.first, rewind.next)
        return (table, rewind.first, rewind.next, moment(rewind.time_ms))
    except _DAMAGE:
        return None


def _columns(entry: LogEntry) -> Row:
    held, dealer, hole_down = lay_out(entry.log)
    initial = staked = returned = side_staked = side_returned = 0
    hands, outcomes, last_box = [], [], None
    for index, (who, box, kind, amount, paid, outcome) in enumerate(entry.wagers):
        if entry.players[who]:
            continue  # Another player's.
        staked += amount
        returned += paid
        if kind < _INSURANCE:
            hands.append(" ".join(held[index]))
            outcomes.append(OUTCOMES[outcome] or "unfinished")
            if box != last_box:
                initial += amount // 2 if _was_doubled(entry.log, index) else amount
            last_box = box
        elif kind > _INSURANCE:
            side_staked += amount
            side_returned += paid
    wagered = (0,) * 5 if entry.void else (initial, staked, returned, side_staked, side_returned)
    amounts = (*wagered, entry.balance_before, entry.bought_in, entry.balance_after)
    _check(entry.rules.name, *amounts)
    shown = f"{dealer[0]} ??" if hole_down else " ".join(dealer)
    cards = (shown, ",".join(hands), ",".join(outcomes))
    return (entry.rules.name, entry.void, entry.tournament, *amounts, *cards)


def _was_doubled(log: bytes, hand: int) -> bool:
    """No place has the number of a move, so a match can't straddle two operations."""
    return MOVE[hand]["double"] in log or SERVER_MOVE[hand]["double"] in log


def _check(text: str, *numbers: int) -> None:
    """PostgreSQL would refuse the whole batch."""
    if "\0" in text or min(numbers) < 0 or max(numbers) > _LARGEST:
        raise ValueError
