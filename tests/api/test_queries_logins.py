"""Coming back: logging in from another device, logging out, and fresh credits."""

import asyncio

from tests.support.wire import Player, at_private_table, refusal
from upcard.accounts.logins import Logins
from upcard.settings import Settings
from upcard.store.connect import open_store

ANN = {"login": "Ann", "password": "long enough"}


async def logged_in(server):
    device = await Player(server).connect()
    token = (await device.ask("log_in", "logged_in", **ANN))["token"]
    return await Player(server, token=token).hello()


async def test_login_from_another_device_is_offered_the_unfinished_round(server, stack):
    phone = await at_private_table(server)
    stack("TS 9H TD 9C")
    await phone.bet(1000)
    assert (await phone.ask("register", "account", **ANN))["login"] == "Ann"

    laptop = await logged_in(server)
    [holding] = laptop.welcome["tables"]
    assert (laptop.id, holding["table"], holding["unfinished"]) == (phone.id, phone.table, True)
    await laptop.join(holding["table"])
    await laptop.answer("stand")
    assert laptop.balance == 11_000
    assert await phone.close_code() == 4409
    assert not any(secret in server.output() for secret in (ANN["password"], laptop.token))


async def test_logging_out_closes_that_tokens_connections_everywhere(redis_casino):
    here, there = redis_casino.serve(), redis_casino.serve()
    phone = await Player(here).hello()
    await phone.ask("register", "account", **ANN)
    laptop = await logged_in(there)
    tabs = [await at_private_table(server, token=phone.token) for server in (here, there)]

    await phone.ask("log_out", "logged_out")
    assert [await player.close_code() for player in (phone, *tabs)] == [4401] * 3
    assert (await refusal(Player(there, token=phone.token).hello())).code == "bad_token"
    assert len((await laptop.ask("get_account", "account"))["tables"]) == 2

    store = await open_store(Settings(redis=redis_casino.redis.url), serving=False)
    await Logins(Settings(), store).log_out(laptop.token)  # As if the notification were lost.
    await store.close()
    redis_casino.redis.kill()
    await asyncio.to_thread(redis_casino.redis.start)
    assert await laptop.close_code() == 4401


async def test_attempts_are_limited_by_name_and_by_address(casino):
    server = casino.serve(failed_logins_per_hour=1, logins_per_address_per_minute=2)
    device = await Player(server).connect()
    tries = [await refusal(device.ask("log_in", "logged_in", **ANN)) for _ in range(3)]
    assert [refused.code for refused in tries] == ["bad_login", "rate_limited", "rate_limited"]
    assert "failed_logins_per_hour" in tries[1].message
    assert "too many logins from your network" in tries[2].message


async def test_player_with_nothing_left_gets_fresh_credits_once(casino):
    server = casino.serve(starting_credits=10, refill_credits=25)
    player = await at_private_table(server, 1000)
    casino.stack("TS TH 6D TC")
    await player.bet(1000)
    assert (await player.ask("get_account", "account"))["account"] == 0  # The hand may yet win.
    await player.answer("stand")
    for _ in range(2):
        account = await player.ask("get_account", "account")
        assert (account["account"], account["issued"]) == (2500, 3500)
    assert casino.run("audit").returncode == 0
