import json
import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from tests.support import ROOT
from tests.support.casino import upcard
from upcard.cli import main
from upcard.game.rules import RuleSet
from upcard.odds.charts.file import chart_csv, parse_chart
from upcard_protocol.chart import ROWS


def run(*arguments, **env):
    return CliRunner().invoke(main, [*map(str, arguments)], env=env, catch_exceptions=False)


@pytest.fixture
def always_stand(tmp_path):
    path = tmp_path / "stand.csv"
    path.write_text(chart_csv({row: ["S"] * 10 for row in ROWS}))
    return path


@pytest.mark.slow
def test_odds_as_json():
    report = json.loads(run("odds", "american", "--json").stdout)
    assert report["house_edge_percent"] == pytest.approx(0.583, abs=0.005)
    assert 99.415 < report["rtp_percent"] < report["composition_dependent_rtp_percent"] < 99.425
    assert report["rules"]["decks"] == 6
    assert report["dealer"]["bust"] == pytest.approx(0.300007, abs=1e-6)
    assert sum(report["dealer_by_upcard"]["A"].values()) == pytest.approx(1)
    assert report["chart"]["pair A"] == ["P"] * 10


def test_odds_shows_a_coloured_chart_the_dealer_and_both_rtps(tmp_path):
    (tmp_path / "[red].toml").write_text("decks = 6")
    shown = run(
        "odds", tmp_path / "[red].toml", FORCE_COLOR="1", NO_COLOR=None, TERM="xterm"
    ).stdout
    colours = dict(re.findall(r"\x1b\[([\d;]+)m ([HSPDR])[hsp ]\x1b", shown))
    assert sorted(colours.values()) == sorted("HSPDR")
    plain = " ".join(re.sub(r"\x1b\[[\d;]+m", "", shown).split())
    assert plain.startswith("[red] 6 decks, dealer hits soft 17")
    assert "Any 0.140113 0.148245 0.142446 0.190581 0.078607 0.300007" in plain
    assert "Total-dependent 99.4182% 0.5818% Composition-dependent 99.4194% 0.5806%" in plain


def test_odds_writes_a_chart_that_can_be_read_back():
    chart, assumed = parse_chart(run("odds", "american", "--csv").stdout, "", RuleSet())
    assert (chart["hard 11"], assumed) == (["Dh"] * 10, [])


@pytest.mark.slow
def test_odds_gives_each_side_bets_edge():
    bets = json.loads(run("odds", "european", "--json").stdout)["side_bets"]
    edges = {name: round(bet["house_edge_percent"], 3) for name, bet in bets.items()}
    assert edges == {"pairs": 6.109, "three_card": 4.621}
    shown = " ".join(run("odds", "european").stdout.split())
    assert "no hole card" in shown
    assert "mixed 6:1 0.038585 House edge 6.1093%" in shown


@pytest.mark.slow
def test_rule_sets_are_read_from_a_servers_settings(tmp_path):
    config = tmp_path / "upcard.toml"
    sample = (ROOT / "docs/rules.md").read_text().split("```toml\n")[1].split("```")[0]
    config.write_text("port = 9000\n" + sample)
    by_name = run("odds", "Single-Deck", "--config", config, "--json").stdout
    assert json.loads(by_name)["side_bets"]["pairs"]["pays"]["mixed"] == 12
    assert run("odds", config, "--json").stdout == by_name
    assert run("odds", "--json", UPCARD_CONFIG=str(config)).stdout == by_name

    config.write_text(sample + "[rules.american]\ndecks = 1\nmax_split_hands = 1\n")
    assert run("odds", "american", "--config", config).stdout.startswith("american\n1 deck")
    assert "has single-deck, american. Name one" in run("odds", config).stderr
    assert "vegas-strip, single-deck or a" in run("simulate", "two", "--config", config).stderr


def test_what_was_assumed_about_a_chart_is_said_beside_the_output(always_stand):
    always_stand.write_text(always_stand.read_text().replace(",A\n", ",11\n", 1))
    done = run("odds", "european", "--strategy", always_stand, "--json")
    assert json.loads(done.stdout)["assumed"] == ["Upcard 11 is the ace."]
    assert done.stderr == "Assumed: Upcard 11 is the ace.\n"


@pytest.mark.slow
def test_simulate_compares_a_chart_with_its_own_exact_rtp(always_stand, tmp_path):
    options = ["--strategy", always_stand, "--json"]
    plot = tmp_path / "plot.png"
    done = upcard("simulate", "european", "--rounds=20000", "--seed=1", "--plot", plot, *options)
    report = json.loads(done.stdout)
    exact = json.loads(run("odds", "european", *options).stdout)["rtp_percent"]

    low, high = report["interval_percent"]
    assert 80 < low < exact < high < 90
    assert report["exact_rtp_percent"] == pytest.approx(exact)
    assert (report["rounds"], report["exact_inside_interval"]) == (20000, True)
    pairs = report["side_bets"]["pairs"]
    assert (round(pairs["exact_rtp_percent"], 3), pairs["exact_inside_interval"]) == (93.891, True)
    assert (done.returncode, done.stderr) == (0, "")
    assert plot.read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_simulate_says_when_the_exact_rtp_is_outside_the_interval():
    done = upcard("simulate", "american", "--rounds=2", "--seed=0")
    assert "Exact RTP      99.418%, outside the interval" in done.stdout


STOPS = {
    "^C": lambda parent, workers: os.killpg(parent.pid, signal.SIGINT),
    "kill": lambda parent, workers: parent.terminate(),
    "a worker is killed": lambda parent, workers: workers[0].kill(),
}


@pytest.mark.slow
@pytest.mark.parametrize("stop", STOPS)
def test_stopped_simulation_reports_the_rounds_so_far_and_leaves_nothing_running(stop):
    screen, terminal = pty.openpty()
    arguments = ["simulate", "american", "--rounds=1000000000", "--processes=2", "--json"]
    with subprocess.Popen(
        [sys.executable, "-m", "upcard", *arguments],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            shown = b""
            while b"RTP" not in shown:  # The progress bar has figures.
                shown += os.read(screen, 4096)
            workers = [child for child in psutil.Process(process.pid).children() if plays(child)]
            STOPS[stop](process, workers)
            report = json.loads(process.communicate(timeout=120)[0])
        finally:
            process.kill()
    os.write(terminal, b"the end")
    while b"the end" not in shown:
        shown += os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)

    assert (process.returncode, report["interrupted"]) == (130, True)
    assert 0 < report["rounds"] < 1_000_000_000
    assert b"Traceback" not in shown
    assert (b"A worker process was ended" in shown) == (stop == "a worker is killed")
    assert [worker.is_running() for worker in workers] == [False, False]


def plays(process):
    return "--multiprocessing-fork" in process.cmdline()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("odds", "Name a rule set: american, atlantic-city"),
        ("odds american --config missing.toml", "Can't read missing.toml"),
        ("odds vegas", "No rule set is named 'vegas'"),
        ("odds american --json --csv", "Give --json or --csv, not both."),
        ("odds american --strategy missing.csv", "Can't read missing.csv"),
        ("simulate american --rounds 1", "1 is not in the range"),
        ("simulate american --boxes 6", "6 is not in the range"),
        ("simulate american --plot plot.txt", "end the name in .png, .svg, .pdf"),
        ("simulate american --plot missing/plot.png", "there is no folder missing"),
        pytest.param(f"simulate american --plot {'x' * 300}.png", "name too long", id="unwritable"),
    ],
)
def test_bad_argument_is_named(arguments, message):
    result = run(*arguments.split())
    assert result.exit_code != 0
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.slow
def test_output_to_a_full_disk_is_an_error_with_no_traceback():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "upcard", "odds", "american", "--csv"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (1, "Error: No space left on device.\n")
