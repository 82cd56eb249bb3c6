"""Deleting an empty table. Its totals fold into the ledger, once, so that the books still add up.

Like a transfer, it spans two documents: the table is marked, the ledger takes its totals and
keeps a receipt, the table is deleted, and the receipt goes last.
"""

from msgspec import Struct

from upcard.formats import Unpacker, pack
from upcard.runtime import indexes
from upcard.runtime.notifications import Changed
from upcard.store.interface import ABSENT, Store
from upcard.table.state import TableState, table_key, unpack_table

LEDGER_KEY = "ledger:{all}"


class Ledger(Struct, array_like=True, tag=1):
    """The totals of all deleted tables."""

    paid_in: int = 0
    paid_out: int = 0
    staked: int = 0
    returned: int = 0
    receipts: dict[str, bytes] = {}  # The etag of each retired table that is counted already.


_unpack_ledger = Unpacker(Ledger)


async def read_ledger(store: Store) -> tuple[Ledger, bytes]:
    """The ledger and its etag."""
    document = await store.load(LEDGER_KEY)
    if document is None:
        return Ledger(), ABSENT
    return _unpack_ledger(document.body, LEDGER_KEY), document.etag


def is_empty(state: TableState) -> bool:
    return state.deal is None and not any(
        member.balance or member.transfer or member.seed for member in state.members.values()
    )


async def retire(store: Store, state: TableState, etag: bytes) -> None:
    """Delete an empty table, unless it has changed since it was read with this etag."""
    state.retired = True
    state.version += 1
    notification = pack(Changed(state.version, []))
    if await store.commit(table_key(state.id), etag, pack(state), (), notification):
        await finish_retiring(store, state.id)


async def finish_retiring(store: Store, table: str) -> None:
    """Take whichever steps are left. Safe to run at any time, and more than once at a time."""
    key = table_key(table)
    while True:
        ledger, ledger_etag = await read_ledger(store)  # First, as in a transfer.
        document = await store.load(key)
        state = unpack_table(document.body, key) if document else None
        if document is None or state is None or not state.retired:
            if ledger.receipts.pop(table, None) is None:
                return
        elif ledger.receipts.get(table) == document.etag:
            await indexes.withdraw(store, state)
            await store.commit(key, document.etag, None)
            continue
        else:
            ledger.paid_in += state.paid_in
            ledger.paid_out += state.paid_out
            ledger.staked += state.staked
            ledger.returned += state.returned
            ledger.receipts[table] = document.etag
        await store.commit(LEDGER_KEY, ledger_etag, pack(ledger))
