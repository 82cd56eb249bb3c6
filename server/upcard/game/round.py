"""The state of one round: plain data, stored as it is in a table's snapshot."""

from typing import Literal, cast

from msgspec import Struct

from upcard.game.operations import HOLE, cards_drawn, operations
from upcard.game.wagers import Hand, Wager
from upcard_protocol import model
from upcard_protocol.model import Prompt, SideBet, SideResult


class Round(Struct, array_like=True, gc=False):
    last_prompt: int = 0  # The latest prompt id, which a table carries from round to round.
    phase: Literal["offers", "playing", "settled"] = "offers"
    hands: list[Hand] = []  # In playing order.
    side_wagers: list[Wager] = []  # Side bets and insurance.
    dealer: list[str] = []  # With the hole card, seen or not.
    hole_down: bool = False
    active: int = 0
    prompts: dict[str, Prompt] = {}  # By player.
    log: bytes = b""  # See operations.py.

    def wagers(self) -> list[Wager]:
        return [*self.hands, *self.side_wagers]

    def staked(self, player: str) -> int:
        total = 0
        for wager in self.wagers() if self.side_wagers else self.hands:
            if wager.player == player:
                total += wager.amount
        return total

    def returned(self, player: str) -> int:
        """What has been paid back to the player so far."""
        total = 0
        for wager in self.wagers() if self.side_wagers else self.hands:
            if wager.player == player:
                total += wager.returned
        return total

    def cards(self) -> list[str]:
        """All that were drawn, in order."""
        return cards_drawn(self.log)

    def first_hand(self, box: int) -> int:
        """The index of the hand that a box's side wagers are shown with."""
        return [hand.box for hand in self.hands].index(box)

    def visible_dealer(self) -> list[str | None]:
        return [self.dealer[0], None] if self.hole_down else [*self.dealer]

    def visible_cards(self) -> list[str | None]:
        return [
            None if place == HOLE and self.hole_down else card
            for place, verb, card in operations(self.log)
            if verb == "card"
        ]

    def public_hands(self) -> list[model.Hand]:
        hands = [
            model.Hand(
                hand.box,
                hand.player,
                hand.cards,
                hand.amount,
                hand.outcome,
                hand.initial_stake,
                0,
                hand.returned,
                0,
                hand.total,
                hand.soft,
            )
            for hand in self.hands
        ]
        for wager in self.side_wagers:
            hand = hands[self.first_hand(wager.box)]
            if wager.kind == "insurance":
                hand.insurance, hand.insurance_returned = wager.amount, wager.returned
            else:
                result = cast(SideResult, wager.outcome) if wager.returned else None
                bet = SideBet(wager.amount, result, wager.returned)
                hand.side = {**(hand.side or {}), wager.kind: bet}
        return hands
