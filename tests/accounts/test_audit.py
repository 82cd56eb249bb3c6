import asyncio
import itertools
import json
import shutil
from contextlib import suppress
from types import SimpleNamespace

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.casino import Casino, upcard
from tests.support.operating import (
    LOSS,
    STARTING,
    WIN,
    Crash,
    Crashing,
    clean_audit,
    editing_account,
    editing_table,
    overwrite,
    play_round,
    store_of,
)
from tests.support.wire import Player, Refused, at_private_table, at_shared_table
from upcard.accounts.account import account_key
from upcard.accounts.audit import audit
from upcard.accounts.ledger import LEDGER_KEY, Ledger, finish_retiring, read_ledger, retire
from upcard.formats import pack
from upcard.table.snapshot import TABLES


async def set_scene(casino):
    """Ann is mid-hand after a win. Bob lost and left. Cy's bet waits for Di at a shared table."""
    server = casino.serve(bet_seconds=1000)
    ann = await at_private_table(server, 10_000)
    await play_round(casino, ann, WIN, 500)
    casino.stack(WIN)
    await ann.bet(300)
    bob = await at_private_table(server, 20_000)
    await play_round(casino, bob, LOSS, 2000)
    await bob.leave()
    cy, _ = await at_shared_table(server, server, balance=5000)
    await cy.bet(100)
    server.kill()
    return SimpleNamespace(
        ann=ann.id, bob=bob.id, cy=cy.id, private=ann.table, empty=bob.table, shared=cy.table
    )


TOTALS = {
    "accounts": 4 * STARTING - 10_000 - 2000 - 2 * 5000,
    "balances": 10_200 + 4900 + 5000,
    "wagers_in_play": 300 + 100,
    "transfers_under_way": 0,
    "issued": 4 * STARTING,
    "house_result": 2000 - 500,
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with Casino(tmp_path_factory.mktemp("scene")) as casino:
        return casino.folder / "data", asyncio.run(set_scene(casino))


@pytest.fixture
def scene(casino, original):
    shutil.copytree(original[0], casino.folder / "data")
    return original[1]


@pytest.fixture
async def store(casino, scene):
    async with store_of(casino) as store:
        yield store


async def blamed(store):
    return {finding.documents for finding in (await audit(store)).findings}


async def test_the_totals_are_those_of_the_play(each_casino):
    await set_scene(each_casino)
    report = await clean_audit(each_casino)
    assert report["totals"] == TOTALS
    assert (report["ok"], report["accounts"], report["tables"], report["moved"]) == (True, 4, 3, 0)


async def test_a_finding_is_printed_with_its_document_and_fails_the_command(casino, scene, store):
    assert casino.run("audit").stdout.endswith("The books add up.\n")
    async with editing_account(store, scene.bob) as account:
        account.credits += 1
    result = casino.run("audit")
    assert result.returncode == 1
    assert (
        f"account:{{{scene.bob}}}: It holds 9,980.01, but its totals make 9,980.00."
        in result.stdout
    )
    result = casino.run("audit", "--json")
    assert (result.returncode, json.loads(result.stdout)["ok"]) == (1, False)


def test_a_folder_with_no_store_is_not_called_clean(tmp_path):
    result = upcard("audit", "--data", tmp_path)
    assert result.returncode == 1
    assert "holds no Upcard store" in result.stderr


@pytest.mark.parametrize("field", ["credits", "issued", "sent", "received"])
async def test_a_changed_figure_in_an_account_is_found(store, scene, field):
    async with editing_account(store, scene.ann) as account:
        setattr(account, field, getattr(account, field) + 1)
    assert (account_key(scene.ann),) in await blamed(store)


@pytest.mark.parametrize("field", ["paid_in", "paid_out", "staked", "returned"])
async def test_a_changed_total_at_a_table_is_found(store, scene, field):
    async with editing_table(store, scene.empty) as state:
        setattr(state, field, getattr(state, field) + 1)
    assert (TABLES.key(scene.empty),) in await blamed(store)


async def test_a_changed_balance_is_found(store, scene):
    async with editing_table(store, scene.private) as state:
        state.members[scene.ann].purse.balance -= 1
    assert await blamed(store) == {(TABLES.key(scene.private),)}


async def test_a_changed_wager_is_found(store, scene):
    async with editing_table(store, scene.private) as state:
        state.deal.round.hands[0].amount += 100
    async with editing_table(store, scene.shared) as state:
        state.members[scene.cy].bet = None
    assert await blamed(store) == {(TABLES.key(scene.private),), (TABLES.key(scene.shared),)}


async def test_an_overdraft_is_found_even_where_the_sums_agree(store, scene):
    async with editing_account(store, scene.ann) as account:
        account.credits -= STARTING
        account.issued -= STARTING
    async with editing_table(store, scene.shared) as state:
        cy, di = state.members.values()
        cy.purse.balance -= 5000
        di.purse.balance += 5000
    problems = [finding.problem for finding in (await audit(store)).findings]
    assert problems == [
        "`credits` is negative: -100.00.",
        f"Player {scene.cy}: `balance` is negative: -1.00.",
    ]


async def test_a_buy_in_that_the_account_never_paid_is_found(store, scene):
    async with editing_table(store, scene.private) as state:
        state.paid_in += 100
        state.members[scene.ann].purse.balance += 100
        state.members[scene.ann].bought_in += 100
    assert await blamed(store) == {(account_key(scene.ann), TABLES.key(scene.private)), ()}


async def test_a_balance_that_came_back_twice_is_found(store, scene):
    async with editing_account(store, scene.bob) as account:
        account.credits += 1
        account.received += 1
    (finding,) = (await audit(store)).findings
    assert "180.01 by the accounts, but 180.00 by the tables" in finding.problem


async def test_a_lost_table_is_found(store, scene):
    await overwrite(store, TABLES.key(scene.private), None)
    assert await blamed(store) == {(account_key(scene.ann), TABLES.key(scene.private)), ()}


async def test_a_lost_account_is_found(store, scene):
    await overwrite(store, account_key(scene.cy), None)
    assert await blamed(store) == {(account_key(scene.cy), TABLES.key(scene.shared)), ()}


async def test_a_table_deleted_without_the_ledger_is_found(store, scene):
    await overwrite(store, TABLES.key(scene.empty), None)
    assert await blamed(store) == {()}


async def test_a_copied_document_is_found(store, scene):
    for key_of, name in ((account_key, scene.bob), (TABLES.key, scene.empty)):
        await overwrite(store, key_of("copy"), (await store.load(key_of(name))).body)
    assert await blamed(store) == {(account_key("copy"),), (TABLES.key("copy"),)}


async def test_a_changed_ledger_is_found(store):
    await overwrite(store, LEDGER_KEY, pack(Ledger(staked=1)))
    assert await blamed(store) == {(LEDGER_KEY,)}
    await overwrite(store, LEDGER_KEY, pack(Ledger(paid_in=1, staked=1)))
    assert await blamed(store) == {()}


async def test_an_unreadable_document_is_a_finding_that_blames_no_other(store, scene):
    damaged = [account_key(scene.cy), TABLES.key(scene.private), LEDGER_KEY]
    for key in damaged:
        await overwrite(store, key, b"\xc1")
    assert await blamed(store) == {(key,) for key in damaged}
    assert (await audit(store)).totals is None


async def test_a_table_counts_once_at_every_step_of_retiring(store, scene):
    key = TABLES.key(scene.empty)
    async with editing_table(store, scene.empty) as state:
        state.status = "closed"
    step = retire(Crashing(store, 1), scene.empty)
    crashes = 0
    while True:
        with suppress(Crash):
            await step
            break
        crashes += 1
        books = await audit(store)
        assert (books.findings, books.moved) == ([], 0)
        assert books.totals.house_result == TOTALS["house_result"]
        step = finish_retiring(Crashing(store, 1), scene.empty)
    assert crashes == 3
    assert await store.load(key) is None
    assert await blamed(store) == set()


class Slow:
    """Stretches an audit, so that much happens between any two of its reads."""

    def __init__(self, store):
        self._store = store
        self._delays = itertools.cycle([0, 0.03, 0.01])
        self.document_keys = store.document_keys

    async def load(self, key):
        await asyncio.sleep(next(self._delays))
        return await self._store.load(key)


async def come_and_go(server, shared_table):
    """Expiry is set so short that it may take a table from under the player."""
    while True:
        with suppress(Refused, ConnectionClosed):
            player = await Player(server).hello()
            async with player.socket:
                await player.open()
                await player.buy_in(1000)
                await player.bet(100)
                while player.prompt:
                    await player.answer("stand" if player.prompt["kind"] == "play" else "no")
                await player.leave()
                for _ in range(3):
                    await player.join(shared_table)
                    await player.buy_in(700)
                    await player.buy_in(300)
                    await player.leave()


async def test_there_is_no_false_alarm_while_players_come_and_go_and_tables_expire(each_casino):
    second = 1 / 86_400
    server = each_casino.serve(
        "--no-rate-limits", expiry_sweep_seconds=0.1, empty_table_days=second / 5
    )
    (host,) = await at_shared_table(server)
    crowd = [asyncio.create_task(come_and_go(server, host.table)) for _ in range(4)]
    try:
        async with store_of(each_casino) as store, asyncio.timeout(120):
            audits_amid_retirements = 0
            while audits_amid_retirements < 5:
                before = await read_ledger(store)
                books = await audit(Slow(store))
                assert books.findings == []
                after = await read_ledger(store)
                audits_amid_retirements += books.moved > 0 and after.paid_in > before.paid_in
        assert not any(task.done() for task in crowd)
    finally:
        for task in crowd:
            task.cancel()
        await asyncio.wait(crowd)
    server.kill()
    assert (await clean_audit(each_casino))["moved"] == 0
