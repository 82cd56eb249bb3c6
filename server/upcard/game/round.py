"""The state of one round: plain data, stored as it is in a table's snapshot."""

from typing import Literal

from msgspec import Struct

from upcard_protocol import model
from upcard_protocol.model import Move, Outcome, Prompt


class Hand(Struct, array_like=True, gc=False):
    box: int
    player: str
    cards: list[str]
    stake: int
    initial_stake: int
    from_split: bool = False
    total: int = 0
    soft: bool = False
    outcome: Outcome | None = None
    returned: int = 0
    insurance: int = 0
    insurance_returned: int = 0

    def is_blackjack(self) -> bool:
        return self.total == 21 and len(self.cards) == 2 and not self.from_split

    def public(self) -> model.Hand:
        return model.Hand(
            self.box,
            self.player,
            self.cards,
            self.stake,
            self.outcome,
            self.initial_stake,
            self.insurance,
            self.returned,
            self.insurance_returned,
            self.total,
            self.soft,
        )


class Round(Struct, array_like=True, gc=False):
    last_prompt: int = 0  # The latest prompt id, which a table carries from round to round.
    phase: Literal["offers", "playing", "settled"] = "offers"
    hands: list[Hand] = []  # In playing order.
    dealer: list[str] = []  # With the hole card, seen or not.
    hole_shown: bool = False
    cards: list[str] = []  # All that were drawn, in order.
    active: int = 0
    prompts: dict[str, Prompt] = {}  # By player.
    decisions: list[tuple[int, Move, bool]] = []  # Box, move, and whether the server made it.

    def visible_dealer(self) -> list[str | None]:
        if self.hole_shown or not self.dealer:
            return [*self.dealer]
        return [self.dealer[0], None]

    def staked(self, player: str | None = None) -> int:
        """The wagers of one player, or of all."""
        total = 0
        for hand in self.hands:
            if player is None or hand.player == player:
                total += hand.stake + hand.insurance
        return total

    def returned(self, player: str | None = None) -> int:
        """What has been paid back so far to one player, or to all."""
        total = 0
        for hand in self.hands:
            if player is None or hand.player == player:
                total += hand.returned + hand.insurance_returned
        return total
