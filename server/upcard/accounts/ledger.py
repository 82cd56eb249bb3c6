"""Deleting an empty table. Its totals fold into the ledger, once, so that the books still add up.

Like a transfer, it is a saga over two documents: the table is marked as retired, the ledger takes
its totals and keeps a receipt, the table is deleted, and the receipt goes last.
"""

from msgspec import Struct

from upcard.formats import Kind
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Store
from upcard.table.snapshot import TABLES
from upcard.table.state import TableState


class Ledger(Struct, array_like=True, tag=1):
    """The totals of all deleted tables."""

    paid_in: int = 0
    paid_out: int = 0
    staked: int = 0
    returned: int = 0
    receipts: dict[str, bytes] = {}  # The etag of each retired table that is counted already.


LEDGERS = Kind("ledger", Ledger)
LEDGER_KEY = LEDGERS.key("all")


async def read_ledger(store: Store) -> Ledger:
    return await documents.get(store, LEDGERS, "all") or Ledger()


async def retire(store: Store, table: str) -> None:
    """Delete a table if it is closed, and so has nobody at it."""

    def mark(draft: Draft[TableState]) -> None:
        if draft.value and draft.value.status == "closed":
            draft.value.status = "retired"

    await documents.update(store, TABLES, table, mark)
    await finish_retiring(store, table)


async def finish_retiring(store: Store, table: str) -> None:
    """Take whichever steps are left. Safe to run at any time, and more than once at a time."""
    while True:
        books = await documents.read(store, LEDGERS, "all")  # First, as in a transfer.
        ledger = books.value = books.value or Ledger()
        draft = await documents.read(store, TABLES, table)
        if (state := draft.value) is None or state.status != "retired":
            if ledger.receipts.pop(table, None) is None:
                return
        elif ledger.receipts.get(table) == draft.etag:
            draft.value = None
            await draft.save()
            continue
        else:
            ledger.paid_in += state.paid_in
            ledger.paid_out += state.paid_out
            ledger.staked += state.staked
            ledger.returned += state.returned
            ledger.receipts[table] = draft.etag
        await books.save()
