"""Upcard on the lowest version that pyproject.toml allows of each dependency."""

import fcntl
import hashlib
import json
import sys
import tomllib

import pytest

from tests.support import ROOT
from tests.support.environments import installed, output
from upcard_loadtest.servers.processes import RedisProcess, ServerProcess
from upcard_loadtest.servers.sandbox import cache_folder
from upcard_protocol.autoplay import AutoPlay
from upcard_protocol.client import Client
from upcard_protocol.model import Stake

pytestmark = pytest.mark.timeout(900)  # The first run downloads packages.

# A dependency is used by some module, so this covers those that are added later.
IMPORT_EVERYTHING = """
import importlib, pkgutil
for name in ("upcard", "upcard_protocol", "upcard_loadtest"):
    for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)

from redis.utils import HIREDIS_AVAILABLE
assert HIREDIS_AVAILABLE, "redis-py ignores this hiredis"
"""


def requirements():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project.get("optional-dependencies", {}).values()
    return [*project["dependencies"], *(it for extra in extras for it in extra)]


@pytest.fixture
def python():
    """The environment is kept, since compiling its modules takes most of a first run."""
    key = hashlib.sha256(repr((sys.version, requirements())).encode()).hexdigest()[:12]
    with (cache_folder() / "lowest.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Another checkout would point it at its own source.
        lowest = ["--resolution", "lowest-direct", "-r", "pyproject.toml", "--all-extras"]
        yield installed(cache_folder() / f"lowest-{key}", *lowest, "--editable", ".")


def test_each_dependency_has_a_lower_bound():
    for requirement in requirements():
        assert ">=" in requirement or "==" in requirement


@pytest.mark.slow
async def test_the_lowest_versions_play_on_both_stores(python, tmp_path):
    output(python, "-c", IMPORT_EVERYTHING, cwd=tmp_path)
    plot = tmp_path / "plot.png"
    output(python, "-m", "upcard", "simulate", "american", "--rounds", 1000, "--plot", plot)
    assert plot.read_bytes().startswith(b"\x89PNG")

    chart = None
    with RedisProcess(tmp_path / "redis") as redis:
        for store in (["--data", str(tmp_path / "data")], ["--redis", redis.url]):
            with ServerProcess(tmp_path, *store, python=python) as server:
                assert server.status("/") == 200
                assert output(python, ROOT / "examples/bot.py", server.url).startswith("Credits:")
                chart = await register_and_play(server.url, chart)
                output(python, "-m", "upcard", "audit", *store)
                assert server.terminate() == 0
            logged = [json.loads(it) for it in server.output().splitlines() if it.startswith("{")]
            assert logged and "Traceback" not in server.output()


async def register_and_play(url, chart):
    async with Client(url) as client:
        await client.register("ann", "a long enough password")
        await client.log_in("ann", "a long enough password")
        chart = chart or (await client.strategy("american")).chart
        await client.quick_seat("american")
        await client.buy_in(100_00)
        (seat,) = client.state.view.seats
        auto = AutoPlay(client, chart, [Stake(seat.boxes[0], 1_00)], 1)
        assert await auto.run() == "rounds"
        assert (await client.leave()).account == 10_000_00 + auto.net
    return chart
