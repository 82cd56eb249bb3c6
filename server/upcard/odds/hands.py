"""Every hand that can be held, and which card turns one into another."""

from functools import cache
from itertools import pairwise

import numpy as np

from upcard.odds.shoe import ACE, RANK_POINTS, RANKS, Flags, Ints

_MOST_OF_A_RANK = 21
_PLACE_VALUES = (_MOST_OF_A_RANK + 2) ** np.arange(len(RANKS))


class Hands:
    """Hands in order of size. An index one past the end stands for no hand, such as a bust."""

    def __init__(self, counts: Ints) -> None:
        self.counts = counts
        self.size: Ints = counts.sum(axis=1)
        self.total, self.soft = best_totals(counts)
        self.is_pair = (self.size == 2) & (counts.max(axis=1) == 2)
        edges = [0, *(np.flatnonzero(np.diff(self.size)) + 1), len(counts)]
        self.by_size = [slice(start, stop) for start, stop in pairwise(edges)]

        codes = counts @ _PLACE_VALUES
        self._order = np.argsort(codes)
        self._codes = codes[self._order]
        self.after = self._find(codes[:, None] + _PLACE_VALUES)
        """By hand and rank: the hand with one more card of that rank."""
        self.before = self._find(codes[:, None] - _PLACE_VALUES)
        """By hand and rank: the hand with one fewer."""

    def __len__(self) -> int:
        return len(self.counts)

    def index(self, counts: Ints) -> Ints:
        return self._find(counts @ _PLACE_VALUES)

    def _find(self, codes: Ints) -> Ints:
        places = np.minimum(np.searchsorted(self._codes, codes), len(self) - 1)
        return np.where(self._codes[places] == codes, self._order[places], len(self))


def best_totals(counts: Ints) -> tuple[Ints, Flags]:
    """Each hand's best total, and whether an ace counts eleven in it."""
    points = counts @ RANK_POINTS
    soft = (counts[..., ACE] > 0) & (points <= 11)
    return points + 10 * soft, soft


def hands_holding(cards: Ints, most_cards: int = _MOST_OF_A_RANK) -> Hands:
    """The hands that include some cards."""
    counts = _every_hand()
    return Hands(counts[(counts >= cards).all(axis=1) & (counts.sum(axis=1) <= most_cards)])


@cache
def _every_hand() -> Ints:
    """The counts of each set of two or more cards that is not bust."""
    hands: list[tuple[tuple[int, ...], int]] = [((), 0)]
    for points in RANK_POINTS:
        hands = [
            ((*counts, count), total + count * points)
            for counts, total in hands
            for count in range((21 - total) // points + 1)
        ]
    return np.array(sorted((counts for counts, _ in hands if sum(counts) >= 2), key=sum))
