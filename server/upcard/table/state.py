"""A table's snapshot: all that is stored of it, secrets included."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from upcard.game.round import Round
from upcard.game.rules import RuleSet
from upcard.table.member import Member, Presence, Purse, Row
from upcard_protocol.model import BOXES

Access = Literal["private", "unlisted", "listed"]
Status = Literal["open", "closing", "closed", "retired"]
"""A closing table finishes its round and sends everyone home. A retired one is being deleted."""


class Deal(Row):
    """A round, with what its shoe was made from."""

    number: int
    rules: RuleSet
    server_seed: bytes
    client_seeds: list[str]
    round: Round
    void: bool = False


class Deadline(Row):
    """Each actor counts `seconds` from when it first sees this `id`, so no clocks need agree."""

    id: str
    seconds: float
    began: float


class Limits(Row):
    """The limits of a round. Amounts are for the initial stake of one box."""

    min_stake: int
    max_stake: int
    boxes_per_player: int
    bet_seconds: float = 0  # A private table has no clocks.
    offer_seconds: float = 0
    decision_seconds: float = 0


class Entrant(Row):
    name: str
    box: int
    chips: int  # As of the last finished round, so that it gives away no sealed bet.
    purse: Purse
    out_in: int | None = None  # The round of the tournament in which they went out.


class Tournament(Row):
    rules: RuleSet
    rounds: int
    entrants: dict[str, Entrant]
    played: int = 0
    finished: bool = False  # It is then kept for its podium, until the next deal.


class TableState(Struct, array_like=True, omit_defaults=True, tag=2, gc=False):
    """It balances by itself: paid_in - paid_out = held() + staked - returned."""

    id: str
    access: Access
    host: str | None  # A private table's owner, or an unlisted table's host.
    game: str  # The name of its rule set. A tournament may be played under another.
    rules: RuleSet
    limits: Limits
    server_seed: bytes
    epoch: int  # The store's, when the seed was last known to be secret.
    changed_at: int

    version: int = 0
    round: int = 1
    last_prompt: int = 0  # As of the last finished round.
    members: dict[str, Member] = {}
    deal: Deal | None = None  # None while betting.
    last: Deal | None = None  # Only while betting.

    paid_in: int = 0
    paid_out: int = 0
    staked: int = 0  # In settled rounds.
    returned: int = 0

    deadline: Deadline | None = None
    status: Status = "open"
    standing: str | None = None  # The name of the operator's definition of it.
    chosen: dict[str, int] = {}  # The host's choices, by field of `Limits`.
    tournament: Tournament | None = None
    missed_by_leavers: dict[str, int] = {}  # So that leaving and joining clears no count.
    barred: list[str] = []  # Those whom a host removed.

    @property
    def shared(self) -> bool:
        return self.access != "private"

    @property
    def running(self) -> Tournament | None:
        """The tournament, while chips and not credits are in play."""
        return self.tournament if self.tournament and not self.tournament.finished else None

    def purse(self, player: str) -> Purse:
        """What the player bets from: their chips in a tournament, and otherwise their credits."""
        if self.tournament is not None and (running := self.running):
            entrant = running.entrants.get(player)
            return entrant.purse if entrant else Purse()
        return self.members[player].purse

    def seated(self) -> Iterator[tuple[str, Member, Presence]]:
        for player, member in self.members.items():
            if member.presence and member.presence.boxes:
                yield player, member, member.presence

    def free_boxes(self) -> list[int]:
        if self.running:
            return []
        taken = {box for _, _, presence in self.seated() for box in presence.boxes}
        return [box for box in range(BOXES) if box not in taken]

    def watchers(self) -> int:
        count = 0
        for member in self.members.values():
            if (presence := member.presence) and not presence.boxes:
                count += presence.dropped_at is None
        return count

    def has_hand(self, player: str) -> bool:
        if self.deal is not None:
            for hand in self.deal.round.hands:  # Not `any`: this runs for each state that is sent.
                if hand.player == player:
                    return True
        return False

    def is_playing(self, player: str) -> bool:
        """Whether the player has a bet, a hand, or chips in a tournament."""
        if self.members[player].bet is not None or self.has_hand(player):
            return True
        entrant = running.entrants.get(player) if (running := self.running) else None
        return entrant is not None and entrant.out_in is None

    def has_wagers(self) -> bool:
        return self.deal is not None or any(member.bet for member in self.members.values())

    def is_empty(self) -> bool:
        """Whether nobody would lose anything if it were deleted."""
        holds = any(member.purse.balance or member.transfer for member in self.members.values())
        return not (holds or self.has_wagers() or self.running)

    def in_play(self) -> int:
        """Credits wagered and not yet settled, less what the open round has paid already."""
        if self.running:
            return 0
        waiting = sum(member.bet.total for member in self.members.values() if member.bet)
        return waiting + (self.deal.round.staked() - self.deal.round.returned() if self.deal else 0)

    def held(self) -> int:
        """Balances, wagers in play, and balances on their way back to accounts."""
        members = self.members.values()
        leaving = sum(-m.transfer.to_table for m in members if m.transfer and m.leaving)
        return sum(member.purse.balance for member in members) + self.in_play() + leaving
