"""Work that nobody awaits: single tasks, and jobs that are started again if they fail."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from upcard.store.interface import Unavailable

FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 30.0
RECOVERED_SECONDS = 60.0  # A job that runs for this long is taken to be working again.
CANCEL_AGAIN_SECONDS = 0.5

log = logging.getLogger(__name__)


@dataclass(slots=True)
class JobStatus:
    failures: int = 0
    failing: bool = False


class Background:
    """Holds tasks so that they aren't collected, and logs what they raise."""

    def __init__(self) -> None:
        self.jobs: dict[str, JobStatus] = {}
        self._tasks: dict[asyncio.Task[Any], None] = {}

    def spawn(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._tasks[task] = None
        task.add_done_callback(self._finished)
        return task

    def supervise(self, name: str, job: Callable[[], Awaitable[object]]) -> None:
        """Run a job until it returns. Each failure doubles the pause before it starts again."""
        self.spawn(_supervised(name, job, self.jobs.setdefault(name, JobStatus())))

    def failing_jobs(self) -> list[str]:
        return [name for name, status in self.jobs.items() if status.failing]

    async def cancel(self) -> None:
        """Keep on until all have ended: a task can miss a cancellation, or start another."""
        while self._tasks:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks, timeout=CANCEL_AGAIN_SECONDS)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        del self._tasks[task]
        error = None if task.cancelled() else task.exception()
        if error is not None and not isinstance(error, Unavailable):  # `Health` logs outages.
            log.error("a background task failed", exc_info=error)


async def _supervised(name: str, job: Callable[[], Awaitable[object]], status: JobStatus) -> None:
    loop, pause = asyncio.get_running_loop(), FIRST_PAUSE_SECONDS

    def recovered() -> None:
        nonlocal pause
        status.failing, pause = False, FIRST_PAUSE_SECONDS

    while True:
        recovery = loop.call_later(RECOVERED_SECONDS, recovered)
        try:
            await job()
            return recovered()
        except Unavailable:  # An outage is no fault of the job's, and `Health` reports it.
            pause = FIRST_PAUSE_SECONDS
        except Exception:
            log.exception("a job failed, and will start again", extra={"job": name})
            status.failures, status.failing = status.failures + 1, True
        finally:
            recovery.cancel()
        await asyncio.sleep(pause)
        pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
