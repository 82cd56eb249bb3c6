"""Playing rounds with the server's own dealer and shuffle."""

from collections import Counter
from collections.abc import Iterable
from operator import mul

from upcard.game.dealer import Dealer
from upcard.game.reenact import Funds
from upcard.game.round import Round
from upcard.game.shoe import Shoe
from upcard.game.side_bets import pay_tables
from upcard.odds.counting import HI_LO, running_count, true_count
from upcard.simulation.plan import Chunk, Simulation
from upcard.simulation.tally import Tally
from upcard_protocol.chart import chart_move
from upcard_protocol.model import CREDIT, Stake
from upcard_protocol.shuffle import DECK, left_after, shuffled, whole_shoe

_TAGS = [HI_LO[card] for card in DECK]


class RealEngine:
    chunk_sizes = (20, 10_000)

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._rules = simulation, simulation.rules
        side: dict[str, int] = dict.fromkeys(pay_tables(self._rules), CREDIT)
        # It takes more players to fill more boxes than one may hold. They share a purse.
        self._bets = [
            (str(box // self._rules.boxes_per_player), Stake(box, CREDIT, side))
            for box in range(simulation.boxes)
        ]
        self._purse = Funds(10**15)
        self._purses = {player: self._purse for player, _ in self._bets}

    def play(self, chunk: Chunk) -> Tally:
        rules, seed = self._rules, self._simulation.server_seed
        tally = Tally(side_bets={name: Counter() for name in pay_tables(rules)})
        # Chunks of a lasting shoe overrun each other's numbers, so each has a table of its own.
        table = f"simulation {chunk.first}" if rules.penetration else "simulation"
        remaining = whole = whole_shoe(rules.decks)
        for number in range(chunk.first, chunk.first + chunk.most):
            if remaining == whole and tally.rounds >= chunk.least:
                break
            cards = shuffled(rules.decks, seed, table, number, (), remaining)
            round = self.play_round(cards, remaining, tally)
            if rules.penetration:
                remaining = left_after(rules.decks, rules.penetration, remaining, round.cards())
        return tally

    def play_round(self, cards: Iterable[str], remaining: str, tally: Tally) -> Round:
        """Play one round from a shoe that has the `remaining` cards, and add it to the tally."""
        simulation, purse, round = self._simulation, self._purse, Round()
        indices, chart, stakes = simulation.indices, simulation.chart, simulation.boxes * CREDIT
        count = _count(remaining, round, self._rules.decks) if indices else 0
        gain = -stakes - purse.balance
        dealer = Dealer(self._rules, round, Shoe(cards), self._purses, [])
        dealer.deal(self._bets)
        while round.phase == "offers":
            player, prompt = next(iter(round.prompts.items()))
            if indices and indices.insures(_count(remaining, round, self._rules.decks)):
                dealer.answer(player, prompt.options[0])
            else:
                dealer.answer_for(player)
        while round.phase == "playing":
            hand = round.hands[round.active]
            options = round.prompts[hand.player].options
            if indices and indices.plays:
                chart = simulation.charts[_count(remaining, round, self._rules.decks)]
            dealer.answer(hand.player, chart_move(chart, hand.cards, round.dealer[0], options))
        gain += purse.balance
        for name, gains in tally.side_bets.items():
            returned = sum(wager.returned for wager in round.side_wagers if wager.kind == name)
            gains[0, returned - stakes] += 1
            gain -= returned
        tally.gains[count, gain] += 1
        tally.rounds += 1
        return round


def _count(remaining: str, round: Round, decks: int) -> int:
    """The true count as the round stands. A whole shoe counts to zero."""
    copies, cards = list(map(int, remaining)), round.visible_cards()
    seen = [card for card in cards if card]
    if len(cards) > sum(copies):  # The shoe ran out, and earlier rounds' cards came back.
        copies = [decks] * len(DECK)
    return true_count(running_count(seen) - sum(map(mul, copies, _TAGS)), sum(copies) - len(seen))
