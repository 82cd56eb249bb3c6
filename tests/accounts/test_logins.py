import asyncio
import time

import pytest
from argon2 import PasswordHasher

from upcard.accounts import attempts, passwords
from upcard.accounts.accounts import Accounts
from upcard.accounts.logins import MOST_TOKENS, Logins
from upcard.settings import Settings
from upcard.store.interface import Unavailable
from upcard_protocol.codes import Refusal

PASSWORD = "correct horse"


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    """The wire tests use the real cost."""
    monkeypatch.setattr(passwords, "_hasher", PasswordHasher(1, 8, 1))


@pytest.fixture
def logins(store):
    return Logins(Settings(failed_logins_per_hour=3), store)


async def guest(store):
    return (await Accounts(store).create_guest(None, 0))[1]


async def refusal(action):
    with pytest.raises(Refusal) as caught:
        await action
    return caught.value


async def owner(logins, login, password=PASSWORD):
    return (await logins.log_in(login, password))[0].player


class Interrupted:
    """A store that runs `hook` just before its first write to an account."""

    def __init__(self, store, hook):
        self._store, self._hook = store, hook

    def __getattr__(self, name):
        return getattr(self._store, name)

    async def commit(self, key, *rest):
        if key.startswith("account:") and self._hook:
            hook, self._hook = self._hook, None
            await hook()
        return await self._store.commit(key, *rest)


async def crash():
    raise Unavailable


@pytest.mark.parametrize("spelling", ["zoë strauß", " ZOE\u0308  STRAUSS", "\uff3aoë Strauß"])
async def test_login_is_the_same_in_any_case_or_unicode_form(store, logins, spelling):
    token = await guest(store)
    await logins.register(token, "Zoë Strauß", "pa\u0308ssword")
    account, _ = await logins.log_in(spelling, "pässword")
    assert (account.player, account.login) == (token.partition(".")[0], "Zoë Strauß")
    taken = await refusal(logins.register(await guest(store), spelling, PASSWORD))
    assert taken.code == "login_taken"


@pytest.mark.parametrize(
    ("login", "password"),
    [("", PASSWORD), ("  ", PASSWORD), ("a\u200bnn", PASSWORD), ("ann", "7 chars")],
)
async def test_blank_or_invisible_login_and_short_password_are_refused(
    store, logins, login, password
):
    token = await guest(store)
    assert (await refusal(logins.register(token, login, password))).code == "bad_login"
    assert (await Accounts(store).authenticate(token))[0].login is None


async def test_store_holds_no_password_and_no_key_holds_a_login(store, logins):
    await logins.register(await guest(store), "ann}{x", PASSWORD)
    await refusal(logins.log_in("ann}{x", "wrong horse"))
    async for key in store.document_keys(""):
        assert "ann}" not in key and b"horse" not in (await store.load(key)).body


async def test_registering_again_succeeds_only_with_the_same_login_and_password(store, logins):
    token = await guest(store)
    await logins.register(token, "ann", PASSWORD)
    await logins.register(token, "ann", PASSWORD)
    for login, password in [("ann", "another password"), ("bea", PASSWORD)]:
        assert (await refusal(logins.register(token, login, password))).code == "bad_login"
    assert token.startswith(await owner(logins, "ann"))
    await logins.register(await guest(store), "bea", PASSWORD)


@pytest.mark.parametrize("resent", [True, False])
async def test_crash_between_the_two_writes_opens_nothing_and_blocks_nobody(store, logins, resent):
    token = await guest(store)
    with pytest.raises(Unavailable):
        await Logins(Settings(), Interrupted(store, crash)).register(token, "ann", PASSWORD)
    assert (await refusal(logins.log_in("ann", PASSWORD))).code == "bad_login"
    token = token if resent else await guest(store)
    await logins.register(token, "ann", "another password")
    assert token.startswith(await owner(logins, "ann", "another password"))


async def test_registration_that_pauses_while_another_takes_the_name_loses(store, logins):
    slow, quick = await guest(store), await guest(store)
    paused = Interrupted(store, lambda: logins.register(quick, "ann", PASSWORD))
    lost = await refusal(Logins(Settings(), paused).register(slow, "ann", PASSWORD))
    assert lost.code == "login_taken"
    assert quick.startswith(await owner(logins, "ann"))
    assert (await Accounts(store).authenticate(slow))[0].login is None


async def test_one_of_many_who_register_a_name_at_once_gets_it(store):
    tokens = [await guest(store) for _ in range(8)]
    tries = [Logins(Settings(), store).register(token, "ann", PASSWORD) for token in tokens]
    results = await asyncio.gather(*tries, return_exceptions=True)
    assert [result.code for result in results if result] == ["login_taken"] * 7
    assert tokens[results.index(None)].startswith(await owner(Logins(Settings(), store), "ann"))


async def test_unknown_login_is_answered_like_a_wrong_password_up_to_the_limit(store, logins):
    await logins.register(await guest(store), "ann", PASSWORD)
    known, unknown = [
        [(await refusal(logins.log_in(login, "wrong horse"))).args for _ in range(4)]
        for login in ("ann", "nobody")
    ]
    assert known == unknown
    assert [code for code, _ in known] == ["bad_login"] * 3 + ["rate_limited"]
    assert (await refusal(logins.log_in("ANN", PASSWORD))).code == "rate_limited"
    assert await owner(Logins(Settings(failed_logins_per_hour=3, rate_limits=False), store), "ann")


async def test_guesses_at_once_from_many_processes_share_one_limit(store):
    settings = Settings(failed_logins_per_hour=3)
    guesses = [refusal(Logins(settings, store).log_in("ann", "guess")) for _ in range(10)]
    assert [it.code for it in await asyncio.gather(*guesses)].count("bad_login") == 3


async def test_right_password_uses_up_no_attempt_and_gives_none_back(store, logins):
    await logins.register(await guest(store), "ann", PASSWORD)
    for _ in range(3):
        await logins.log_in("ann", PASSWORD)
        assert (await refusal(logins.log_in("ann", "wrong horse"))).code == "bad_login"
    assert (await refusal(logins.log_in("ann", "wrong horse"))).code == "rate_limited"


async def test_attempts_are_forgotten_after_an_hour(store, logins, monkeypatch):
    for _ in range(3):
        await refusal(logins.log_in("ann", "guess"))
    [key] = [key async for key in store.document_keys(attempts.PREFIX)]
    await attempts.forget_if_old(store, key)
    assert (await refusal(logins.log_in("ann", "guess"))).code == "rate_limited"
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 3601)
    assert (await refusal(logins.log_in("ann", "guess"))).code == "bad_login"
    monkeypatch.setattr(time, "time", lambda: now + 7202)
    await attempts.forget_if_old(store, key)
    assert await store.load(key) is None


async def test_logins_beyond_the_queue_are_told_to_try_again(store):
    logins = Logins(Settings(rate_limits=False), store)
    tries = [refusal(logins.log_in("ann", "guess")) for _ in range(passwords.MOST_WAITING + 5)]
    assert [it.code for it in await asyncio.gather(*tries)].count("unavailable") == 5


async def test_oldest_token_makes_way_for_a_new_one(store, logins):
    tokens = [await guest(store)]
    await logins.register(tokens[0], "ann", PASSWORD)
    tokens += [(await logins.log_in("ann", PASSWORD))[1] for _ in range(MOST_TOKENS)]
    assert (await refusal(Accounts(store).authenticate(tokens[0]))).code == "bad_token"
    for token in tokens[1:]:
        await Accounts(store).authenticate(token)
