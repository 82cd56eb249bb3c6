import asyncio
import socket
import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.identity.test_logins import Interrupted, code_of, crash
from tests.support.site import AUDIENCE, BY_SECRET, SECRET, Provider, site_jwt
from upcard.errors import BadInput
from upcard.identity.accounts import MOST_TIMED_TOKENS, MOST_TOKENS, Accounts, check_unexpired
from upcard.identity.host_site import keys as site_keys
from upcard.identity.host_site.accounts import SiteAccounts
from upcard.identity.host_site.jwts import JwtChecker
from upcard.settings.model import Settings
from upcard.settings.reading import load_settings
from upcard.store.interface import Unavailable
from upcard_protocol.codes import Refusal


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setattr(site_keys, "PAUSE_SECONDS", 0.05)
    monkeypatch.setattr(site_keys, "TIMEOUT_SECONDS", 30)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    provider = Provider()
    yield provider
    provider.stop()


async def sub_of(checker, token):
    return (await checker.claims(token, time.time())).sub


@pytest.mark.filterwarnings("ignore:The HMAC key")
async def test_jwt_by_secret_needs_every_claim_right():
    checker, now = JwtChecker(Settings(**BY_SECRET, jwt_issuer="site")), time.time()
    good = {"sub": "Ann", "iss": "site"}
    for fine in [{}, {"aud": ["shop", AUDIENCE]}, {"name": 7}, {"iat": now + 20, "nbf": now + 20}]:
        assert await sub_of(checker, site_jwt(**good | fine)) == "Ann"
    faults = [
        *({claim: None} for claim in ("sub", "exp", "aud", "iss")),
        *({"sub": sub} for sub in ("", 7, ["Ann"], "x" * 256, "\ud800")),
        *({"exp": exp} for exp in (now - 1, "soon", [], float("inf"), float("nan"))),
        *({"aud": "shop"}, {"iss": "sit"}, {"nbf": now + 600}),
        *({"key": SECRET[::-1]}, {"algorithm": "HS512"}, {"key": None, "algorithm": "none"}),
    ]
    for token in [site_jwt(**good | fault) for fault in faults] + ["", "a.b.c", "é" * 9]:
        assert await code_of(sub_of(checker, token)) == "bad_token"


@pytest.mark.slow
async def test_keys_are_cached_rotated_and_kept_through_an_outage(provider, monkeypatch):
    checker = JwtChecker(Settings(**provider.settings))
    first = provider.id_token("ann", name="Ann")
    assert await asyncio.gather(*[sub_of(checker, first) for _ in range(20)]) == ["ann"] * 20
    assert (await checker.claims(first, time.time())).name == "Ann"
    assert provider.fetches == 1

    provider.start()
    second = provider.id_token("bea")
    provider.stop()
    assert await code_of(sub_of(checker, second)) == "unavailable"
    with monkeypatch.context() as later:
        later.setattr(site_keys, "FRESH_SECONDS", 0)
        assert await sub_of(checker, first) == "ann"

    provider.start()
    assert await sub_of(checker, provider.id_token("cy")) == "cy"
    assert await code_of(sub_of(checker, first)) == "bad_token"


@pytest.mark.slow
async def test_withdrawn_key_is_refused_once_the_cache_is_old(provider, monkeypatch):
    checker, token = JwtChecker(Settings(**provider.settings)), provider.id_token("ann")
    assert await sub_of(checker, token) == "ann"
    provider.start()
    monkeypatch.setattr(site_keys, "FRESH_SECONDS", 0)
    assert await code_of(sub_of(checker, token)) == "bad_token"


async def test_the_last_key_can_be_withdrawn_too(provider, monkeypatch):
    checker, token = JwtChecker(Settings(**provider.settings)), provider.id_token("ann")
    assert await sub_of(checker, token) == "ann"
    monkeypatch.setattr(site_keys, "FRESH_SECONDS", 0)
    monkeypatch.setattr(jwt.PyJWKClient, "fetch_data", lambda _: {"error": "No list of keys"})
    assert await sub_of(checker, token) == "ann"
    monkeypatch.setattr(jwt.PyJWKClient, "fetch_data", lambda _: {"keys": []})
    assert await code_of(sub_of(checker, token)) == "bad_token"


async def test_only_the_providers_own_key_and_algorithm_will_do(provider):
    checker, real = JwtChecker(Settings(**provider.settings)), provider.id_token("ann")
    kid = {"kid": jwt.get_unverified_header(real).get("kid", "any")}
    own_key = rsa.generate_private_key(65537, 2048)
    ways = [(SECRET, "HS256", kid), (None, "none", kid), (own_key, "RS256", kid)]
    ways += [(own_key, "RS256", {"kid": str(number)}) for number in range(20)]
    forged = [code_of(sub_of(checker, site_jwt("ann", *it, iss=provider.url))) for it in ways]
    assert set(await asyncio.gather(*forged)) == {"bad_token"}
    assert provider.fetches == 1


async def test_another_tenant_of_the_provider_is_refused(provider):
    checker = JwtChecker(Settings(**provider.settings | {"jwt_issuer": f"{provider.url}/ours"}))
    assert await code_of(sub_of(checker, provider.id_token("ann"))) == "bad_token"


@pytest.mark.timing
async def test_key_server_that_never_answers_holds_up_nothing_else(monkeypatch):
    monkeypatch.setattr(site_keys, "TIMEOUT_SECONDS", 0.3)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.setblocking(False)
        keys = site_keys.SiteKeys(f"http://127.0.0.1:{silent.getsockname()[1]}/jwks")
        refresh = asyncio.create_task(keys.refresh())
        caller, _ = await asyncio.get_running_loop().sock_accept(silent)
        with caller:
            assert not refresh.done()
            assert not await refresh


async def test_one_sub_is_one_account_through_a_crash_and_a_race(store):
    settings = Settings(starting_credits=0)
    with pytest.raises(Unavailable):
        await SiteAccounts(settings, Interrupted(store, crash)).find_or_create("Ann")
    assert await SiteAccounts(settings, store).find("Ann") is None
    racing = [SiteAccounts(settings, store).sign_in(sub, None) for sub in 30 * ["Ann", "ann"]]
    found = [(await Accounts(store).authenticate(it))[0] for it in await asyncio.gather(*racing)]
    assert len({(it.sub, it.player, it.credits) for it in found}) == 2
    assert len([key async for key in store.document_keys("account:")]) == 2
    assert not any(it.is_guest or it.credits for it in found)


async def test_sites_name_applies_when_it_changes_and_can_be_used(store):
    site, accounts = SiteAccounts(Settings(), store), Accounts(store)

    async def name_after(claim):
        return (await accounts.authenticate(await site.sign_in("7", claim)))[0].name

    assert (await name_after("Dealer")).startswith("Player ")
    assert await name_after("Ann\u202e\n") == "Ann"
    assert [await name_after(it) for it in (7, "Ann Lee")] == ["Ann", "Ann Lee"]


async def test_resume_tokens_expire_and_do_not_pile_up(store):
    site, now = SiteAccounts(Settings(resume_hours=1), store), store.now()
    tokens = [await site.sign_in("7", None) for _ in range(MOST_TIMED_TOKENS + 1)]
    account = await site.find("7")
    assert len(account.tokens) == MOST_TIMED_TOKENS
    check_unexpired(account, tokens[1], now + 3599)
    with pytest.raises(Refusal):
        check_unexpired(account, tokens[-1], store.now() + 3600)
    store.now = lambda: now + 7200
    await site.sign_in("7", None)
    assert len((await site.find("7")).tokens) == MOST_TOKENS


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"jwt_secret": SECRET}, "jwt_audience"),
        ({"jwt_jwks_url": "https://example.com/jwks"}, "jwt_audience"),
        (BY_SECRET | {"jwt_secret": "too short a secret"}, "32"),
        (BY_SECRET | {"jwt_secret": f"-----BEGIN PUBLIC KEY-----\n{SECRET}"}, "jwt_jwks_url"),
        (BY_SECRET | {"jwt_jwks_url": "https://example.com/jwks"}, "not both"),
        ({"jwt_audience": AUDIENCE, "jwt_jwks_url": "example.com/jwks"}, "https://"),
        ({"jwt_audience": AUDIENCE, "jwt_jwks_url": "https://example.com/jwks"}, "jwt_issuer"),
        ({"jwt_audience": AUDIENCE}, "jwt_secret"),
        ({"guests": False}, "jwt_secret"),
    ],
)
def test_half_made_sign_in_settings_are_refused(settings, named):
    with pytest.raises(BadInput, match=named) as refused:
        load_settings(environ={}, **settings)
    assert "a secret" not in str(refused.value)
