"""The seat sweep: shared tables that need an actor, and may have none since a process died."""

import asyncio
import time
from collections.abc import AsyncIterator

from upcard.jobs.lease import SweepLease
from upcard.runtime import indexes
from upcard.runtime.services import Services
from upcard.runtime.tables import Tables
from upcard.store.interface import Store
from upcard.store.scan import BATCH
from upcard.table.seating import is_idle
from upcard.table.state import TableState, read_table

TEND_SECONDS = 10


async def sweep_seats(services: Services, tables: Tables, shift: SweepLease) -> None:
    async def visit(table: str) -> None:
        state = await read_table(services.store, table)
        if state is not None and is_neglected(state, services.settings.idle_seconds):
            await tend(tables, table)

    await shift.each(_shared_tables(services.store), visit)


def is_neglected(state: TableState, idle_seconds: float) -> bool:
    now = time.time()
    overdue = state.deadline is not None and now - state.changed_at > state.deadline.seconds + 1
    return overdue or any(
        member.transfer or is_idle(state, player, now, idle_seconds)
        for player, member in state.members.items()
    )


async def tend(tables: Tables, table: str) -> None:
    async with asyncio.timeout(TEND_SECONDS):  # A busy table might never be without a transfer.
        await tables.tend(table)


async def _shared_tables(store: Store) -> AsyncIterator[str]:
    after = ""
    while page := await store.index_page(indexes.SHARED, after, BATCH):
        for table in page:
            yield table
        after = page[-1]
