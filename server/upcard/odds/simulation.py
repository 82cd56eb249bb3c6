"""Playing many rounds with the server's own dealer and shuffle.

Round `n` of a seed always gets the same cards, and tallies are whole numbers. So the result
doesn't depend on how the rounds are shared out among processes.
"""

import hashlib
import math
from dataclasses import dataclass, field, replace
from statistics import NormalDist

from upcard.game.dealer import Dealer
from upcard.game.round import Round
from upcard.game.rules import RuleSet
from upcard.game.shoe import Shoe
from upcard.game.side_bets import pay_tables
from upcard_protocol.chart import Chart, chart_move
from upcard_protocol.model import CREDIT, Stake
from upcard_protocol.shuffle import shuffled

_ERRORS_FOR_95_PERCENT = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Tally:
    """Sums over rounds. A round's boxes share a dealer, so they count as one sample."""

    rounds: int = 0
    staked: int = 0  # Initial stakes only.
    gain: int = 0
    gain_squared: int = 0
    side_bets: dict[str, "Tally"] = field(default_factory=dict)  # The other sums leave these out.

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.rounds + other.rounds,
            self.staked + other.staked,
            self.gain + other.gain,
            self.gain_squared + other.gain_squared,
            {
                name: self.side_bets.get(name, Tally()) + other.side_bets.get(name, Tally())
                for name in self.side_bets | other.side_bets
            },
        )

    @property
    def rtp_percent(self) -> float:
        return 100 + 100 * self.gain / self.staked

    @property
    def deviation(self) -> float:
        """The standard deviation of a round's gain, in that round's initial stakes."""
        spread = self.rounds * self.gain_squared - self.gain**2
        return math.sqrt(spread * self.rounds / (self.rounds - 1)) / self.staked

    @property
    def margin_percent(self) -> float:
        """Half the width of the 95% interval."""
        return 100 * _ERRORS_FOR_95_PERCENT * self.deviation / math.sqrt(self.rounds)

    @property
    def interval_percent(self) -> tuple[float, float]:
        return self.rtp_percent - self.margin_percent, self.rtp_percent + self.margin_percent


def _tally(gains: list[int], stakes: int) -> Tally:
    return Tally(len(gains), len(gains) * stakes, sum(gains), sum(gain * gain for gain in gains))


@dataclass(slots=True)
class _Purse:
    balance: int = 0


@dataclass(frozen=True)
class Simulation:
    """One credit on each box and side bet, played by a chart, with every offer declined."""

    rules: RuleSet
    chart: Chart
    boxes: int
    seed: str

    def play(self, numbers: range) -> Tally:
        """Play the rounds with these numbers."""
        rules, chart = self.rules, self.chart
        server_seed = hashlib.sha256(self.seed.encode(errors="surrogateescape")).digest()
        # It takes more players to fill more boxes than one may hold. They share a purse.
        side: dict[str, int] = dict.fromkeys(pay_tables(rules), CREDIT)
        bets = [
            (str(box // rules.boxes_per_player), Stake(box, CREDIT, side))
            for box in range(self.boxes)
        ]
        purse = _Purse()
        purses = {player: purse for player, _ in bets}
        stakes = self.boxes * CREDIT
        enough = stakes * rules.max_split_hands * 2
        gains = []
        side_gains: dict[str, list[int]] = {name: [] for name in side}
        for number in numbers:
            purse.balance = enough - stakes
            round = Round()
            shoe = shuffled(rules.decks, server_seed, "simulation", number, ())
            dealer = Dealer(rules, round, Shoe(shoe), purses, [])
            dealer.deal(bets)
            while round.phase == "offers":
                dealer.answer_for(next(iter(round.prompts)))
            while round.phase == "playing":
                hand = round.hands[round.active]
                options = round.prompts[hand.player].options
                dealer.answer(hand.player, chart_move(chart, hand.cards, round.dealer[0], options))
            gain = purse.balance - enough
            for name, bet_gains in side_gains.items():
                returned = sum(wager.returned for wager in round.side_wagers if wager.kind == name)
                bet_gains.append(returned - stakes)
                gain -= returned
            gains.append(gain)
        side_bets = {name: _tally(bet_gains, stakes) for name, bet_gains in side_gains.items()}
        return replace(_tally(gains, stakes), side_bets=side_bets)
