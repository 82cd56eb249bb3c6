"""Writing a decision: a document that a restore must not undo, such as a payment or a ban.

Where the store has an archive, each change is logged in its own commit. The drain moves that log to
the archive, which keeps the latest version. So an outage or a kill only delays it.
"""

from collections.abc import Awaitable, Callable
from inspect import isawaitable
from typing import Protocol, TypeVar, cast, overload

from upcard.formats import Kind, Unpacker, pack
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Store

DECISIONS = "decision:"
ARCHIVE_LINK = "archive:{all}"


class Decision(Protocol):
    revision: int  # A time in milliseconds, so that it also rises across a restore.


D = TypeVar("D", bound=Decision)
R = TypeVar("R")

unpack_entry = Unpacker(tuple[str, bytes])
"""Gives a decision's key and body."""


@overload
async def change_decision(
    store: Store, kind: Kind[D], id: str, change: Callable[[Draft[D]], Awaitable[R]]
) -> R: ...
@overload
async def change_decision(
    store: Store, kind: Kind[D], id: str, change: Callable[[Draft[D]], R], *, resend: bool = False
) -> R: ...
async def change_decision(
    store: Store,
    kind: Kind[D],
    id: str,
    change: Callable[[Draft[D]], R | Awaitable[R]],
    *,
    resend: bool = False,
) -> R:
    """Like `documents.update`. With `resend`, it goes to the archive even if it is unchanged."""
    log, is_archived = f"{DECISIONS}{{{id}}}", await store.load(ARCHIVE_LINK) is not None
    outdated = 0

    async def revise(draft: Draft[D]) -> R:
        nonlocal outdated
        before, revision, outdated = draft.body(), draft.value.revision if draft.value else 0, 0
        outcome = change(draft)
        result = cast(R, await outcome if isawaitable(outcome) else outcome)
        if draft.value and (resend or draft.body() != before):
            revision = max(revision, draft.value.revision)
            draft.value.revision = max(revision + 1, int(1000 * store.now()))
            if is_archived:
                draft.appends.append((log, draft.value.revision, pack((draft.key, draft.body()))))
                outdated = revision
        return result

    result = await documents.update(store, kind, id, revise)
    if outdated:  # The earlier entry may hold a name that has just been erased.
        await store.trim_log(log, outdated)
    return result
