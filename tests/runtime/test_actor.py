"""What takes a running actor: several processes, restarts and the lobby."""

import asyncio

import pytest

from tests.jobs.sweeping import one_pass
from tests.support.admin import Operator
from tests.support.wire import Player, at_private_table, at_shared_table, refusal
from upcard.store.interface import COLD_SECONDS
from upcard.table.snapshot import TABLES

PUSH = "TS TH 9C TD 9D 9S"


def loads_of(server, monkeypatch):
    loaded, load = [], server.store.load
    monkeypatch.setattr(server.store, "load", lambda key: loaded.append(key) or load(key))
    return loaded


async def watch(server, table):
    watcher = await Player(server).hello()
    await watcher.join(table)
    return watcher


async def test_a_round_across_two_processes_needs_no_load(memory, monkeypatch):
    servers = [await memory.serve(), await memory.serve()]
    ann, bob = await at_shared_table(*servers)
    watcher = await watch(servers[1], ann.table)
    await asyncio.sleep(0.1)
    loads = [loads_of(server, monkeypatch) for server in servers]
    memory.stack(PUSH)
    await asyncio.gather(ann.bet(1000), bob.bet((1, 500)))
    await ann.answer("stand")
    await bob.answer("stand")
    await watcher.until(lambda state: state["view"]["round"] == 2)
    assert TABLES.key(ann.table) not in loads[0] + loads[1]


async def test_a_throttled_state_follows_with_no_load(memory, monkeypatch):
    server = await memory.serve(work_percent_per_address=100, work_percent_per_player=100)
    ann, bob = await at_shared_table(server, server)
    loads = loads_of(server, monkeypatch)
    for _ in range(60):
        await bob.command("reset_statistics")
    await bob.command("sit", box=4)
    await ann.until(lambda state: [1, 4] in [it["boxes"] for it in state["view"]["seats"]])
    assert sum(frame["type"] == "state" for frame in ann.frames) < 45
    assert TABLES.key(ann.table) not in loads


async def test_watchers_are_counted_limited_and_fenced_across_processes(memory):
    one, two = [await memory.serve(watchers_per_table=2) for _ in range(2)]
    [ann] = await at_shared_table(one)
    first, second = await watch(one, ann.table), await watch(two, ann.table)
    await ann.until(lambda state: state["view"]["watchers"] == 2)
    assert (await refusal(watch(two, ann.table))).code == "table_full"
    assert not memory.disk.documents[TABLES.key(ann.table)].body.count(first.id.encode())

    other_tab = await Player(two, token=first.token).hello()
    await other_tab.join(ann.table)
    assert await first.close_code() == 4409
    await two.kill()
    await second.resume(one)
    assert (await second.command("sit", box=3))["view"]["watchers"] == 1
    assert len(memory.disk.logs[TABLES.annex_key(ann.table)]) <= 2
    assert (await memory.audit()).ok


async def test_the_sweep_drops_a_roster_that_a_crash_left_behind(memory):
    server = await memory.serve()
    [ann] = await at_shared_table(server)
    await watch(server, ann.table)
    await asyncio.sleep(1)
    logs, key = memory.disk.logs, TABLES.annex_key(ann.table)
    current = logs[key]
    logs[key] = {1: b"an earlier watcher", **current}
    await one_pass(server.casino.context)
    assert logs[key] == current


@pytest.mark.parametrize("damaged", [False, True])
async def test_a_table_plays_on_without_its_roster(memory, damaged):
    server = await memory.serve()
    [ann] = await at_shared_table(server)
    await watch(server, ann.table)
    await server.kill()
    key = TABLES.annex_key(ann.table)
    rosters = memory.disk.logs.pop(key)
    if damaged:
        memory.disk.logs[key] = dict.fromkeys(rosters, b"damaged")
    await ann.resume(await server.start())
    assert (ann.view["watchers"], ann.balance) == (0, 10_000)
    assert (await watch(server, ann.table)).view["watchers"] == 1


@pytest.mark.parametrize(("stopped_for", "redrawn"), [(5, False), (COLD_SECONDS + 5, True)])
async def test_an_older_store_that_is_put_back_deals_from_no_revealed_seed(
    memory, stopped_for, redrawn
):
    server = await memory.serve()
    player = await at_private_table(server)
    before, bet, backup = player.view, player.next_bet(1000), memory.disk.back_up()
    await server.kill()
    memory.disk.go_back(backup, noticed=False)
    await asyncio.sleep(stopped_for)
    await player.resume(await server.start())
    assert (player.view["commitment"] != before["commitment"]) == redrawn
    if redrawn:
        assert (await refusal(player.submit(bet))).code == "stale"
        assert player.view["redrawn_from"] == before["round"] < player.view["round"]
    else:
        assert player.view == before


async def test_a_snapshot_older_than_its_log_is_started_afresh(memory):
    server = await memory.serve()
    player = await at_private_table(server)
    memory.stack("TS 9H TD 9C")
    await player.bet(1000)
    key = TABLES.key(player.table)
    older = memory.disk.documents[key]
    await player.answer("stand")
    await server.kill()
    memory.disk.documents[key] = older
    await player.resume(await server.start())
    await player.send(**player.next_answer("stand"))
    await player.until(lambda state: state["view"]["round"] > 1000)
    assert (player.view["last"]["server_seed"], player.balance) == ("", 10_000)


@pytest.mark.parametrize("shared", [False, True])
async def test_the_key_of_a_table_that_the_operator_closed_makes_another(memory, shared):
    operator = Operator()
    player = await Player(await memory.serve(**operator.settings)).hello()
    closed = (await player.open(key="k", shared=shared))["table"]
    await operator.do("DELETE", f"/tables/{closed}")
    await player.expect("left")
    opened = (await player.open(key="k", shared=shared))["table"]
    assert closed != opened == (await player.open(key="k", shared=shared))["table"]
    assert (await operator.get(f"/tables/{closed}"))["status"] == "closed"
    assert (await refusal(player.join(closed))).code == "table_closed"


async def test_a_conflict_just_before_a_failover_takes_no_bet_on_the_old_seed(memory, monkeypatch):
    servers = [await memory.serve(), await memory.serve()]
    ann, bob = await at_shared_table(*servers)
    store = servers[0].store
    commit = store.commit

    async def lose_a_race(key, *rest):
        if key != TABLES.key(ann.table):
            return await commit(key, *rest)
        monkeypatch.setattr(store, "commit", commit)
        await bob.command("reset_statistics")  # Its notification brings a snapshot.
        await asyncio.sleep(0.01)
        memory.disk.go_back(memory.disk.back_up())
        return None

    monkeypatch.setattr(store, "commit", lose_a_race)
    promised = ann.state["view"]["commitment"]
    await ann.bet(1000)
    view = ann.state["view"]
    assert view["commitment"] != promised and not any(seat["stakes"] for seat in view["seats"])
