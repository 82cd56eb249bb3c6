import asyncio
import hashlib
import os

import pytest
from argon2 import PasswordHasher

from upcard.formats import pack
from upcard.identity import attempts, passwords
from upcard.identity.account import ACCOUNTS
from upcard.identity.accounts import MOST_TOKENS, Accounts, player_of_token, token_hash
from upcard.identity.attempts import SHARED_ALLOWANCES, Source
from upcard.identity.logins import Logins
from upcard.migrations.rows import accounts_1
from upcard.migrations.store import UPGRADED, upgrade
from upcard.settings.model import Settings
from upcard.store import documents
from upcard.store.interface import ABSENT, Unavailable
from upcard_protocol.codes import Refusal

PASSWORD, NEW = "correct horse", "battery staple"
HOME, AWAY, STRANGER = Source("192.0.2.1", "phone"), Source("192.0.2.2"), Source("192.0.2.66")
LIMITED = Settings(failed_logins_per_hour=3)


@pytest.fixture
def logins(store):
    return Logins(LIMITED, store)


@pytest.fixture
async def ann(store, logins):
    """Her token and her recovery code."""
    token = await guest(store)
    return token, await logins.register(token, "ann", PASSWORD, HOME)


async def test_a_password_is_stored_as_a_costly_hash():
    """The other tests use a quick hasher."""
    hasher = passwords.Passwords()
    stored = await hasher.hash(PASSWORD)
    assert stored.startswith("$argon2id$v=19$m=65536,t=3,p=1$")
    assert await hasher.matches(stored, PASSWORD)
    assert not await hasher.matches(stored, NEW)


async def guest(store, name=None):
    return (await Accounts(store).create_guest(name, 0))[1]


async def code_of(action):
    with pytest.raises(Refusal) as caught:
        await action
    return caught.value.code


async def owner(logins, login, password=PASSWORD, source=AWAY):
    return (await logins.log_in(login, password, source))[0].player


async def guesses(logins, count, source=STRANGER, login="ann"):
    return [await code_of(logins.log_in(login, "wrong horse", source)) for _ in range(count)]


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


# Login names.


@pytest.mark.parametrize("spelling", ["zoë strauß", " ZOE\u0308  STRAUSS", "\uff3aoë Strauß"])
async def test_login_is_the_same_in_any_case_or_unicode_form(store, logins, spelling):
    token = await guest(store)
    await logins.register(token, "Zoë Strauß", "pa\u0308ssword", HOME)
    account, _ = await logins.log_in(spelling, "pässword", HOME)
    assert (account.player, account.login) == (player_of_token(token), "Zoë Strauß")
    taken = logins.register(await guest(store), spelling, PASSWORD, HOME)
    assert await code_of(taken) == "login_taken"


async def test_look_alike_of_a_login_is_taken_and_opens_nothing(store, logins, ann):
    assert await code_of(logins.log_in("\u0430nn", PASSWORD, HOME)) == "bad_login"
    taken = logins.register(await guest(store), "\u0430nn", PASSWORD, HOME)
    assert await code_of(taken) == "login_taken"
    assert len([key async for key in store.document_keys("login:")]) == 1


@pytest.mark.parametrize(
    ("login", "password"),
    [(it, PASSWORD) for it in ("", "  ", "a\u200bnn", "\u3164", "DeaIer")] + [("ann", "7 chars")],
)
async def test_blank_invisible_or_reserved_login_and_short_password_are_refused(
    store, logins, login, password
):
    token = await guest(store)
    assert await code_of(logins.register(token, login, password, HOME)) == "bad_login"
    assert (await Accounts(store).authenticate(token))[0].login is None


async def test_player_with_no_name_of_their_own_goes_by_their_login(store, logins):
    for name, login, shown in [(None, "ann", "ann"), ("Robin", "bea", "Robin")]:
        token = await guest(store, name)
        await logins.register(token, login, PASSWORD, HOME)
        assert (await Accounts(store).authenticate(token))[0].name == shown


async def store_as_format_1(store, player, login):
    token = f"{player}.secret"
    account = accounts_1.Account(player, "Guest ROBI", os.urandom(16), [token_hash(token)], 0, 0, 0)
    account.login = login
    claim = accounts_1.Claim(player, passwords._hasher.hash(PASSWORD))
    key = f"login:{{{hashlib.sha256(login.casefold().encode()).hexdigest()[:32]}}}"
    await store.commit(key, ABSENT, pack(claim))
    await store.commit(ACCOUNTS.key(player), ABSENT, pack(account))
    await documents.delete(store, UPGRADED.key("all"))
    await upgrade(store)
    return token, key


async def test_format_1_logins_log_in_even_if_alike_and_admit_no_new_look_alike(store, logins):
    old = {"robina": "Robin", "robinb": "R\u043ebin", "robinc": "Dealer"}
    for player, login in old.items():
        await store_as_format_1(store, player, login)
    taken = logins.register(await guest(store), "R\u03bfbin", PASSWORD, HOME)
    assert await code_of(taken) == "login_taken"
    for player, login in 2 * list(old.items()):
        account, _ = await logins.log_in(login, PASSWORD, HOME)
        assert (account.player, account.name) == (player, login)


async def test_format_1_password_can_be_changed_and_its_hash_is_then_gone(store, logins):
    token, key = await store_as_format_1(store, "robina", "Robin")
    await logins.change_password(token, PASSWORD, NEW, HOME)
    assert await code_of(owner(logins, "robin")) == "bad_login"
    assert await owner(logins, "robin", NEW) == "robina"
    assert b"argon2" not in (await store.load(key)).body


async def test_format_1_attempts_still_count(store, logins):
    key = f"attempts:{{{hashlib.sha256(b'ann').hexdigest()[:32]}}}"
    spent = accounts_1.Attempts([store.now()] * (10 * SHARED_ALLOWANCES - 1))
    await store.commit(key, ABSENT, pack(spent))
    assert await guesses(Logins(Settings(), store), 2) == ["bad_login", "rate_limited"]


async def test_store_holds_no_secret_or_address_and_no_key_holds_a_login(store, logins):
    code = await logins.register(await guest(store), "ann}{x", PASSWORD, HOME)
    await guesses(logins, 1, login="ann}{x")
    async for key in store.document_keys(""):
        body = (await store.load(key)).body
        assert "ann}" not in key
        assert not any(it.encode() in body for it in ("horse", "192.0", "phone", code[:5]))


# Registering.


async def test_registering_again_succeeds_only_with_the_same_login_and_password(store, logins, ann):
    token, _ = ann
    code = await logins.register(token, "ann", PASSWORD, HOME)
    for login, password in [("ann", "another password"), ("bea", PASSWORD)]:
        assert await code_of(logins.register(token, login, password, HOME)) == "bad_login"
    assert token.startswith(await owner(logins, "ann"))
    await logins.register(await guest(store), "bea", PASSWORD, HOME)
    await logins.recover("ann", code, NEW, AWAY)


@pytest.mark.parametrize("resent", [True, False])
async def test_crash_between_the_writes_opens_nothing_and_blocks_nobody(store, logins, resent):
    token = await guest(store)
    with pytest.raises(Unavailable):
        await Logins(LIMITED, Interrupted(store, crash)).register(token, "ann", PASSWORD, HOME)
    assert await code_of(owner(logins, "ann")) == "bad_login"
    token = token if resent else await guest(store)
    await logins.register(token, "ann", NEW, HOME)
    assert token.startswith(await owner(logins, "ann", NEW))


@pytest.mark.parametrize("rival", ["ann", "\u0430nn"])
async def test_registration_that_pauses_while_another_takes_the_name_loses(store, logins, rival):
    slow, quick = await guest(store), await guest(store)
    paused = Interrupted(store, lambda: logins.register(quick, rival, PASSWORD, HOME))
    lost = Logins(LIMITED, paused).register(slow, "ann", PASSWORD, HOME)
    assert await code_of(lost) == "login_taken"
    assert quick.startswith(await owner(logins, rival))
    assert (await Accounts(store).authenticate(slow))[0].login is None


async def test_one_of_many_who_register_a_name_or_its_like_at_once_gets_it(store, logins):
    names = {await guest(store): login for login in 4 * ["ann", "\u0430nn"]}
    tries = [Logins(LIMITED, store).register(*it, PASSWORD, HOME) for it in names.items()]
    results = dict(zip(names, await asyncio.gather(*tries, return_exceptions=True), strict=True))
    [winner] = [token for token in names if isinstance(results[token], str)]
    assert [results[token].code for token in names if token != winner] == ["login_taken"] * 7
    assert winner.startswith(await owner(logins, names[winner]))


# Guessing.


async def test_guesser_is_stopped_and_the_owner_is_not(store, logins, ann):
    assert await guesses(logins, 4) == ["bad_login"] * 3 + ["rate_limited"]
    assert await code_of(logins.log_in("ANN", PASSWORD, STRANGER)) == "rate_limited"
    assert await owner(logins, "ann", source=AWAY)
    assert await owner(logins, "ann", source=Source(STRANGER.address, HOME.device))
    assert await owner(Logins(Settings(rate_limits=False), store), "ann", source=STRANGER)


async def test_guesser_with_many_addresses_is_stopped_and_the_owner_is_not(logins, ann):
    token, code = ann
    sources = [Source(f"198.51.100.{n}", f"device {n}") for n in range(40)]
    answers = [answer for source in sources for answer in await guesses(logins, 1, source)]
    assert answers.count("bad_login") == 3 * SHARED_ALLOWANCES
    assert await owner(logins, "ann", source=Source(HOME.address))
    assert await owner(logins, "ann", source=Source("203.0.113.1", HOME.device))
    assert await code_of(owner(logins, "ann", source=AWAY)) == "rate_limited"
    assert (await logins.recover("ann", code, NEW, AWAY))[0].startswith(player_of_token(token))


async def test_unknown_login_is_answered_like_a_wrong_password(logins, ann):
    tries = [logins.log_in(login, "wrong", STRANGER) for login in 4 * ["ann"] + 4 * ["nobody"]]
    answers = [it.args for it in await asyncio.gather(*tries, return_exceptions=True)]
    assert answers[:4] == answers[4:]


async def test_guesses_at_once_from_many_processes_share_one_limit(store):
    tries = [code_of(Logins(LIMITED, store).log_in("ann", "guess", STRANGER)) for _ in range(10)]
    assert (await asyncio.gather(*tries)).count("bad_login") == 3


async def test_right_passwords_at_once_all_pass_and_give_no_guess_back(store, logins, ann):
    await guesses(logins, 2, HOME)
    await asyncio.gather(*[owner(Logins(LIMITED, store), "ann", source=HOME) for _ in range(15)])
    assert await guesses(logins, 2, HOME) == ["bad_login", "rate_limited"]


async def test_attempts_are_forgotten_after_an_hour(store, logins):
    await guesses(logins, 3)
    [key] = [key async for key in store.document_keys(attempts.ATTEMPTS.prefix)]
    await attempts.forget_if_old(store, key)
    assert await guesses(logins, 1) == ["rate_limited"]
    now = store.now()
    store.now = lambda: now + 3601
    assert await guesses(logins, 1) == ["bad_login"]
    store.now = lambda: now + 7202
    await attempts.forget_if_old(store, key)
    assert await store.load(key) is None


async def test_a_wrong_guess_counts_for_an_hour_unless_the_clock_is_set_back(memory, logins):
    await guesses(logins, 1)
    await asyncio.sleep(1830)
    await guesses(logins, 2)
    with pytest.raises(Refusal, match="again in 30 min"):
        await logins.log_in("ann", "wrong horse", STRANGER)
    await asyncio.sleep(1700)
    assert await guesses(logins, 1) == ["rate_limited"]
    await asyncio.sleep(100)
    assert await guesses(logins, 2) == ["bad_login", "rate_limited"]
    memory.disk.clock_offset -= 86_400
    assert await guesses(logins, 4) == ["bad_login"] * 3 + ["rate_limited"]


async def test_flood_from_one_address_fills_only_its_own_queue(store, ann, monkeypatch):
    logins, hashed = Logins(Settings(rate_limits=False), store), []
    verify = PasswordHasher.verify
    monkeypatch.setattr(PasswordHasher, "verify", lambda *it: hashed.append(it[2]) or verify(*it))
    flood = [
        code_of(logins.log_in("ann", "x", STRANGER)) for _ in range(passwords.MOST_WAITING + 5)
    ]
    *answers, player = await asyncio.gather(*flood, owner(logins, "ann"))
    assert player and answers.count("unavailable") == 5
    assert hashed.index(PASSWORD) <= 1


# Tokens, changing a password, and recovery.


async def test_oldest_token_makes_way_for_a_new_one(store, logins, ann):
    tokens = [(await logins.log_in("ann", PASSWORD, HOME))[1] for _ in range(MOST_TOKENS)]
    assert await code_of(Accounts(store).authenticate(ann[0])) == "bad_token"
    for token in tokens:
        await Accounts(store).authenticate(token)


async def test_only_a_guest_who_logs_out_is_abandoned(store, ann):
    accounts = Accounts(store)
    for token, abandoned in [(await guest(store), True), (ann[0], False)]:
        assert not (await accounts.authenticate(token))[0].is_abandoned
        await accounts.log_out(token)
        assert (await accounts.find(player_of_token(token))).is_abandoned == abandoned


async def test_changing_the_password_ends_other_sign_ins_and_the_old_code(store, logins, ann):
    token, old_code = ann
    _, other = await logins.log_in("ann", PASSWORD, AWAY)
    for wrong in [("wrong horse", NEW), (PASSWORD, "short")]:
        assert await code_of(logins.change_password(token, *wrong, HOME)) == "bad_login"
    await Accounts(store).authenticate(other)
    for _ in ("sent", "resent"):
        code = await logins.change_password(token, PASSWORD, NEW, HOME)
    await Accounts(store).authenticate(token)
    assert await code_of(Accounts(store).authenticate(other)) == "bad_token"
    assert await code_of(owner(logins, "ann")) == "bad_login"
    assert await owner(logins, "ann", NEW)
    assert await code_of(logins.recover("ann", old_code, PASSWORD, AWAY)) == "bad_login"
    await logins.recover("ann", code, PASSWORD, AWAY)


async def test_knowing_only_the_password_that_is_set_passes_for_no_other_secret(logins, ann):
    token, code = ann
    for old, new in [(PASSWORD, PASSWORD), (PASSWORD, NEW)]:
        assert await code_of(logins.change_password(token, "wrong", old, HOME)) == "bad_login"
        assert await code_of(logins.recover("ann", "WRONG", old, HOME)) == "bad_login"
        code = await logins.change_password(token, old, new, HOME)
    token, _ = await logins.recover("ann", code, NEW, HOME)
    assert await code_of(logins.change_password(token, PASSWORD, NEW, HOME)) == "bad_login"
    assert await code_of(logins.recover("ann", "WRONG", NEW, HOME)) == "bad_login"
    await logins.new_recovery_code(token, NEW, HOME)
    assert await code_of(logins.recover("ann", code, NEW, HOME)) == "bad_login"


async def test_signed_in_device_gives_no_extra_guesses(logins, ann):
    tries = [await code_of(logins.new_recovery_code(ann[0], "guess", HOME)) for _ in range(4)]
    assert tries == ["bad_login"] * 3 + ["rate_limited"]


async def test_log_in_that_a_password_change_overtakes_gets_no_token(store, logins, ann):
    paused = Interrupted(store, lambda: logins.change_password(ann[0], PASSWORD, NEW, HOME))
    assert await code_of(Logins(LIMITED, paused).log_in("ann", PASSWORD, AWAY)) == "bad_login"


async def test_recovery_code_works_once_however_it_was_copied(store, logins, ann):
    old_token, code = ann
    await guesses(logins, 3, HOME)
    copied = f" {code.lower().replace('-', ' ').replace('o', '0')}\n"
    for _ in ("sent", "resent"):
        token, next_code = await logins.recover("ANN", copied, NEW, HOME)
    await Accounts(store).authenticate(token)
    assert await code_of(Accounts(store).authenticate(old_token)) == "bad_token"
    assert await owner(logins, "ann", NEW, HOME)
    for login, wrong in [("ann", code), ("ann", ""), ("bea", next_code)]:
        assert await code_of(logins.recover(login, wrong, PASSWORD, AWAY)) == "bad_login"


async def test_request_overtaken_by_its_resend_leaves_the_shown_code_good(store, logins, ann):
    shown = []

    async def resend():
        shown.append(await logins.new_recovery_code(ann[0], PASSWORD, HOME))

    late = Logins(LIMITED, Interrupted(store, resend)).new_recovery_code(ann[0], PASSWORD, HOME)
    assert await code_of(late) == "unavailable"
    await logins.recover("ann", shown[0], NEW, AWAY)
