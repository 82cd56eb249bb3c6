"""What a table stores about one person. `seating/seats.py` has the transitions."""

from msgspec import Struct, field

from upcard_protocol.model import EarlyMove, LeaveReason, Stake


class Row(Struct, array_like=True, gc=False):
    """A part of a snapshot. It is stored with no field names."""


class Alone(Row, tag="alone"):
    """The owner of a private table, who has every box and no clock."""


class Watching(Row, tag="watching"):
    """At a shared table, with no box."""

    seen_at: int  # When a process last had their connection.
    freed_boxes: list[int] = []  # Taken from them since they last sat.


class Seated(Row, tag="seated"):
    """At a shared table, with one box or more."""

    boxes: dict[int, int]  # For each box, the rounds in a row in which it has had no stake.
    rank: int  # The player with the lowest has sat here longest.
    played_at: int  # When they last bet, or sat down.
    sitting_out: bool = False
    keep_box_until: float = 0.0  # A dropped player keeps their last box until then.
    freed_boxes: list[int] = []  # Taken from them since they last sat or bet.
    timed_out: bool = False  # They timed out in this round, and have sent no command since.
    early_moves: list[EarlyMove] = []


class Leaving(Row, tag="leaving"):
    """Their hands are being played out, or their balance is on its way home."""

    reason: LeaveReason
    was: Alone | Watching | Seated


Seat = Alone | Watching | Seated | Leaving


class Fence(Row):
    """The one connection whose commands count for a player."""

    connection: int = 0
    client: bytes = b""  # A hash of its `client`, which a tab or bot keeps across connections.
    attempt: int = 0


class Purse(Row):
    """A balance, with the figures that link one log entry to the next."""

    balance: int = 0
    carried: int = 0  # What the player's latest round left.
    before_bet: int = 0
    added_since_bet: int = 0

    def stake(self, amount: int) -> None:
        self.before_bet, self.added_since_bet = self.balance, 0
        self.balance -= amount

    def add(self, amount: int) -> None:
        self.balance += amount
        self.added_since_bet += amount


class Transfer(Row):
    """An intent to move credits from or to the account. Whoever finds one finishes it."""

    id: str
    to_table: int  # Negative when leaving; those credits are then here, not in the balance.
    reason: LeaveReason | None = None  # Only when leaving.


class Bet(Row):
    """Stakes that are paid for, and not yet dealt to."""

    stakes: list[Stake]
    total: int
    seed: str | None  # None where the server bet for a tournament's player.


class Member(Row):
    seat: Seat
    seq: int
    fence: Fence
    active_at: int
    visit: int = 0  # The account gives this number, which names the log of their rounds here.
    session: tuple[int, int] = (0, 0)  # When the game session began, in ms, and its first round.
    purse: Purse = field(default_factory=Purse)
    bought_in: int = 0
    last_stakes: list[Stake] = []
    name: str = ""  # This is empty at a private table.
    net: int = 0  # Won or lost on this visit to a shared table.
    missed_rounds: int = 0  # Only a bet clears this.
    bet: Bet | None = None
    dropped_at: float | None = None  # None while they are connected.
    transfer: Transfer | None = None
    returned_at: float | None = None  # When they sat again or came back, having missed a round.

    @property
    def seated(self) -> Seated | None:
        """Their boxes, which a leaver keeps until their hands are played."""
        seat = self.seat
        if type(seat) is Leaving:
            seat = seat.was
        return seat if type(seat) is Seated else None

    @property
    def is_watching(self) -> bool:
        return type(self.seat) is Watching and self.dropped_at is None

    @property
    def leaving(self) -> LeaveReason | None:
        return self.seat.reason if type(self.seat) is Leaving else None
