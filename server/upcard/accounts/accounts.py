"""Making, finding and changing accounts."""

import hashlib
import os
import secrets
import time
from collections.abc import Awaitable, Callable, Sequence

from upcard.accounts.account import Account, Receipt, Token, account_key, guest_name, unpack_account
from upcard.formats import pack
from upcard.store.ids import is_id, new_id
from upcard.store.interface import ABSENT, Append, Store
from upcard_protocol.codes import ErrorCode, Refusal


def new_token(player: str) -> str:
    """It starts with the player's id, so finding the account takes no index."""
    return f"{player}.{secrets.token_urlsafe(24)}"


def token_hash(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


def bad_token() -> Refusal:
    return Refusal(ErrorCode.BAD_TOKEN, "The token is unknown, expired or logged out.")


class Accounts:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def create_guest(self, name: str | None, credits: int) -> tuple[Account, str]:
        """A new account, and its token."""
        while True:
            player = new_id(12)
            token = new_token(player)
            name = name or guest_name(player)
            hashes = [Token(token_hash(token))]
            account = Account(player, name, os.urandom(16), hashes, time.time(), credits, credits)
            if await self.save(account, ABSENT):
                return account, token

    async def find(self, player: str) -> tuple[Account, bytes] | None:
        """The account and its etag."""
        key = account_key(player)
        document = await self._store.load(key)
        return (unpack_account(document.body, key), document.etag) if document else None

    async def authenticate(self, token: str) -> tuple[Account, bytes]:
        """The token's account and its etag."""
        player = token.partition(".")[0]
        found = await self.find(player) if is_id(player) else None
        if found is None or Token(token_hash(token)) not in found[0].tokens:
            raise bad_token()
        return found

    async def save(self, account: Account, etag: bytes, appends: Sequence[Append] = ()) -> bool:
        """False if the account has changed since it was read with this etag."""
        key = account_key(account.player)
        return await self._store.commit(key, etag, pack(account), appends) is not None

    async def change(self, token: str, edit: Callable[[Account], object]) -> Account:
        """Edit the token's account, from the start again if someone else got there first."""
        while True:
            account, etag = await self.authenticate(token)
            edit(account)
            if await self.save(account, etag):
                return account

    async def rename(self, token: str, name: str) -> Account:
        def edit(account: Account) -> None:
            account.name = name

        return await self.change(token, edit)

    async def apply_transfer(
        self,
        player: str,
        table: str,
        transfer: str,
        to_table: int,
        still_open: Callable[[], Awaitable[bool]],
    ) -> Receipt | None:
        """Apply or decline a table's transfer, once. None if the table has closed it already.

        The order is what makes this safe to run twice, or after a long pause. The account is read
        *before* the transfer is confirmed to be open, and a transfer closes only after a write to
        the account, so an attempt that is out of date always fails its compare-and-set.
        """
        while True:
            found = await self.find(player)
            if found is None:  # A guest who expired, and so never had credits at a table.
                return Receipt(transfer, False, 0)
            account, etag = found
            listing = account.listing(table)
            if listing.receipt and listing.receipt.transfer == transfer:
                return listing.receipt
            if not await still_open():
                return None
            listing.receipt = Receipt(transfer, to_table <= account.credits, listing.visit)
            if listing.receipt.accepted:
                account.credits -= to_table
                account.sent += max(to_table, 0)
                account.received += max(-to_table, 0)
                listing.sent = listing.sent + to_table if to_table > 0 else 0
            if await self.save(account, etag):
                return listing.receipt
