"""The index that finds players by the start of their name, login or `sub`.

An entry is a term and a player's id. It is no part of the account's commit, so a search checks
each entry against its account, and the expiry sweep mends what a crash has left.
"""

import asyncio
from collections.abc import Collection
from unicodedata import normalize

from upcard.identity.account import ACCOUNTS, Account, guest_name
from upcard.store.documents import get, get_readable
from upcard.store.interface import Store
from upcard.table.seating.names import folded

INDEX = "players:{all}"
LONGEST_TERM = 64
LATER_WORDS = 2  # So that "smith" finds Robin Smith.
READS_PER_PAGE = 5  # Stale entries leave a page short, so it takes up to this many reads.

# Accents are dropped, and so are the strokes that Unicode does not count as accents.
_PLAIN = dict.fromkeys(range(0x300, 0x370)) | str.maketrans("øłđħ\u0131", "oldhi")


def entries_of(account: Account | None) -> list[str]:
    """An account's index entries, its name's first. The tab makes whole matches sort first."""
    if account is None or account.is_abandoned:
        return []
    words = [] if account.name == guest_name(account.player) else account.name.split()
    later = [" ".join(words[start:]) for start in range(1, len(words))][-LATER_WORDS:]
    terms = [_term(text) for text in (account.name, account.login, account.sub, *later) if text]
    return [f"{term}\t{account.player}" for term in dict.fromkeys(terms)]


async def relist(store: Store, account: Account | None, before: Collection[str] = ()) -> None:
    """Update the index after a commit. `before` has the entries of the account as it was."""
    due = entries_of(account)
    await asyncio.gather(
        *(store.index_add(INDEX, entry) for entry in due),
        *(store.index_remove(INDEX, entry) for entry in before if entry not in due),
    )


async def add_if_missing(store: Store, account: Account | None) -> None:
    """Add an account's missing entries. It reads first, so a sound index takes no write."""
    for entry in entries_of(account):
        if await store.index_page(INDEX, entry[:-1], 1) != [entry]:
            await store.index_add(INDEX, entry)


async def remove_if_stale(store: Store, entry: str) -> str | None:
    """Remove an entry that its account no longer has, and then give its player."""
    player = _player_of(entry)
    if entry in entries_of(await get(store, ACCOUNTS, player)):
        return None
    await store.index_remove(INDEX, entry)
    await relist(store, await get(store, ACCOUNTS, player))  # They may have taken the name again.
    return player


async def search(
    store: Store, text: str, after: str | None, limit: int
) -> tuple[list[Account], str | None]:
    """A page of matches, and the `after` of the next. Only a player's first match counts."""
    start, found = _term(text), list[Account]()
    after = max(after or "", start)
    for _ in range(READS_PER_PAGE):
        wanted = limit - len(found)
        page = [
            it for it in await store.index_page(INDEX, after, wanted + 1) if it.startswith(start)
        ]
        accounts = await get_readable(store, ACCOUNTS, map(_player_of, page[:wanted]))
        for entry in page[:wanted]:
            account = accounts.get(_player_of(entry))
            matching = [it for it in entries_of(account) if it.startswith(start)]
            if account and matching[:1] == [entry]:
                found.append(account)
        if len(page) <= wanted:
            return found, None
        after = page[wanted - 1]
        if len(found) == limit:
            break
    return found, after


def _term(text: str) -> str:
    return normalize("NFC", normalize("NFD", folded(text)).translate(_PLAIN))[:LONGEST_TERM]


def _player_of(entry: str) -> str:
    return entry.rpartition("\t")[2]
