"""Taking turns at a sweep: every process offers, and one at a time does the pass.

The lease only saves work. Each step of a sweep is a compare-and-set of its own, so two passes that
overlap do no harm. A lease is free once its holder is no live server. It also holds how far the
pass has got, so an outage, a restart or a takeover costs about a second's work.
"""

import asyncio
import logging
import zlib
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from time import monotonic
from typing import TypeVar

from msgspec import Struct

from upcard.errors import Unreadable
from upcard.formats import Kind
from upcard.runtime.context import Context
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.health import PROBE_SECONDS
from upcard.store.interface import Unavailable
from upcard_protocol.codes import ErrorCode, Refusal

T = TypeVar("T")

POLL_SECONDS = 15.0  # How often to look whether a pass is due, or has lost its server.
SETTLE_SECONDS = 30.0  # The wait after a start, which lets players reconnect first.
FULL_SECONDS = 60.0  # The time between passes while the store is full.
SAVE_SECONDS = 1.0
RETRY_SECONDS = 0.25
REST_SECONDS = 0.02
KEYS_AT_ONCE = 20
TRIES = 3  # How often a key is tried if it meets an outage.
BUCKETS = 2**16

log = logging.getLogger(__name__)


class Lease(Struct, array_like=True, tag=2):
    holder: str | None = None  # A server's id, or None between passes.
    started_at: float = 0
    finished_at: float = 0
    step: str | None = None  # The steps before this one are done,
    bucket: int = 0  # and so are its keys in the buckets before this one.


LEASES = Kind("sweep", Lease, hint=True)

Work = Callable[[str], Awaitable[object]]
Step = tuple[str, Callable[[], AsyncIterator[str]], Work]
"""A name, how to list some keys, and what to do with each."""

SweepSteps = Callable[[], Awaitable[list[Step]]]
"""Gives the steps of one pass."""


class _LeaseLost(Exception):
    pass


class SweepLease:
    def __init__(
        self, context: Context, name: str, period: float, may_run: Callable[[], bool]
    ) -> None:
        self._context = context
        self._store = context.store.reserve
        self._name = name
        self._period = period
        self._may_run = may_run
        self._holder = context.store.process_id
        self._lease = Lease()
        self._save_at = 0.0
        context.metrics.sweep_finished_at[name] = monotonic()

    async def keep(self, sweep: SweepSteps) -> None:
        """Run `sweep` whenever a pass is due and this process is the first to take the lease."""
        await asyncio.sleep(min(self._period, SETTLE_SECONDS))
        while True:
            with suppress(_LeaseLost):
                if await self._persist(self._take):
                    await self._run(await self._persist(sweep))
            await asyncio.sleep(min(self._period / 4, POLL_SECONDS))

    async def warn_while_overdue(self) -> None:
        """Warn while no pass finishes.

        Every process does this, even if the store doesn't answer.
        """
        while True:
            await asyncio.sleep(self._period + 2 * POLL_SECONDS)
            seconds = monotonic() - self._context.metrics.sweep_finished_at[self._name]
            if seconds > 2 * self._period + 4 * POLL_SECONDS:
                state = {"sweep": self._name, "seconds": round(seconds), "step": self._lease.step}
                log.warning("a sweep is not finishing", extra=state)

    async def _run(self, steps: list[Step]) -> None:
        lease = self._lease
        names = [name for name, _, _ in steps]
        for name, keys, work in steps[names.index(lease.step) if lease.step in names else 0 :]:
            if lease.step != name:
                lease.step, lease.bucket = name, 0
            await self._each(await self._persist(partial(self._list, keys)), work)
        self._lease = Lease(None, finished_at=self._store.now())
        await self._persist(self._save)
        self._context.metrics.sweep_finished_at[self._name] = monotonic()
        seconds = round(self._lease.finished_at - lease.started_at, 3)
        log.debug("a sweep finished", extra={"sweep": self._name, "seconds": seconds})

    async def _list(self, keys: Callable[[], AsyncIterator[str]]) -> dict[int, list[str]]:
        """The keys that are left to do, in buckets by hash.

        That gives a scan an order to resume in.
        """
        buckets = defaultdict(list)
        async for key in keys():
            if (bucket := zlib.crc32(key.encode()) % BUCKETS) >= self._lease.bucket:
                buckets[bucket].append(key)
            await self._save_if_due()
        return buckets

    async def _each(self, buckets: dict[int, list[str]], work: Work) -> None:
        """Work on a few keys at a time, with a rest between, so that play never waits for long."""
        ordered = ((bucket, key) for bucket in sorted(buckets) for key in buckets[bucket])
        while batch := list(islice(ordered, KEYS_AT_ONCE)):
            self._lease.bucket = batch[0][0]
            await self._persist(self._save_if_due)
            await asyncio.gather(*(self._try(work, key) for _, key in batch))
            await asyncio.sleep(REST_SECONDS)

    async def _try(self, work: Work, key: str) -> None:
        """Work on one key. A failure is logged, so that one bad document can't stop the sweep."""
        for tries_left in reversed(range(TRIES)):
            try:
                await work(key)
                return
            except Exception as error:
                refused = isinstance(error, Refusal) and error.code == ErrorCode.UNAVAILABLE
                if not (tries_left and (refused or isinstance(error, Unavailable))):
                    expected = isinstance(error, Unreadable | Unavailable | Refusal | TimeoutError)
                    log.warning(
                        "a sweep passed over a document",
                        exc_info=None if expected else error,
                        extra={"sweep": self._name, "key": key, "cause": str(error)},
                    )
                    return
            await asyncio.sleep(PROBE_SECONDS)  # This gives `may_run` time to learn of an outage.
            while not self._may_run():
                await asyncio.sleep(RETRY_SECONDS)

    async def _persist(self, action: Callable[[], Awaitable[T]]) -> T:
        """Wait out any outage, keeping the pass's place."""
        while True:
            with suppress(Unavailable):
                if self._may_run():
                    return await action()
            await asyncio.sleep(min(RETRY_SECONDS, self._period))

    async def _take(self) -> bool:
        async def take(draft: Draft[Lease]) -> Lease:
            lease = draft.value or Lease()
            if lease.holder is None and self._is_due(lease):
                lease = draft.value = Lease(self._holder, self._store.now(), lease.finished_at)
            elif lease.holder not in (None, self._holder, *await self._store.servers()):
                lease.holder = self._holder
            return lease

        lease = await documents.update(self._store, LEASES, self._name, take)
        if lease.finished_at != self._lease.finished_at:
            self._context.metrics.sweep_finished_at[self._name] = monotonic()
        self._lease = lease
        return lease.holder == self._holder

    def _is_due(self, lease: Lease) -> bool:
        # A store that answers but takes no writes is full, and only a pass can make room.
        period = self._period if self._context.health.ready else min(self._period, FULL_SECONDS)
        return not 0 <= self._store.now() - lease.finished_at < period

    async def _save_if_due(self) -> None:
        if monotonic() >= self._save_at:
            await self._save()

    async def _save(self) -> None:
        def save(draft: Draft[Lease]) -> None:
            if draft.value is None or draft.value.holder != self._holder:
                raise _LeaseLost
            draft.value = self._lease

        await documents.update(self._store, LEASES, self._name, save)
        self._save_at = monotonic() + SAVE_SECONDS
