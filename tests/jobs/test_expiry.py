import asyncio
from contextlib import suppress

import pytest
from redis import Redis

from tests.jobs.sweeping import one_pass
from tests.support.operating import (
    LOSS,
    WIN,
    Crash,
    Crashing,
    editing_account,
    editing_table,
    eventually,
    keys,
    log_lines,
    overwrite,
    play_round,
    store_of,
)
from tests.support.wire import Player, at_private_table, at_shared_table
from upcard.formats import pack
from upcard.history.statistics.checkpoints import tally_key
from upcard.identity import attempts
from upcard.identity.account import ACCOUNTS, Visit, visits_key
from upcard.identity.accounts import Accounts
from upcard.identity.charts import CHARTS
from upcard.identity.login_names import LOOKS, SPELLINGS, claim_login
from upcard.jobs import retention
from upcard.jobs.expiry import DAY_SECONDS
from upcard.money.audit import audit
from upcard.money.ledger import finish_retiring, read_ledger
from upcard.runtime import indexes
from upcard.runtime.context import Context
from upcard.settings.model import Settings
from upcard.store import documents
from upcard.store.interface import ABSENT
from upcard.store.scan import tag_of
from upcard.table.member import Transfer
from upcard.table.snapshot import TABLES


@pytest.fixture
def sweep(memory, monkeypatch):
    """One pass, with the default settings, after servers have run for so many more days."""

    async def sweep(days):
        with monkeypatch.context() as patch:
            patch.setattr(memory.store, "now", lambda: memory.disk.now() + days * DAY_SECONDS)
            context = Context(Settings(), memory.store)
            context.clock.trusted_now = memory.store.now
            await one_pass(context)

    return sweep


async def names(walk):
    return {tag_of(key) for key in await keys(walk)}


async def test_only_empty_tables_and_guests_who_never_bought_in_expire(memory, sweep):
    server = await memory.serve()
    with_balance = await at_private_table(server)
    all_in = await at_private_table(server, 500)
    memory.stack(WIN)
    await all_in.bet(500)
    (gone,) = await at_shared_table(server)
    await play_round(memory, gone, LOSS, 500)
    await gone.leave()
    passer_by, registered, onlooker = [await Player(server).hello() for _ in range(3)]
    await onlooker.open()
    await server.kill()

    store = memory.store
    async with editing_account(store, registered.id) as account:
        account.login = "someone"
    for player in (passer_by, gone):
        await overwrite(store, CHARTS.key(player.id), b"chart")
    for player in (with_balance, gone):
        await overwrite(store, tally_key(player.table, player.id), b"tally")
    await attempts.check_allowance(store, "a", attempts.Allowance(b"", False), 10, spend=True)
    lasting = {with_balance.table, all_in.table}
    members = {with_balance.id, all_in.id, gone.id, registered.id}
    logs = await keys(store.log_keys("log:")) + await keys(store.log_keys("visits:"))

    await sweep(days=0.9)
    assert await names(store.document_keys("table:")) == lasting | {gone.table, onlooker.table}
    assert await names(store.document_keys("tally:")) == {with_balance.table}
    assert await keys(store.document_keys(attempts.ATTEMPTS.prefix)) == []

    await sweep(days=6.9)
    assert await names(store.document_keys("table:")) == lasting
    assert await store.index_page(indexes.SHARED, "", 10) == []
    assert await names(store.document_keys("account:")) == members | {passer_by.id, onlooker.id}

    await sweep(days=99)
    assert await names(store.document_keys("account:")) == members
    assert await names(store.document_keys("charts:")) == {gone.id}
    assert await keys(store.log_keys("log:")) + await keys(store.log_keys("visits:")) == logs
    assert {key.partition(":")[0] for key in logs} == {"log", "visits"}

    await sweep(days=10_000)
    assert await keys(store.log_keys("")) == []
    assert await names(store.document_keys("table:")) == lasting
    assert await names(store.document_keys("account:")) == members
    await documents.delete(store, CHARTS.key(gone.id))  # It is no real chart.
    books = await memory.audit()
    assert (books.findings, books.totals.house_result) == ([], 500)


async def test_a_guest_who_is_still_at_a_table_is_kept(memory, sweep):
    server = await memory.serve()
    (host,) = await at_shared_table(server)
    watcher = await Player(server).hello()
    await watcher.join(host.table)
    store = memory.store
    async with editing_account(store, watcher.id) as account:
        account.seen_at = 0
    await sweep(days=0)
    assert await store.load(ACCOUNTS.key(watcher.id))
    await watcher.leave()
    await sweep(days=0)
    assert await store.load(ACCOUNTS.key(watcher.id)) is None


async def test_a_keyed_table_goes_before_its_logs_and_its_id_is_not_used_again(memory, sweep):
    server = await memory.serve()
    player = await Player(server).hello()
    await player.open(key="mine")
    await player.buy_in(500)
    await play_round(memory, player, LOSS, 500)
    await player.leave()
    table = player.table

    store = memory.store
    await sweep(days=0.9)
    assert (await player.open(key="mine"))["table"] == table
    await player.leave()
    await sweep(days=1.1)
    kinds = {key.partition(":")[0] for key in await keys(store.document_keys(""))}
    assert kinds - {"clock", "sweep", "upgraded"} == {"account", "ledger"}
    assert await names(store.log_keys("log:")) == {table}
    assert (await player.open(key="mine"))["table"] != table
    assert (await audit(store)).ok


async def test_claims_that_no_account_agrees_with_are_dropped(memory, sweep):
    store = memory.store
    account, _ = await Accounts(store).create_guest(None, 0)
    for login, player in (("won", account.player), ("lost", account.player), ("gone", "aaaa")):
        assert await claim_login(store, login, player)
    async with editing_account(store, account.player) as account:
        account.login = "won"
    await sweep(days=0)
    for index in (SPELLINGS, LOOKS):
        assert await names(store.document_keys(index.kind.prefix)) == {index.id("won")}


async def test_a_connected_guest_outlives_one_who_came_later_and_went(memory):
    """The sweep may run on either server."""
    quickly = {"guest_days": 4 / DAY_SECONDS, "expiry_sweep_seconds": 0.2}
    server, _ = await memory.serve(**quickly), await memory.serve(**quickly)
    stays, goes = [await Player(server).hello() for _ in range(2)]
    await goes.socket.close()
    store = memory.store

    async def has_gone():
        return await store.load(ACCOUNTS.key(goes.id)) is None

    await eventually(has_gone)
    assert await store.load(ACCOUNTS.key(stays.id))
    await stays.open()


async def test_a_connected_players_last_sighting_follows_a_clock_that_jumps_and_is_set_back(
    memory, monkeypatch
):
    server = await memory.serve()
    player = await Player(server).hello()
    for days in (365, 0):
        monkeypatch.setattr(server.store, "now", lambda it=days: memory.disk.now() + it * 86_400)
        await asyncio.sleep(5)
        account = await documents.get(memory.store, ACCOUNTS, player.id)
        assert account.seen_at == pytest.approx(server.store.now(), abs=10)


async def test_a_full_redis_expires_what_it_can_and_play_goes_on(redis_casino):
    casino = redis_casino
    server = casino.serve("--no-rate-limits")
    left, logged_out = [await at_private_table(server) for _ in range(2)]
    await play_round(casino, left, LOSS, 500)
    await left.leave()
    await logged_out.send("log_out")
    await logged_out.socket.wait_closed()
    async with store_of(casino) as store:
        await overwrite(store, CHARTS.key(logged_out.id), bytes(8_000_000))
        server.kill()
        with Redis.from_url(casino.redis.url) as redis:
            redis.config_set("maxmemory", 6_000_000)
        server = casino.serve(expiry_sweep_seconds=1, empty_table_days=1e-6)
        await eventually(lambda: log_lines(server, "the store is back"))
        await at_private_table(server)

        async def has_gone():
            gone = TABLES.key(left.table), ACCOUNTS.key(logged_out.id)
            return not any([await store.load(key) for key in gone])

        await eventually(has_gone)
        assert (await audit(store)).ok


async def test_a_pass_finishes_what_crashes_left_and_passes_over_what_is_damaged(memory, sweep):
    server = await memory.serve()
    buyer, damaged, *leavers = [await at_private_table(server) for _ in range(5)]
    for leaver in leavers:
        await leaver.leave()
    await server.kill()

    store = memory.store
    async with editing_table(store, buyer.table) as state:
        state.members[buyer.id].transfer = Transfer("open", 700)
    for commits, leaver in zip((0, 2, 1), leavers, strict=True):
        async with editing_table(store, leaver.table) as state:
            state.status = "retired"
        with suppress(Crash):
            await finish_retiring(Crashing(store, commits), [TABLES.key(leaver.table)])
    assert (await read_ledger(store)).receipts
    broken = [TABLES.key(damaged.table), ACCOUNTS.key("aaaa")]
    for key in broken:
        await overwrite(store, key, b"\xc1")

    await sweep(days=2)
    assert (await documents.get(store, TABLES, buyer.table)).members[
        buyer.id
    ].purse.balance == 10_700
    assert await names(store.document_keys("table:")) == {buyer.table, damaged.table}
    ledger = await read_ledger(store)
    assert (ledger.sums.paid_in, ledger.receipts) == (30_000, {})
    assert [(await store.load(key)).body for key in broken] == [b"\xc1"] * 2


@pytest.mark.parametrize(
    ("times", "kept"),
    [
        ([1, 2, 5, 6], [5, 6]),
        ([5, 6], [5, 6]),
        ([1] * 70 + [9], [9]),
        ([1] * 70, []),
        ([None, 1, None, 5], [None, 5]),
        ([1, None], [None]),
    ],
)
async def test_a_log_loses_only_its_old_end(memory, times, kept):
    def entry(time_ms):
        return b"\xc1" if time_ms is None else pack(Visit("table", 1, time_ms))

    store = memory.store
    key = visits_key("a")
    appends = [(key, 3 * place, entry(it)) for place, it in enumerate(times, 1)]
    await store.commit(ACCOUNTS.key("a"), ABSENT, b"", appends)
    await retention.trim(store, key, retention.visit_time, 5)
    assert [body for _, body in await store.read_log(key, limit=100)] == list(map(entry, kept))


async def test_a_pass_lists_a_shared_table_again_that_its_indexes_have_lost(memory, sweep):
    player = await Player(await memory.serve()).hello()
    await player.open(shared=True)
    await player.command("sit", box=0)
    await asyncio.sleep(1)
    before = dict(memory.disk.indexes)
    assert player.table in before[indexes.SHARED] and before[indexes.LOBBY]
    memory.disk.indexes.clear()
    await sweep(days=0)
    assert memory.disk.indexes == before
