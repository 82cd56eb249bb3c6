"""Journals: short-lived logs of recent changes to the books, for an audit that runs meanwhile.

An account journals its transfers, and the ledger its deletions, each in the commit that makes the
change. A position is a time in milliseconds, so old entries are trimmed without being read, and a
document that is put back from a backup can still append.
"""

from typing import Protocol, TypeVar

from msgspec import Struct

from upcard.formats import Unpacker, pack
from upcard.store.interface import Append, Store
from upcard.store.log_scan import Scan, ignore_damage

T = TypeVar("T")

PREFIX = "journal:"
KEPT_SECONDS = 3600  # An audit that takes longer may be left undecided.


class Journalled(Protocol):
    journal_position: int


class AppliedTransfer(Struct, array_like=True, tag=2, gc=False):
    """An entry in an account's journal."""

    table: str
    version: int  # One of the table's versions in which the transfer was open.
    id: str
    to_table: int


unpack_transfer = Unpacker(AppliedTransfer)


def journal_key(owner: str) -> str:
    """The key of a journal. `owner` is the id of the document whose commits append to it."""
    return f"{PREFIX}{{{owner}}}"


def next_entry(owner: str, document: Journalled, entry: Struct, now: float) -> Append:
    """Move the document's position on, and give the append to commit with it."""
    document.journal_position = max(document.journal_position + 1, int(now * 1000))
    return journal_key(owner), document.journal_position, pack(entry)


async def read(store: Store, owner: str, unpack: Unpacker[T], after: int, through: int) -> list[T]:
    """The entries between two positions. One that is damaged is left out, like one trimmed."""
    if after >= through:
        return []
    key = journal_key(owner)
    scan = Scan(store.read_log, key, unpack, ignore_damage)
    return [entry async for _, entry in scan.between(after, through + 1)]
