"""A limit on the states of a shared table that bring no event.

Each state goes to every viewer, so a crowd that sits and stands without end could fill a phone's
link. A state is complete, so only the latest matters. Those that deal a card are never held back.
"""

import asyncio
from collections.abc import Callable

from upcard.bucket import TokenBucket

INTERVAL_SECONDS = 0.1
BURST = 30


class Throttle:
    __slots__ = ("_bucket", "_loop", "_waiting")

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._bucket = TokenBucket(1 / INTERVAL_SECONDS, BURST)
        self._waiting = False

    def holds_back(self, try_again: Callable[[], None]) -> bool:
        """Whether this state must wait. If so, `try_again` is called once when there is room."""
        now = self._loop.time()
        if self._bucket.take(now):
            return False
        if not self._waiting:
            self._waiting = True
            self._loop.call_later(self._bucket.wait(now), self._release, try_again)
        return True

    def _release(self, try_again: Callable[[], None]) -> None:
        self._waiting = False
        try_again()
