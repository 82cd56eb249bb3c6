"""Real servers with an archive: its outage, its backup, and moving its store."""

import json

import pytest

from tests.faults.support import scrape
from tests.jobs.sweeping import one_pass
from tests.store.manual import recipes, shell
from tests.support.archive import sql, until_drained
from tests.support.casino import upcard
from tests.support.operating import WIN, eventually, play_round, settings_of, store_of
from tests.support.wire import at_private_table, refusal
from tests.test_stored_formats import store_format_1
from upcard.history.archive.attach import with_archive
from upcard.history.feed import read_feed
from upcard.runtime.context import Context
from upcard_loadtest.processes import StartFailed, free_port


async def test_play_goes_on_through_an_outage_and_readers_say_so(
    redis_casino, postgres, archive_url
):
    casino, port = redis_casino, free_port()
    server = casino.serve(archive=archive_url, metrics_port=port, log_level="debug")
    player = await at_private_table(server)
    await play_round(casino, player, WIN, 100)
    await eventually(lambda: scrape(port).get("upcard_archived_total") == 1)

    postgres.kill()
    await player.leave()  # Only the archive knows that this visit had a round.
    await player.open()
    await player.buy_in(1000)
    for _ in range(3):
        await play_round(casino, player, WIN, 100)
    down = {"upcard_archive_up": 0, "upcard_archive_backlog": 4}  # Three rounds and a visit.
    await eventually(lambda: down.items() <= scrape(port).items())
    assert server.status("/readyz") == 200
    for query in ("get_logs", "get_statistics"):
        assert (await refusal(player.ask(query, "none"))).code == "unavailable"
    export = casino.run("logs", "--archive", archive_url)
    assert (export.returncode, "The archive is unavailable" in export.stderr) == (1, True)

    postgres.start()
    await eventually(lambda: scrape(port)["upcard_archive_backlog"] == 0)
    assert len((await player.ask("get_logs", "logs"))["rounds"]) == 4
    assert (await player.ask("get_statistics", "statistics"))["session"]["rounds"] == 3
    wrong = casino.run("logs", "--archive", archive_url.replace("upcard:", "nobody:"))
    assert "authentication failed" in wrong.stderr
    assert "rounds can't be archived" in server.output()
    assert postgres.password not in server.output() + export.stderr + wrong.stderr


async def test_format_1_logs_move_and_outlast_a_backup_and_a_copy_until_they_expire(
    redis_casino, archive_url, tmp_path
):
    casino, archive = redis_casino, ("--archive", archive_url)
    store_format_1(casino)
    before = sorted(casino.run("logs").stdout.splitlines())
    server = casino.serve(archive=archive_url, log_days=100_000)
    async with store_of(casino) as store:
        await until_drained(store)
    server.terminate()

    back_up, restore = recipes("The archive")
    shell(back_up, tmp_path, ARCHIVE_URL=archive_url)
    await sql(archive_url, "DROP SCHEMA upcard CASCADE")
    shell(restore, tmp_path, ARCHIVE_URL=archive_url)
    assert "same `archive`" in casino.run("copy", "--to", tmp_path / "copy").stdout
    copy = ("--data", tmp_path / "copy")
    assert sorted(upcard("logs", *copy, *archive).stdout.splitlines()) == before != []

    with pytest.raises(StartFailed, match="forget-archive"):
        casino.serve()
    async with store_of(casino) as store:
        store = await with_archive(store, archive_url)
        ageing = "UPDATE upcard.rounds SET ended_at = now() - (round - 1) * interval '9 years'"
        await sql(archive_url, ageing)
        await one_pass(Context(settings_of(casino), store))
        assert {it.round for it in (await read_feed(store)).rounds} == {1}
        store.archive.database.close()
    assert "forgotten" in casino.run("forget-archive").stdout
    assert casino.run("logs").returncode == 0


async def test_format_1_logs_are_in_the_feed_without_an_archive(each_casino):
    store_format_1(each_casino)
    each_casino.serve(log_days=100_000).kill()
    logged = [json.loads(it) for it in each_casino.run("logs").stdout.splitlines()]
    table = logged[0]["table"]
    async with store_of(each_casino) as store:
        at_table = (await read_feed(store, None, 999, table=table)).rounds
        assert len(at_table) == sum(it["table"] == table for it in logged)
        if not each_casino.redis:
            assert len((await read_feed(store, None, 999)).rounds) == len(logged)
