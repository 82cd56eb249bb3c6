"""How the dealer's hand ends, for thousands of shoes at once.

Every order of the same cards is equally likely. So the dealer's tens of thousands of ways to
draw come down to under two thousand sets of cards, each with a count of the orders that the
rules allow. The chance of one order is a product of falling factorials; in logarithms that is
a sum, and one matrix product gives it for every set and every shoe.
"""

from collections import defaultdict
from functools import cache

import numpy as np

from upcard.odds.shoe import ACE, RANK_POINTS, RANKS, TEN, Floats, Ints, draw_chances

ENDINGS = ("17", "18", "19", "20", "21", "bust")

_LOG_OF_ZERO = -100.0  # Minus infinity would turn the matrix product's zeros into NaN.
_SHOES_AT_ONCE = 128  # Keeps the matrix of chances in the processor's cache.


def no_blackjack(shoes: Ints) -> Floats:
    """By shoe and upcard: the chance of that upcard, with no blackjack under it."""
    chances = draw_chances(shoes)
    others = np.maximum(shoes.sum(axis=1) - 1, 1)
    chances[:, ACE] *= 1 - shoes[:, TEN] / others
    chances[:, TEN] *= 1 - shoes[:, ACE] / others
    return chances


def dealer_endings(shoes: Ints, hits_soft_17: bool) -> Floats:
    """By shoe, upcard and ending: the chance of that upcard and ending. Blackjack is left out."""
    piles, depths, takes, orders = _final_hands(hits_soft_17)
    # Each card taken multiplies by what is left of its rank, and divides by what is left in all.
    left = np.column_stack([shoes, shoes.sum(axis=1)])[:, piles] - depths
    logs = np.log(np.maximum(left, 1))
    logs[:, piles == len(RANKS)] *= -1
    logs[left < 1] = _LOG_OF_ZERO
    parts = np.split(logs, range(_SHOES_AT_ONCE, len(logs), _SHOES_AT_ONCE))
    endings = np.concatenate([np.exp(part @ takes) @ orders for part in parts])
    return endings.reshape(len(shoes), len(RANKS), len(ENDINGS))


@cache
def _final_hands(hits_soft_17: bool) -> tuple[Ints, Ints, Floats, Floats]:
    """The dealer's final hands, as the two matrices that `dealer_endings` multiplies by.

    A pile is a rank, or after those the whole shoe. `takes[i, hand]` is 1 if the hand takes more
    than `depths[i]` cards from `piles[i]`. `orders[hand]` is by upcard and ending.
    """
    hands = _count_orders(hits_soft_17)
    taken = np.array([[*map(hand.count, RANKS), len(hand)] for hand in hands])
    piles, depths = np.array(
        [(pile, depth) for pile, most in enumerate(taken.max(axis=0)) for depth in range(most)]
    ).T
    takes = (taken[:, piles] > depths).T.astype(float)
    return piles, depths, takes, np.array([orders.ravel() for orders in hands.values()])


def _count_orders(hits_soft_17: bool) -> dict[tuple[int, ...], Floats]:
    """For each final hand, as sorted ranks: the ways to draw it, by upcard and ending."""
    final: dict[tuple[int, ...], Floats] = defaultdict(lambda: np.zeros((len(RANKS), len(ENDINGS))))
    drawing: dict[tuple[int, ...], Floats] = {(rank,): np.eye(len(RANKS))[rank] for rank in RANKS}
    while drawing:
        drawn: dict[tuple[int, ...], Floats] = defaultdict(lambda: np.zeros(len(RANKS)))
        for hand, orders in drawing.items():
            for rank in RANKS:
                drawn[tuple(sorted((*hand, rank)))] += orders
        drawing = {}
        for hand, orders in drawn.items():
            points = sum(RANK_POINTS[rank] for rank in hand)
            soft = ACE in hand and points <= 11
            total = points + 10 * soft
            if total < 17 or (total == 17 and soft and hits_soft_17):
                drawing[hand] = orders
            elif hand != (TEN, ACE):
                final[hand][:, min(total, 22) - 17] = orders
    return final
