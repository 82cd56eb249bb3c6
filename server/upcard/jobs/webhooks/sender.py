"""Sending webhooks. Every process offers, and one at a time is the sender.

Play never waits for it: the sender only follows what has been committed. A delivery is crossed off
after it has been received, so a kill in between repeats it and never loses it.
"""

import asyncio
import logging
from dataclasses import dataclass
from time import monotonic
from typing import get_args

from upcard.history.announcements import Topic
from upcard.jobs.webhooks import progress
from upcard.jobs.webhooks.announcements import OwedAnnouncements, OwedOfTopic
from upcard.jobs.webhooks.delivery import Delivery
from upcard.jobs.webhooks.progress import TakenOver, WebhookProgress
from upcard.jobs.webhooks.receivers import Deliver, NotAccepted, TooLarge
from upcard.jobs.webhooks.rounds import OwedRounds
from upcard.runtime.context import Context
from upcard.store.documents import Draft
from upcard.store.interface import Unavailable

POLL_SECONDS = 0.5
ANSWER_SECONDS = 15.0
FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 60.0

log = logging.getLogger(__name__)


@dataclass
class _Queue:
    """Each type backs off by itself, so a receiver that fails on one still hears of the rest."""

    owed: OwedRounds | OwedOfTopic
    oldest: float | None = None  # When the next thing to deliver happened.
    pause: float = 0.0  # Zero while deliveries are received.
    due: float = 0.0


class WebhookSender:
    def __init__(self, context: Context, receiver: Deliver, announced: set[str]) -> None:
        self._context = context
        self._store = context.store.reserve
        self._receiver = receiver
        self._announcements = OwedAnnouncements(self._store, announced)
        topics = (OwedOfTopic(self._store, self._announcements, it) for it in get_args(Topic))
        self._queues = [*map(_Queue, topics), _Queue(OwedRounds(context.logs))]
        self._servers: set[str] = set()
        self._epoch = self._store.epoch

    async def start(self) -> None:
        """Start sending. Call this before anyone plays, or their first rounds would be missed."""
        await progress.begin(self._store)
        self._context.metrics.webhook_backlog = self._backlog
        self._context.background.supervise("announcements", self._announcements.listen)
        self._context.background.supervise("webhooks", self._keep_sending)

    def _backlog(self) -> float:
        now = self._store.now()
        return max(0, now - min(it.oldest or now for it in self._queues))

    async def _keep_sending(self) -> None:
        while True:
            await self._announcements.publish()
            draft, has_more = await self._lead(), False
            for queue in self._queues:
                if draft is None:
                    queue.oldest = None
                elif monotonic() >= queue.due:
                    try:
                        has_more |= await self._send_next(queue, draft)
                    except (TakenOver, Unavailable):
                        break  # Rounds come last, as they may need an archive.
            await asyncio.sleep(0 if has_more else POLL_SECONDS)

    async def _lead(self) -> Draft[WebhookProgress] | None:
        store = self._store
        servers = await store.servers()
        if self._servers - servers or self._epoch != store.epoch:
            self._announcements.scan_soon()  # A server may have died before it could publish.
        self._servers, self._epoch = servers, store.epoch
        if (draft := await progress.lead(store, servers)) is None:
            self._announcements.forget()
        return draft

    async def _send_next(self, queue: _Queue, draft: Draft[WebhookProgress]) -> bool:
        """Send a queue's next delivery. Gives whether another may be waiting."""
        delivery = await queue.owed.next(draft)
        queue.oldest = delivery.at if delivery else None
        if delivery is None:
            return False
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                await self._receiver(delivery.id, delivery.body)
        except Exception as error:
            if isinstance(error, TooLarge):
                queue.owed.shrink(draft)
            self._back_off(queue, delivery, error)
            return False
        if queue.pause:
            log.info("webhooks are received again", extra={"type": delivery.type})
        queue.pause, queue.oldest = 0.0, None
        self._context.metrics.webhooks["received"] += 1
        await queue.owed.received(draft)
        return delivery.has_more

    def _back_off(self, queue: _Queue, delivery: Delivery, error: Exception) -> None:
        queue.pause = min(2 * queue.pause or FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS)
        queue.due = monotonic() + queue.pause
        self._context.metrics.webhooks["failed"] += 1
        cause = str(error) or f"No answer came in {ANSWER_SECONDS:.0f} seconds."
        log.warning(
            "a webhook was not received",
            exc_info=None if isinstance(error, NotAccepted | TimeoutError) else error,
            extra={"type": delivery.type, "cause": cause, "next_try_seconds": queue.pause},
        )
