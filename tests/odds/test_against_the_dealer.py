"""The analysis is exact: on a shoe of few ranks, it equals every round the real dealer can deal."""

import random
from collections import Counter
from itertools import product
from types import SimpleNamespace

import pytest

from upcard.game.dealer import Dealer
from upcard.game.round import Round
from upcard.game.rules import RuleSet
from upcard.game.shoe import Shoe
from upcard.odds import analysis
from upcard.odds.report import side_bet_odds
from upcard.odds.shoe import counted
from upcard.settings.rule_files import parse_rules
from upcard_protocol.chart import COLUMNS, ROWS, chart_move
from upcard_protocol.model import Stake
from upcard_protocol.shuffle import DECK

NO_HOLE_CARD = {"hole_card": False, "surrender": False}
FREE_ACES = {"resplit_aces": True, "hit_split_aces": True}


def gain(rules, chart, cards):
    purse, round = SimpleNamespace(balance=10_000), Round()
    dealer = Dealer(rules, round, Shoe(cards), {"ann": purse}, [])
    dealer.deal([("ann", Stake(0, 100))])
    while round.phase == "offers":
        dealer.answer_for("ann")
    while round.phase == "playing":
        hand, options = round.hands[round.active], round.prompts["ann"].options
        dealer.answer("ann", chart_move(chart, hand.cards, round.dealer[0], options))
    return (round.returned("ann") - round.staked("ann")) / 100


def expected_gain(rules, chart, shoe):
    """Each round plays on from a start with the first cards that it finds, and notes the others."""

    def dealing(start):
        nonlocal chance
        yield from start
        dealt, left = start, {card: n - start.count(card) for card, n in shoe.items()}
        while True:
            each = chance / sum(left.values())
            card, *others = (it for it, n in left.items() if n)
            starts.extend(((*dealt, it), each * left[it]) for it in others)
            dealt, chance = (*dealt, card), each * left[card]
            left[card] -= 1
            yield card

    starts, total = [((), 1.0)], 0
    while starts:
        start, chance = starts.pop()
        total += gain(rules, chart, dealing(start)) * chance
    return total


def random_chart(seed):
    choose = random.Random(seed).choice
    totals, pairs = ["H", "S", "S", "Dh", "Ds", "Rh", "Rs"], ["P"] * 6 + ["Rp", "Ds", "H"]
    return {row: [choose(pairs if "pair" in row else totals) for _ in COLUMNS] for row in ROWS}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("shoe", "changes"),
    [
        ({"8S": 12, "TS": 14}, {"max_split_hands": 4}),
        ({"7S": 4, "9S": 20}, {"max_split_hands": 4, "double_after_split": False}),
        ({"AS": 2, "9S": 6, "TS": 14}, {"max_split_hands": 3, "blackjack_pays": "6:5"}),
        ({"AS": 3, "6S": 4, "TS": 12}, {"dealer_hits_soft_17": True}),
        ({"AS": 1, "4S": 2, "5S": 3, "TS": 12}, {"double_on": "9-11", "surrender": False}),
        ({"AS": 3, "5S": 2, "6S": 2, "TS": 9}, {"max_split_hands": 1, "double_on": "10-11"}),
        ({"AS": 3, "6S": 2, "TS": 12}, {"dealer_hits_soft_17": False, "blackjack_pays": "1:1"}),
        ({"AS": 2, "5S": 2, "6S": 1, "TS": 11}, NO_HOLE_CARD),
        ({"AS": 2, "8S": 4, "TS": 16}, NO_HOLE_CARD | {"max_split_hands": 3}),
        ({"AS": 6, "TS": 16}, {"resplit_aces": True, "max_split_hands": 4}),
        ({"AS": 3, "6S": 2, "TS": 14}, {"hit_split_aces": True, "max_split_hands": 4}),
        ({"AS": 4, "7S": 1, "TS": 16}, NO_HOLE_CARD | FREE_ACES | {"max_split_hands": 3}),
    ],
)
def test_edge_of_any_chart_is_the_average_of_all_possible_rounds(shoe, changes, seed):
    rules, chart, shoe = RuleSet(**changes), random_chart(seed), Counter(shoe)
    edge = analysis.Analysis(rules, counted(shoe.elements())).edge_percent(chart)
    assert edge == pytest.approx(-100 * expected_gain(rules, chart, shoe), abs=1e-9)


def test_edge_of_each_side_bet_is_the_average_of_all_possible_deals():
    bets = {"pairs": {"mixed": 5}, "three_card": {"flush": 4}}
    rules = parse_rules("three", {"decks": 3, "side_bets": bets}, "three")
    stake, deals, returned = Stake(0, 100, dict.fromkeys(bets, 1)), 0, Counter()
    for cards in product(DECK[:13], DECK, DECK):  # The first card's suit makes no difference.
        ways = (3 - (cards[1] == cards[0])) * (3 - cards[:2].count(cards[2]))
        round, purses = Round(), {"ann": SimpleNamespace(balance=0)}
        Dealer(rules, round, Shoe([*cards, *["9C"] * 3]), purses, []).deal([("ann", stake)])
        deals += ways
        for wager in round.side_wagers:
            returned[wager.kind] += ways * wager.returned
    exact = {name: it.rtp_percent for name, it in side_bet_odds(rules, Counter(DECK * 3)).items()}
    assert exact == pytest.approx({name: 100 * returned[name] / deals for name in bets}, abs=1e-9)
