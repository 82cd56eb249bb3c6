"""The sums from which an RTP and its interval are worked out."""

import math
from collections import defaultdict
from operator import add
from statistics import NormalDist

from msgspec import Struct, structs

from upcard.game.round import Round

MAIN = "main"  # The game itself, with insurance. A side bet goes by its own name.
FEWEST_FOR_AN_INTERVAL = 30  # The interval is a normal approximation.


class RoundSums(Struct):
    """Sums over rounds. A round counts once, however many boxes shared its dealer."""

    rounds: int = 0
    stakes: int = 0
    gains: int = 0
    stakes_squared: int = 0
    gains_squared: int = 0
    products: int = 0

    def add(self, stake: int, gain: int) -> None:
        self.rounds += 1
        self.stakes += stake
        self.gains += gain
        self.stakes_squared += stake * stake
        self.gains_squared += gain * gain
        self.products += stake * gain

    def sums(self) -> tuple[int, ...]:
        return structs.astuple(self)

    def __add__(self, other: "RoundSums") -> "RoundSums":
        return RoundSums(*map(add, self.sums(), other.sums()))

    def percent(self) -> float:
        return 100 + 100 * self.gains / self.stakes

    def interval(self, fewest: int = FEWEST_FOR_AN_INTERVAL) -> tuple[float, float] | None:
        """The RTP's 95% interval.

        The RTP is a ratio of two sums, since stakes differ between rounds.
        """
        if self.rounds < fewest:
            return None
        stakes, gains = self.stakes, self.gains
        residuals = (
            self.gains_squared * stakes**2
            - 2 * self.products * stakes * gains
            + self.stakes_squared * gains**2
        )
        error = math.sqrt(residuals * self.rounds / (self.rounds - 1)) / stakes**2
        margin = 100 * NormalDist().inv_cdf(0.975) * error
        return self.percent() - margin, self.percent() + margin


class Samples(defaultdict[str, RoundSums]):
    """The sums of one rule set: for the main game, and for each side bet apart."""

    def __init__(self) -> None:
        super().__init__(RoundSums)

    def add(self, round: Round) -> None:
        stake = gain = 0
        for hand in round.hands:
            stake += hand.initial_stake
            gain += hand.returned - hand.amount
        for kind in {wager.kind for wager in round.side_wagers} if round.side_wagers else ():
            wagers = [it for it in round.side_wagers if it.kind == kind]
            staked, returned = sum(it.amount for it in wagers), sum(it.returned for it in wagers)
            if kind == "insurance":
                gain += returned - staked
            else:
                self[kind].add(staked, returned - staked)
        self[MAIN].add(stake, gain)
