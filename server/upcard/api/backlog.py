"""The messages of one connection that have to wait, in the order in which they came."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from upcard.api.wire import Wire
from upcard.bucket import TokenBucket

LONGEST = 64  # At this length, the socket is not read until the backlog is empty.
MOST_TOO_FAST = 32  # Messages that may wait for the rate limit. More are a flood.

_Message = TypeVar("_Message")


class Backlog(Generic[_Message]):
    __slots__ = ("_messages", "_rate", "_wire", "too_fast")

    def __init__(self, wire: Wire, rate: TokenBucket | None) -> None:
        self.too_fast = 0  # How many of the newest messages still wait for the rate limit.
        self._wire = wire
        self._rate = rate
        self._messages: deque[_Message] = deque()

    def add(self, message: _Message) -> None:
        self._messages.append(message)
        if len(self._messages) == LONGEST:
            self._wire.pause_reading()

    def add_too_fast(self, message: _Message) -> bool:
        """Hold a message until the rate allows it. False once so many wait that it is a flood."""
        self.too_fast += 1
        self.add(message)
        return self.too_fast <= MOST_TOO_FAST

    async def work_through(self, handle: Callable[[_Message], Awaitable[None]]) -> None:
        """Handle each message in turn, even after a hang-up: what was sent still counts."""
        while self._messages and not self._wire.closed_by_server:
            if self._rate is not None and len(self._messages) <= self.too_fast:
                if not self._rate.take(asyncio.get_running_loop().time()):
                    await asyncio.sleep(1 / self._rate.per_second)
                    continue
                self.too_fast -= 1
            await handle(self._messages.popleft())
        self._wire.resume_reading()
