"""What the game has in fact returned, from the logs."""

import math
from collections import defaultdict
from statistics import NormalDist

from msgspec import Struct

from upcard.game.rules import rule_set
from upcard.game.side_bets import house_edges
from upcard.history.damage import OnDamage, log_damage
from upcard.history.search import logged_rounds
from upcard.odds.advice import basic_strategy
from upcard.store.interface import Store
from upcard_protocol.model import Hand, Rules

FEWEST_FOR_AN_INTERVAL = 30  # The interval is a normal approximation.
FEWEST_FOR_A_SIDE_BET = 2000  # Much of a side bet's return comes of rare results.


class SideBetRtp(Struct):
    bet: str
    rounds: int  # Those in which somebody made it.
    stakes: int
    actual_percent: float
    interval_percent: tuple[float, float] | None
    theoretical_percent: float


class Rtp(Struct):
    """Percentages are of initial stakes, and leave side bets out."""

    rules: Rules
    rounds: int
    initial_stakes: int
    actual_percent: float
    interval_percent: tuple[float, float] | None  # 95%.
    theoretical_percent: float  # Under basic strategy.
    side_bets: list[SideBetRtp]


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

    def interval(self, fewest: int = FEWEST_FOR_AN_INTERVAL) -> tuple[float, float] | None:
        """That of a ratio of two sums, since stakes differ from round to round."""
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


class Samples:
    """One rule set's: the main game, and each side bet apart."""

    def __init__(self) -> None:
        self.main = Sample()
        self.side: defaultdict[str, Sample] = defaultdict(Sample)

    def add(self, hands: list[Hand]) -> None:
        self.main.add(
            sum(hand.initial_stake for hand in hands),
            sum(h.returned + h.insurance_returned - h.stake - h.insurance for h in hands),
        )
        sides = [hand.side for hand in hands if hand.side]
        for name in {name for side in sides for name in side}:
            bets = [side[name] for side in sides if name in side]
            stake = sum(bet.amount for bet in bets)
            self.side[name].add(stake, sum(bet.returned for bet in bets) - stake)

    def rtp(self, rules: Rules) -> Rtp:
        side_bets = [
            SideBetRtp(
                name,
                side.rounds,
                side.stakes,
                side.percent(),
                side.interval(FEWEST_FOR_A_SIDE_BET),
                float(100 - 100 * edge),
            )
            for name, edge in house_edges(rules).items()
            if (side := self.side.get(name))
        ]
        main, theoretical = self.main, basic_strategy(rule_set(rules))[1]
        return Rtp(
            rules, main.rounds, main.stakes, main.percent(), main.interval(), theoretical, side_bets
        )


async def measure_rtp(
    store: Store, since_ms: int | None, until_ms: int | None, on_damage: OnDamage = log_damage
) -> list[Rtp]:
    """One for each rule set. A name whose rules were changed has one for each version."""
    samples: defaultdict[Rules, Samples] = defaultdict(Samples)
    async for round in logged_rounds(
        store, since_ms=since_ms, until_ms=until_ms, on_damage=on_damage
    ):
        # Each player's log has all the hands of a shared round. The first player's stands for it.
        if not (round.void or round.tournament) and round.hands[0].player == round.player:
            samples[round.rules].add(round.hands)
    return [samples[rules].rtp(rules) for rules in sorted(samples, key=lambda rules: rules.name)]
