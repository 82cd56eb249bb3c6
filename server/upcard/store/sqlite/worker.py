"""A thread that runs each batch of jobs as one transaction, so the event loop never waits."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from typing import Any, TypeVar

from upcard.store.batching import Batcher, Call
from upcard.store.interface import Unavailable
from upcard.store.sqlite.continuity import TransactionCount

T = TypeVar("T")


class Job(Call, gc=False):
    work: Callable[..., object]
    arguments: tuple[object, ...]


class Worker:
    def __init__(self, database: sqlite3.Connection, count: TransactionCount | None = None) -> None:
        """Only the worker that writes is given the `count` of transactions."""
        self.failures = 0
        self._database = database
        self._count = count
        self._loop = asyncio.get_running_loop()
        self._thread = ThreadPoolExecutor(1, "sqlite")
        self._batcher = Batcher(self._send)

    def run(self, work: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
        """Call `work(database, *arguments)`. If it refuses, it must do so before it writes."""
        job = Job(self._loop.create_future(), monotonic(), work, arguments)
        self._batcher.submit(job)
        return job.future

    async def run_alone(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run between two batches, outside any transaction, and with no time limit."""
        try:
            return await self._loop.run_in_executor(self._thread, work, self._database)
        except sqlite3.Error as error:
            raise Unavailable(f"SQLite: {error}.") from None

    async def run_in_steps(self, work: Callable[[sqlite3.Connection], Iterator[bool]]) -> None:
        """Run each step alone, so that batches can go in between."""
        steps = work(self._database)
        while await self.run_alone(lambda _: next(steps, False)):
            pass

    async def close(self) -> None:
        await self._batcher.close()
        self._thread.shutdown()

    async def _send(self, jobs: list[Job]) -> None:
        try:
            outcomes = await self._loop.run_in_executor(self._thread, self._transact, jobs)
        except sqlite3.Error as error:
            self.failures += 1
            raise Unavailable(f"SQLite: {error}.") from None
        for job, outcome in zip(jobs, outcomes, strict=True):
            if isinstance(outcome, Exception):
                job.fail(outcome)
            else:
                job.resolve(outcome)

    def _transact(self, jobs: list[Job]) -> list[Any]:
        outcomes = []
        with self._database:
            self._database.execute("BEGIN IMMEDIATE" if self._count else "BEGIN")
            for job in jobs:
                try:
                    outcomes.append(job.work(self._database, *job.arguments))
                except (Unavailable, UnicodeError, OverflowError) as refusal:
                    outcomes.append(refusal)
            if self._count:
                self._count.add(self._database)
        if self._count:
            self._count.committed()
        return outcomes
