"""Deleting a table or an account. Its totals fold into the ledger, once, so the books still add up.

Like a transfer, it is a saga over two documents: the document is marked as retired, the ledger
takes its totals and keeps a receipt, the document is deleted, and the receipt goes last.
"""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Self

from msgspec import Struct, structs

from upcard.errors import Unreadable
from upcard.formats import Kind, Unpacker
from upcard.identity.account import ACCOUNTS, Account
from upcard.money import journal
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Store
from upcard.store.scan import tag_of
from upcard.table.snapshot import TABLES
from upcard.table.state import TableState


class Sums(Struct, array_like=True, omit_defaults=True):
    """The running totals of any number of tables and accounts."""

    paid_in: int = 0
    paid_out: int = 0
    staked: int = 0
    returned: int = 0

    credits: int = 0
    issued: int = 0
    deposited: int = 0
    withdrawn: int = 0
    sent: int = 0
    received: int = 0

    @classmethod
    def of(cls, book: TableState | Account) -> Self:
        return cls(*(getattr(book, name, 0) for name in cls.__struct_fields__))

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*map(int.__add__, structs.astuple(self), structs.astuple(other)))


class Ledger(Struct, array_like=True, tag=2):
    sums: Sums  # The totals of every table and account that has been deleted.
    receipts: dict[str, bytes] = {}  # By key, for each retired document that is counted already.
    journal_position: int = 0


class Folded(Struct, array_like=True, tag=2):
    """An entry in the ledger's journal."""

    key: str
    version: int  # A table's last version, or an account's last journal position.
    sums: Sums


LEDGERS = Kind("ledger", Ledger)
LEDGER_ID = "all"
LEDGER_KEY = LEDGERS.key(LEDGER_ID)

unpack_folded = Unpacker(Folded)


async def read_ledger(store: Store) -> Ledger:
    return await documents.get(store, LEDGERS, LEDGER_ID) or Ledger(Sums())


def receipt_for(book: TableState | Account, etag: bytes) -> bytes | None:
    """A mark that tells a retired document from a later one with its key. None unless retired."""
    if isinstance(book, Account):  # A rival for its login may rewrite it, changing the etag.
        return book.salt if book.retired else None
    return etag if book.status == "retired" else None


async def finish_retiring(store: Store, keys: Iterable[str] = ()) -> None:
    """Take the steps that are left for these retired documents, and for any that a crash left.

    It is safe at any time, and more than once at a time. Many keys share the ledger's writes.
    """
    wanted = set(keys)
    while True:
        # The ledger is read before the documents, so a stale attempt fails its compare-and-set.
        books = await documents.read(store, LEDGERS, LEDGER_ID)
        ledger = books.value = books.value or Ledger(Sums())
        before, counted = books.body(), []
        reads = (_readable(store, key) for key in wanted | ledger.receipts.keys())
        for draft in filter(None, await asyncio.gather(*reads)):
            if draft.value is None or (receipt := receipt_for(draft.value, draft.etag)) is None:
                ledger.receipts.pop(draft.key, None)
            elif ledger.receipts.get(draft.key) == receipt:
                draft.value = None
                counted.append(draft)
            else:
                folded = _folded(draft.key, draft.value)
                ledger.sums += folded.sums
                ledger.receipts[draft.key] = receipt
                books.appends.append(journal.next_entry(LEDGER_ID, ledger, folded, store.now()))
        if books.body() != before:
            await books.save()
        elif counted:
            await asyncio.gather(*(draft.save() for draft in counted))
        else:
            return


async def _readable(store: Store, key: str) -> Draft[Any] | None:
    """Read a table or an account. A damaged one gives None, and so keeps its receipt."""
    kind: Kind[Any] = TABLES if key.startswith(TABLES.prefix) else ACCOUNTS
    with suppress(Unreadable):
        return await documents.read(store, kind, tag_of(key))
    return None


def _folded(key: str, book: TableState | Account) -> Folded:
    version = book.journal_position if isinstance(book, Account) else book.version
    return Folded(key, version, Sums.of(book))
