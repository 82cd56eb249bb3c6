"""One run of the core: all that it is given, and all that it asks for."""

from collections.abc import Callable, Container, Iterable, Sequence

from msgspec import Struct

from upcard.game.dealer import Dealer
from upcard.settings.model import Settings
from upcard.table.deal import FinishedRound, Rewind
from upcard.table.member import Transfer
from upcard.table.messages import Answer, Request
from upcard_protocol.events import Event

Entropy = Callable[[int], bytes]
"""Gives that many random bytes."""

Shuffle = Callable[[int, bytes, str, int, Sequence[str], str | None], Iterable[str]]
"""Gives a round's cards, as the protocol's `shuffled` does."""


class Memo(Struct, gc=False):
    """What the core keeps between batches, only to save work. A new one is always right."""

    table: object = None  # The table that the other fields describe.
    snapshot_hash: int = 0  # Python's keyed 64-bit hash. The bytes would add 7% to an idle player.
    roster: object = None
    packed_roster: bytes = b""
    dealer: Dealer | None = None  # The open round's, which knows how far the shoe is dealt.
    has_current_terms: bool = False


class Batch(Struct, gc=False):
    # The inputs.
    now: float
    settings: Settings
    entropy: Entropy
    shuffle: Shuffle
    connected: Container[int]  # The connections that this process has at the table.
    cold_start: int  # See `recovery.redraw`.
    memo: Memo

    # The effects that are stored with the snapshot, in one commit.
    finished: list[FinishedRound] = []
    rewind: Rewind | None = None
    roster: bytes | None = None

    # The effects that wait for that commit.
    events: list[Event] = []
    answers: list[tuple[Request, Answer]] = []
    waiting: list[Request] = []  # Held up by a transfer. They lead the next batch.
    transfers: list[tuple[str, Transfer]] = []  # Open ones, for the players' accounts to answer.
    refused: bool = False
    timed_out: bool = False
