"""The seat sweep: shared tables that need an actor, and may have none since a process died."""

import asyncio
from collections.abc import AsyncIterator

from upcard.jobs.lease import SweepLease
from upcard.runtime import indexes
from upcard.runtime.context import Context
from upcard.runtime.tables import Tables
from upcard.settings import Settings
from upcard.store import documents
from upcard.store.interface import Store
from upcard.store.scan import BATCH
from upcard.table.idleness import idle_at
from upcard.table.snapshot import TABLES
from upcard.table.state import TableState

TEND_SECONDS = 10


async def sweep_seats(context: Context, tables: Tables, lease: SweepLease) -> None:
    store = context.store

    async def visit(table: str) -> None:
        state = await documents.get(store, TABLES, table)
        if state is not None and is_neglected(state, context.settings, store.now()):
            await tend(tables, table)

    await lease.each(_shared_tables(store), visit)


def is_neglected(state: TableState, settings: Settings, now: float) -> bool:
    overdue = state.deadline is not None and now - state.changed_at > state.deadline.seconds + 1
    return overdue or any(
        member.transfer or now > (idle_at(state, player, settings) or now)
        for player, member in state.members.items()
    )


async def tend(tables: Tables, table: str) -> None:
    async with asyncio.timeout(TEND_SECONDS):  # A busy table might never be without a transfer.
        await tables.sweep(table)


async def _shared_tables(store: Store) -> AsyncIterator[str]:
    after = ""
    while page := await store.index_page(indexes.SHARED, after, BATCH):
        for table in page:
            yield table
        after = page[-1]
