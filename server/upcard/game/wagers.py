"""Credits at stake in a round. Each leaves a balance once, and is settled once."""

from typing import Literal

from msgspec import Struct

from upcard_protocol.model import Outcome, SideBetName, SideResult

WagerKind = Literal["main", "split", "insurance", SideBetName]
"""A hand is `main` as it was dealt. Both hands of a split are `split`."""


class Wager(Struct, array_like=True, gc=False):
    player: str
    box: int
    kind: WagerKind
    amount: int
    returned: int = 0  # Includes the amount.
    outcome: Outcome | SideResult | None = None  # None until it is settled.


class Hand(Wager, array_like=True, gc=False):
    """A wager that holds cards. A double adds to its `amount`."""

    outcome: Outcome | None = None
    initial_stake: int = 0  # Zero for a hand that a split made.
    cards: list[str] = []
    total: int = 0
    soft: bool = False

    def is_blackjack(self) -> bool:
        return self.total == 21 and len(self.cards) == 2 and self.kind == "main"
