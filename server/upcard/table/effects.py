"""What a batch of messages asks of the world outside the table."""

from msgspec import Struct

from upcard.table.member import Transfer
from upcard.table.messages import Answer, Request
from upcard.table.state import Deal
from upcard_protocol.events import Event


class FinishedRound(Struct, gc=False):
    deal: Deal
    time_ms: int
    tournament: bool
    balances: dict[str, tuple[int, int, int, int]]  # Before, bought in since, after, and carried.
    visits: dict[str, int]  # Both are by player.


class Rewind(Struct, array_like=True, tag=2, gc=False):
    """The table has skipped these round numbers. Any that ended before `time_ms` were lost."""

    first: int
    next: int
    time_ms: int


class Effects(Struct, gc=False):
    """`finished` and `rewind` are logged in the snapshot's commit. The rest waits for that."""

    changed: bool = False  # The snapshot must be stored.
    notify: bool = False  # Other processes must hear of it.
    refused: bool = False
    timed_out: bool = False
    seats_changed: bool = False  # The lobby may have to list it anew.
    events: list[Event] = []
    answers: list[tuple[Request, Answer]] = []
    deferred: list[Request] = []  # Waiting for a transfer. They go into the next batch.
    finished: list[FinishedRound] = []
    transfers: list[tuple[str, Transfer]] = []  # Open ones, for the players' accounts to answer.
    rewind: Rewind | None = None
