"""Making a restored backup safe to serve.

Play went on after the backup was taken. So players may know its seeds, and may have seen and sent
numbers that it has not reached. Each counter jumps to the time in milliseconds: no table counts
that fast, so that is also past all that followed an earlier restore of the same backup.
"""

import asyncio
import time

from msgspec import Struct

from upcard.errors import BadInput
from upcard.formats import Unreadable, pack
from upcard.settings import Settings
from upcard.store.interface import Store
from upcard.store.scan import BATCH, TABLES, batches
from upcard.table import deadlines as pace
from upcard.table import rounds as deal
from upcard.table.state import unpack_table
from upcard.table.table import Table


class Restored(Struct):
    tables: int = 0
    voided: int = 0
    unreadable: list[str] = []


async def restore(store: Store, settings: Settings) -> Restored:
    restored = Restored()

    async def restore_table(key: str) -> None:
        document = await store.load(key)
        try:
            state = unpack_table(document.body, key) if document else None
        except Unreadable:
            restored.unreadable.append(key)
            return
        # The ledger knows a retired table by its etag, which a commit would change.
        if document is None or state is None or state.retired:
            return
        table = Table(state, settings, time.time())
        _start_afresh(table)
        if await store.commit(key, document.etag, pack(state), table.appends) is None:
            raise BadInput("A server is using this store. Stop them all, and run this again.")
        restored.tables += 1
        restored.voided += len(table.finished)

    async for keys in batches(store.document_keys(TABLES), BATCH):
        await asyncio.gather(*map(restore_table, keys))
    return restored


def _start_afresh(table: Table) -> None:
    state = table.state
    if state.deal or any(member.seed for member in state.members.values()):
        deal.void(table)
    state.server_seed = deal.new_server_seed()
    ahead = int(table.now * 1000)
    state.version = max(state.version + 1, ahead)
    state.round = max(state.round + 1, ahead)
    state.last_prompt = max(state.last_prompt + 1, ahead)
    state.changed_at = int(table.now)
    for member in state.members.values():
        member.seq = state.version
        member.active_at = state.changed_at  # The time since the backup was not idleness.
    if state.owner is None:
        pace.advance(table)
