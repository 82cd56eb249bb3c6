"""What goes into a table's mailbox."""

from asyncio import Future

from msgspec import Struct

from upcard.accounts.account import Receipt
from upcard.runtime.viewer import Identity, Viewer
from upcard.table.seating import Arrival
from upcard_protocol.codes import Refusal
from upcard_protocol.requests import TableCommand


class Order(Struct):
    """A player's command."""

    viewer: Viewer
    command: TableCommand
    received: float
    begun: bool = False  # Its transfer's intent is stored.
    done: Future[Arrival] | None = None  # Only for `leave`, which the connection itself answers.


class Arrive(Struct):
    viewer: Viewer
    resume: bool
    take_a_box: bool
    done: Future[Arrival]


class Depart(Struct):
    who: Identity


class Transferred(Struct):
    """The account has answered a transfer. With no receipt, another process has closed it."""

    player: str
    receipt: Receipt | None


class TransferFailed(Struct):
    player: str
    refusal: Refusal


class TimeOut(Struct):
    deadline: str
    withdrawn: bool = False


class Tend(Struct):
    """Remove the idle. `done` is set once this player, or else everyone, has no transfer open."""

    done: Future[None] | None = None
    player: str | None = None


class Void(Struct):
    """The game code failed in this round, maybe over this player's command."""

    round: int
    player: str | None


class Refresh(Struct):
    """Nothing to apply: load the table if need be, and tell what is new."""


Letter = Refresh | Order | Arrive | Depart | Transferred | TransferFailed | TimeOut | Tend | Void


def needs_fresh_table(letter: Letter) -> bool:
    """Whether it might be decided without a commit, which would have shown memory to be stale."""
    match letter:
        case Arrive() | TimeOut() | Transferred(receipt=None):
            return True
        case Tend(done):
            return done is not None
    return False
