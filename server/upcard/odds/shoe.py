"""Cards as the analysis counts them: ten ranks, in the order of a chart's columns."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from upcard_protocol.cards import POINTS

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

RANK_POINTS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 1)
RANKS = range(len(RANK_POINTS))
TEN, ACE = 8, 9
NO_CARDS = np.zeros(len(RANKS), dtype=np.int64)
ONE_CARD = np.eye(len(RANKS), dtype=np.int64)
"""For each rank, the counts of a hand of just that card."""


def counted(cards: Iterable[str]) -> Ints:
    """How many cards there are of each rank."""
    counts: Ints = ONE_CARD[[rank_of(card) for card in cards]].sum(axis=0)
    return counts


def rank_of(card: str) -> int:
    return RANK_POINTS.index(POINTS[card])


def full_shoe(decks: int) -> Ints:
    return decks * counted(POINTS)


def draw_chances(shoes: Ints) -> Floats:
    """The chance of each rank being next, for a shoe or for each of several."""
    chances: Floats = shoes / np.maximum(shoes.sum(axis=-1, keepdims=True), 1)
    return chances
