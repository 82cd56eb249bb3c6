"""The seat sweep: shared tables and tournaments whose actor may have died with its process."""

import asyncio
from functools import partial

from upcard.jobs.lease import SETTLE_SECONDS, Step
from upcard.jobs.tournaments import carry_on
from upcard.runtime import indexes
from upcard.runtime.context import Context
from upcard.runtime.tables import Tables
from upcard.runtime.tournaments.indexes import LIVE
from upcard.runtime.tournaments.registry import Tournaments
from upcard.store import documents
from upcard.store.scan import index_members
from upcard.table.seating.idleness import is_neglected
from upcard.table.snapshot import TABLES
from upcard.table.state import TableState

WAIT_SECONDS = 10  # The longest wait for a table, since a busy one may always have a transfer.


async def seat_steps(context: Context, tables: Tables, tournaments: Tournaments) -> list[Step]:
    store = context.store

    async def visit(table: str) -> None:
        if state := await documents.get(store, TABLES, table):
            await wake_if_neglected(context, tables, state)
        else:
            await store.index_remove(indexes.SHARED, table)

    return [
        ("shared tables", partial(index_members, store, indexes.SHARED), visit),
        ("tournaments", partial(index_members, store, LIVE), partial(carry_on, store, tournaments)),
    ]


def players_have_returned(context: Context) -> bool:
    """Whether the store has been up for long enough that a deadline may start."""
    return context.health.steady_for(min(context.settings.seat_sweep_seconds, SETTLE_SECONDS))


async def wake_if_neglected(context: Context, tables: Tables, state: TableState) -> None:
    store = context.store
    # The archive learns which of a table's rounds were lost only when the table starts afresh.
    went_back = context.archive is not None and state.epoch < store.epoch
    if went_back or is_neglected(state, context.settings, store.now()):
        async with asyncio.timeout(WAIT_SECONDS):
            await tables.sweep(state.id)
