"""Each part runs, very small. No test judges a speed."""

import shutil

import pytest

from tests.support.load_tool import upcard_load
from upcard_loadtest.bench.peers import NoColyseus, start_colyseus
from upcard_loadtest.runtime import CannotRun, allow_sockets

SMALL = ("--players=100", "--rounds=1", "--seconds=0.5", "--json")


def figures_of(*options):
    done = upcard_load("bench", *options, *SMALL)
    assert done.returncode == 0, done.stderr
    parts = done.result["parts"]
    return {name: {it["name"]: it for it in part["figures"]} for name, part in parts.items()}


def test_cpu_is_measured_for_each_contender_and_compared_in_one_run():
    cpu = figures_of()["cpu"]
    ratio = cpu["Upcard / echo"]
    assert ratio["median"] == pytest.approx(cpu["Upcard"]["median"] / cpu["echo"]["median"])
    assert ratio["met"] == (ratio["median"] <= 3)
    assert {"Upcard, five-player table / echo", "Upcard, embedded store / echo"} <= set(cpu)
    assert ("Upcard / Colyseus" in cpu) == bool(shutil.which("node") and shutil.which("npm"))


def test_every_other_part_measures_its_target():
    sizes = ("--played-rounds=100", "--logged-rounds=300", "--soak-minutes=0.02", "--skip=colyseus")
    parts = figures_of("memory", "full-house", "players", "history", "soak", *sizes)
    targets = {
        name: [it["at_most"] for it in part.values() if it["at_most"]]
        for name, part in parts.items()
    }
    assert targets == {
        "memory": [50],
        "full-house": [50, 20],
        "players": [1.2, 1.2],
        "history": [1.2, 1.2],
        "soak": [2],
    }
    assert parts["full-house"]["AOF rewrites so far"]["median"] == 1
    assert "300 logged rounds: server" in parts["history"]


def test_without_node_colyseus_is_skipped_with_the_reason(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(NoColyseus, match="needs `node`"):
        start_colyseus(sandbox=None, reply=None)


def test_more_players_than_open_files_is_refused(monkeypatch):
    monkeypatch.setattr("resource.getrlimit", lambda _: (256, 1024))
    with pytest.raises(CannotRun, match="allows 1,024"):
        allow_sockets(10_000)
