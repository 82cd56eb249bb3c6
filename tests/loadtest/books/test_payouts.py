import json

from tests.support import ROOT
from upcard_loadtest.books.payouts import dealer_draws, payout, showdown
from upcard_protocol.model import Rules

LINES = (ROOT / "tests/data/rounds.jsonl").read_text().splitlines()
ROUNDS = [it for it in map(json.loads, LINES) if "hands" in it["expect"]]


def test_outcomes_agree_with_every_worked_round():
    seen = set()
    for round in ROUNDS:
        hands, dealer = round["expect"]["hands"], round["expect"]["dealer"]
        for hand in hands:
            if hand["outcome"] not in ("surrender", "even_money"):
                was_split = sum(other["box"] == hand["box"] for other in hands) > 1
                assert showdown(hand["cards"], was_split, dealer) == hand["outcome"], round["name"]
                seen.add(hand["outcome"])
    assert seen == {"blackjack", "win", "push", "lose", "bust"}


def test_a_blackjack_pays_what_the_rules_say():
    odds = ("3:2", "6:5", "1:1")
    assert [payout("blackjack", 500, Rules(blackjack_pays=it)) for it in odds] == [1250, 1100, 1000]


def test_only_a_soft_seventeen_depends_on_the_rules():
    hits, stands = Rules(dealer_hits_soft_17=True), Rules(dealer_hits_soft_17=False)
    assert dealer_draws(["AS", "6D"], hits)
    assert not dealer_draws(["AS", "6D"], stands)
    assert not dealer_draws(["AS", "6D", "TC"], hits)
    assert not dealer_draws(["3S", "4D", "TC"], hits)
