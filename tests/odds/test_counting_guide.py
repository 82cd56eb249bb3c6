"""The page's counting arithmetic, from the guide that it is sent, against the simulator's."""

import json
import random
import subprocess
from itertools import combinations_with_replacement

import msgspec
import pytest

from tests.support import ROOT
from tests.support.wire import Player
from upcard.odds.counting import STANDARD_INDICES, STANDARD_SPREAD, running_count, true_count
from upcard_protocol.chart import COLUMNS, chart_move
from upcard_protocol.shuffle import DECK

ON_THE_PAGE = """
import { readFileSync } from "node:fs";
const source = readFileSync("server/upcard/web/trainer/counting/count.js", "utf8")
    .replaceAll('"/client/', `"file://${process.cwd()}/protocol/upcard_protocol/js/`);
const page = await import(`data:text/javascript,${encodeURIComponent(source)}`);
const { guide, positions, counts, shoes } = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify({
    moves: positions.map((it) => counts.map((count) => page.indexPlay(guide, it, count)?.move)),
    units: counts.map((count) => page.unitsAt(guide.spread, count)),
    shoes: shoes.map(([left, seen]) => page.shoeCount(guide, left, seen))
        .map((it) => [it.running, page.trueCounts(it)[0]]),
}));
"""
COUNTS = range(-4, 8)


def positions():
    for ranks in combinations_with_replacement(COLUMNS, 2):
        split = ["split"] * (ranks[0] == ranks[1])
        for more in ([], ["double", *split], ["double", "surrender", *split]):
            for upcard in COLUMNS:
                cards = [f"{rank}S" for rank in ranks]
                if set(ranks) != {"T", "A"}:
                    yield {
                        "cards": cards,
                        "upcard": f"{upcard}H",
                        "options": ["hit", "stand", *more],
                    }


@pytest.mark.slow
async def test_the_page_counts_bets_and_plays_as_the_simulator_does(memory):
    player = await Player(await memory.serve()).hello()
    assert "counting" not in await player.ask("get_strategy", "strategy", rules="american")
    strategy = await player.ask("get_strategy", "strategy", rules="casino-shoe")
    shoe = random.Random(1).sample(DECK * 6, 312)
    depths = range(0, 240, 7)
    shoes = [("".join(str(shoe[at:].count(it)) for it in DECK), shoe[at : at + 5]) for at in depths]
    asked = {"guide": strategy["counting"], "positions": [*positions()], "counts": [*COUNTS]}
    command = ["node", "--input-type=module", "-e", ON_THE_PAGE]
    sent = msgspec.json.encode(asked | {"shoes": shoes})
    page = json.loads(subprocess.check_output(command, input=sent, cwd=ROOT))

    charts = [STANDARD_INDICES.chart_at(strategy["basic"], count) for count in COUNTS]
    for position, moves in zip(positions(), page["moves"], strict=True):
        due = [chart_move(chart, *position.values()) for chart in charts]
        assert moves == (due if len(set(due)) > 1 else [None] * len(due)), position
    assert page["units"] == [STANDARD_SPREAD.units(count) for count in COUNTS]
    for at, counts in zip(depths, page["shoes"], strict=True):
        running = running_count(shoe[: at + 5])
        assert counts == [running, true_count(running, 312 - at - 5)]
