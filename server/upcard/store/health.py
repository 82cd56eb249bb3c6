"""Whether the store can take writes, and when it last could not."""

import asyncio
import logging
from collections.abc import Callable
from time import monotonic

from upcard.store.interface import Store, Unavailable

PROBE_SECONDS = 0.5
GAP_SECONDS = 1.5  # Longer between good probes, and the store or this process was stalled.

log = logging.getLogger(__name__)


class Health:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._failing = False
        self._good_at = self._trouble_at = monotonic()  # Nothing is known of the time before.
        # Each is called after the next good probe, so that ten thousand tables needn't each poll.
        self.waiting: set[Callable[[], None]] = set()

    @property
    def ready(self) -> bool:
        return not self._failing

    def steady_since(self, moment: float) -> bool:
        """Whether a player could have acted at any time from `moment` until now."""
        fresh = monotonic() - self._good_at < GAP_SECONDS
        return fresh and not self._failing and self._trouble_at < moment

    async def watch(self) -> None:
        while True:
            try:
                await self._store.probe()
            except Unavailable as error:
                if not self._failing:
                    log.error("the store is unavailable", extra={"cause": str(error)})
                self._failing = True
            else:
                self._succeeded()
            await asyncio.sleep(PROBE_SECONDS)

    def _succeeded(self) -> None:
        now = monotonic()
        if self._failing:
            log.info("the store is back")
        if self._failing or now - self._good_at >= GAP_SECONDS:
            self._trouble_at = now
        self._failing, self._good_at = False, now
        waiting, self.waiting = self.waiting, set()
        for callback in waiting:
            callback()
