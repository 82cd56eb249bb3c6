"""What this process has added to logs, and the drain has yet to move."""

from collections import Counter
from collections.abc import Awaitable, Sequence

from upcard.history.keys import ARCHIVED
from upcard.store.interface import Append


class Outbox:
    def __init__(self) -> None:
        self.entries: Counter[str] = Counter()  # By log.
        self.incomplete = False  # A commit failed, but it may have landed, or may land yet.

    async def note(
        self, commit: Awaitable[bytes | None], appends: Sequence[Append]
    ) -> bytes | None:
        try:
            etag = await commit
        except BaseException:
            self.incomplete = True
            raise
        if etag is not None:
            for key, _, _ in appends:
                if key.startswith(ARCHIVED):
                    self.entries[key] += 1
        return etag
