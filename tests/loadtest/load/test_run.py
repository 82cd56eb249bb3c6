import asyncio
import re
import socket
from functools import partial

import pytest
from click.testing import CliRunner

from tests.support import ROOT
from tests.support.load_tool import upcard_load
from upcard_loadtest.bots.bot import PlayPeriod
from upcard_loadtest.bots.game import find_game
from upcard_loadtest.bots.pace import Pace
from upcard_loadtest.bots.pool import BotPool
from upcard_loadtest.cli.run import command
from upcard_loadtest.load.plan import Plan
from upcard_loadtest.load.report import render
from upcard_loadtest.results.counts import Results
from upcard_loadtest.runtime import CannotRun
from upcard_protocol.client import Client

ROUNDS_EACH = """
async def scenario(bot):
    for _ in range({}):
        await bot.play_round()
"""


def run(server, *options):
    return upcard_load("run", "--url", server.url, *options)


def script(folder, text):
    (folder / "scenario.py").write_text(text)
    return "--script", folder / "scenario.py", "--seconds", 120


def test_players_in_two_processes_share_tables_through_dropped_connections(server, tmp_path):
    options = ("--players=6", "--shared", "--boxes=2", "--processes=2", "--drops=0.1", "--json")
    scenario = script(tmp_path, ROUNDS_EACH.format(6))
    done = run(server, *options, "--ramp-up=0.2", "--html", tmp_path / "report.html", *scenario)
    result = done.result
    assert (done.returncode, result["violations"], result["stopped"]) == (0, 0, {})
    assert result["players_who_played"] == 6
    assert result["actions"] > result["rounds"] > 6
    assert result["closes"]["1006"] > 0
    assert "players online" in done.stderr
    page = (tmp_path / "report.html").read_text()
    assert page.count("<svg") == 3
    assert f"{result['actions']} in " in page
    assert not re.search(r"<script|<link|src=|href=\"[^#]", page)


def test_tournaments_are_played_to_their_ends_through_dropped_connections(server, tmp_path):
    options = ("--players=3", "--tournament=5", "--drops=0.05", "--json")
    result = run(server, *options, *script(tmp_path, ROUNDS_EACH.format(1))).result
    assert (result["violation_examples"], result["stopped"]) == ([], {})
    assert (result["rounds"] > 3, result["tournaments"]) == (True, 1)


async def test_entered_bots_play_someones_tournament_to_its_end(server):
    async with Client(server.url) as organiser:
        made = await organiser.create_tournament(
            title="Cup", rules="atlantic-city", rounds=5, max_entrants=7
        )
        enter = partial(asyncio.to_thread, run, server, "--enter", made.code.lower())
        assert "has room for 7 more" in (await enter("--players=8")).stderr
        playing = asyncio.create_task(enter("--players=7", "--drops=0.05", "--json"))
        await organiser.until_tournament(lambda it: it.entrants == 7)
        await organiser.run_tournament(made.code, "start")
        result = (await playing).result
        assert (result["violation_examples"], result["stopped"], result["tournaments"]) == (
            [],
            {},
            1,
        )
        standings = (await organiser.standings(made.code)).standings
        assert {it.name for it in standings} == {f"Bot {it}" for it in range(1, 8)}
        assert "its phase is finished" in (await enter("--players=1")).stderr


def test_the_scenario_in_the_docs_plays_its_rounds(server, tmp_path):
    manual = (ROOT / "docs/load-testing.md").read_text()
    scenario = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    result = run(server, "--players=3", "--json", *script(tmp_path, scenario)).result
    assert (result["rounds"], result["violations"], result["errors"]) == (30, 0, {})


def test_a_server_that_stacks_the_shoe_is_a_violation_and_a_failure(load_casino, server):
    load_casino.stack("AS AS AS AS")
    done = run(server, "--players=1", "--seconds=120", "--json")
    assert (done.returncode, done.result["violations"]) == (1, 1)
    assert "shuffle" in done.result["violation_examples"][0]


@pytest.mark.slow
@pytest.mark.timing
def test_rate_limits_are_reported(casino):
    server = casino.serve(connections_per_address=1)
    done = run(server, "--players=2", "--seconds=2")
    assert done.returncode == 0
    assert "Too many people" in done.stdout
    assert "connections_per_address" in server.output()


def test_a_fault_in_a_scenario_is_named_with_its_line(server, tmp_path):
    done = run(
        server, *script(tmp_path, "async def scenario(bot):\n    bot.fly()\n"), "--players=1"
    )
    assert done.returncode == 1
    assert "scenario.py, line 2: AttributeError" in done.stderr


@pytest.mark.timing
async def test_every_action_that_fell_due_during_a_stall_counts_its_wait(server):
    phase = PlayPeriod(Pace(interval=0.02))

    async def stall_once(bot):
        await bot.act()
        server.pause()
        asyncio.get_running_loop().call_later(1, server.resume)
        for _ in range(20):
            await bot.act()

    pool = BotPool(await find_game(server.url)).add([0])
    async with pool, pool.playing(phase, stall_once) as tasks:
        await asyncio.wait(tasks)
    # Counted from sending, only one of them would be slow.
    assert phase.results.latency().milliseconds(10) > 500


async def test_a_bot_whose_box_was_freed_sits_down_again(memory):
    game = await find_game((await memory.serve(missed_rounds=1)).url)
    async with BotPool(game).add(range(2), shared=True) as pool:
        player, dawdler = pool.bots
        await dawdler.sit_down()
        await player.play_round()
        await dawdler.client.until(lambda state: state.you.freed_boxes)
        await dawdler.play_round()
    assert (dawdler.failed, dawdler.client.books.rounds) == (False, 1)


async def test_a_servers_words_stay_text_in_the_report(server):
    plan = Plan(await find_game(server.url), 1, 1, False, 0, None, 0, 0, 1, None)
    results = Results(errors={"<img>": 1})
    result = dict.fromkeys(("players", "players_who_played", "seconds", "actions_per_second"), 1)
    result |= results.summary() | {"rate_limits": ["<img>"], "bottleneck": None}
    assert "<img" not in render(plan, result, results)


async def test_a_game_that_the_server_does_not_offer_is_refused(server):
    with pytest.raises(CannotRun, match="It has: american, atlantic-city"):
        await find_game(server.url, "baccarat")
    with pytest.raises(CannotRun, match="at most 1 of the boxes"):
        await find_game(server.url, "atlantic-city", boxes=2)


async def test_a_server_that_is_not_there_is_named(monkeypatch):
    monkeypatch.setattr("upcard_loadtest.bots.game.CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(CannotRun, match="Could not reach"):
            await find_game(f"ws://127.0.0.1:{deaf.getsockname()[1]}/ws")
    with pytest.raises(CannotRun, match="not a WebSocket URL"):
        await find_game("no url")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--players 0", "--players"),
        ("--seconds nan", "not a number"),
        ("--drops 2", "--drops"),
        ("--rate 10 --think 1", "not both"),
        ("--seconds 1 --ramp-up 2", "longer than --seconds"),
        ("--tournament 5 --players 6", "alone"),
        ("--tournament 5 --boxes 2", "one box"),
        ("--enter ABCDEF --seconds 5", "leave out --seconds"),
        ("--html no/such/folder/report.html", "not a folder"),
    ],
)
def test_bad_options_are_refused_before_connecting(options, cause):
    done = CliRunner().invoke(command, ["--url", "unused", *options.split()])
    assert done.exit_code == 2
    assert cause in done.stderr
