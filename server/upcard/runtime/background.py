"""Work that nobody awaits."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

from upcard.store.interface import Unavailable

log = logging.getLogger(__name__)


class Background:
    """Holds tasks so that they aren't collected, and logs what they raise."""

    def __init__(self) -> None:
        self._tasks: dict[asyncio.Task[Any], None] = {}

    def spawn(self, work: Coroutine[Any, Any, object]) -> None:
        task = asyncio.create_task(work)
        self._tasks[task] = None
        task.add_done_callback(self._finished)

    async def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        del self._tasks[task]
        error = None if task.cancelled() else task.exception()
        if error is not None and not isinstance(error, Unavailable):  # `Health` logs outages.
            log.error("a background task failed", exc_info=error)
