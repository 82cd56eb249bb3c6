"""What passes between a tournament and its tables: orders go out, and reports come back.

Both say how things stand, not what has changed, so either can be lost, repeated or late.
"""

from collections.abc import Mapping
from typing import Literal

from msgspec import field

from upcard.game.rules import RuleSet
from upcard.table.member import Row
from upcard_protocol.model import CREDIT, Clocks, LeaveReason, Standing

STARTING_CHIPS = 1000 * CREDIT
LEAST_STAKE, MOST_STAKE = 10 * CREDIT, 500 * CREDIT

CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # No I, L, O, 0 or 1.
CODE_LENGTH = 6

Rank = tuple[int, ...]
"""A key that sorts players. The higher is the better."""


class Score(Row):
    """How one player stands at one table, as of its last finished round."""

    chips: int = STARTING_CHIPS
    out_in: int | None = None  # The round that they went out in, or left before.
    left: Literal["before", "during"] | None = None  # Whether they left before or during `out_in`.
    disqualified: bool = False
    staked: int = 0
    last_bet: int = 0  # The latest round in which the bet was their own.

    def rank(self) -> Rank:
        stayed = ("before", "during", None).index(self.left)
        return (self.chips, self.out_in is None, self.out_in or 0, stayed)

    def standing(self, player: str, name: str, place: int) -> Standing:
        left = self.left is not None and not self.disqualified
        out = self.out_in is not None or self.disqualified
        return Standing(player, name, self.chips, place, out, False, left, self.disqualified)


class Orders(Row):
    """What a tournament wants of one table."""

    version: int = 0  # The tournament's version, so that late orders can't undo later ones.
    paused: bool = False
    holds_last_round: bool = False
    dismissed: dict[str, LeaveReason] = field(default_factory=dict)  # Gave up, or disqualified.
    over: bool = False  # The tournament needs nothing more from this table, which must stop.


class Hosting(Row):
    """All that it takes to make the tournament that a table's host has started."""

    organiser: str | None
    organiser_name: str
    rules: RuleSet
    rounds: int
    clocks: Clocks
    names: dict[str, str]

    def rename(self, player: str, name: str) -> None:
        if player in self.names:
            self.names[player] = name
        if player == self.organiser:
            self.organiser_name = name


class ScoreReport(Row):
    code: str
    table: str
    status: Literal["playing", "ready", "finished", "cancelled"]  # `ready` for the last round.
    played: int
    scores: dict[str, Score]
    final: bool = False
    hosting: Hosting | None = None

    @property
    def ended(self) -> bool:
        return self.status in ("finished", "cancelled")


def rank_of(score: Score, has_bet: bool, finalist: bool = False) -> Rank:
    if score.disqualified:
        return ()
    return (has_bet, finalist, *score.rank())


def places(ranks: Mapping[str, Rank]) -> dict[str, int]:
    """Each player's place, with the best first.

    Tied players share a place, and keep their order.
    """
    placed, place, above = {}, 0, None
    for count, player in enumerate(sorted(ranks, key=ranks.__getitem__, reverse=True), 1):
        if ranks[player] != above:
            place, above = count, ranks[player]
        placed[player] = place
    return placed


def new_code(random: bytes) -> str:
    number, base = int.from_bytes(random), len(CODE_LETTERS)
    return "".join(CODE_LETTERS[number // base**at % base] for at in range(CODE_LENGTH))
