"""Taking turns at a sweep: every process offers, and one at a time does the pass.

The lease only saves work. Each step of a sweep is a compare-and-set of its own, so two passes that
overlap do no harm. It also holds how far the pass has got, so an outage, a restart or a takeover
costs about a second's work.
"""

import asyncio
import logging
import secrets
import zlib
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from time import monotonic
from typing import TypeVar

from msgspec import Struct

from upcard.formats import Kind, Unreadable
from upcard.runtime.context import Context
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Unavailable
from upcard_protocol.codes import ErrorCode, Refusal

T = TypeVar("T")

LEASE_SECONDS = 60.0  # A pass that has been silent for this long is taken over.
SETTLE_SECONDS = 30.0  # After a start, for players to reconnect first.
SAVE_SECONDS = 1.0
RETRY_SECONDS = 0.25
REST_SECONDS = 0.02
KEYS_AT_ONCE = 20
TRIES = 3  # For a key that meets an outage.
BUCKETS = 2**16

log = logging.getLogger(__name__)


class Lease(Struct, array_like=True, tag=2):
    holder: str | None = None  # None between passes.
    renewed_at: float = 0
    finished_at: float = 0
    step: str | None = None  # The steps before this one are done,
    bucket: int = 0  # and so are its keys in the buckets before this one.


LEASES = Kind("sweep", Lease)

Work = Callable[[str], Awaitable[object]]
Step = tuple[str, Callable[[], AsyncIterator[str]], Work]
"""A name, how to list some keys, and what to do with each."""

Sweep = Callable[[], Awaitable[list[Step]]]
"""Gives the steps of one pass."""


class _TakenOver(Exception):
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
        self._lease_seconds = min(period, LEASE_SECONDS)
        self._holder = secrets.token_hex(8)
        self._lease = Lease()
        self._save_at = 0.0
        context.metrics.sweep_finished_at[name] = monotonic()

    async def keep(self, sweep: Sweep) -> None:
        """Run `sweep` whenever a pass is due and this process is the first to take the lease."""
        await asyncio.sleep(min(self._period, SETTLE_SECONDS))
        while True:
            try:
                if await self._persist(self._take):
                    await self._run(await self._persist(sweep))
            except _TakenOver:
                pass
            except Exception:
                log.exception("a sweep failed", extra={"sweep": self._name})
            await asyncio.sleep(self._lease_seconds / 4)

    async def warn_while_overdue(self) -> None:
        """Every process does this, whoever has the lease and whether or not the store answers."""
        while True:
            await asyncio.sleep(self._period + LEASE_SECONDS / 2)
            seconds = monotonic() - self._context.metrics.sweep_finished_at[self._name]
            if seconds > 2 * self._period + LEASE_SECONDS:
                state = {"sweep": self._name, "seconds": round(seconds), "step": self._lease.step}
                log.warning("a sweep is not finishing", extra=state)

    async def _run(self, steps: list[Step]) -> None:
        lease, started = self._lease, monotonic()
        names = [name for name, _, _ in steps]
        for name, keys, work in steps[names.index(lease.step) if lease.step in names else 0 :]:
            if lease.step != name:
                lease.step, lease.bucket = name, 0
            await self._each(await self._persist(partial(self._list, keys)), work)
        self._lease = Lease(None, finished_at=self._store.now())
        await self._persist(self._save)
        self._context.metrics.sweep_finished_at[self._name] = monotonic()
        seconds = round(monotonic() - started, 3)
        log.debug("a sweep finished", extra={"sweep": self._name, "seconds": seconds})

    async def _list(self, keys: Callable[[], AsyncIterator[str]]) -> dict[int, list[str]]:
        """The keys that are left. A scan has no order of its own, so their hashes give one."""
        buckets = defaultdict(list)
        async for key in keys():
            if (bucket := zlib.crc32(key.encode()) % BUCKETS) >= self._lease.bucket:
                buckets[bucket].append(key)
            await self._renew()
        return buckets

    async def _each(self, buckets: dict[int, list[str]], work: Work) -> None:
        """A few keys at a time, with a rest between, so that play never waits for long."""
        ordered = ((bucket, key) for bucket in sorted(buckets) for key in buckets[bucket])
        while batch := list(islice(ordered, KEYS_AT_ONCE)):
            self._lease.bucket = batch[0][0]
            await self._persist(self._renew)
            await asyncio.gather(*(self._try(work, key) for _, key in batch))
            await asyncio.sleep(REST_SECONDS)

    async def _try(self, work: Work, key: str) -> None:
        """One bad document must not keep the sweep from all those after it."""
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
            await asyncio.sleep(RETRY_SECONDS)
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
        def take(draft: Draft[Lease]) -> Lease:
            lease, now = draft.value or Lease(), self._store.now()
            if self._is_free(lease, now):
                lease.holder, lease.renewed_at, draft.value = self._holder, now, lease
            return lease

        try:
            lease = await documents.update(self._store, LEASES, self._name, take)
        except Unreadable:  # It is damaged, or from format 1, which held only a time.
            await documents.delete(self._store, LEASES.key(self._name))
            return False
        if lease.finished_at != self._lease.finished_at:
            self._context.metrics.sweep_finished_at[self._name] = monotonic()
        self._lease = lease
        return lease.holder == self._holder

    def _is_free(self, lease: Lease, now: float) -> bool:
        """A time far ahead was written before the clock was set back, and is not waited for."""
        if lease.holder is not None:
            return lease.holder == self._holder or abs(now - lease.renewed_at) > self._lease_seconds
        # A store that answers but takes no writes is full, and only a pass can make room.
        period = self._period if self._context.health.ready else self._lease_seconds
        return abs(now - lease.finished_at) >= period

    async def _renew(self) -> None:
        if monotonic() >= self._save_at:
            await self._save()

    async def _save(self) -> None:
        def save(draft: Draft[Lease]) -> None:
            if draft.value is None or draft.value.holder != self._holder:
                raise _TakenOver
            self._lease.renewed_at, draft.value = self._store.now(), self._lease

        await documents.update(self._store, LEASES, self._name, save)
        self._save_at = monotonic() + min(SAVE_SECONDS, self._lease_seconds / 2)
