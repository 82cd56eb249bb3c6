"""Data that a release stored must open, whole, in every later one. Never regenerate these files."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from redis import Redis

from tests.support.admin import Operator
from tests.support.casino import upcard
from tests.support.wire import Player

DATA = Path(__file__).parent / "data"


def store_format_1(casino):
    (casino.folder / "data").mkdir()
    with closing(sqlite3.connect(casino.folder / "data/upcard.sqlite3")) as database:
        database.executescript((DATA / "format-1.sql").read_text())
        if casino.redis is None:
            return
        with Redis.from_url(casino.redis.url) as redis:
            redis.set("upcard:format", 1)
            for key, etag, body in database.execute("SELECT * FROM documents"):
                redis.set(f"upcard:{key}", etag + body)
            for key, position, entry in database.execute("SELECT * FROM logs ORDER BY 1, 2"):
                redis.xadd(f"upcard:{key}", {"e": entry}, f"{position}-0")
            for key, member in database.execute("SELECT * FROM indexes"):
                redis.zadd(f"upcard:{key}", {member: 0})


def contains(now, then):
    """Later releases may add fields."""
    if isinstance(then, dict):
        return all(contains(now[key], value) for key, value in then.items() if key != "countdown")
    if isinstance(then, list):
        return len(now) == len(then) and all(map(contains, now, then))
    return now == then


async def test_format_1_opens_whole(each_casino, tmp_path):
    store_format_1(each_casino)
    assert each_casino.run("audit").returncode == 0
    operator = Operator()
    server = each_casino.serve(log_days=100_000, empty_table_days=100_000, **operator.settings)
    (ann,) = await operator.found("an")
    assert (await operator.get(f"/players/{ann}"))["login"].lower() == "ann"
    saved = json.loads((DATA / "format-1.json").read_text())

    for seen in (saved["shared"], saved["private"]):
        player = await Player(server, token=seen["token"], client=seen["client"]).hello()
        await player.join(seen["table"], resume=True)
        assert contains(player.state, {"view": seen["view"], "you": seen["you"]})
        while player.prompt:
            await player.answer("stand" if player.prompt["kind"] == "play" else "no")

    rounds = saved["private"]["view"]["round"]
    assert (await player.ask("get_statistics", "statistics"))["session"]["rounds"] == rounds
    strategy = await player.ask("get_strategy", "strategy", rules="american")
    assert strategy["chart"]["hard 12"][0] == "S"
    assert await player.ask("log_in", "logged_in", login="ann", password="format one")
    export = tmp_path / "ann.jsonl"
    export.write_text(each_casino.run("logs", "--player", "ann").stdout)
    assert f"{rounds + 1} rounds verified" in upcard("verify", export).stdout
    assert each_casino.run("audit").returncode == 0
