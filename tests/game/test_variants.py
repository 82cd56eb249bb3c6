"""Split aces, no hole card, side bets, and what the server plays, in worked rounds."""

from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement, cycle, product
from math import comb, prod
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from tests.support.rule_sets import VARIANTS
from upcard.game.dealer import Dealer
from upcard.game.round import Round
from upcard.game.rules import RuleSet, checked_rules
from upcard.game.shoe import Shoe
from upcard.game.side_bets import best_result, chances, house_edges
from upcard.game.stakes import check_stakes
from upcard_protocol.cards import POINTS
from upcard_protocol.chart import ROWS, chart_move
from upcard_protocol.codes import Refusal
from upcard_protocol.model import SideBet, Stake
from upcard_protocol.shuffle import DECK

NO_HOLE, RESPLIT, HIT_ACES = VARIANTS["no-hole"], VARIANTS["resplit"], VARIANTS["hit-aces"]
TEN = Stake(0, 1000)


class Play:
    def __init__(self, rules, cards, choices="", stakes=(TEN,), balance=10_000):
        self.purse = SimpleNamespace(balance=balance - sum(stake.total() for stake in stakes))
        self.round, self.events = Round(), []
        self.dealer = Dealer(rules, self.round, Shoe(cards.split()), {"a": self.purse}, self.events)
        self.dealer.deal([("a", stake) for stake in stakes])
        for choice in choices.split():
            self.dealer.answer("a", choice)

    def options(self):
        return " ".join(self.round.prompts["a"].options)

    def told(self):
        return " ".join(event.__struct_config__.tag for event in self.events)


@pytest.mark.parametrize(
    ("rules", "cards", "choices", "outcomes", "dealer", "net"),
    [
        (NO_HOLE, "TS 9H TD 7C 2D", "stand", "win", "9H 7C 2D", 1000),
        (NO_HOLE, "5S TH 6D TC AD", "double", "lose", "TH AD", -2000),
        (NO_HOLE, "8S TH 8D 3C TC 9D AD", "split double stand", "lose lose", "TH AD", -3000),
        (NO_HOLE, "AS TH AD KC QC AH", "split", "lose lose", "TH AH", -2000),
        (NO_HOLE, "AS TH KD AC", "", "push", "TH AC", 0),
        (NO_HOLE, "AS TH KD 2C", "", "blackjack", "TH 2C", 1500),
        (NO_HOLE, "AS AH KD", "yes", "even_money", "AH", 1000),
        (NO_HOLE, "TS 5H 6D TC 2D", "hit", "bust", "5H 2D", -1000),
        (NO_HOLE, "TS AH 6D TC KD", "yes hit", "bust", "AH KD", 0),
        (NO_HOLE, "TS AH TD 8C", "yes stand", "win", "AH 8C", 500),
        (NO_HOLE, "TS AH TD 5C 5D", "yes stand", "lose", "AH 5C 5D", -1500),
        (RESPLIT, "AS 9H AD TC AH 9C KD 2C", "split split", "win lose win", "9H TC", 1000),
        (RESPLIT, "AS 9H AD TC 9C AH", "split stand", "win lose", "9H TC", 0),
        (RESPLIT, "AS 9H AD TC AH AC AS AD AH AC", "split " * 3, "lose " * 4, "9H TC", -4000),
        (HIT_ACES, "AS 9H AD TC 2C KH 7D", "split hit stand", "win win", "9H TC", 2000),
    ],
)
def test_worked_round(rules, cards, choices, outcomes, dealer, net):
    play = Play(rules, cards, choices)
    assert play.round.phase == "settled" and play.round.cards() == cards.split()
    assert [hand.outcome for hand in play.round.hands] == outcomes.split()
    assert play.round.visible_dealer() == dealer.split()
    assert play.purse.balance == 10_000 + net


def test_with_no_hole_card_there_is_no_peek_and_insurance_waits_for_the_second_card():
    play = Play(NO_HOLE, "TS AH 9D KC", "yes")
    assert play.round.visible_dealer() == ["AH"]
    play.dealer.answer("a", "stand")
    assert play.told() == "stake card card card decision decision card insurance_result result"


@pytest.mark.parametrize(
    ("rules", "second", "options"),
    [
        (RESPLIT, "AH", "stand split"),
        (HIT_ACES, "AH", "hit stand"),
        (HIT_ACES, "9H", "hit stand"),
        (replace(HIT_ACES, resplit_aces=True), "AH", "hit stand split"),
    ],
)
def test_split_ace_never_doubles_or_surrenders(rules, second, options):
    assert Play(rules, f"AS 9H AD TC {second} 2C", "split").options() == options


def test_split_ace_that_could_only_stand_is_not_asked():
    play = Play(RESPLIT, "AS 9H AD TC AH 2C", "split", balance=2000)
    assert play.round.phase == "settled"


@pytest.mark.parametrize("cell", ["H", "Dh", "Rh"])
def test_chart_stands_where_its_hit_is_not_offered(cell):
    chart = {row: [cell] * 10 for row in ROWS}
    assert chart_move(chart, ["AS", "AH"], "9H", ("stand", "split")) == "stand"


def test_server_hits_eleven_or_less_and_then_stands_on_that_hand_alone():
    play = Play(RuleSet(), "2S 9S TH 3D 9D 8C 6C AC", stakes=[TEN, Stake(1, 1000)])
    play.dealer.answer_for("a")
    moves = [(it.move, it.by_server) for it in play.events if hasattr(it, "move")]
    assert moves == [("hit", True), ("hit", True), ("stand", True)]
    assert play.round.prompts["a"].boxes == (1,)


def test_server_that_hits_to_21_makes_no_move_on_the_next_hand():
    play = Play(RuleSet(), "5S 2S TH 6D 2D 8C TC", stakes=[TEN, Stake(1, 1000)])
    play.dealer.answer_for("a")
    assert [hand.total for hand in play.round.hands] == [21, 4]


def test_buy_in_adds_options_to_the_open_prompt_and_keeps_its_id():
    play = Play(RuleSet(), "8S 9H 8D TC", balance=1000)
    before = play.round.prompts["a"]
    play.purse.balance += 1000
    play.dealer.refresh_options("a")
    assert before.options == ("hit", "stand", "surrender")
    assert play.options() == "hit stand double split surrender"
    assert play.round.prompts["a"].id == before.id


@pytest.mark.parametrize(
    ("cards", "pairs", "three_card"),
    [
        ("7H 7H 7H", "perfect", "suited_trips"),
        ("7H 7D 7S", "coloured", "trips"),
        ("7H 7C 2S", "mixed", None),
        ("7H 7H 2H", "perfect", "flush"),
        ("QS TS JS", None, "straight_flush"),
        ("QS TD KH", None, None),
        ("AS 3D 2H", None, "straight"),
        ("AS QD KH", None, "straight"),
        ("AS 2D KH", None, None),
    ],
)
def test_only_the_best_result_counts(cards, pairs, three_card):
    *held, upcard = cards.split()
    assert [best_result(it, held, upcard) for it in ("pairs", "three_card")] == [pairs, three_card]


def test_side_bets_settle_before_the_offers_and_can_pay_for_insurance():
    stake = Stake(0, 1000, {"three_card": 200, "pairs": 100})
    play = Play(RESPLIT, "8S AH 8D 5C", stakes=[stake], balance=1300)
    assert play.told().endswith("card side_result side_result")
    assert (play.purse.balance, play.options()) == (700, "yes no")
    [hand] = play.round.public_hands()
    assert hand.side == {"pairs": SideBet(100, "mixed", 700), "three_card": SideBet(200, None, 0)}
    assert (hand.returned, play.round.staked("a"), play.round.returned("a")) == (0, 1300, 700)


@pytest.mark.parametrize("copies", [[1], [6], [0, 3, 1, 2, 5]])
def test_chances_are_those_of_every_possible_deal(copies):
    shoe = dict(zip(DECK, cycle(copies)))

    def shares(size, result):
        ways = Counter()
        for cards in combinations_with_replacement(DECK, size):
            ways[result(cards)] += prod(comb(shoe[card], cards.count(card)) for card in {*cards})
        return {it: Fraction(count, ways.total()) for it, count in ways.items() if it}

    assert chances("pairs", shoe) == shares(2, lambda it: best_result("pairs", it, ""))
    three = shares(3, lambda it: best_result("three_card", it[:2], it[2]))
    assert chances("three_card", shoe) == three


def test_edges_at_six_decks_are_the_published_ones():
    edges = {name: f"{float(edge):.3%}" for name, edge in house_edges(RESPLIT).items()}
    assert edges == {"pairs": "6.109%", "three_card": "4.621%"}


@pytest.mark.parametrize(
    ("rules", "side", "code"),
    [
        (RuleSet(), {"pairs": 100}, "bad_stake"),
        (RESPLIT, {"lucky": 100}, "bad_stake"),
        *((RESPLIT, {"pairs": amount}, "bad_stake") for amount in (0, -100, 150, 1100)),
        (RESPLIT, {"pairs": 1000, "three_card": 1000}, "insufficient_funds"),
    ],
)
def test_bad_side_bet_refuses_the_whole_bet(rules, side, code):
    assert check_stakes(RESPLIT, [Stake(0, 1000, {"pairs": 1000})], 2900, 500, 1000) == 2000
    with pytest.raises(Refusal) as refusal:
        check_stakes(rules, [Stake(0, 1000, side)], 2900, 500, 1000)
    assert refusal.value.code == code


@pytest.mark.parametrize(("decks", "hands"), list(product([1, 2], [1, 2, 3, 4])))
def test_no_allowed_rule_set_lets_five_greedy_boxes_empty_the_shoe(decks, hands):
    rules = RuleSet(decks=decks, max_split_hands=hands, resplit_aces=True, hit_split_aces=True)
    cards = " ".join(sorted(DECK * decks, key=POINTS.get))
    stakes = [Stake(box, 100) for box in range(5)]
    play = Play(checked_rules(rules, ""), cards, stakes=stakes)
    while prompt := play.round.prompts.get("a"):
        greedy = ("split", "hit", "no_to_all")
        play.dealer.answer("a", next(choice for choice in greedy if choice in prompt.options))
    assert sum(map(POINTS.get, play.round.cards())) <= 30 * len(play.round.hands) + 26 < 340 * decks
    assert len(play.round.hands) <= 10 * decks
