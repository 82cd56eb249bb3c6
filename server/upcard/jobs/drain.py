"""Moving log entries from the store to the archive.

A log is an outbox: read its oldest entries, insert them idempotently, and only then trim them. So
a kill at any step, or two processes at one log, loses and doubles nothing.

Each process drains the logs that it has added to. It scans the store for others at its start, when
another's heartbeat stops, when the store has faltered or gone back, and now and then anyway.
"""

import asyncio
import logging
import secrets
from collections import Counter
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from functools import partial
from itertools import islice
from time import monotonic
from typing import TypeVar

from upcard.history.archive.attach import link
from upcard.history.archive.queries import Archive
from upcard.history.archive.rows import RoundRow, Row, rewind_row, round_row, visit_row
from upcard.history.keys import ARCHIVED, REWINDS, VISITS, RoundLog
from upcard.jobs.lost_tables import keep_finding_lost_tables
from upcard.runtime.context import Context
from upcard.store.interface import Full, NotALog, Unavailable
from upcard.store.scan import BATCH, batches, tag_of

TICK_SECONDS = 1.0
SILENT_SECONDS = 4.0
SCAN_SECONDS = 600.0
HEARTBEATS = "drains:{all}"  # Each member is a time in milliseconds, then a process's id.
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
        self._linked_in: int | None = None  # The epoch in which the store named its archive.
        self._failure: str | None = None

    def start(self) -> None:
        self._context.metrics.archive_up = False
        finding = keep_finding_lost_tables(self._store, self._archive)
        for work in (self._keep_moving(), self._keep_scanning(), self._keep_watch(), finding):
            self._context.background.spawn(work)

    async def _keep_moving(self) -> None:
        metrics = self._context.metrics
        while True:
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
            await asyncio.sleep(TICK_SECONDS if failure else next_tick - monotonic())

    async def _move_until(self, deadline: float) -> None:
        if self._linked_in != (epoch := self._store.epoch):
            await link(self._store, self._archive)
            self._linked_in = epoch
        elif self._failure is not None or not (self._new or self._found):
            await self._archive.ping()
        new = list(self._new)[::-1]
        while new:
            await self._move(self._new, new)
        while self._found:  # At least one step, however busy the process is.
            await self._move(self._found, list(islice(self._found, LOGS_PER_STEP))[::-1])
            if monotonic() > deadline:
                return

    async def _move(self, waiting: Counter[str], keys: list[str]) -> None:
        """One step, with logs from the end of `keys`."""
        store, epoch = self._store, self._store.epoch
        counts: dict[str, int] = {}
        room = ENTRIES_PER_STEP
        while keys and room > 0 and len(counts) < LOGS_PER_STEP:
            key = keys.pop()
            counts[key] = waiting[key]
            room -= min(counts[key], ENTRIES_PER_LOG)
        reads = await _each(partial(store.read_log, limit=ENTRIES_PER_LOG), counts)
        if pages := {key: page for key, page in reads.items() if page}:
            await self._archive.add(*await self._rows(pages))
        if store.epoch != epoch:
            return  # It went back, so other entries may now have these positions.
        await asyncio.gather(*(store.trim_log(key, page[-1][0]) for key, page in pages.items()))
        for key, count in counts.items():
            waiting[key] -= count
            if waiting[key] <= 0:
                del waiting[key]
            if len(reads.get(key, ())) == ENTRIES_PER_LOG:
                self._found[key] = max(self._found[key], count - ENTRIES_PER_LOG, 1)
        self._context.metrics.archived += sum(map(len, pages.values()))

    async def _rows(
        self, pages: dict[str, list[tuple[int, bytes]]]
    ) -> tuple[list[RoundRow], list[Row], list[Row]]:
        rounds: list[RoundRow] = []
        visits: list[Row] = []
        rewinds: list[Row] = []
        now_ms = 1000 * self._store.now()
        for key, page in pages.items():
            if key.startswith(VISITS):
                visits += (visit_row(tag_of(key), *it, now_ms) for it in page)
                continue
            if key.startswith(REWINDS):
                rewinds += filter(None, (rewind_row(tag_of(key), body) for _, body in page))
                continue
            its_log = RoundLog.at(key)
            for number, body in page:
                rounds.append(round_row(its_log, number, body, now_ms))
                if len(rounds) % ROWS_BETWEEN_PAUSES == 0:
                    await asyncio.sleep(0)
        return rounds, visits, rewinds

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
        """Beat, and take over from a process that has stopped beating."""
        store, me, epoch = self._store, secrets.token_hex(8), self._store.epoch
        last: list[str] = []
        while True:
            self._report()  # A step can wait long for PostgreSQL.
            beat = f"{1000 * store.now():015.0f}:{me}"
            too_old = f"{1000 * (store.now() - SILENT_SECONDS):015.0f}"
            try:
                with suppress(Full):
                    await store.index_add(HEARTBEATS, beat)
                    for old in last:
                        await store.index_remove(HEARTBEATS, old)
                    last = [beat]
                silent = [it for it in await store.index_page(HEARTBEATS, "", 10) if it < too_old]
                if silent or store.epoch != epoch:
                    self._scan_at, epoch = 0, store.epoch
                await asyncio.gather(*(store.index_remove(HEARTBEATS, it) for it in silent))
            except Unavailable:
                self._scan_soon()
            await asyncio.sleep(TICK_SECONDS)


async def _each(read: Callable[[str], Awaitable[T]], keys: Collection[str]) -> dict[str, T]:
    """A key that holds no log is left out, so that it holds up no other."""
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
