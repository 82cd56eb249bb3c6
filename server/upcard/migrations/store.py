"""The changes to an earlier release's store that span documents. Each is safe to repeat."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from msgspec import Struct

from upcard.errors import Unreadable
from upcard.formats import Kind
from upcard.identity import directory
from upcard.identity.account import ACCOUNTS, Account
from upcard.lobby.keys import KEY_LINKS, KeyLink
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Store
from upcard.store.numbering import FORMAT
from upcard.store.scan import BATCH, for_each, tag_of
from upcard.table.snapshot import TABLES


class Upgraded(Struct, array_like=True, tag=3):
    format: int


class _OldClaim(Struct, array_like=True, tag=2):
    player: str
    password_hash: str | None = None  # Format 1 kept it here, and format 2 until the next login.


UPGRADED = Kind("upgraded", Upgraded, hint=True)
_OLD_CLAIMS = Kind("login", _OldClaim)
_DIRECTORY_FILLED = "directory-filled:{all}"  # Format 2 noted that it had indexed every account.
_DRAINS = "drains:{all}"  # The heartbeats of the servers of format 2 that had an archive.


async def upgrade(store: Store) -> None:
    if await documents.get(store, UPGRADED, "all") == Upgraded(FORMAT):
        return
    await _for_each(store, _OLD_CLAIMS, _move_password)
    await _for_each(store, ACCOUNTS, _index_account)
    await _link_keyed_tables(store)
    await documents.delete(store, _DIRECTORY_FILLED)
    for heartbeat in await store.index_page(_DRAINS, "", BATCH):
        await store.index_remove(_DRAINS, heartbeat)
    await documents.delete(store, UPGRADED.key("all"))
    await Draft(store, UPGRADED.key("all"), value=Upgraded(FORMAT)).save()


async def _for_each(
    store: Store, kind: Kind[Any], step: Callable[[Store, str], Awaitable[None]]
) -> None:
    async def unless_damaged(key: str) -> None:
        with suppress(Unreadable):
            await step(store, tag_of(key))

    await for_each(store.document_keys(kind.prefix), unless_damaged)


async def _index_account(store: Store, id: str) -> None:
    """Format 1 had no search index, and format 2's kept accents. The expiry sweep drops those."""
    await directory.add_if_missing(store, await documents.get(store, ACCOUNTS, id))


async def _link_keyed_tables(store: Store) -> None:
    """Format 1 had no links: the hash of an `open`'s key was the table's own id.

    Format 2 kept no sign of such tables, so each table that no link leads to gets one.
    """
    linked = set()

    async def note_link(store: Store, id: str) -> None:
        if link := await documents.get(store, KEY_LINKS, id):
            linked.add(link.table)

    async def link_to_itself(store: Store, id: str) -> None:
        if id not in linked:
            await Draft(store, KEY_LINKS.key(id), value=KeyLink(id)).save()

    await _for_each(store, KEY_LINKS, note_link)
    await _for_each(store, TABLES, link_to_itself)


async def _move_password(store: Store, id: str) -> None:
    """Move a password's hash from the login's claim to the account."""

    async def move(claim: Draft[_OldClaim]) -> None:
        if claim.value and (password_hash := claim.value.password_hash):

            def keep(account: Draft[Account]) -> None:
                if account.value and account.value.login and not account.value.password_hash:
                    account.value.password_hash = password_hash

            await documents.update(store, ACCOUNTS, claim.value.player, keep)
            claim.value.password_hash = None

    await documents.update(store, _OLD_CLAIMS, id, move)
