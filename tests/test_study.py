import doctest
import re
import subprocess
import sys

import pytest

from tests.support.casino import ROOT
from upcard.odds.advice import basic_strategy
from upcard.odds.simulation import Simulation
from upcard.study import BadInput, Game, chart_move, odds


def test_the_manuals_sessions_run_as_shown():
    result = doctest.testfile(str(ROOT / "docs/study.md"), module_relative=False)
    assert result.attempted > 8 and not result.failed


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
    assert 100 * gain == Simulation(game.rules, chart, 1, "one").play(range(1, 2001)).gain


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
