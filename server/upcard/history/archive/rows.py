"""Log entries as rows of the archive, with schema.sql's columns. They are sent as JSON."""

from datetime import UTC, datetime, timedelta

from msgspec import Struct

from upcard.errors import Unreadable
from upcard.formats import Unpacker
from upcard.game.operations import MOVE, SERVER_MOVE, lay_out
from upcard.history.keys import DECISIONS, REWINDS, VISITS, RoundLog
from upcard.history.log_entry import KINDS, OUTCOMES, unpack_entry
from upcard.identity.account import unpack_visit
from upcard.store.scan import tag_of
from upcard.table.deal import Rewind


class RoundRow(Struct, gc=False):
    ended_at: datetime
    table_id: str
    player: str
    visit: int
    round: int
    entry: str  # In PostgreSQL's hex format.
    rules: str | None = None
    void: bool | None = None
    tournament: bool | None = None
    initial_stake: int | None = None
    staked: int | None = None
    returned: int | None = None
    side_staked: int | None = None
    side_returned: int | None = None
    balance_before: int | None = None
    bought_in: int | None = None
    balance_after: int | None = None
    dealer: str | None = None
    hands: str | None = None
    outcomes: str | None = None


class VisitRow(Struct, gc=False):
    player: str
    position: int
    entry: str
    ended_at: datetime
    table_id: str | None = None
    visit: int | None = None


class RewindRow(Struct, gc=False):
    table_id: str
    first_round: int
    next_round: int
    through: datetime


class DecisionRow(Struct, gc=False):
    id: str
    position: int
    entry: str


class Rows(Struct):
    """What one transaction adds."""

    rounds: list[RoundRow] = []
    visits: list[VisitRow] = []
    rewinds: list[RewindRow] = []
    decisions: list[DecisionRow] = []

    def take(self, key: str, page: list[tuple[int, bytes]], now_ms: float) -> None:
        """Add entries of the log with this key."""
        if key.startswith(VISITS):
            self.visits += (_visit_row(tag_of(key), *it, now_ms) for it in page)
        elif key.startswith(REWINDS):
            self.rewinds += filter(None, (_rewind_row(tag_of(key), body) for _, body in page))
        elif key.startswith(DECISIONS):
            self.decisions += (DecisionRow(tag_of(key), at, _hex(body)) for at, body in page)
        else:
            log = RoundLog.at(key)
            self.rounds += (_round_row(log, *it, now_ms) for it in page)


_INSURANCE = KINDS.index("insurance")  # Hands come before it, and side bets after.
_OUTCOMES = [f",{outcome or 'unfinished'}" for outcome in OUTCOMES]
_EPOCH, _MILLISECOND = datetime.fromtimestamp(0, UTC), timedelta(milliseconds=1)
_LARGEST = 2**63 - 1
_DAMAGE = (Unreadable, LookupError, ValueError, OverflowError, StopIteration)

_unpack_rewind = Unpacker(Rewind)


def moment(time_ms: float) -> datetime:
    return _EPOCH + time_ms * _MILLISECOND


def _round_row(log: RoundLog, number: int, body: bytes, now_ms: float) -> RoundRow:
    """A damaged entry is kept as it is, so that it holds up no other."""
    try:
        return _spelled_out(log, number, body)
    except _DAMAGE:
        return RoundRow(moment(now_ms), *log, number, _hex(body))


def _visit_row(player: str, position: int, body: bytes, now_ms: float) -> VisitRow:
    try:
        visit = unpack_visit(body, "")
        _check(visit.table, visit.number)
        return VisitRow(
            player, position, _hex(body), moment(visit.ended_ms), visit.table, visit.number
        )
    except _DAMAGE:
        return VisitRow(player, position, _hex(body), moment(now_ms))


def _rewind_row(table: str, body: bytes) -> RewindRow | None:
    """A rewind's row. None for a damaged entry, which can't be trusted to undo anything."""
    try:
        rewind = _unpack_rewind(body, "")
        _check(table, rewind.first | rewind.next)
        return RewindRow(table, rewind.first, rewind.next, moment(rewind.time_ms))
    except _DAMAGE:
        return None


def _spelled_out(log: RoundLog, number: int, body: bytes) -> RoundRow:
    """A round's row. This runs for every round, so it builds nothing that the row doesn't hold."""
    entry = unpack_entry(body, "")
    held, dealer, hole_down = lay_out(entry.log)
    initial = staked = returned = side_staked = side_returned = 0
    hands, outcomes, last_box = "", "", None
    for index, (who, box, kind, amount, paid, outcome) in enumerate(entry.wagers):
        if entry.players[who]:
            continue  # This wager is another player's.
        staked += amount
        returned += paid
        if kind < _INSURANCE:
            cards = held[index]
            hands = f"{hands},{' '.join(cards)}"
            outcomes += _OUTCOMES[outcome]
            if box != last_box:
                doubled = len(cards) == 3 and _was_doubled(entry.log, index)
                initial += amount // 2 if doubled else amount
            last_box = box
        elif kind > _INSURANCE:
            side_staked += amount
            side_returned += paid
    if entry.void:
        initial = staked = returned = side_staked = side_returned = 0
    before, bought_in, after = entry.balance_before, entry.bought_in, entry.balance_after
    wagered = initial | staked | returned | side_staked | side_returned
    _check(entry.rules.name, wagered | before | bought_in | after)
    return RoundRow(
        moment(entry.time_ms),
        log.table,
        log.player,
        log.visit,
        number,
        _hex(body),
        entry.rules.name,
        entry.void,
        entry.tournament,
        initial,
        staked,
        returned,
        side_staked,
        side_returned,
        before,
        bought_in,
        after,
        f"{dealer[0]} ??" if hole_down else " ".join(dealer),
        hands[1:],
        outcomes[1:],
    )


def _hex(body: bytes) -> str:
    return rf"\x{body.hex()}"


def _was_doubled(log: bytes, hand: int) -> bool:
    """Search the log's bytes for a double. No place has a move's number, so a match is aligned."""
    return log.count(MOVE[hand]["double"]) + log.count(SERVER_MOVE[hand]["double"]) > 0


def _check(text: str, bits: int) -> None:
    """Refuse a value that would fail the whole batch.

    `bits` is the row's numbers, joined by `|`.
    """
    if "\0" in text or not 0 <= bits <= _LARGEST:
        raise ValueError
