import asyncio
from contextlib import suppress

from tests.jobs.sweeping import one_pass
from tests.support.operating import (
    LOSS,
    STARTING,
    WIN,
    Crash,
    Crashing,
    keys,
    overwrite,
    play_round,
)
from tests.support.wire import at_private_table, at_shared_table
from upcard.history.logs import RoundLogs
from upcard.history.statistics.checkpoints import tally_key
from upcard.identity.account import ACCOUNTS
from upcard.identity.charts import CHARTS
from upcard.identity.credentials import CREDENTIALS
from upcard.identity.host_site.accounts import SiteAccounts
from upcard.identity.login_names import claim_login
from upcard.jobs.deletion import delete_account
from upcard.jobs.erasure import erase
from upcard.money.audit import audit
from upcard.runtime.context import Context
from upcard.runtime.tables import Tables
from upcard.settings.model import Settings
from upcard.store import documents


async def traces(store, player):
    """The keys that name a player or hold their id, but for the audit's short-lived journals."""
    found = [key for key in await keys(store.log_keys("")) if player in key]
    for key in await keys(store.document_keys("")):
        named = not key.startswith("table:") and player.encode() in (await store.load(key)).body
        found += [key] * (player in key or named)
    return [key for key in found if not key.startswith("journal:")]


async def test_a_guest_who_logs_out_goes_with_all_that_they_had(memory):
    server = await memory.serve()
    guest, other = [await at_private_table(server) for _ in range(2)]
    for player in (guest, other):
        await play_round(memory, player, LOSS, 500)
    first_table = guest.table
    await guest.leave()
    await guest.open()
    await guest.buy_in(1000)
    memory.stack(WIN)
    await guest.bet(300)
    await guest.send("log_out")
    await guest.socket.wait_closed()
    await server.kill()

    store = memory.store
    for key in (CHARTS.key(guest.id), tally_key(first_table, guest.id)):
        await overwrite(store, key, b"any")
    kept = await traces(store, other.id)
    await one_pass(Context(server.settings, store))
    assert await traces(store, guest.id) == [CREDENTIALS.key(guest.id)]  # For a restore to find.
    await asyncio.sleep(10)
    await one_pass(Context(Settings(guest_days=1 / 86_400), store))
    assert await traces(store, guest.id) == []
    assert await traces(store, other.id) == kept
    books = await audit(store)
    assert (books.ok, books.totals.forfeited) == (True, STARTING - 500 + 300)


async def test_an_account_waits_for_its_round_at_a_shared_table(memory):
    server = await memory.serve()
    leaver, other = await at_shared_table(server, server)
    memory.stack("TS TD 9H QD QS 8C")
    await leaver.bet(500)
    await other.bet((1, 500))
    store = memory.store
    context = Context(server.settings, store)
    tables = Tables(context)
    await erase(RoundLogs(store), tables, leaver.id)
    assert not await delete_account(RoundLogs(store), tables, leaver.id)
    assert (await audit(store)).ok
    await other.until(lambda _: other.prompt)
    await other.answer("stand")
    await context.background.cancel()
    await one_pass(context)
    assert await traces(store, leaver.id) == [CREDENTIALS.key(leaver.id)]
    assert (await audit(store)).totals.forfeited == STARTING + 500


async def test_an_account_is_deleted_once_after_a_crash_at_any_step_or_in_a_race(memory):
    settings, store = Settings(), memory.store
    context = Context(settings, store)

    async def new_account():
        player = (await SiteAccounts(settings, store).find_or_create("sub")).player
        assert await claim_login(store, "login", player)
        await documents.update(store, ACCOUNTS, player, lambda it: it.value.set_login("login"))
        return player

    deleted, finished = 0, False
    while not finished:
        player, deleted = await new_account(), deleted + 1
        with suppress(Crash):
            await erase(RoundLogs(Crashing(store, deleted)), Tables(context), player)
            finished = True
        assert (await audit(store)).ok
        await one_pass(context)
        assert await traces(store, player) == [CREDENTIALS.key(player)]
    assert deleted > 5

    player = await new_account()
    await asyncio.gather(*(erase(RoundLogs(store), Tables(context), player) for _ in range(5)))
    assert await traces(store, player) == [CREDENTIALS.key(player)]
    books = await audit(store)
    assert (books.ok, books.totals.forfeited) == (True, (deleted + 1) * STARTING)
