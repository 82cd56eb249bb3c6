"""How the dealer's hand ends, for thousands of shoes at once.

The dealer draws to under 800 different sets of cards, whatever the upcard and the order. Working
back from the largest of them takes one array operation for each size of hand.
"""

from functools import cache

import numpy as np

from upcard.odds.hands import Hands, best_totals, hands_holding
from upcard.odds.shoe import ACE, NO_CARDS, ONE_CARD, RANKS, TEN, Floats, Ints, draw_chances

ENDINGS = ("17", "18", "19", "20", "21", "bust")

_SHOES_AT_ONCE = 128  # Keeps the arrays in the processor's cache.


def no_blackjack(shoes: Ints) -> Floats:
    """By shoe and upcard: the chance of that upcard, with no blackjack under it."""
    chances = draw_chances(shoes)
    others = np.maximum(shoes.sum(axis=1) - 1, 1)
    chances[:, ACE] *= 1 - shoes[:, TEN] / others
    chances[:, TEN] *= 1 - shoes[:, ACE] / others
    return chances


def dealer_endings(shoe: Ints, hits_soft_17: bool) -> Floats:
    """By upcard and ending: the chance of both, given that the dealer has no blackjack."""
    shoes = np.tile(shoe, (len(ENDINGS), 1))
    endings = expected_payoffs(shoes, np.eye(len(ENDINGS)), hits_soft_17).T
    return endings / float(endings.sum())


def expected_payoffs(shoes: Ints, payoffs: Floats, hits_soft_17: bool) -> Floats:
    """By shoe and upcard: the expected payoff, times the chance of that upcard.

    `payoffs` are by shoe and ending. A dealer's blackjack pays nothing.
    """
    hands, after = _drawing_hands(hits_soft_17)
    taken = hands.counts[:, :, None].astype(float)
    expected = draw_chances(shoes)
    for start in range(0, len(shoes), _SHOES_AT_ONCE):
        some = slice(start, start + _SHOES_AT_ONCE)
        left = shoes[some].T.astype(float, order="C")
        values = np.zeros((len(hands) + len(ENDINGS) + 1, left.shape[1]))
        values[len(hands) : -1] = payoffs[some].T
        for size in reversed(hands.by_size):
            cards_left = np.maximum(left.sum(axis=0) - hands.size[size.start], 1)
            sums = np.einsum("hrs,hrs->hs", left - taken[size], values[after[size]])
            values[size] = sums / cards_left
        expected[some] *= values[: len(RANKS)].T
    return expected


@cache
def _drawing_hands(hits_soft_17: bool) -> tuple[Hands, Ints]:
    """The hands that the dealer draws to, upcards first, and where each rank leads from them.

    That is an index among those hands, then the endings, and last of all blackjack.
    """
    every = hands_holding(NO_CARDS)
    draws = (every.total < 17) | ((every.total == 17) & every.soft & hits_soft_17)
    hands = Hands(np.vstack([ONE_CARD, every.counts[draws]]))
    totals, _ = best_totals(hands.counts[:, None] + ONE_CARD)
    endings = len(hands) + np.minimum(totals, 22) - 17
    after = np.where(hands.after < len(hands), hands.after, endings)
    after[ACE, TEN] = after[TEN, ACE] = -1
    return hands, after
