"""Group commit: whatever is asked for while one batch is in flight makes up the next.

One coarse timer watches all deadlines, because a timer for each call costs more than the call.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any, Generic, TypeVar

from msgspec import Struct

from upcard.store.interface import TIMEOUT_SECONDS, Unavailable

log = logging.getLogger(__name__)

TICK_SECONDS = 0.1
PATIENCE_SECONDS = TIMEOUT_SECONDS - 2 * TICK_SECONDS


async def stop(task: asyncio.Task[None] | None) -> None:
    if task is not None:
        task.cancel()
        await asyncio.wait([task])


class Call(Struct, gc=False):
    """A caller who waits. One whose future is done has given up, and is not sent."""

    future: asyncio.Future[Any]
    made: float

    def resolve(self, result: object) -> None:
        if not self.future.done():
            self.future.set_result(result)

    def fail(self, error: Exception) -> None:
        if not self.future.done():
            self.future.set_exception(error)


C = TypeVar("C", bound=Call)


class Batcher(Generic[C]):
    """`send` settles each call of a batch, or raises `Unavailable` for all of them."""

    def __init__(self, send: Callable[[list[C]], Awaitable[None]]) -> None:
        self._send = send
        self._waiting: list[C] = []
        self._in_flight: list[C] = []
        self._wanted = asyncio.Event()
        self._closing = False
        self._sender = asyncio.create_task(self._send_batches())
        self._watchdog = asyncio.create_task(self._expire_calls())

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._in_flight)

    def submit(self, call: C) -> None:
        if self._closing:
            call.fail(Unavailable("The store is closed."))
            return
        if not self._waiting:
            self._wanted.set()
        self._waiting.append(call)

    async def close(self) -> None:
        """Send what is waiting, and take no more."""
        self._closing = True
        self._wanted.set()
        await self._sender
        await stop(self._watchdog)

    async def _send_batches(self) -> None:
        while self._waiting or not self._closing:
            await self._wanted.wait()
            self._wanted.clear()
            self._in_flight = [call for call in self._waiting if not call.future.done()]
            self._waiting = []
            try:
                if self._in_flight:
                    await self._send(self._in_flight)
            except Exception as error:
                if not isinstance(error, Unavailable):
                    log.exception("A batch of store calls failed")
                for call in self._in_flight:
                    call.fail(Unavailable(str(error)))
            self._in_flight = []

    async def _expire_calls(self) -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            too_old = monotonic() - PATIENCE_SECONDS
            for call in (*self._in_flight, *self._waiting):
                if call.made < too_old:
                    call.fail(Unavailable("The store did not answer in time."))
