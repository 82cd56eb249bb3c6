"""Moving log entries from the store to the archive.

A log is an outbox: read its oldest entries, insert them idempotently, and only then trim them. So
a kill at any step, or two processes at one log, loses and doubles nothing.

Each process drains the logs that it has added to. It scans the store for others at its start, when
another server ends, when the store has faltered or gone back, and now and then anyway.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from functools import partial
from itertools import islice
from time import monotonic
from typing import TypeVar

from upcard.history.archive.queries import Archive
from upcard.history.archive.rows import Rows
from upcard.history.keys import ARCHIVED
from upcard.jobs.lost_tables import keep_finding_lost_tables
from upcard.runtime.context import Context
from upcard.store.interface import NotALog, Unavailable
from upcard.store.scan import BATCH, batches

TICK_SECONDS = 1.0
SCAN_SECONDS = 600.0
LOGS_PER_STEP = 200
ENTRIES_PER_STEP = 1000
ENTRIES_PER_LOG = 500
ROWS_BETWEEN_PAUSES = 100

T = TypeVar("T")

log = logging.getLogger(__name__)


class Drain:
    def __init__(self, context: Context, archive: Archive) -> None:
        self._store = context.store
        self._archive = archive
        self._context = context
        # How many entries each log has waiting. New rounds go ahead of what a scan has found.
        self._new = archive.outbox.entries
        self._found: Counter[str] = Counter()
        self._scan_at = 0.0
        self._failure: str | None = None

    def start(self) -> None:
        self._context.metrics.archive_up = False
        supervise = self._context.background.supervise
        supervise("drain", self._keep_moving)
        supervise("drain scan", self._keep_scanning)
        supervise("drain watch", self._keep_watch)
        supervise("lost tables", partial(keep_finding_lost_tables, self._store, self._archive))

    async def _keep_moving(self) -> None:
        metrics, urgent = self._context.metrics, self._archive.outbox.urgent
        while True:
            urgent.clear()
            next_tick, failure = monotonic() + TICK_SECONDS, None
            try:
                await self._move_until(next_tick)
            except Exception as error:
                if (failure := str(error)) != self._failure:
                    bug = None if isinstance(error, Unavailable) else error
                    log.error("rounds can't be archived", exc_info=bug, extra={"cause": failure})
            if self._failure is not None and failure is None:
                log.info("the archive is back")
            self._failure, metrics.archive_up = failure, failure is None
            self._report()
            if failure:
                await asyncio.sleep(TICK_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(next_tick - monotonic()):
                    await urgent.wait()

    async def _move_until(self, deadline: float) -> None:
        await self._archive.ownership.beat()
        new = list(self._new)[::-1]
        while new:
            await self._move(self._new, new)
        while self._found:  # This takes at least one step, however busy the process is.
            await self._move(self._found, list(islice(self._found, LOGS_PER_STEP))[::-1])
            if monotonic() > deadline:
                return

    async def _move(self, waiting: Counter[str], keys: list[str]) -> None:
        """Move a batch of entries, from the logs at the end of `keys`."""
        store, epoch = self._store, self._store.epoch
        counts: dict[str, int] = {}
        room = ENTRIES_PER_STEP
        while keys and room > 0 and len(counts) < LOGS_PER_STEP:
            key = keys.pop()
            counts[key] = waiting[key]
            room -= min(counts[key], ENTRIES_PER_LOG)
        reads = await _each(partial(store.read_log, limit=ENTRIES_PER_LOG), counts)
        if pages := {key: page for key, page in reads.items() if page}:
            await self._archive.add(await self._rows(pages))
        if store.epoch != epoch:
            return  # The store went back, so other entries may now have these positions.
        await asyncio.gather(*(store.trim_log(key, page[-1][0]) for key, page in pages.items()))
        for key, count in counts.items():
            waiting[key] -= count
            if waiting[key] <= 0:
                del waiting[key]
            if len(reads.get(key, ())) == ENTRIES_PER_LOG:
                self._found[key] = max(self._found[key], count - ENTRIES_PER_LOG, 1)
        self._context.metrics.archived += sum(map(len, pages.values()))

    async def _rows(self, pages: dict[str, list[tuple[int, bytes]]]) -> Rows:
        rows, now_ms, since_pause = Rows(), 1000 * self._store.now(), 0
        for key, page in pages.items():
            for start in range(0, len(page), ROWS_BETWEEN_PAUSES):
                rows.take(key, part := page[start : start + ROWS_BETWEEN_PAUSES], now_ms)
                if (since_pause := since_pause + len(part)) >= ROWS_BETWEEN_PAUSES:
                    since_pause = 0
                    await asyncio.sleep(0)
        return rows

    def _report(self) -> None:
        self._context.metrics.archive_backlog = self._new.total() + self._found.total()

    def _scan_soon(self) -> None:
        self._scan_at = min(self._scan_at, monotonic() + TICK_SECONDS)

    async def _keep_scanning(self) -> None:
        outbox = self._archive.outbox
        while True:
            if outbox.incomplete:
                outbox.incomplete = False
                self._scan_soon()
            if monotonic() >= self._scan_at:
                self._scan_at = monotonic() + SCAN_SECONDS
                try:
                    await self._scan()
                except Unavailable:
                    self._scan_soon()
            await asyncio.sleep(TICK_SECONDS / 4)

    async def _scan(self) -> None:
        store = self._store
        for prefix in ARCHIVED:
            async for keys in batches(store.log_keys(prefix), BATCH):
                for key, length in (await _each(store.log_length, keys)).items():
                    if length > self._new[key]:
                        self._found[key] = length - self._new[key]

    async def _keep_watch(self) -> None:
        """Scan when another server has ended, or the store has gone back."""
        store, servers, epoch = self._store, set[str](), self._store.epoch
        while True:
            # The metric is kept fresh here, since a step can wait long for PostgreSQL.
            self._report()
            try:
                before, servers = servers, await store.servers()
                if before - servers or store.epoch != epoch:
                    self._scan_soon()
                    epoch = store.epoch
            except Unavailable:
                self._scan_soon()
            await asyncio.sleep(TICK_SECONDS / 2)


async def _each(read: Callable[[str], Awaitable[T]], keys: Collection[str]) -> dict[str, T]:
    """Call `read` on each key. One that holds no log is left out, so that it holds up no other."""
    results = {}
    outcomes = await asyncio.gather(*map(read, keys), return_exceptions=True)
    for key, outcome in zip(keys, outcomes, strict=True):
        if isinstance(outcome, NotALog):
            log.error("a log can't be archived", extra={"cause": str(outcome)})
        elif isinstance(outcome, BaseException):
            raise outcome
        else:
            results[key] = outcome
    return results
