"""The announcements that are owed to the host's server.

They lie beside the documents that made them, and listing them all scans the store. So each process
publishes the keys of its own, and the sender scans only when it may have missed some.
"""

import logging
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import Any

from upcard.errors import Unreadable
from upcard.history.announcements import (
    ANNOUNCEMENTS,
    StoredAnnouncement,
    Topic,
    unpack_announcement,
)
from upcard.history.feed import names_of
from upcard.jobs.webhooks.delivery import Delivery
from upcard.jobs.webhooks.progress import WebhookProgress
from upcard.store.documents import Draft
from upcard.store.interface import TIMEOUT_SECONDS, Append, NotALog, Store, Unavailable
from upcard.store.wrapper import watched

CHANNEL = "announced:{all}"
SCAN_SECONDS = 600.0
LANDING_SECONDS = 5 * TIMEOUT_SECONDS  # How long a key is looked for, since its commit may be slow.

log = logging.getLogger(__name__)


def announcing(store: Store, announced: set[str]) -> Store:
    """The same store, which notes the key of each announcement that a commit may have added."""

    def note(appends: Sequence[Append], commit: object) -> None:
        for key, _, _ in appends:
            if key.startswith(ANNOUNCEMENTS):
                announced.add(key)

    return watched(store, note)


class OwedAnnouncements:
    def __init__(self, store: Store, announced: set[str]) -> None:
        self._store = store
        self._announced = announced
        self._expected: dict[str, float] = {}  # Keys, and until when to look for each.
        self._owed: dict[str, StoredAnnouncement] = {}
        self._scan_at = 0.0

    async def listen(self) -> None:
        await self._store.subscribe(CHANNEL, self._hear)
        self.scan_soon()

    async def publish(self) -> None:
        """Tell the sender of this process's new announcements."""
        for key in list(self._announced):
            await self._store.publish(CHANNEL, key.encode())
            self._hear(key.encode())
            self._announced.remove(key)

    def scan_soon(self) -> None:
        self._scan_at = 0.0

    def forget(self) -> None:
        """Drop all that is held, because another process is the sender."""
        self._expected, self._owed, self._scan_at = {}, {}, 0.0

    async def of(self, topic: Topic, since: float) -> dict[str, StoredAnnouncement]:
        await self._find(since)
        return {key: it for key, it in self._owed.items() if it.topic == topic}

    async def cross_off(self, key: str) -> None:
        await self._store.trim_log(key, 1)
        del self._owed[key]

    def _hear(self, key: bytes | None) -> None:
        if key is None:
            self.scan_soon()
        else:
            self._expected[key.decode()] = monotonic() + LANDING_SECONDS

    async def _find(self, since: float) -> None:
        if monotonic() >= self._scan_at:
            self._scan_at = monotonic() + SCAN_SECONDS
            try:
                async for key in self._store.log_keys(ANNOUNCEMENTS):
                    self._expected.setdefault(key, 0)
            except Unavailable:
                self.scan_soon()
                raise
        for key, until in list(self._expected.items()):
            try:
                for _, entry in (found := await self._store.read_log(key, limit=1)):
                    if (it := unpack_announcement(entry, key)).at >= since:
                        self._owed[key] = it
            except (Unreadable, NotALog) as error:
                log.error("an announcement can't be delivered", extra={"cause": str(error)})
                found, until = [], 0
            if found or monotonic() > until:
                del self._expected[key]


class OwedOfTopic:
    """The announcements of one topic, oldest first."""

    def __init__(self, store: Store, announcements: OwedAnnouncements, topic: Topic) -> None:
        self._store = store
        self._announcements = announcements
        self._topic = topic
        self._current = ""

    async def next(self, draft: Draft[WebhookProgress]) -> Delivery | None:
        assert draft.value
        if not (owed := await self._announcements.of(self._topic, draft.value.since)):
            return None
        self._current, it = min(owed.items(), key=lambda item: item[1].at)
        names = await names_of(self._store, set(_players_in(it.data)))
        return Delivery(it.topic, it.at, _named(it.data, names), it, len(owed) > 1)

    async def received(self, draft: Draft[WebhookProgress]) -> None:
        await self._announcements.cross_off(self._current)

    def shrink(self, draft: Draft[WebhookProgress]) -> None:
        """An announcement can't be split."""


def _players_in(data: object) -> Iterator[str]:
    if isinstance(data, dict) and "player" in data:
        yield data["player"]
    if isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            yield from _players_in(part)


def _named(data: object, names: dict[str, dict[str, Any]]) -> object:
    if isinstance(data, list):
        return [_named(it, names) for it in data]
    if isinstance(data, dict):
        parts = {field: _named(it, names) for field, it in data.items()}
        return parts | names.get(data.get("player", ""), {})
    return data
