"""One limit for all of a process's pages of logs, so that readers can't crowd out play."""

import asyncio
from time import monotonic

BYTES_PER_SECOND = 4_000_000


class Throttle:
    """A connection asks for one page at a time, so holding its reply back paces its work too."""

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled
        self._free_at = 0.0

    async def wait_to_send(self, size: int) -> None:
        now = monotonic()
        turn = max(now, self._free_at)
        self._free_at = turn + size / BYTES_PER_SECOND
        if self._enabled:
            await asyncio.sleep(turn - now)
