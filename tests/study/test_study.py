import doctest
import re
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from tests.support import ROOT
from upcard.odds.advice import basic_strategy
from upcard.simulation.plan import Chunk, Simulation
from upcard.simulation.real import RealEngine
from upcard.study import BadInput, Game, chart_move, odds
from upcard_protocol.shuffle import DECK


@pytest.mark.slow
def test_the_manuals_sessions_run_as_shown():
    result = doctest.testfile(str(ROOT / "docs/study.md"), module_relative=False)
    assert result.attempted > 8 and not result.failed


@pytest.mark.slow
def test_the_example_bot_learns():
    shown = subprocess.check_output(
        [sys.executable, ROOT / "examples/learn.py", "40000"], text=True
    )
    bot, basic = map(float, re.findall(r"returns ([\d.]+)%", shown))
    assert 90 < bot < basic == 99.42  # Playing at random returns under 60%.


def test_game_plays_the_rounds_that_simulate_does():
    game = Game("european", seed="one")
    chart, gain = basic_strategy(game.rules).chart, 0
    for _ in range(2000):
        turn = game.deal()
        while turn:
            turn = game.play(chart_move(chart, turn.cards, turn.upcard, turn.options))
        gain += game.gain
    tally = RealEngine(Simulation(game.rules, chart, 1, "one")).play(Chunk(1, 2000, 2000))
    assert 100 * gain == sum(it * rounds for (_, it), rounds in tally.gains.items())


def test_a_lasting_shoe_deals_each_card_once_until_its_cut():
    game, seen, shuffles = Game(decks=1, penetration=0.5, seed=3), Counter(), 0
    for _ in range(60):
        if seen.total() >= 26:
            seen, shuffles = Counter(), shuffles + 1
        turn = game.deal()
        while turn:
            turn = game.play("stand")
        seen.update([*game.dealer, *game.hands[0].cards])
        assert game.seen == seen and max(seen.values()) == 1
    assert shuffles >= 10


def test_values_use_all_that_has_left_a_lasting_shoe():
    game = Game(decks=1, penetration=0.9, offers=True)
    assert game.deal(["TS", "TH", "TD", "TC"]) and game.play("stand") is None
    game.deal(["5S", "AH", "6D", "9C"])
    assert game.values()["yes"] == pytest.approx((3 * 12 / 45 - 1) / 2)


@pytest.mark.slow
def test_numpys_numbers_and_arrays_are_taken():
    game = Game(decks=np.int64(2), seed=np.int64(7), surrender=np.False_)
    assert (game.rules.decks, game.seed, type(game.seed)) == (2, 7, int)
    turn = game.deal(np.array(["8S", "KH", "7D", "9C"]))
    assert [type(card) for card in turn.cards] == [str, str]
    assert game.play(np.array(turn.options)[1]) is None
    chart = {row: np.array(cells) for row, cells in basic_strategy(game.rules).chart.items()}
    report = odds(chart=chart, removed=np.array(["5H", "5S"]), decks=np.uint8(1))
    assert report.removed == ["5H", "5S"] and type(report.chart["hard 4"][0]) is str


def test_every_copy_in_a_counter_of_cards_is_removed():
    assert odds(removed=Counter({"5H": 2, "5S": 0}), decks=np.array(2)).removed == ["5H", "5H"]


@pytest.mark.slow
def test_effects_of_removal_are_the_published_ones():
    published = [69, 82, 110, 141, 79, 41, -8, -40, -91, -94]
    report = odds(dealer_hits_soft_17=False)
    thousandths = [round(1000 * it) for it in report.effects_of_removal.values()]
    assert thousandths == pytest.approx(published, abs=2)
    without = odds(removed=["5H"], dealer_hits_soft_17=False).composition_dependent_rtp_percent
    gained = without - report.composition_dependent_rtp_percent
    assert gained == pytest.approx(report.effects_of_removal["5"])


@pytest.mark.slow
def test_a_shoe_with_no_fives_keeps_sensible_moves_against_one():
    report = odds("european", removed="5," * 4, decks=1, side_bets={"three_card": False})
    assert report.chart["hard 20"] == ["S"] * 10 and "5" not in report.dealer_by_upcard
    assert report.rtp_percent > 101


def test_offers_are_turns_if_asked_for_and_side_bets_count_in_the_gain():
    game, cards = Game("vegas-strip", offers=True), ["8S", "AH", "8S", "KD"]
    turn = game.deal(cards, side_bets=["pairs"])
    assert (turn.kind, turn.options, game.dealer) == ("insurance", ("yes", "no"), ["AH", None])
    assert game.values()["yes"] == pytest.approx((3 * 96 / 309 - 1) / 2)
    assert game.play("yes") is None
    assert (game.gain, game.dealer, game.values()) == (25, ["AH", "KD"], {})
    assert Game("vegas-strip").deal(cards) is None


def test_stacked_cards_come_out_of_the_shoe():
    game = Game(decks=1, seed=1)
    for _ in range(200):
        game.deal(["2S", "2H", "2D", "2C"])
        game.play("hit")
        assert game.hands[0].cards[2][0] != "2"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda game: game.play("split"), "`split` is not offered. The options are: hit, stand"),
        (lambda game: game.deal(["1S"]), "no '1S' to deal"),
        (lambda game: game.deal(side_bets=["pairs"]), "no side bet 'pairs'"),
        (lambda game: Game(dekcs=1), "unknown key `dekcs`"),
        (lambda game: odds(hole_card=False), "needs a `hole_card`"),
        (lambda game: odds(removed=["5X"]), "No card is named '5X'"),
        (lambda game: odds(removed=["5H"] * 7), "More of 5H are removed than american has"),
        (lambda game: odds(decks=1, removed=DECK[8:]), "could use up the 8 cards that are left"),
        (lambda game: odds(chart={}), "no row for hard 4"),
    ],
)
def test_bad_call_is_named_and_changes_nothing(call, message):
    game = Game()
    turn = game.deal(["TS", "7H", "6D", "TC"])
    with pytest.raises(BadInput, match=message):
        call(game)
    assert (game.turn, game.rounds) == (turn, 1)
    assert (game.play("stand"), game.gain) == (None, -1)


def test_odds_reads_a_chart_from_a_file():
    report = odds("american", ROOT / "tests/data/strategy-american.csv")
    assert round(report.house_edge_percent, 3) == 0.583
