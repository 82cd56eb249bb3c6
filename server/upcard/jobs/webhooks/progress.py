"""The one document of webhooks: which process sends them, and how far it has got."""

from msgspec import Struct

from upcard.formats import Kind
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Store


class WebhookProgress(Struct, array_like=True, tag=3):
    since: float  # Nothing from before this is owed.
    sender: str | None = None  # A server's id.
    cursor: str | None = None  # In the feed of rounds. With none, it is read from `owed_from`.
    owed_from: float = 0  # Rounds that ended before this are passed over.
    in_flight: int = 0  # The size of the page at `cursor`, once it may have been sent.
    caught_up_at: float = 0  # When the embedded store's feed was last read to its end.


async def _from_the_start(store: Store, id: str) -> WebhookProgress:
    """Rebuild damaged progress. Nobody knows what was delivered, so everything is sent again."""
    return WebhookProgress(0)


PROGRESS = Kind("webhooks", WebhookProgress, rebuild=_from_the_start)


class TakenOver(Exception):
    """Another process has become the sender, or the store has gone back."""


async def begin(store: Store) -> None:
    """Note when webhooks were first turned on. All that happens after that is delivered."""

    def make(draft: Draft[WebhookProgress]) -> None:
        draft.value = draft.value or WebhookProgress(store.now(), owed_from=store.now())

    await documents.update(store, PROGRESS, "all", make)


async def lead(store: Store, servers: set[str]) -> Draft[WebhookProgress] | None:
    """Become or stay the sender, and give the progress. None while another live server is it."""
    draft = await documents.read(store, PROGRESS, "all")
    if draft.value is None:  # The store has gone back to before webhooks were turned on.
        await begin(store)
    elif draft.value.sender == store.process_id:
        return draft
    elif draft.value.sender not in servers:
        draft.value.sender = store.process_id
        return draft if await draft.save() else None
    return None


async def save(draft: Draft[WebhookProgress]) -> None:
    if not await draft.save():
        raise TakenOver
