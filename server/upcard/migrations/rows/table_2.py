"""A table's snapshot in format 2."""

import re
from typing import Literal

from msgspec import Struct, field

from upcard.game.round import Round
from upcard.game.rules import RuleSet
from upcard_protocol import model
from upcard_protocol.model import EarlyMove, LeaveReason, Stake, Standing


class Row(Struct, array_like=True):
    pass


class Connection(Row):
    id: int = 0
    client: bytes = b""
    attempt: int = 0


class Purse(Row):
    balance: int = 0
    carried: int = 0
    before_bet: int = 0
    added_since_bet: int = 0


class Transfer(Row):
    id: str
    to_table: int
    reason: LeaveReason | None = None


class Bet(Row):
    stakes: list[Stake]
    total: int
    seed: str | None


class Presence(Row):
    name: str
    seen_at: int
    boxes: dict[int, int] = {}
    net: int = 0
    seated_as_of: int = 0
    played_at: int = 0
    missed_rounds: int = 0
    sitting_out: bool = False
    dropped_at: float | None = None
    keep_box_until: float = 0
    freed_boxes: list[int] = []
    timed_out: bool = False
    early_moves: list[EarlyMove] = []


class Member(Row):
    seq: int
    connection: Connection
    active_at: int
    visit: int
    session: tuple[int, int] = (0, 0)
    purse: Purse = field(default_factory=Purse)
    bought_in: int = 0
    last_stakes: list[Stake] = []
    presence: Presence | None = None
    bet: Bet | None = None
    transfer: Transfer | None = None
    declined: str | None = None
    leaving: LeaveReason | None = None


class Deal(Row):
    number: int
    rules: RuleSet
    server_seed: bytes
    client_seeds: list[str]
    round: Round
    void: bool = False


class Deadline(Row):
    id: str  # A letter for its kind, a round or prompt, a dot, and a version.
    seconds: float
    began: float


class Limits(Row):
    min_stake: int
    max_stake: int
    boxes_per_player: int
    bet_seconds: float = 0
    offer_seconds: float = 0
    decision_seconds: float = 0


class Entrant(Row):
    name: str
    box: int
    chips: int
    purse: Purse
    out_in: int | None = None


class Tournament(Row):
    rules: RuleSet
    rounds: int
    entrants: dict[str, Entrant]
    played: int = 0
    finished: bool = False


class TableState(Row, tag=2):
    id: str
    access: Literal["private", "unlisted", "listed"]
    host: str | None
    game: str
    rules: RuleSet
    limits: Limits
    server_seed: bytes
    epoch: int
    changed_at: int
    version: int = 0
    round: int = 1
    last_prompt: int = 0
    members: dict[str, Member] = {}
    deal: Deal | None = None
    last: Deal | None = None
    paid_in: int = 0
    paid_out: int = 0
    staked: int = 0
    returned: int = 0
    deadline: Deadline | None = None
    status: Literal["open", "closing", "closed", "retired"] = "open"
    standing: str | None = None
    chosen: dict[str, int] = {}
    tournament: Tournament | None = None
    missed_by_leavers: dict[str, int] = {}
    barred: list[str] = []


_DEADLINES = {"t": "bets", "b": "bets", "o": "offers", "p": "move"}


def migrate(old: TableState) -> tuple[object, ...]:
    """Watchers stay among the members, and the roster in the snapshot, until the next commit."""
    people = (old.id, _mode(old), old.access == "listed", old.host)
    game = (old.game, old.rules, old.limits, old.server_seed, old.epoch, 0, old.changed_at)
    members = {player: _member(player, it) for player, it in old.members.items()}
    play = (old.version, old.round, old.last_prompt, members, old.deal, old.last)
    totals = (old.paid_in, old.paid_out, old.staked, old.returned)
    deadline = None
    if it := old.deadline:
        deadline = (_DEADLINES[it.id[0]], int(it.id[1:].partition(".")[0]), it.seconds, it.began)
    rest = (deadline, 0, 0, old.status, old.standing, old.chosen, old.missed_by_leavers, None)
    opener = old.host if old.access == "unlisted" else None
    unused = ((), None, None, None, ())  # From `had_whole_window` to `reports`.
    roster, lately_barred = (3, dict[str, object](), old.barred), old.barred[-20:]
    return (3, *people, *game, *play, *totals, *rest, roster, opener, *unused, lately_barred)


def _mode(old: TableState) -> tuple[object, ...]:
    if (contest := old.tournament) is None:
        return ("private",) if old.access == "private" else ("cash",)
    entrants = contest.entrants
    for player, entrant in entrants.items():
        entrant.name = _shown(player, entrant.name)
    if not contest.finished:
        contestants = {player: _contestant(it) for player, it in entrants.items()}
        return ("tournament", contest.rules, contest.rounds, contestants, contest.played, old.host)
    scores = [(it.out_in is None, it.out_in or 0, it.chips) for it in entrants.values()]
    standings = [
        Standing(player, it.name, it.chips, 1 + sum(s > score for s in scores), not score[0])
        for (player, it), score in zip(entrants.items(), scores, strict=True)
    ]
    standings.sort(key=lambda standing: standing.place)
    podium = model.Tournament(contest.rules.name, contest.rounds, contest.played, True, standings)
    return ("cash", podium)


def _contestant(old: Entrant) -> tuple[object, ...]:
    """Format 2 did not note whose bets were their own, so everyone is taken to have made one."""
    return (old.name, old.box, old.purse, (old.chips, old.out_in, None, False, 0, 1))


def _member(player: str, old: Member) -> tuple[object, ...]:
    it = old.presence or Presence("", 0)
    seat: tuple[object, ...] = ("alone",)
    if it.boxes:
        seat = ("seated", it.boxes, it.seated_as_of, it.played_at, it.sitting_out)
        seat += (it.keep_box_until, it.freed_boxes, it.timed_out, it.early_moves)
    elif old.presence:
        seat = ("watching", it.seen_at, it.freed_boxes)
    if old.leaving:
        seat = ("leaving", old.leaving, seat)
    visit = (old.active_at, old.visit, old.session, old.purse, old.bought_in, old.last_stakes)
    shared = (_shown(player, it.name), it.net, it.missed_rounds)
    return (seat, old.seq, old.connection, *visit, *shared, old.bet, it.dropped_at, old.transfer)


def _shown(player: str, name: str) -> str:
    """A host site could give an e-mail address as a name, and a long one was cut short."""
    is_address = re.search(r"\S@\S+\.\S", name) or ("@" in name and len(name) >= 60)
    return f"Player {player[:4].upper()}" if is_address else name
