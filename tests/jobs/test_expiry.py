import asyncio
from contextlib import suppress

import pytest

from tests.support.operating import (
    LOSS,
    STARTING,
    WIN,
    Crash,
    Crashing,
    clean_audit,
    editing_account,
    editing_table,
    keys,
    overwrite,
    play_round,
    settings_of,
    store_of,
)
from tests.support.wire import Player, at_private_table, at_shared_table
from upcard.accounts import attempts
from upcard.accounts.account import Visit, account_key, visits_key
from upcard.accounts.audit import audit
from upcard.accounts.charts import charts_key
from upcard.accounts.ledger import read_ledger, retire
from upcard.formats import pack
from upcard.history.statistics import tally_key
from upcard.jobs import retention
from upcard.jobs.expiry import DAY_SECONDS, sweep_expired
from upcard.jobs.lease import SweepLease
from upcard.runtime import indexes
from upcard.runtime.context import Context
from upcard.runtime.tables import Tables
from upcard.store import documents
from upcard.store.connect import open_store
from upcard.store.interface import ABSENT
from upcard.store.scan import tag_of
from upcard.table.member import Transfer
from upcard.table.snapshot import TABLES


@pytest.fixture
def sweep(monkeypatch):
    """One pass, with the default settings, so many days from now."""

    async def sweep(casino, store, days):
        context = Context(settings_of(casino), store)
        done = asyncio.Event()

        async def one_pass(lease):
            await sweep_expired(context, Tables(context), lease)
            done.set()
            await asyncio.Future()

        with monkeypatch.context() as patch:
            now = store.now
            patch.setattr(store, "now", lambda: now() + days * DAY_SECONDS)
            context.background.spawn(context.health.watch())
            context.background.spawn(SweepLease(context, "expiry", 0.01).keep(one_pass))
            await done.wait()
            await context.background.cancel()

    return sweep


async def names(walk):
    return {tag_of(key) for key in await keys(walk)}


async def test_only_empty_tables_and_guests_who_never_bought_in_expire(each_casino, sweep):
    casino = each_casino
    server = casino.serve()
    with_balance = await at_private_table(server)
    all_in = await at_private_table(server, 500)
    casino.stack(WIN)
    await all_in.bet(500)
    (gone,) = await at_shared_table(server)
    await play_round(casino, gone, LOSS, 500)
    await gone.leave()
    passer_by, registered, onlooker = [await Player(server).hello() for _ in range(3)]
    await onlooker.open()
    server.kill()

    async with store_of(casino) as store:
        async with editing_account(store, registered.id) as account:
            account.login = "someone"
        for player in (passer_by, gone):
            await overwrite(store, charts_key(player.id), b"chart")
        for player in (with_balance, gone):
            await overwrite(store, tally_key(player.table, player.id), b"tally")
        await attempts.check_allowance(store, "a", attempts.Allowance(b"", False), 10, spend=True)
        lasting = {with_balance.table, all_in.table}
        members = {with_balance.id, all_in.id, gone.id, registered.id}
        logs = await keys(store.log_keys(""))

        await sweep(casino, store, days=0.9)
        assert await names(store.document_keys("table:")) == lasting | {gone.table, onlooker.table}
        assert await names(store.document_keys("tally:")) == {with_balance.table}
        assert await keys(store.document_keys(attempts.PREFIX)) == []

        await sweep(casino, store, days=6.9)
        assert await names(store.document_keys("table:")) == lasting
        assert await store.index_page(indexes.SHARED, "", 10) == []
        assert await names(store.document_keys("account:")) == members | {passer_by.id, onlooker.id}

        await sweep(casino, store, days=99)
        assert await names(store.document_keys("account:")) == members
        assert await names(store.document_keys("charts:")) == {gone.id}
        assert await keys(store.log_keys("")) == logs
        assert {key.partition(":")[0] for key in logs} == {"log", "visits"}

        await sweep(casino, store, days=10_000)
        assert await keys(store.log_keys("")) == []
        assert await names(store.document_keys("table:")) == lasting
        assert await names(store.document_keys("account:")) == members
    assert (await clean_audit(casino))["totals"]["house_result"] == 500


async def test_a_guest_who_is_still_at_a_table_is_kept(casino, sweep):
    server = casino.serve()
    (host,) = await at_shared_table(server)
    watcher = await Player(server).hello()
    await watcher.join(host.table)
    async with store_of(casino) as store:
        async with editing_account(store, watcher.id) as account:
            account.seen_at = 0
        await sweep(casino, store, days=0)
        assert await store.load(account_key(watcher.id))
        await watcher.leave()
        await sweep(casino, store, days=0)
        assert await store.load(account_key(watcher.id)) is None


async def test_a_keyed_table_outlives_its_logs_and_then_starts_afresh(casino, sweep):
    server = casino.serve()
    player = await Player(server).hello()
    await player.open(key="mine")
    await player.buy_in(500)
    await play_round(casino, player, LOSS, 500)
    table = player.table
    server.kill()

    async with store_of(casino) as store:
        await sweep(casino, store, days=99)
        assert (await documents.get(store, TABLES, table)).round == 2
        await sweep(casino, store, days=101)
        assert await documents.get(store, TABLES, table) is None
        assert (await audit(store)).findings == []

    server.start()
    await player.hello()
    player.state = None
    assert (await player.open(key="mine"))["table"] == table
    await player.buy_in(500)
    await player.bet(500)  # The stacked shoe knows a round by its table and number.
    await player.answer("stand")
    assert (await player.leave())["account"] == STARTING - 1000
    await clean_audit(casino)


async def test_a_pass_finishes_what_crashes_left_and_passes_over_what_is_damaged(casino, sweep):
    server = casino.serve()
    buyer, damaged, *leavers = [await at_private_table(server) for _ in range(5)]
    for leaver in leavers:
        await leaver.leave()
    server.kill()

    async with store_of(casino) as store:
        async with editing_table(store, buyer.table) as state:
            state.members[buyer.id].transfer = Transfer("open", 700)
        for commits, leaver in enumerate(leavers, 1):
            async with editing_table(store, leaver.table) as state:
                state.status = "closed"
            with suppress(Crash):
                await retire(Crashing(store, commits), leaver.table)
        assert len((await read_ledger(store)).receipts) == 2
        broken = [TABLES.key(damaged.table), account_key("aaaa"), "sweep:{expiry}"]
        for key in broken:
            await overwrite(store, key, b"\xc1")

        await sweep(casino, store, days=2)
        assert (await documents.get(store, TABLES, buyer.table)).members[
            buyer.id
        ].purse.balance == 10_700
        assert await names(store.document_keys("table:")) == {buyer.table, damaged.table}
        ledger = await read_ledger(store)
        assert (ledger.paid_in, ledger.receipts) == (30_000, {})
        assert [(await store.load(key)).body for key in broken[:2]] == [b"\xc1"] * 2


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
async def test_a_log_loses_only_its_old_end(casino, times, kept):
    def entry(time_ms):
        return b"\xc1" if time_ms is None else pack(Visit("table", 1, time_ms))

    store = await open_store(settings_of(casino), serving=True)
    key = visits_key("a")
    appends = [(key, 3 * place, entry(it)) for place, it in enumerate(times, 1)]
    await store.commit(account_key("a"), ABSENT, b"", appends)
    assert await retention.trim(store, key, retention.visit_time, 5) == bool(kept)
    assert [body for _, body in await store.read_log(key, limit=100)] == list(map(entry, kept))
    await store.close()
