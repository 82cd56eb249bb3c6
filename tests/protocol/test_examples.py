"""The programs in docs/clients.md and examples/ run as they are written."""

import re
import subprocess
import sys

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.slow

MANUAL = (ROOT / "docs/clients.md").read_text()


def listing(language):
    return re.search(f"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


def output(*arguments):
    return subprocess.check_output([sys.executable, *arguments], text=True, timeout=120)


def test_the_bot_in_the_manual_plays_in_under_twenty_lines(house):
    bot = listing("python")
    assert len(bot.splitlines()) < 20
    assert bot == (ROOT / "examples/bot.py").read_text()
    for _ in range(10):
        house.stack("TS 9H TD 9C")
    assert output("-c", bot, house.url) == "Credits: 10050.0\n"


def test_the_bot_declines_the_offers_for_several_boxes(house):
    bot = listing("python").replace("[Stake(box=0,", "[Stake(1, 5 * CREDIT), Stake(box=0,")
    for _ in range(10):
        house.stack("AS TS AH KD KH 8C")  # A blackjack and 20, against an ace and 19 in all.
    assert output("-c", bot, house.url) == "Credits: 10125.0\n"


def test_the_autoplay_example_finds_each_shuffle_fair(house):
    *rounds, end = output(ROOT / "examples/autoplay.py", house.url).splitlines()
    assert rounds and all(line.endswith("fair shuffle: True") for line in rounds)
    assert end == f"Stopped by: {'rounds' if len(rounds) == 20 else 'loss_limit'}"
