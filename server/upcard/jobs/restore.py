"""Making a restored backup safe to serve.

The store's epoch has been raised, so a server would start each table afresh on loading it. This
does so for all of them now, so that the operator can audit the result.
"""

import asyncio
import os

from msgspec import Struct

from upcard.accounts.account import ACCOUNTS
from upcard.errors import BadInput
from upcard.formats import Unreadable
from upcard.history.archive.attach import rewind_appends
from upcard.history.archive.queries import Archive
from upcard.history.log_entry import log_appends
from upcard.history.logs import not_yet_logged
from upcard.jobs.drain import Drain
from upcard.runtime.context import Context
from upcard.settings import Settings
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Store
from upcard.store.scan import BATCH, batches, tag_of
from upcard.table import core
from upcard.table.messages import Loaded
from upcard.table.snapshot import TABLES
from upcard.table.state import TableState
from upcard.table.table import Table


class Restored(Struct):
    tables: int = 0
    voided: int = 0
    unreadable: list[str] = []


async def restore(store: Store, settings: Settings) -> Restored:
    restored = Restored()

    async def start_afresh(draft: Draft[TableState]) -> int | None:
        """Gives the number of rounds voided."""
        state = draft.value
        if state is None or state.status == "retired":  # The ledger knows those by their etags.
            return None
        loaded = Loaded(store.epoch, went_back=True)
        effects = core.apply(Table(state, settings), [loaded], store.now(), os.urandom)
        draft.appends = await not_yet_logged(store, log_appends(state.id, effects.finished))
        draft.appends += rewind_appends(store, state.id, effects.rewind)
        return len(effects.finished)

    async def restore_table(key: str) -> None:
        try:
            voided = await documents.update(store, TABLES, tag_of(key), start_afresh)
        except Unreadable:
            restored.unreadable.append(key)
            return
        restored.tables += voided is not None
        restored.voided += voided or 0

    async for keys in batches(store.document_keys(TABLES.prefix), BATCH):
        await asyncio.gather(*map(restore_table, keys))
    return restored


async def restore_archive(store: Store, settings: Settings, archive: Archive) -> None:
    """Set aside the rounds that were played after the backup. It follows `restore`.

    A table in the backup has logged which of its rounds were lost. A later table is unknown, but
    its rounds are in visits that their players' accounts have not begun.
    """
    if await archive.has_other_users():
        raise BadInput("Another Upcard process is using it. To try out a backup, give it a copy.")
    await Drain(Context(settings, store), archive).move_all()

    async def known(player: str) -> tuple[str, int, int] | None:
        try:
            account = await documents.get(store, ACCOUNTS, player)
        except Unreadable:
            return None
        return (player, account.visits_begun, account.visits_logged) if account else (player, 0, 0)

    after = ""
    while players := await archive.players(after, BATCH):
        await archive.undo_later_visits([*filter(None, await asyncio.gather(*map(known, players)))])
        after = players[-1]
