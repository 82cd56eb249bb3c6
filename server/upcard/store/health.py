"""Whether the store can take writes, and when it last could not."""

import asyncio
import logging
from collections.abc import Callable

from upcard.store.interface import Full, Store, Unavailable

PROBE_SECONDS = 0.5
GAP_SECONDS = 1.5  # A longer gap between probes means that the store or this process stalled.

log = logging.getLogger(__name__)


class Health:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._time = asyncio.get_running_loop().time
        self._failure: str | None = None
        self._good_at = self._trouble_at = self._time()  # The time before the start counts as bad.
        self._answered_at = self._silent_at = self._good_at
        # These callbacks run after the next good probe, so that ten thousand tables needn't poll.
        self.waiting: dict[Callable[[], None], None] = {}

    @property
    def ready(self) -> bool:
        return self._failure is None

    def steady_for(self, seconds: float) -> bool:
        """Whether a player could have acted at any time in the last so many seconds."""
        fresh = self._time() - self._good_at < GAP_SECONDS
        return fresh and self.ready and self._trouble_at < self._time() - seconds

    def answering_for(self, seconds: float) -> bool:
        """Like `steady_for`, but a store that is only `Full` counts: a sweep can make room."""
        return (
            self._time() - self._answered_at < GAP_SECONDS
            and self._silent_at <= self._answered_at
            and self._silent_at < self._time() - seconds
        )

    async def watch(self) -> None:
        while True:
            try:
                await self._store.probe()
            except Unavailable as error:
                if str(error) != self._failure:
                    log.error("the store is unavailable", extra={"cause": str(error)})
                self._failure = str(error)
                self._probed(answered=isinstance(error, Full))
            else:
                self._probed(answered=True)
                self._succeeded()
            await asyncio.sleep(PROBE_SECONDS)

    def _probed(self, answered: bool) -> None:
        now = self._time()
        if not answered or now - self._answered_at >= GAP_SECONDS:
            self._silent_at = now
        if answered:
            self._answered_at = now

    def _succeeded(self) -> None:
        now = self._time()
        if not self.ready:
            log.info("the store is back")
        if not self.ready or now - self._good_at >= GAP_SECONDS:
            self._trouble_at = now
        self._failure, self._good_at = None, now
        waiting, self.waiting = self.waiting, {}
        for callback in waiting:
            callback()
