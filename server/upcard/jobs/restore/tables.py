"""Voiding a restored backup's open rounds, and giving its tables new seeds.

The store's epoch has been raised, so a server would start each table afresh on loading it. This
does so for all of them now, so that the operator can audit the result.
"""

import os

from msgspec import Struct

from upcard.errors import Unreadable
from upcard.history.log_entry import log_appends
from upcard.history.logs import RoundLogs
from upcard.settings.model import Settings
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.scan import for_each, tag_of
from upcard.table import core
from upcard.table.batch import Batch, Memo
from upcard.table.messages import Loaded
from upcard.table.snapshot import TABLES
from upcard.table.state import TableState
from upcard_protocol.shuffle import shuffled


class Renewed(Struct):
    tables: int = 0
    voided: int = 0


async def renew_tables(logs: RoundLogs, settings: Settings) -> Renewed:
    store, renewed = logs.store, Renewed()

    async def start_afresh(draft: Draft[TableState]) -> int | None:
        """Gives the number of rounds voided."""
        state = draft.value
        if state is None or state.status == "retired":  # The ledger knows those by their etags.
            return None
        loaded = Loaded(store.epoch, went_back=True)
        effects = Batch(store.now(), settings, os.urandom, shuffled, (), store.cold_start, Memo())
        core.apply(state, [loaded], effects)
        draft.appends = await logs.not_yet_logged(log_appends(state.id, effects.finished))
        draft.appends += logs.rewind_appends(state.id, effects.rewind)
        return len(effects.finished)

    async def renew(key: str) -> None:
        try:
            voided = await documents.update(store, TABLES, tag_of(key), start_afresh)
        except Unreadable:  # The audit names it.
            return
        renewed.tables += voided is not None
        renewed.voided += voided or 0

    await for_each(store.document_keys(TABLES.prefix), renew)
    return renewed
