"""Redis's time of day, read without asking it each time."""

from collections.abc import Awaitable
from time import monotonic


class RedisClock:
    """It keeps an offset from the monotonic clock, so this machine's time of day is not used."""

    def __init__(self) -> None:
        self._offset = 0.0

    def now(self) -> float:
        return monotonic() + self._offset

    async def set_by(self, time_reply: Awaitable[list[bytes]]) -> None:
        """Redis read its clock between the question and the answer.

        An offset that fits is kept, so that a slow answer doesn't make the time jitter.
        """
        asked = monotonic()
        seconds, microseconds = await time_reply
        theirs = int(seconds) + int(microseconds) / 1e6
        self._offset = min(max(self._offset, theirs - monotonic()), theirs - asked)
