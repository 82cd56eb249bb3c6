"""Making, finding and changing accounts."""

import hashlib
import os
import secrets
from collections.abc import Callable

from upcard.errors import Unreadable
from upcard.identity import directory
from upcard.identity.account import ACCOUNTS, Account, Token, guest_name
from upcard.identity.credentials import note_credentials
from upcard.identity.sanctions import refuse_if_banned
from upcard.store.documents import Draft, get, read, update
from upcard.store.ids import is_id, new_id
from upcard.store.interface import Store
from upcard.store.scan import documents
from upcard_protocol.codes import ErrorCode, Refusal

MOST_TOKENS = 20  # Beyond this, the oldest is revoked.
MOST_TIMED_TOKENS = 100  # Each page that the host site opens takes a token.


def new_player_id() -> str:
    return new_id(12)


def new_account(player: str, credits: int, now: float) -> Account:
    return Account(player, guest_name(player), os.urandom(16), [], now, credits, credits)


def add_token(account: Account, now: float, seconds: float | None = None) -> str:
    """Make a token. It starts with the player's id, so finding its account takes no index."""
    token = f"{account.player}.{secrets.token_urlsafe(24)}"
    tokens = [*account.tokens, Token(token_hash(token), seconds and now + seconds)]
    older = tokens[-MOST_TIMED_TOKENS:-MOST_TOKENS]
    account.tokens = [it for it in older if (it.expires_at or 0) > now] + tokens[-MOST_TOKENS:]
    return token


def player_of_token(token: str) -> str:
    return token.partition(".")[0]


def token_hash(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


def check_unexpired(account: Account, token: str, now: float) -> None:
    """Refuse an expired token. Only `hello` checks this, so expiry interrupts no game."""
    expires_at = _stored_token(account, token).expires_at
    if expires_at is not None and expires_at <= now:
        raise bad_token()


def bad_token() -> Refusal:
    return Refusal(ErrorCode.BAD_TOKEN, "Your sign-in has ended.")


async def scan_for(store: Store, wanted: Callable[[Account], bool]) -> Account | None:
    """Search every account, to rebuild a damaged claim.

    Where none matches but one is damaged, this raises, since that may be the one.
    """
    damage = None
    async for key, document in documents(store, ACCOUNTS.prefix):
        try:
            if wanted(account := ACCOUNTS.unpack(document.body, key)):
                return account
        except Unreadable as error:
            damage = error
    if damage:
        raise damage
    return None


def _checked_player(token: str) -> str:
    if not is_id(player := player_of_token(token)):
        raise bad_token()
    return player


def _stored_token(account: Account, token: str) -> Token:
    hash = token_hash(token)
    for stored in account.tokens:
        if stored.hash == hash:
            return stored
    raise bad_token()


def _signed_in(draft: Draft[Account], token: str, now: float) -> Account:
    if draft.value is None or draft.value.erased:
        raise Refusal(ErrorCode.BAD_TOKEN, "Your account here has been deleted.", "deleted")
    _stored_token(draft.value, token)
    refuse_if_banned(draft.value, now)
    return draft.value


class Accounts:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def create_guest(self, name: str | None, credits: int) -> tuple[Account, str]:
        """A new account, and its token."""
        while True:
            account = new_account(new_player_id(), credits, self._store.now())
            account.set_name(name or account.name, account.seen_at)
            token = add_token(account, account.seen_at)
            if await Draft(self._store, ACCOUNTS.key(account.player), value=account).save():
                await directory.relist(self._store, account)
                return account, token

    async def find(self, player: str) -> Account | None:
        return await get(self._store, ACCOUNTS, player)

    async def authenticate(self, token: str) -> tuple[Account, Draft[Account]]:
        """The token's account, and the draft that saves it. A banned player is refused."""
        draft = await read(self._store, ACCOUNTS, _checked_player(token))
        return _signed_in(draft, token, self._store.now()), draft

    async def log_out(self, token: str) -> None:
        await self._change(token, lambda it: it.tokens.remove(_stored_token(it, token)))
        await note_credentials(self._store, player_of_token(token))

    async def rename(self, token: str, name: str) -> Account:
        def edit(account: Account) -> None:
            if account.site_name is not None and name != account.name:
                raise Refusal(ErrorCode.SWITCHED_OFF, "Your name comes from the site.")
            account.set_name(name, self._store.now())

        return await self._change(token, edit)

    async def _change(self, token: str, edit: Callable[[Account], object]) -> Account:
        """Edit the token's account, and bring the search index into step with it."""

        def change(draft: Draft[Account]) -> tuple[Account, list[str]]:
            account = _signed_in(draft, token, self._store.now())
            entries = directory.entries_of(account)
            edit(account)
            return account, entries

        account, before = await update(self._store, ACCOUNTS, _checked_player(token), change)
        if directory.entries_of(account) != before:
            await directory.relist(self._store, account, before)
        return account
