"""Telling the archive of tables that its store has lost altogether.

A table that goes back logs its own rewind, but one that was opened in the lost time is not there to
do so. So the store's link to its archive keeps a recent time, and goes back with the store. Rounds
that ended after that time, at tables that the store doesn't have, are lost ones: no table expires
so soon after a round.
"""

import asyncio
from contextlib import suppress

from upcard.errors import Unreadable
from upcard.history.archive.link import LINKS, Link
from upcard.history.archive.queries import Archive
from upcard.history.archive.rows import RewindRow, Rows, moment
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Store
from upcard.store.scan import BATCH, batches
from upcard.table.snapshot import TABLES

LOOK_SECONDS = 1.0
MARGIN_SECONDS = 10.0  # In a Cluster, a table's node may have gone back further than the link's.


async def keep_finding_lost_tables(store: Store, archive: Archive) -> None:
    while True:
        with suppress(Unreadable):  # The next beat mends the link.
            await _look(store.reserve, archive)
        await asyncio.sleep(LOOK_SECONDS)


async def _look(store: Store, archive: Archive) -> None:
    link, epoch = await documents.get(store, LINKS, "all"), store.epoch
    if link is None or link.epoch >= epoch:
        return
    tables = await archive.tables_played(1000 * (link.noted_at - MARGIN_SECONDS), epoch)
    async for some in batches(tables, BATCH):
        await archive.add(Rows(rewinds=await _rewinds(store, some, epoch)))

    def note(draft: Draft[Link]) -> None:
        if draft.value and store.epoch == epoch:
            draft.value.epoch = epoch

    await documents.update(store, LINKS, "all", note)


async def _rewinds(store: Store, tables: list[str], epoch: int) -> list[RewindRow]:
    """A rewind of every round, for each table that is gone. No round's number reaches the epoch."""
    found = await asyncio.gather(*(store.load(TABLES.key(table)) for table in tables))
    gone = (table for table, document in zip(tables, found, strict=True) if document is None)
    return [RewindRow(table, 0, epoch, moment(epoch)) for table in gone]
