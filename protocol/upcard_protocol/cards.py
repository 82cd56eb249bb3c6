"""What cards are worth."""

from collections.abc import Iterable

from upcard_protocol.shuffle import DECK

POINTS = {card: min("A23456789TJQK".index(card[0]) + 1, 10) for card in DECK}
"""An ace counts one here."""


def score(cards: Iterable[str]) -> tuple[int, bool]:
    """The best total of some cards, and whether an ace counts eleven in it."""
    total = 0
    has_ace = False
    for card in cards:
        points = POINTS[card]
        total += points
        if points == 1:
            has_ace = True
    if has_ace and total <= 11:
        return total + 10, True
    return total, False
