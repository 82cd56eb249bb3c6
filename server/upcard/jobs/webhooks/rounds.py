"""The rounds that are owed to the host's server: those in the feed after the stored cursor.

A page's size is stored before it is sent, and its cursor after it has been received. So whoever
sends it next, after a kill too, sends the same rounds under the same id.
"""

from contextlib import suppress
from datetime import datetime

from upcard.errors import BadInput
from upcard.history.feed import RoundsPage, cursor_from, read_feed, with_names
from upcard.history.logs import RoundLogs
from upcard.jobs.webhooks.delivery import Delivery
from upcard.jobs.webhooks.progress import WebhookProgress, save
from upcard.store.documents import Draft

MOST_ROUNDS = 100
COMMIT_SECONDS = 60  # A round's commit may come this long after the time that it ended.


class OwedRounds:
    def __init__(self, logs: RoundLogs) -> None:
        self._logs = logs
        self._most = MOST_ROUNDS
        self._cursor = ""  # The cursor after the page that was last read.
        self._caught_up_at = 0.0

    async def next(self, draft: Draft[WebhookProgress]) -> Delivery | None:
        progress = draft.value
        assert progress
        while True:
            limit, began = (
                min(progress.in_flight or MOST_ROUNDS, self._most),
                self._logs.store.now(),
            )
            page = await self._read(progress, limit)
            if page.cursor == progress.cursor:
                return None
            # An archive's feed can be at its end while older rounds still wait in the store.
            is_at_end = len(page.rounds) < limit and not self._logs.archive
            self._cursor, self._caught_up_at = page.cursor, began if is_at_end else 0
            ends = [(datetime.fromisoformat(it.time).timestamp(), it) for it in page.rounds]
            if owed := [(at, it) for at, it in ends if at >= progress.owed_from]:
                break
            await self.received(draft)
        if progress.in_flight != len(page.rounds):
            progress.in_flight = len(page.rounds)
            await save(draft)
        rounds = await with_names(self._logs.store, [it for _, it in owed])
        subject = [(it.table, it.round, it.player, it.time) for it in rounds]
        oldest, is_full = min(at for at, _ in owed), len(page.rounds) == limit
        return Delivery("rounds.ended", oldest, {"rounds": rounds}, subject, is_full)

    async def received(self, draft: Draft[WebhookProgress]) -> None:
        progress = draft.value
        assert progress
        progress.cursor, progress.in_flight = self._cursor, 0
        progress.caught_up_at = self._caught_up_at or progress.caught_up_at
        await save(draft)

    def shrink(self, draft: Draft[WebhookProgress]) -> None:
        """Halve the size of a page, because the receiver found the last too large."""
        assert draft.value
        self._most = max(1, draft.value.in_flight // 2)

    async def _read(self, progress: WebhookProgress, limit: int) -> RoundsPage:
        """Read the next page.

        A restore, a copy or a new archive makes the cursor invalid, and then the feed is read again
        from a time.
        """
        logs = self._logs
        if progress.cursor:
            with suppress(BadInput):
                return await read_feed(logs, progress.cursor, limit)
        progress.owed_from = max(progress.owed_from, progress.caught_up_at - COMMIT_SECONDS)
        progress.cursor = await cursor_from(logs, progress.owed_from)
        progress.in_flight = 0
        return await read_feed(logs, progress.cursor, limit)
