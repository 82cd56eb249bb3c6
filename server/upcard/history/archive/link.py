"""The document in which a store names its archive.

Once rounds have left a store, whoever opens it without that archive is refused, and is never given
the few rounds that remain as if they were all. ownership.py explains the other fields.
"""

from contextlib import suppress

from msgspec import Struct, field

from upcard.errors import Unreadable
from upcard.formats import Kind
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Store

NOBODY = ""


class Link(Struct, array_like=True, tag=2):
    archive: str  # The id in `upcard.archive`.
    epoch: int = 0  # `jobs/lost_tables.py` uses this and `noted_at`.
    noted_at: float = 0
    holder: str | None = None  # The identity of the store that may use it. None until it is known.
    terms: list[int] = field(default_factory=lambda: [0])
    previous_beat: int = 0
    beat: int = 0


LINKS = Kind("archive", Link)


async def has_archive(store: Store) -> bool:
    return await store.load(LINKS.key("all")) is not None


async def hand_over(source: Store, target: Store) -> None:
    """Make a copy the archive's owner, if its source was. `disown` the source after this."""
    old, new = await source.identity(), await target.identity()

    def change(draft: Draft[Link]) -> None:
        if draft.value and draft.value.holder in (None, old):
            draft.value.holder = new

    with suppress(Unreadable):  # Only the store that the archive names can mend a damaged link.
        await documents.update(target, LINKS, "all", change)


async def disown(store: Store) -> None:
    """From now on its archive refuses this store, until it is taken over."""

    def change(draft: Draft[Link]) -> None:
        if draft.value:
            draft.value.holder = NOBODY

    with suppress(Unreadable):
        await documents.update(store.reserve, LINKS, "all", change)
