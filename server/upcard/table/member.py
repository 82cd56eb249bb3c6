"""What a table stores about one person: its owner, a seated player or a watcher."""

from msgspec import Struct, field

from upcard_protocol.model import EarlyMove, LeaveReason, Stake


class Row(Struct, array_like=True, omit_defaults=True, gc=False):
    """A part of a snapshot. It is stored with no field names, and no defaults at its end."""


class Connection(Row):
    """The one connection whose commands count for a player. It fences out all others."""

    id: int = 0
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


class Presence(Row):
    """A person's part in a shared table. With no boxes, they are a watcher."""

    name: str
    seen_at: int  # When a process last had their connection.
    boxes: dict[int, int] = {}  # For each, the rounds in a row that it has had no stake.
    net: int = 0  # Won or lost on this visit.
    seated_as_of: int = 0  # Ranks players by how long they have sat.
    played_at: int = 0  # When they last bet, or sat down.
    missed_rounds: int = 0  # Only a bet clears this.
    sitting_out: bool = False
    dropped_at: float | None = None  # None while they are connected.
    keep_box_until: float = 0
    freed_boxes: list[int] = []  # Taken from them since they last sat or bet.
    timed_out: bool = False  # In this round, with no command since.
    early_moves: list[EarlyMove] = []


class Member(Row):
    seq: int
    connection: Connection
    active_at: int
    visit: int  # From the account. It names the log of their rounds here.
    session: tuple[int, int] = (0, 0)  # When the game session began, in ms, and its first round.
    purse: Purse = field(default_factory=Purse)
    bought_in: int = 0
    last_stakes: list[Stake] = []
    presence: Presence | None = None  # None at a private table.
    bet: Bet | None = None
    transfer: Transfer | None = None
    declined: str | None = None  # The id of the latest buy-in that the account declined.
    leaving: LeaveReason | None = None
