"""Which table an `open` with a `key` made. The link lasts as long as the table.

The table's id is random, so none is ever used twice. A table can then be deleted while its rounds
are still in the logs, with no risk that a later one repeats their numbers.
"""

from msgspec import Struct

from upcard.formats import Kind
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Store
from upcard.table.snapshot import TABLES


class KeyLink(Struct, array_like=True, tag=2):
    table: str  # The table is stored before its link is.


KEY_LINKS = Kind("key", KeyLink)


async def release_key(store: Store, id: str) -> None:
    """Delete a link if its table has gone."""

    async def release(draft: Draft[KeyLink]) -> None:
        if draft.value and await documents.get(store, TABLES, draft.value.table) is None:
            draft.value = None

    await documents.update(store, KEY_LINKS, id, release)
