"""The expiry sweep's steps for decisions. identity/decision_outbox.py says how they are written."""

import asyncio
from contextlib import suppress
from typing import Any

from upcard.formats import Kind
from upcard.history.archive.errors import ArchiveUnavailable
from upcard.history.archive.queries import Archive
from upcard.history.logs import RoundLogs
from upcard.identity.account import ACCOUNTS
from upcard.identity.actions import ACTIONS
from upcard.identity.credentials import CREDENTIALS, CredentialsNote
from upcard.identity.decision_outbox import change_decision
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Store
from upcard.store.scan import BATCH, batches, tag_of


async def resend_decisions(logs: RoundLogs) -> None:
    """Send the archive the decisions that it lacks, as when it is new or was restored."""
    if archive := logs.archive:
        with suppress(ArchiveUnavailable):  # The drain reports it, and the next pass tries again.
            for kind in (ACTIONS, CREDENTIALS):
                async for keys in batches(logs.store.document_keys(kind.prefix), BATCH):
                    await _resend(logs.store, archive, kind, [tag_of(key) for key in keys])


async def _resend(store: Store, archive: Archive, kind: Kind[Any], ids: list[str]) -> None:
    found = await documents.get_readable(store, kind, ids)
    archived = await archive.decision_positions(ids)
    behind = {id: it for id, it in found.items() if it and archived.get(id, -1) < it.revision}
    for player in {it.player for it in behind.values() if it.player}:
        if await store.load(ACCOUNTS.key(player)) is None:  # An old dump may hold their rounds.
            await archive.erase(player, 1000 * store.now())
    await asyncio.gather(
        *(change_decision(store, kind, id, lambda _: None, resend=True) for id in behind)
    )


async def drop_old_credentials(store: Store, player: str, guests_expire_before: float) -> None:
    """Delete the note of a deleted account, once its guest would have expired in any backup too."""

    async def drop(draft: Draft[CredentialsNote]) -> None:
        is_old = draft.value and draft.value.at < guests_expire_before
        if is_old and await store.load(ACCOUNTS.key(player)) is None:
            draft.value = None

    await documents.update(store, CREDENTIALS, player, drop)
