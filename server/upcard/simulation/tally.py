"""How many rounds gave each gain, and the figures that follow from that."""

import math
from collections import Counter
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import NamedTuple

from upcard.odds.counting import FLAT, Spread

_ERRORS_FOR_95_PERCENT = NormalDist().inv_cdf(0.975)

Gains = Counter[tuple[int, int]]
"""Rounds, by the true count before the bet and the gain, in hundredths of one box's stake."""


class Estimate(NamedTuple):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, error: float) -> "Estimate":
        margin = _ERRORS_FOR_95_PERCENT * error
        return cls(value, value - margin, value + margin)

    def times(self, factor: float, plus: float = 0) -> "Estimate":
        return Estimate(*(plus + factor * it for it in self))


@dataclass
class Tally:
    gains: Gains = field(default_factory=Counter)
    side_bets: dict[str, Gains] = field(default_factory=dict)  # `gains` leaves these out.
    rounds: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        side_bets = {
            name: gains + self.side_bets.get(name, Counter())
            for name, gains in other.side_bets.items()
        }
        return Tally(self.gains + other.gains, side_bets, self.rounds + other.rounds)


class Winnings:
    """Gains under a spread, in units. A round's boxes share a dealer, so it is one sample."""

    def __init__(self, gains: Gains, boxes: int, spread: Spread = FLAT) -> None:
        units = {count: spread.units(count) for count, _ in gains}
        # Sorted, so that the sums don't depend on the order in which chunks came.
        self._rounds = [
            (rounds, units[count] * boxes, units[count] * gain / 100)
            for (count, gain), rounds in sorted(gains.items())
        ]
        self.rounds = gains.total()
        self.mean_stake = sum(rounds * stake for rounds, stake, _ in self._rounds) / self.rounds
        self._mean = sum(rounds * win for rounds, _, win in self._rounds) / self.rounds

    @property
    def per_round(self) -> Estimate:
        return Estimate.around(self._mean, self.deviation.value / math.sqrt(self.rounds))

    @property
    def deviation(self) -> Estimate:
        """The standard deviation of a round's win."""
        second, fourth = (
            sum(rounds * (win - self._mean) ** power for rounds, _, win in self._rounds)
            / max(self.rounds - 1, 1)
            for power in (2, 4)
        )
        error = math.sqrt(max(fourth - second**2, 0) / self.rounds / (4 * second or 1))
        return Estimate.around(math.sqrt(second), error)

    @property
    def edge_percent(self) -> Estimate:
        """The player's edge, as a share of the initial stakes, which vary from round to round."""
        stake = self.mean_stake or 1
        edge = self._mean / stake
        squares = sum(rounds * (win - edge * staked) ** 2 for rounds, staked, win in self._rounds)
        error = math.sqrt(squares / max(self.rounds - 1, 1) / self.rounds) / stake
        return Estimate.around(edge, error).times(100)

    @property
    def rtp_percent(self) -> Estimate:
        return self.edge_percent.times(1, plus=100)

    # The next three take their intervals from the win's. The deviation is known far better.

    @property
    def score(self) -> Estimate:
        """The win for 100 rounds, when the unit is sized best for a bankroll of 10,000."""
        deviation = self.deviation.value or math.inf
        return Estimate(*(1e6 * (max(win, 0) / deviation) ** 2 for win in self.per_round))

    @property
    def n0(self) -> Estimate:
        """The rounds after which the expected win equals one standard deviation."""
        value, high, low = (1e6 / score if score else math.inf for score in self.score)
        return Estimate(value, low, high)

    def risk_of_ruin(self, bankroll: float) -> Estimate:
        """The chance of ever losing so many units, with the bets never resized."""
        variance = self.deviation.value**2 or math.inf
        value, high, low = (
            math.exp(-2 * max(it, 0) * bankroll / variance) for it in self.per_round
        )
        return Estimate(value, low, high)


def by_true_count(gains: Gains, boxes: int) -> dict[int, Winnings]:
    """The winnings at each true count that came up, for a bet of one unit."""
    split: dict[int, Gains] = {}
    for key, rounds in sorted(gains.items()):
        split.setdefault(key[0], Counter())[key] = rounds
    return {count: Winnings(its, boxes) for count, its in split.items()}
