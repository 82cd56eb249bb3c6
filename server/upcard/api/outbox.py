"""Frames on their way out, for all the connections of a process."""

import asyncio
import logging

from starlette.types import Message, Send

log = logging.getLogger(__name__)


class Outbox:
    """Lets the rest of the server send without awaiting.

    One queue can serve everyone, because a send never waits for its client (see `net.transport`).
    Writing a batch's replies in one run is also cheaper than between bouts of game code.
    """

    def __init__(self) -> None:
        self._waiting: list[tuple[Send, Message]] = []
        self._wanted = asyncio.Event()

    def put(self, send: Send, message: Message) -> None:
        if not self._waiting:
            self._wanted.set()
        self._waiting.append((send, message))

    async def flush(self) -> None:
        waiting, self._waiting = self._waiting, []
        for send, message in waiting:
            try:
                await send(message)
            except (OSError, RuntimeError):  # How uvicorn says that the connection has closed.
                continue
            except Exception:
                log.exception("a frame could not be sent")

    async def keep_flushing(self) -> None:
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            await self.flush()
