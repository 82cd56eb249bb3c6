"""What can happen to a table. Messages are plain data."""

from typing import Any, Literal

from msgspec import Struct

from upcard.table.deadlines import Deadline
from upcard.table.member import Transfer
from upcard.table.scores import Orders
from upcard_protocol.codes import Refusal
from upcard_protocol.model import LeaveReason
from upcard_protocol.requests import TableCommand

Outcome = Literal["done", "repeated", "gone", "displaced"]
"""`gone`: the player is not at the table. `displaced`: another connection has their place."""


class Identity(Struct, gc=False):
    """A player on one connection."""

    player: str
    name: str
    client: bytes
    attempt: int | None
    connection_id: int  # Random.
    break_until: float = 0  # The connection keeps it up to date, so that a bet reads no account.


class Request(Struct, gc=False, kw_only=True):
    """A message that gets exactly one answer."""

    asker: Any = None  # Where the runtime will send the answer. The core never looks at it.


class Command(Request):
    who: Identity
    command: TableCommand


class Join(Request):
    who: Identity
    visit: int = 0  # From the account's listing of this table. A resume needs none.
    resume: bool = False
    take_a_box: bool = False


class Remove(Request):
    """Send a player home, playing out their hands. `if_empty` spares one with anything here."""

    player: str
    reason: LeaveReason
    if_empty: bool = False


class ForgetName(Request):
    """Take an erased player's name off their seat, and off a tournament's standings."""

    player: str


class Direct(Request):
    """Orders from the tournament with this code."""

    code: str
    orders: Orders
    epoch: int  # The store's epoch when they were read. Orders from an earlier one are ignored.


class Recode(Request):
    """The code that a table drew for its host's tournament is in use, so it must draw another."""

    code: str


class Close(Request):
    """Send everyone home after this round. `if_version` spares a table that has changed since."""

    if_version: int | None = None


class Retire(Request):
    """Mark a closed table for deletion, so that it can never open again."""


class AwaitTransfers(Request):
    """A request that is answered once this player, or else everyone, has no transfer open."""

    player: str | None = None


class Loaded(Struct):
    """The table has just been read from a store that is in this epoch."""

    epoch: int
    went_back: bool = False  # The table is older than a version that was confirmed.


class Vouch(Struct):
    """This process has the connection of a player whom another has marked as dropped."""


class Disconnect(Struct):
    who: Identity


class Chatted(Struct):
    who: Identity


class TransferAnswered(Struct):
    player: str
    transfer: Transfer
    accepted: bool
    visit: int


class TransferFailed(Struct):
    """The account could not be asked. The transfer stays open, and its waiters are refused."""

    player: str
    refusal: Refusal


class TimeOut(Struct):
    deadline: Deadline


class Sweep(Struct):
    """Free the seats and boxes that nobody is using."""


class Void(Struct):
    """The game code failed in this round, maybe over this player's command."""

    round: int
    player: str | None


Message = (
    Request
    | Loaded
    | Vouch
    | Disconnect
    | Chatted
    | TransferAnswered
    | TransferFailed
    | TimeOut
    | Sweep
    | Void
)
Answer = Outcome | Refusal
