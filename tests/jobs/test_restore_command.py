"""`upcard restore FILE`, on stores that no server has run on."""

import asyncio
import itertools
import json
import os
import re
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.store.helpers import contents
from tests.store.manual import recipes, shell
from tests.support import ROOT, pinned
from tests.support.archive import drain_all, logs_of, new_database, sql
from tests.support.redis_topologies import Cluster, ask
from upcard.cli import main
from upcard.errors import BadInput
from upcard.history.logs import RoundLogs, open_logs
from upcard.identity import actions
from upcard.identity.host_site.accounts import SiteAccounts
from upcard.jobs.decision_sweep import resend_decisions
from upcard.jobs.decisions import carry_out
from upcard.money.audit import audit
from upcard.runtime.context import Context
from upcard.runtime.tables import Tables
from upcard.settings.model import Settings
from upcard.store.connect import open_store
from upcard.store.redis import peers
from upcard.store.sqlite.store import SqliteStore
from upcard_loadtest.servers.processes import RedisProcess

# How the manual of 0.2.0 put a backup in place.
OLD_EMBEDDED_RECIPE = """
NEW=$(mktemp -d "${DATA%/}.restored.XXXX") &&
cp backup "$NEW/upcard.sqlite3" &&
upcard restore --data "$NEW" &&
{ [ ! -e "$DATA" ] || mv "$DATA" "$(mktemp -d "${DATA%/}.replaced.XXXX")"; } &&
mv "$NEW" "${DATA%/}" &&
upcard audit --data "$DATA"
"""
OLD_REDIS_RECIPE = """
AOF="$REDIS_DIR/appendonlydir" &&
NEW=$(mktemp -d "$AOF.restored.XXXX") &&
cp backup "$NEW/appendonly.aof.1.base.rdb" &&
echo "file appendonly.aof.1.base.rdb seq 1 type b" > "$NEW/appendonly.aof.manifest" &&
{ [ ! -e "$AOF" ] || mv "$AOF" "$(mktemp -d "$AOF.replaced.XXXX")"; } &&
mv "$NEW" "$AOF"
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(peers, "RECONNECT_SECONDS", 0)


@pytest.fixture
def redis(tmp_path):
    with RedisProcess(tmp_path / "redis", "--repl-diskless-sync-delay", "0") as process:
        yield process


def place(where):
    return {"redis" if ":" in where else "data": where}


async def upcard(command, where, *arguments, status=0):
    ((option, value),) = place(where).items()
    result = await asyncio.to_thread(
        CliRunner().invoke,
        main,
        [command, f"--{option}", value, *arguments],
        catch_exceptions=False,
    )
    assert result.exit_code == status, result.output
    return result.output


@asynccontextmanager
async def opened(where, serving=False):
    store = await open_store(Settings(**place(where)), serving=serving)
    try:
        yield store
    finally:
        await store.close()


async def decide(logs, kind, sub, amount=None):
    store = logs.store
    account = await SiteAccounts(Settings(starting_credits=0), store).find_or_create(sub)
    action = actions.new_action(store, kind, None if kind == "erase" else f"About {sub}", account)
    action.amount = amount
    context = Context(Settings(), store, archive=logs.archive)
    assert (await carry_out(logs, Tables(context), action)).outcome == "done"
    await context.background.cancel()


async def pay(where, amount, sub="ada"):
    async with opened(where, serving=True) as store:
        await decide(RoundLogs(store), "deposit", sub, amount)


async def deposited(where):
    async with opened(where) as store:
        books = await audit(store)
    assert books.ok
    return books.totals.deposited


async def all_in(where):
    async with opened(where) as store:
        return await contents(store), store.epoch


def kept_by(output):
    return re.search(r"is kept as (?:the backup )?(\S+)\.\s", output)[1]


async def test_any_backup_goes_into_any_store_and_what_it_replaces_is_kept(redis, tmp_path):
    await pay("data", 1)
    await upcard("backup", "data", "0")
    with Cluster(tmp_path) as cluster:
        for number, where in enumerate((redis.url, cluster.url, "data")):
            await upcard("restore", where, str(number))
            await upcard("backup", where, str(number + 1))
            await pay(where, 20)
            before, _ = await all_in(where)
            output = await upcard("restore", where, str(number))
            assert "applied again: 1 deposit." in output and "The books add up" in output
            assert await deposited(where) == 21
            await upcard("restore", f"kept-{number}", kept_by(output))
            after, _ = await all_in(f"kept-{number}")
            assert after["documents"].items() >= before["documents"].items()
    assert Path("1").read_bytes().startswith(b"REDIS")


@pytest.mark.parametrize("format", [1, 2])
async def test_a_backup_of_each_release_is_restored_from_either_kind_of_file(redis, format):
    with pinned.database(f"format-{format}") as database:
        database.execute("VACUUM INTO 'old.sqlite3'")
    pinned.put_in_redis(redis.url, format)
    ask(redis, "SAVE")
    await upcard("restore", "a", "old.sqlite3")
    await upcard("restore", "b", "redis/dump.rdb")
    await upcard("restore", redis.url, "redis/dump.rdb")
    found = []
    for where in ("a", "b", redis.url):
        async with opened(where) as store:
            books, logs = await audit(store), (await contents(store))["logs"]
        found.append((books.totals, {key: len(entries) for key, entries in logs.items()}))
    assert found == [found[0]] * 3 and found[0][0].balances > 0 == found[0][0].wagers_in_play


async def test_the_recipes_of_the_last_release_still_work(redis, tmp_path):
    for where in ("data", redis.url):
        await pay(where, 1)
        await upcard("backup", where, "backup")
        await pay(where, 20)
        if where == "data":
            output = shell(OLD_EMBEDDED_RECIPE, tmp_path, DATA="data")
        else:
            redis.terminate()
            shell(OLD_REDIS_RECIPE, tmp_path, REDIS_DIR="redis")
            redis.start()
            output = await upcard("restore", where)
        assert "No record survives of anything after 20" in output
        assert await deposited(where) == 1
        Path("backup").unlink()


async def test_a_wrong_file_or_place_changes_nothing(redis):
    await pay("other", 1, "bo")
    await upcard("backup", "other", "another casino's")
    Path("cut").write_bytes(Path("another casino's").read_bytes()[:-1000])
    for where in ("data", redis.url):
        await pay(where, 20)
        before, files = await all_in(where), set(Path().rglob("*.sqlite3"))
        assert "does not exist" in await upcard("restore", where, "missing", status=2)
        assert "cut short" in await upcard("restore", where, "cut", status=1)
        assert "--unrelated" in await upcard("restore", where, "another casino's", status=1)
        assert (await all_in(where), set(Path().rglob("*.sqlite3"))) == (before, files)
    await upcard("restore", "new", "cut", status=1)
    assert not Path("new").exists()
    for where, choice, total in (("data", "apply", 21), (redis.url, "ignore", 1)):
        await upcard("restore", where, "another casino's", "--unrelated", choice)
        assert await deposited(where) == total


async def test_a_damaged_store_is_set_aside_and_its_decisions_are_salvaged(redis):
    for where in ("data", redis.url):
        await pay(where, 1)
        await upcard("backup", where, "backup")
        await pay(where, 20)
        if where == "data":
            damaged = Path("data/upcard.sqlite3").read_bytes()[:-4096]
            Path("data/upcard.sqlite3").write_bytes(damaged)
        else:
            ask(redis, "SADD", "upcard:table:{a}", "a set")
            ask(redis, "RPUSH", "upcard:log:{a}:b:1", "1:sound", "damaged")
        output = await upcard("restore", where, "backup")
        assert where != "data" or Path(kept_by(output)).read_bytes() == damaged
        assert await deposited(where) == 21
        Path("backup").unlink()
    assert not ask(redis, "KEYS", "*{a}*")


class Killed(BaseException):
    pass


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [["backup"], []])
async def test_a_restore_that_stops_at_any_step_is_not_served_and_loses_nothing(
    monkeypatch, arguments
):
    await pay("before", 1)
    await upcard("backup", "before", "backup")
    await pay("before", 20, "bo")
    before, _ = await all_in("before")
    refusals = 0
    for steps in itertools.count():
        where, left = str(shutil.copytree("before", f"data-{steps}")), iter(range(steps))
        with monkeypatch.context() as patch:
            for name in ("commit", "put", "mark_format", "raise_epoch"):
                patch.setattr(SqliteStore, name, dying(getattr(SqliteStore, name), left))
            try:
                await upcard("restore", where, *arguments)
                break
            except Killed:
                pass
        try:
            async with opened(where, serving=True):
                pass
        except BadInput as refusal:
            refusals += "unfinished" in str(refusal)
        else:
            assert await deposited(where) == 21
        await upcard("restore", where, *arguments)
        assert await deposited(where) == 21
        assert (await all_in(where))[0]["documents"].keys() >= before["documents"].keys()
    assert refusals >= (10 if arguments else 1)


def dying(write, left):
    def write_or_die(*arguments):
        if next(left, None) is None:
            raise Killed
        return write(*arguments)

    return write_or_die


async def test_the_archive_gives_a_lost_stores_decisions(open_archived, archive_url):
    async def decide_and_drain(*decisions):
        async with logs_of(archive_url, data="data") as logs:
            await drain_all(logs)
            for decision in decisions:
                await decide(logs, *decision)
            await drain_all(logs)

    await decide_and_drain(("deposit", "ada", 1), ("deposit", "zebedee", 1))
    await upcard("backup", "data", "backup")
    await decide_and_drain(("deposit", "bo", 20), ("ban", "ada"), ("erase", "zebedee"))
    entries = await sql(archive_url, "SELECT entry FROM upcard.decisions")
    assert "About ada" in str(entries) and "zebedee" not in str(entries)
    shutil.rmtree("data")

    wrong_url = archive_url.replace("/test_", "/no_")
    refusal = await upcard("restore", "data", "backup", "--archive", wrong_url, status=1)
    assert "does not exist" in refusal and "--without-archive" in refusal
    assert not Path("data").exists()
    alone = ("--archive", archive_url, "--without-archive")
    assert "were not applied" in await upcard("restore", "data", "backup", *alone)
    assert await deposited("data") == 2
    for arguments in ([], ["backup"]):
        output = await upcard("restore", "data", *arguments, "--archive", archive_url)
        assert "applied again: 1 ban, 1 deposit, 1 erasure." in output
        assert await deposited("data") == 22
        assert "zebedee" not in str(await all_in("data"))


async def test_an_older_folder_that_takes_the_archive_over_undoes_no_decision(
    open_archived, archive_url
):
    await pay("data", 1)
    shutil.copytree("data", "older")
    async with logs_of(archive_url, data="data") as logs:
        await drain_all(logs)
        await decide(logs, "deposit", "ada", 20)
        await decide(logs, "ban", "ada")
        await drain_all(logs)
    for is_first in (True, False):
        output = await upcard("take-over-archive", "older", "--archive", archive_url)
        assert ("applied again: 1 ban, 1 deposit." in output) == is_first
        assert await deposited("older") == 21


async def test_a_backup_from_before_the_archive_gets_its_decisions_too(open_archived, archive_url):
    await pay("data", 1)
    await upcard("backup", "data", "backup")
    async with logs_of(archive_url, data="data") as logs:
        await drain_all(logs)
        await decide(logs, "deposit", "ada", 20)
        await drain_all(logs)
    assert "taken the archive over" in await upcard(
        "restore", "new", "backup", "--archive", archive_url
    )
    assert await deposited("new") == 21


async def test_the_last_releases_archive_is_taken_over_and_gives_its_erasures(archive_url):
    await sql(archive_url, (pinned.DATA / "format-2.archive.postgres.sql").read_text())
    with pinned.database("format-2.archive") as database:
        database.execute("VACUUM INTO 'backup'")
    ((player,), *_) = await sql(archive_url, "SELECT player FROM upcard.rounds")
    await sql(archive_url, "INSERT INTO upcard.erasures VALUES ($1, now())", player)
    Path("upcard.toml").write_text("guest_days = 36_000")
    options = ("--archive", archive_url, "--config", "upcard.toml")
    assert "applied again: 1 erasure." in await upcard("restore", "data", "backup", *options)
    logs = re.findall("^{.*", await upcard("logs", "data", *options), re.MULTILINE)
    assert logs and player not in [json.loads(it)["player"] for it in logs]
    assert f"account:{{{player}}}" not in (await all_in("data"))[0]["documents"]


async def test_the_archives_recipes_keep_grants_and_views_and_the_sweep_fills_the_gap(
    open_archived, archive_url, postgres, tmp_path
):
    back_up, restore = recipes("The archive")
    analyst, logs = f"analyst_{os.getpid()}", await open_archived(data="data")
    await decide(logs, "deposit", "ada", 1)  # From before the archive was linked.
    await drain_all(logs)
    erased = await SiteAccounts(Settings(), logs.store).find("ada")
    await sql(
        archive_url, "INSERT INTO upcard.visits VALUES ($1, 1, now(), 't', 1, '')", erased.player
    )
    await resend_decisions(logs)
    await drain_all(logs)
    grants = re.findall("^GRANT .*", (ROOT / "docs/archive.md").read_text(), re.MULTILINE)
    view = "CREATE VIEW report AS SELECT id, entry FROM upcard.decisions"
    for statement in ("CREATE ROLE analyst", *grants, view):
        await sql(archive_url, statement.replace("analyst", analyst))
    shell(back_up, tmp_path, ARCHIVE_URL=archive_url)
    at_the_dump = await sql(archive_url, "TABLE report")
    assert len(at_the_dump) == 1
    await decide(logs, "erase", "ada")
    await drain_all(logs)

    Path("whole").write_bytes(dump := Path("archive.dump").read_bytes())
    Path("archive.dump").write_bytes(dump[:-5000])
    shell(restore, tmp_path, 1, ARCHIVE_URL=archive_url)
    assert len(await sql(archive_url, "TABLE report")) == 3
    Path("whole").replace("archive.dump")
    shell(restore, tmp_path, ARCHIVE_URL=archive_url)
    assert await sql(archive_url, "TABLE report") == at_the_dump
    may_read = "SELECT has_table_privilege($1, 'upcard.rounds', 'SELECT')"
    assert await sql(archive_url, may_read, analyst) == [(True,)]
    assert await sql(archive_url, may_read.replace("rounds", "decisions"), analyst) == [(False,)]
    await resend_decisions(logs)
    await drain_all(logs)
    assert "About" not in str(report := await sql(archive_url, "TABLE report")) and len(report) == 3
    assert await sql(archive_url, "TABLE upcard.visits") == []

    for statement in (f"DROP OWNED BY {analyst}", f"DROP ROLE {analyst}"):
        await sql(archive_url, statement)
    elsewhere = await new_database(postgres)
    shell(restore, tmp_path, ARCHIVE_URL=elsewhere)
    assert await sql(elsewhere, "SELECT id, entry FROM upcard.decisions") == at_the_dump
    assert not Path("rows.sql").exists()
    async with open_logs(logs.store, elsewhere) as moved:
        await drain_all(moved)
