"""Login names: adding one to an account, and getting a token with it.

Registering writes two documents: a claim on the name, and then the account. A claim counts only
once its account agrees, so one that a crash leaves behind opens nothing and blocks nobody.
"""

import hashlib
import unicodedata

from msgspec import Struct

from upcard.accounts.account import Account, Token
from upcard.accounts.accounts import Accounts, new_token, token_hash
from upcard.accounts.attempts import count_attempt, forgive_attempt
from upcard.accounts.passwords import Passwords, check_length
from upcard.formats import Unpacker, pack
from upcard.settings import Settings
from upcard.store.interface import ABSENT, Store
from upcard_protocol.codes import ErrorCode, Refusal

MOST_TOKENS = 20  # Beyond this, the oldest is revoked.


class _Claim(Struct, array_like=True, tag=1):
    player: str
    password_hash: str


_unpack = Unpacker(_Claim)


class Logins:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._accounts = Accounts(store)
        self._passwords = Passwords()

    async def register(self, token: str, login: str, password: str) -> None:
        """Sent again with the same name and password, it succeeds again."""
        login = " ".join(login.split())
        if not (_folded(login) and login.isprintable()):
            raise Refusal(ErrorCode.BAD_LOGIN, "A login is not blank, and has nothing invisible.")
        check_length(password)
        password_hash = None
        async with self._passwords.place_in_queue():
            while True:
                account, etag = await self._accounts.authenticate(token)
                if account.login is not None:
                    break
                password_hash = password_hash or await self._passwords.hash(password)
                if await self._claim(login, _Claim(account.player, password_hash)):
                    account.set_login(login)
                    if await self._accounts.save(account, etag):
                        return
            if not (_has_login(account, login) and await self._check(login, password)):
                raise Refusal(ErrorCode.BAD_LOGIN, "This account has a login and password already.")

    async def log_in(self, login: str, password: str) -> tuple[Account, str]:
        """The account, and a new token for it."""
        async with self._passwords.place_in_queue():
            player = await self._check(login, password)
        while player and (found := await self._accounts.find(player)):
            account, etag = found
            token = new_token(player)
            account.tokens = [*account.tokens, Token(token_hash(token))][-MOST_TOKENS:]
            if await self._accounts.save(account, etag):
                return account, token
        raise Refusal(ErrorCode.BAD_LOGIN, "The login or the password is wrong.")

    async def log_out(self, token: str) -> None:
        await self._accounts.change(token, lambda it: it.tokens.remove(Token(token_hash(token))))

    async def player_of(self, login: str) -> str | None:
        claim = await self._standing_claim(login)
        return claim.player if claim else None

    async def _check(self, login: str, password: str) -> str | None:
        """The player whose login and password these are."""
        store, settings, name_hash = self._store, self._settings, _name_hash(login)
        claim = await self._standing_claim(login)
        attempt = None
        if settings.rate_limits:
            attempt = await count_attempt(store, name_hash, settings.failed_logins_per_hour)
        matches = await self._passwords.matches(claim.password_hash if claim else None, password)
        if not (claim and matches):
            return None
        if attempt is not None:
            await forgive_attempt(store, name_hash, attempt)
        return claim.player

    async def _claim(self, login: str, claim: _Claim) -> bool:
        """False where someone got in between, and the caller must start again.

        Every attempt reads its account, writes the claim, then compares and sets the account. So
        rewriting a rival's account, unchanged, is enough to stop the attempt that made their claim.
        """
        earlier, etag = await self._read_claim(login)
        if earlier and (rival := await self._accounts.find(earlier.player)):
            if earlier.player == claim.player:
                if rival[0].login is not None:
                    return False
            elif _has_login(rival[0], login):
                raise Refusal(ErrorCode.LOGIN_TAKEN, "Someone else has that login.")
            elif not await self._accounts.save(*rival):
                return False
        return await self._store.commit(_claim_key(login), etag, pack(claim)) is not None

    async def _standing_claim(self, login: str) -> _Claim | None:
        claim, _ = await self._read_claim(login)
        found = await self._accounts.find(claim.player) if claim else None
        return claim if found and _has_login(found[0], login) else None

    async def _read_claim(self, login: str) -> tuple[_Claim | None, bytes]:
        key = _claim_key(login)
        document = await self._store.load(key)
        return (_unpack(document.body, key), document.etag) if document else (None, ABSENT)


def _has_login(account: Account, login: str) -> bool:
    return account.login is not None and _folded(account.login) == _folded(login)


def _folded(login: str) -> str:
    """The same for every case, spacing and Unicode form of a name."""
    caseless = unicodedata.normalize("NFKC", unicodedata.normalize("NFKD", login).casefold())
    return " ".join(caseless.split())


def _name_hash(login: str) -> str:
    return hashlib.sha256(_folded(login).encode()).hexdigest()[:32]


def _claim_key(login: str) -> str:
    return f"login:{{{_name_hash(login)}}}"
