"""Telling the archive of tables that its store has lost altogether.

A table that goes back logs its own rewind, but one that was opened in the lost time is not there to
do so. So the store's link to its archive keeps a recent time, and goes back with the store. Rounds
that ended after that time, at tables that the store doesn't have, are lost ones: no table expires
so soon after a round.
"""

import asyncio
from contextlib import suppress

from upcard.formats import Unreadable
from upcard.history.archive.attach import LINKS
from upcard.history.archive.queries import Archive
from upcard.history.archive.rows import Row, moment
from upcard.store import documents
from upcard.store.interface import Store, Unavailable
from upcard.store.scan import BATCH
from upcard.table.snapshot import TABLES

NOTE_SECONDS = 10.0
LOOK_SECONDS = 1.0


async def keep_finding_lost_tables(store: Store, archive: Archive) -> None:
    while True:
        with suppress(Unavailable, Unreadable):  # The drain reports both.
            await _look(store.reserve, archive)
        await asyncio.sleep(LOOK_SECONDS)


async def _look(store: Store, archive: Archive) -> None:
    draft, epoch = await documents.read(store, LINKS, "all"), store.epoch
    if (link := draft.value) is None:
        return
    if link.epoch < epoch:
        tables = await archive.tables_played(1000 * link.noted_at, epoch)
        for start in range(0, len(tables), BATCH):
            await archive.add([], [], await _rewinds(store, tables[start : start + BATCH], epoch))
    elif abs(store.now() - link.noted_at) < NOTE_SECONDS:
        return
    if store.epoch == epoch:
        link.epoch, link.noted_at = epoch, store.now()
        await draft.save()  # On a conflict, another process has done the same.


async def _rewinds(store: Store, tables: list[str], epoch: int) -> list[Row]:
    """One for all the rounds of each table that is gone. No round's number reaches the epoch."""
    found = await asyncio.gather(*(store.load(TABLES.key(table)) for table in tables))
    gone = (table for table, document in zip(tables, found, strict=True) if document is None)
    return [(table, 0, epoch, moment(epoch)) for table in gone]
