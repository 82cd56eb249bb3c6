"""What the game has in fact returned, from the logs."""

import math
from collections import defaultdict
from statistics import NormalDist

from msgspec import Struct

from upcard.game.rules import rule_set
from upcard.history.damage import OnDamage, log_damage
from upcard.history.search import logged_rounds
from upcard.odds.advice import basic_strategy
from upcard.store.interface import Store
from upcard_protocol.model import Rules

FEWEST_FOR_AN_INTERVAL = 30  # The interval is a normal approximation.


class Rtp(Struct):
    """Percentages are of initial stakes."""

    rules: Rules
    rounds: int
    initial_stakes: int
    actual_percent: float
    interval_percent: tuple[float, float] | None  # 95%.
    theoretical_percent: float  # Under basic strategy.


class Sample(Struct):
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

    def percent(self) -> float:
        return 100 + 100 * self.gains / self.stakes

    def interval(self) -> tuple[float, float] | None:
        """That of a ratio of two sums, since stakes differ from round to round."""
        if self.rounds < FEWEST_FOR_AN_INTERVAL:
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


async def measure_rtp(
    store: Store, since_ms: int | None, until_ms: int | None, on_damage: OnDamage = log_damage
) -> list[Rtp]:
    """One for each rule set. A name whose rules were changed has one for each version."""
    samples: defaultdict[Rules, Sample] = defaultdict(Sample)
    async for round in logged_rounds(
        store, since_ms=since_ms, until_ms=until_ms, on_damage=on_damage
    ):
        # Each player's log has all the hands of a shared round. The first player's stands for it.
        if not round.void and round.hands[0].player == round.player:
            samples[round.rules].add(
                sum(hand.initial_stake for hand in round.hands),
                sum(h.returned + h.insurance_returned - h.stake - h.insurance for h in round.hands),
            )
    return [
        Rtp(
            rules,
            sample.rounds,
            sample.stakes,
            sample.percent(),
            sample.interval(),
            basic_strategy(rule_set(rules))[1],
        )
        for rules, sample in sorted(samples.items(), key=lambda item: item[0].name)
    ]
