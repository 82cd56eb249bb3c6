"""How the dealer's hand ends, for thousands of shoes at once.

The dealer draws to under 800 different sets of cards, whatever the upcard and the order. Every
order of one set is as likely, so only the number of its orders depends on the upcard.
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
    hands = _drawing_hands(hits_soft_17)
    expected = np.empty(shoes.shape)
    for start in range(0, len(shoes), _SHOES_AT_ONCE):
        some = slice(start, start + _SHOES_AT_ONCE)
        left, pays = (it[some].T.astype(float, order="C") for it in (shoes, payoffs))
        expected[some] = (hands.orders @ (hands.chances(left) * hands.payoffs(left, pays))).T
    return expected


class _DrawingHands:
    """The hands that the dealer draws to, upcards first. `left` is by rank and shoe."""

    def __init__(self, hits_soft_17: bool) -> None:
        every = hands_holding(NO_CARDS)
        draws = (every.total < 17) | ((every.total == 17) & every.soft & hits_soft_17)
        self._hands = hands = Hands(np.vstack([ONE_CARD, every.counts[draws]]))
        goes_on = hands.after < len(hands)

        self.orders = np.eye(len(RANKS), len(hands))
        """By upcard and hand: in how many orders the dealer draws the rest of it."""
        # By hand: one way to it, as a smaller hand and the rank that is drawn to that.
        self._smaller, self._last = np.zeros((2, len(hands)), dtype=int)
        for hand, rank in np.argwhere(goes_on):
            if self.orders[:, hand].any():
                larger = hands.after[hand, rank]
                self.orders[:, larger] += self.orders[:, hand]
                self._smaller[larger], self._last[larger] = hand, rank
        self._gone = hands.counts[self._smaller, self._last, None].astype(float)

        totals, _ = best_totals(hands.counts[:, None] + ONE_CARD)
        ends = (np.minimum(totals, 22)[..., None] == np.arange(17, 23)) & ~goes_on[..., None]
        ends[ACE, TEN] = ends[TEN, ACE] = False
        # By kind of hand, rank and ending: whether that card ends it so. There are few kinds.
        self._ends, self._kind = np.unique(ends.astype(float), axis=0, return_inverse=True)
        # By hand and ending: how many of the cards that would end it so it holds itself.
        self._held = (hands.counts[..., None] * ends).sum(axis=1).astype(float)

    def chances(self, left: Floats) -> Floats:
        """By hand and shoe: the chance of one order of that hand, and then of one given card."""
        hands, cards = self._hands, left.sum(axis=0)
        chances = np.empty((len(hands), len(cards)))
        for held, size in enumerate(hands.by_size, 1):
            if held == 1:
                drawn = left / np.maximum(cards, 1)
            else:
                drawn = chances[self._smaller[size]] * (left[self._last[size]] - self._gone[size])
            chances[size] = drawn * (1 / np.maximum(cards - held, 1))
        return chances

    def payoffs(self, left: Floats, pays: Floats) -> Floats:
        """By hand and shoe: the payoffs of all the cards left that would end it, added up."""
        by_kind = np.einsum("krs,rs->ks", self._ends @ pays, left)
        payoffs: Floats = by_kind[self._kind.ravel()] - self._held @ pays
        return payoffs


_drawing_hands = cache(_DrawingHands)
