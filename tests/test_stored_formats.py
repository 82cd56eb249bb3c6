"""Data that a release stored must open, whole, in every later one."""

import asyncio
import hmac
import json
import sqlite3
from collections import Counter
from contextlib import closing
from itertools import groupby

import psycopg
import pytest
from click.testing import CliRunner

from tests.support import pinned
from tests.support.admin import Operator
from tests.support.commands import run_upcard
from tests.support.pinned import CONFIG, DATA
from tests.support.site import site_jwt
from tests.support.wire import Player, refusal
from upcard.cli import main
from upcard.identity.account import ACCOUNTS
from upcard.identity.accounts import player_of_token
from upcard.store.ids import new_id
from upcard.store.interface import Document

SEEN = pinned.SEEN[2]
CASES = SEEN["players"]
AT_TABLES = sorted((it for it in CASES if "table" in CASES[it]), key=lambda it: CASES[it]["table"])
TABLES = [list(cases) for _, cases in groupby(AT_TABLES, lambda it: CASES[it]["table"])]
TIMED = ("countdown", "idle_ms", "seen")


def as_much_of(now, then):
    """What `now` has in the fields of `then`, since later releases may add fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {
            key: it if key in TIMED else as_much_of(now.get(key), it) for key, it in then.items()
        }
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return list(map(as_much_of, now, then))
    return now


def assert_kept(now, then):
    assert as_much_of(now, then) == then


def rounds_in(export):
    rounds = map(json.loads, export.splitlines())
    return {f"{it['table']} {it['round']} {it['player']}": it for it in rounds}


async def sign_in(server, seen):
    return await Player(server, token=seen["token"], client=seen["client"]).hello()


async def resume(server, seen):
    player = await sign_in(server, seen)
    await player.join(seen["table"], resume=True)
    return player


async def stand_to_the_end(player, round):
    while True:
        await player.until(lambda it: it["you"]["prompt"] or it["view"]["round"] > round)
        if player.view["round"] > round:
            return
        await player.answer("stand" if player.prompt["kind"] == "play" else "no")


@pytest.fixture
async def operator():
    return Operator()


@pytest.fixture
async def server(memory, operator):
    pinned.put_in_memory(memory.disk, 2)
    server = await memory.serve(CONFIG, **operator.settings)
    memory.disk.cold_start = 0  # Or each table with no bet would draw a new seed.
    yield server
    assert (await memory.audit()).ok


@pytest.mark.slow
@pytest.mark.parametrize("cases", TABLES, ids=min)
async def test_a_table_of_format_2_is_as_its_players_left_it_and_plays_on(server, cases):
    players = [await resume(server, CASES[case]) for case in cases]
    for case, player in zip(cases, players, strict=True):
        assert_kept(player.state, {key: CASES[case][key] for key in ("view", "you", "info")})
        statistics = await player.ask("get_statistics", "statistics")
        assert_kept(statistics["session"], CASES[case]["statistics"])

    view, info = players[-1].view, CASES[cases[0]]["info"]
    if "early move" in cases:
        players.append(await resume(server, CASES["dropped in a hand"] | {"table": player.table}))
    seats = {it["player"]: it for it in view["seats"]}
    for player in players if view["phase"] == "betting" else ():
        seat = seats.get(player.id, {"boxes": [] if info["shared"] else [0]})
        if seat["boxes"] and not any(map(seat.get, ("stakes", "sealed", "sitting_out"))):
            await player.bet((seat["boxes"][0], 10_00))
    await asyncio.gather(*(stand_to_the_end(it, view["round"]) for it in players))
    assert not players[0].view["last"]["void"]


async def test_the_accounts_of_format_2_are_whole(server, operator):
    for seen in CASES.values():
        if "open_transfer" not in seen:
            assert_kept(await operator.get(f"/players/{seen['player']}"), seen["record"])
    assert_kept(await operator.all("/actions", "actions"), SEEN["actions"])
    assert await operator.found("smith") == [CASES["site user"]["player"]]
    assert (await operator.send("GET", f"/players/{SEEN['erased']}")).status_code == 404
    assert (await refusal(sign_in(server, CASES["banned"]))).code == "banned"


@pytest.mark.slow
async def test_each_way_in_of_format_2_still_works(server):
    ann = await sign_in(server, CASES["login"])
    strategy = await ann.ask("get_strategy", "strategy", rules="american")
    assert strategy["chart"]["hard 12"] == ["S"] * 10

    other = await Player(server).hello()
    assert await refusal(other.ask("register", "account", login="ANN", password="format three"))
    assert await other.ask("log_in", "logged_in", login="ann", password="format two")
    code = SEEN["recovery_code"]
    assert await other.ask(
        "recover", "logged_in", login="ann", code=code, new_password="a new one!"
    )

    robin = await Player(server).connect()
    welcome = await robin.ask("hello", "welcome", jwt=site_jwt("42", exp=2**40))
    assert welcome["player"] == CASES["site user"]["player"]


async def test_a_payment_of_format_2_keeps_its_key(server, operator):
    for it in SEEN["payments"]:
        again = await operator.pay(it["to"], it["amount"], it["key"])
        assert again.status_code == it["status"]
        assert_kept(again.json(), it["answer"])
    cut_short = SEEN["unconfirmed_payment"]
    again = await operator.pay(cut_short["to"], cut_short["amount"], cut_short["key"])
    assert again.json()["account"] == it["answer"]["account"] + cut_short["amount"]


@pytest.mark.parametrize("step", ["before", "after"])
async def test_an_open_transfer_of_format_2_is_finished_once(server, step):
    buying, leaving = (CASES[f"{it} {step} the account"] for it in ("buy-in", "leaving"))
    player = await resume(server, buying | buying["open_transfer"])
    await player.until(lambda it: it["you"]["seq"] > buying["open_transfer"]["seq"])
    assert player.balance == buying["open_transfer"]["balance"] + 33_00
    assert (await player.leave())["account"] == 10_000_00

    player = await sign_in(server, leaving)
    await asyncio.sleep(5)
    account = await player.ask("get_account", "account")
    total = leaving["record"]["account"] + leaving["open_transfer"]["balance"]
    assert (account["account"], account["tables"]) == (total, [])


async def test_the_keys_lobby_and_bars_of_format_2_hold(server):
    keyed = await sign_in(server, CASES["keyed table"])
    assert (await keyed.open(key="a key"))["table"] == CASES["keyed table"]["table"]
    await resume(server, CASES["quick seat"])
    newcomer = await Player(server).hello()
    listed = [it["table"] for it in (await newcomer.ask("get_lobby", "lobby"))["tables"]]
    assert listed[0] == CASES["standing table"]["table"]
    seated = await newcomer.enter("quick_seat", rules="single-deck")
    assert seated["table"] == CASES["quick seat"]["table"]
    barred = await sign_in(server, CASES["barred"])
    assert await refusal(barred.join(CASES["host"]["table"]))


@pytest.mark.slow
async def test_format_1_opens_whole(memory, operator):
    pinned.put_in_memory(memory.disk, 1)
    server = await memory.serve(log_days=100_000, empty_table_days=100_000, **operator.settings)
    await asyncio.sleep(1)
    (ann,) = await operator.found("an")
    assert (await operator.get(f"/players/{ann}"))["login"].lower() == "ann"
    for seen in (pinned.SEEN[1]["shared"], pinned.SEEN[1]["private"]):
        player = await resume(server, seen)
        assert_kept(player.state, {"view": seen["view"], "you": seen["you"]})
        while player.prompt:
            await player.answer("stand" if player.prompt["kind"] == "play" else "no")

    rounds = seen["view"]["round"]
    assert (await player.ask("get_statistics", "statistics"))["session"]["rounds"] == rounds
    assert (await player.ask("get_logs", "logs"))["rounds"][0]["round"] == rounds
    strategy = await player.ask("get_strategy", "strategy", rules="american")
    assert strategy["chart"]["hard 12"][0] == "S"
    assert await player.ask("log_in", "logged_in", login="ann", password="format one")
    assert (await memory.audit()).ok


async def test_a_key_of_format_1_still_opens_its_table(memory):
    pinned.put_in_memory(memory.disk, 1)
    stored, seen = memory.disk.documents, pinned.SEEN[1]["private"]
    account = ACCOUNTS.unpack(stored[ACCOUNTS.key(player_of_token(seen["token"]))].body, "")
    keyed = new_id(16, hmac.digest(account.salt, b"a key", "sha256"))
    table = stored[f"table:{{{seen['table']}}}"]
    body = table.body.replace(seen["table"].encode(), keyed.encode())
    stored[f"table:{{{keyed}}}"] = Document(table.etag, body)

    player = await sign_in(await memory.serve(), seen)
    assert (await player.open(key="a key"))["table"] == keyed
    assert (await player.open(key="another key"))["table"] != keyed


@pytest.mark.parametrize("format", [1, 2])
async def test_a_real_store_is_read_before_and_after_a_server_upgrades_it(each_casino, format):
    casino, store = each_casino, each_casino.store_options
    if casino.redis:
        pinned.put_in_redis(casino.redis.url, format)
    else:
        pinned.put_in_folder(casino.folder / "data", f"format-{format}")
    audit = json.loads(await run_upcard("audit", *store, "--json"))
    before = rounds_in(await run_upcard("logs", *store))
    table = next(iter(before.values()))["table"]
    at_table = {key for key in before if key.startswith(table)}
    assert rounds_in(await run_upcard("logs", *store, "--table", table)).keys() == at_table
    if format == 2:
        assert_kept(audit, SEEN["audit"])
        assert_kept(before, rounds_in((DATA / "format-2.export.jsonl").read_text()))
        assert (
            Counter(it["player"] for it in before.values())[CASES["long session"]["player"]] == 104
        )

    seen = CASES["split side bets"] if format == 2 else pinned.SEEN[1]["private"]
    player = await resume(casino.serve("--config", str(CONFIG)), seen)
    assert_kept(player.state, {"view": seen["view"], "you": seen["you"]})
    await stand_to_the_end(player, seen["view"]["round"])

    export = casino.folder / "all.jsonl"
    export.write_text(await run_upcard("logs", *store))
    after = rounds_in(export.read_text())
    assert len(after) > len(before) > 100
    assert_kept(after, before)
    assert rounds_in(await run_upcard("logs", *store, "--table", table)).keys() >= at_table
    assert f"{len(after)} rounds verified" in await run_upcard("verify", export)
    await run_upcard("audit", *store)


def format_and_log_columns(folder):
    with closing(sqlite3.connect(folder / "upcard.sqlite3")) as file:
        sql = "SELECT user_version, count(*) FROM pragma_user_version, pragma_table_info('logs')"
        return file.execute(sql).fetchone()


def test_a_refused_copy_leaves_both_folders_so_that_their_release_can_write(tmp_path):
    source, target = tmp_path / "source", tmp_path / "target"
    for folder in (source, target):
        pinned.put_in_folder(folder, "format-1")
    result = CliRunner().invoke(main, ["copy", "--data", str(source), "--to", str(target)])
    assert "The target is not empty" in result.output
    assert format_and_log_columns(source) == format_and_log_columns(target) == (1, 3)


async def test_a_folder_of_format_1_is_restored_in_place(tmp_path):
    pinned.put_in_folder(folder := tmp_path / "data", "format-1")
    before = rounds_in(await run_upcard("logs", "--data", folder))
    await run_upcard("restore", "--data", folder)
    assert format_and_log_columns(folder) == (3, 4)
    assert rounds_in(await run_upcard("logs", "--data", folder)).keys() > before.keys()


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
async def test_an_export_of_format_2_verifies(kind):
    assert "137 rounds verified" in await run_upcard("verify", DATA / f"format-2.export.{kind}")


async def test_an_archive_of_format_2_keeps_its_rounds_and_takes_the_rest(casino, archive_url):
    pinned.put_in_folder(casino.folder / "data", "format-2.archive")
    exported = rounds_in((DATA / "format-2.archive.export.jsonl").read_text())
    with psycopg.connect(archive_url, autocommit=True) as database:

        def archived():
            return database.execute("SELECT count(*) FROM upcard.rounds").fetchone()[0]

        database.execute((DATA / "format-2.archive.postgres.sql").read_text())
        assert archived() < len(exported)
        casino.serve("--config", str(CONFIG), "--archive", archive_url)
        async with asyncio.timeout(60):
            while archived() < len(exported):
                await asyncio.sleep(0.05)
    logs = await run_upcard("logs", *casino.store_options, "--archive", archive_url)
    assert_kept(rounds_in(logs), exported)
