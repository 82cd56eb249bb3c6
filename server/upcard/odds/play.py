"""What each move is worth, for every hand against every upcard.

Any order of a shoe is as likely as any other, so the analysis may deal the player's whole hand
first and the dealer's afterwards. A *gain* here is by hand and upcard, and is the expected gain
times the chance of that upcard with no blackjack under it. That chance is `Play.live`. In this
form gains simply add up over the player's draws, and the dealer's peek needs no correction.

With no hole card there is no peek, so every round is live, and a blackjack beats any hand.
"""

from collections.abc import Callable

import numpy as np

from upcard.game.rules import DOUBLING_TOTALS, RuleSet
from upcard.odds.dealer_odds import expected_payoffs, no_blackjack
from upcard.odds.hands import Hands
from upcard.odds.shoe import RANKS, Flags, Floats, Ints, draw_chances
from upcard_protocol.model import PlayChoice

MOVES: tuple[PlayChoice, ...] = ("stand", "hit", "double", "surrender", "split")
STAND, HIT, DOUBLE, SURRENDER, SPLIT = range(len(MOVES))

_STANDING_GAIN = np.sign(np.arange(22.0)[:, None] - np.array([17, 18, 19, 20, 21, -1]))
"""By the player's total and the dealer's ending. Any total beats a bust."""


class Play:
    """Some hands, dealt from one shoe. `moves` are indexes into `MOVES`, by hand and upcard."""

    def __init__(self, rules: RuleSet, hands: Hands, shoe: Ints, from_split: bool = False) -> None:
        self.hands = hands
        self.offered = _offered(rules, hands, from_split)
        left = np.maximum(shoe - hands.counts, 0)
        self._draws = draw_chances(left)
        self.no_blackjack = no_blackjack(left)
        self.live = self.no_blackjack if rules.hole_card else self._draws

        self.gains = np.zeros((len(MOVES), len(hands), len(RANKS)))
        """By move. `follow` and `solve` fill in hitting; splitting is left to the caller."""
        payoffs = _STANDING_GAIN[hands.total]
        self.gains[STAND] = expected_payoffs(left, payoffs, rules.dealer_hits_soft_17)
        self.gains[STAND] -= self.live - self.no_blackjack
        self.gains[SURRENDER] = -self.live / 2
        returns = _with_no_hand(self.gains[STAND] + self.live)
        self.gains[DOUBLE] = 2 * self._gain_of_a_card(returns, slice(None))

    def follow(self, moves: Ints) -> Floats:
        """The gain of each hand, when it and all that come of it are played by `moves`."""
        return self._work_back(lambda size: np.choose(moves[size], self.gains[:, size]))

    def solve(self) -> Ints:
        """The best moves for a player who looks at every card of the hand."""
        self._work_back(lambda size: self._offered_gains(size).max(axis=0))
        moves: Ints = self._offered_gains(slice(None)).argmax(axis=0)
        return moves

    def visits(self, starts: Floats, moves: Ints) -> Floats:
        """How often each hand is held, given how often each is started with."""
        visits = np.zeros_like(self.live) + starts
        hits = _with_no_hand(np.zeros_like(visits))
        draws = _with_no_hand(self._draws)
        for size in self.hands.by_size:
            before = self.hands.before[size]
            visits[size] += _weighted(draws[before, RANKS], hits[before])
            hits[size] = visits[size] * (moves[size] == HIT)
        return visits

    def _work_back(self, choose: Callable[[slice], Floats]) -> Floats:
        """Go from the largest hands to the smallest, since a hit only ever adds a card."""
        returns = _with_no_hand(np.zeros_like(self.live))
        for size in reversed(self.hands.by_size):
            self.gains[HIT, size] = self._gain_of_a_card(returns, size)
            returns[size] = choose(size) + self.live[size]
        return returns[:-1] - self.live

    def _gain_of_a_card(self, returns: Floats, size: slice) -> Floats:
        """Returns include the stake, so that a bust is worth nothing and needs no row."""
        return _weighted(self._draws[size], returns[self.hands.after[size]]) - self.live[size]

    def _offered_gains(self, size: slice) -> Floats:
        return np.where(self.offered[:, size, None], self.gains[:, size], -np.inf)


def _offered(rules: RuleSet, hands: Hands, from_split: bool) -> Flags:
    """By move and hand. A split hand's own resplit is part of `Split`, so it is not offered."""
    offered = np.zeros((len(MOVES), len(hands)), dtype=bool)
    offered[STAND] = True
    offered[HIT] = hands.total < 21
    first_move = offered[HIT] & (hands.size == 2)
    offered[DOUBLE] = first_move & (rules.double_after_split or not from_split)
    if rules.double_on != "any":
        offered[DOUBLE] &= ~hands.soft & np.isin(hands.total, DOUBLING_TOTALS[rules.double_on])
    if not from_split:
        offered[SURRENDER] = first_move & rules.surrender
        offered[SPLIT] = hands.is_pair & (rules.max_split_hands > 1)
    return offered


def _weighted(chances: Floats, by_rank: Floats) -> Floats:
    """For each hand, the sum over ranks of a chance times a row by upcard."""
    return (chances[:, None] @ by_rank)[:, 0]


def _with_no_hand(rows: Floats) -> Floats:
    return np.vstack([rows, np.zeros(len(RANKS))])
