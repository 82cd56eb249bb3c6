"""A table's snapshot: all that is stored of it, secrets included."""

from msgspec import Struct
from msgspec.structs import astuple

from upcard.formats import Kind
from upcard.game import format_1
from upcard.game.round import Round
from upcard.game.rules import RuleSet
from upcard.history.session import Session
from upcard.store.interface import Store
from upcard_protocol.model import BOXES, Stake, Terms


class Transfer(Struct, array_like=True, frozen=True, gc=False):
    """An intent to move credits from or to the account. Whoever finds one finishes it."""

    id: str
    to_table: int  # Negative when leaving; those credits are then here, not in the balance.


class Member(Struct, array_like=True, gc=False):
    """Someone at the table: its owner, a seated player or a watcher."""

    seq: int
    place: int = 0  # The one connection whose commands count.
    client: bytes = b""  # A hash of that connection's `client`.
    attempt: int = 0
    active_at: int = 0

    balance: int = 0
    bought_in: int = 0
    visit: int = 0  # From the account, with the first buy-in.
    transfer: Transfer | None = None

    stakes: list[Stake] = []  # Of the latest bet.
    seed: str | None = None  # Set from the bet until the deal.
    balance_before_bet: int = 0
    bought_in_since_bet: int = 0
    carried: int = 0  # The balance after their latest round, which links one log entry to the next.

    session_ms: int = 0  # When the game session began, which also identifies it.
    session_round: int = 0  # The first round that counts in it.

    name: str = ""  # This and the rest matter only at a shared table.
    boxes: list[int] = []
    away: bool = False  # Disconnected, or silent at a deadline with no process to vouch for them.
    leaving: bool = False
    missed_rounds: int = 0

    def waiting_stakes(self) -> list[Stake]:
        return self.stakes if self.seed else []

    def session(self, table: str, player: str) -> Session:
        return Session(table, player, self.visit, self.session_ms, self.session_round)


class Deal(Struct, array_like=True, gc=False):
    """A round, with what its shoe was made from."""

    number: int
    rules: RuleSet
    server_seed: bytes
    client_seeds: list[str]
    round: Round
    void: bool = False


class Deadline(Struct, array_like=True, frozen=True, gc=False):
    """Each actor counts from when it first sees it, so no two clocks need agree."""

    id: str
    seconds: float
    began: float  # Only for the countdown that a latecomer is shown.


class TableState(Struct, array_like=True, tag=2, gc=False):
    """It balances by itself: paid_in - paid_out = held() + staked - returned."""

    id: str
    owner: str | None  # None at a shared table.
    listed: bool
    keyed: bool  # Opened with a `key`, so its id can come back.
    rules: RuleSet
    min_stake: int
    max_stake: int
    server_seed: bytes

    version: int = 0
    round: int = 1
    last_prompt: int = 0  # As of the last finished round.
    members: dict[str, Member] = {}
    deal: Deal | None = None  # None while betting.
    last: Deal | None = None  # Only while betting.
    deadline: Deadline | None = None

    paid_in: int = 0
    paid_out: int = 0
    staked: int = 0  # In settled rounds.
    returned: int = 0

    changed_at: int = 0
    retired: bool = False  # About to be deleted. To players it no longer exists.

    def terms(self) -> Terms:
        return Terms(self.rules.public(), self.min_stake, self.max_stake)

    def has_hand(self, player: str) -> bool:
        return self.deal is not None and any(
            hand.player == player for hand in self.deal.round.hands
        )

    def free_boxes(self) -> list[int]:
        taken = {box for member in self.members.values() for box in member.boxes}
        return [box for box in range(BOXES) if box not in taken]

    def watchers(self) -> int:
        return sum(not (member.boxes or member.away) for member in self.members.values())

    def in_play(self) -> int:
        """Wagers placed and not yet settled, less what the open round has paid already."""
        waiting = sum(s.total() for m in self.members.values() for s in m.waiting_stakes())
        return waiting + (self.deal.round.staked() - self.deal.round.returned() if self.deal else 0)

    def held(self) -> int:
        """Balances, wagers in play, and balances on their way back to accounts."""
        members = self.members.values()
        leaving = sum(-m.transfer.to_table for m in members if m.transfer and m.leaving)
        return sum(member.balance for member in members) + self.in_play() + leaving


class _Deal1(Deal):
    round: format_1.Round  # type: ignore[assignment]

    def migrated(self) -> Deal:
        round = format_1.migrated_round(self.round, self.rules)
        return Deal(self.number, self.rules, self.server_seed, self.client_seeds, round, self.void)


class _Format1(TableState, tag=1):
    deal: _Deal1 | None = None
    last: _Deal1 | None = None

    def migrated(self) -> TableState:
        state = TableState(*astuple(self))
        state.deal = self.deal.migrated() if self.deal else None
        state.last = self.last.migrated() if self.last else None
        return state


TABLES = Kind("table", TableState, {_Format1: _Format1.migrated})
unpack_table = TABLES.unpack


def table_key(table: str) -> str:
    return f"table:{{{table}}}"


async def read_table(store: Store, table: str) -> TableState | None:
    """The stored snapshot, for a reader that changes nothing."""
    key = table_key(table)
    document = await store.load(key)
    return unpack_table(document.body, key) if document else None
