"""A wire under any ASGI server. There `send` waits for a slow client, so each has its own queue."""

import asyncio
from collections import deque
from contextlib import suppress

from starlette.types import Message, Receive, Send

from upcard.api.wire import MAX_UNREAD_BYTES, TOO_BIG, Wire
from upcard_protocol.codes import CloseCode
from upcard_protocol.requests import MAX_HELLO_BYTES

CLOSE_SECONDS = 5  # The time that a client gets to read what came before the close frame.


class AsgiWire(Wire):
    def __init__(self, receive: Receive, send: Send) -> None:
        super().__init__()
        self._receive = receive
        self._send = send
        self._outbox: deque[tuple[Message, int]] = deque()
        self._unsent_bytes = 0
        # It runs only while there is something to send.
        self._writer: asyncio.Task[None] | None = None
        self._reading = asyncio.Event()
        self._reading.set()
        self._ended = asyncio.Event()

    async def run(self) -> None:
        reader = asyncio.create_task(self._read())
        try:
            await self._ended.wait()
            self._tell_lost()
            if self._writer and self.closed_by_server:
                await asyncio.wait([self._writer], timeout=CLOSE_SECONDS)
        finally:
            self._tell_lost()
            reader.cancel()
            if self._writer:
                self._writer.cancel()
        if reader.done() and not reader.cancelled():
            reader.result()  # This raises any failure, for the ASGI server to log.

    def write(self, frame: bytes, text: bool) -> None:
        if not self.open:
            return
        self.quiet = False
        if self._unsent_bytes > MAX_UNREAD_BYTES:
            self.open = False
            self._ended.set()
        elif text:
            self._queue({"type": "websocket.send", "text": frame.decode()}, len(frame))
        else:
            self._queue({"type": "websocket.send", "bytes": frame}, len(frame))

    def pause_reading(self) -> None:
        self._reading.clear()

    def resume_reading(self) -> None:
        self._reading.set()

    def _send_close(self, code: int, reason: str) -> None:
        self._queue({"type": "websocket.close", "code": int(code), "reason": reason}, 0)
        self._ended.set()

    async def _read(self) -> None:
        try:
            while (message := await self._receive())["type"] == "websocket.receive":
                text = message.get("text")
                frame = message["bytes"] if text is None else text.encode()
                if len(frame) > MAX_HELLO_BYTES:
                    self.close(CloseCode.TOO_BIG, TOO_BIG)
                elif self.open and self.receiver:
                    self.receiver.received(frame, text is not None)
                await self._reading.wait()
        finally:
            self._ended.set()

    def _queue(self, message: Message, size: int) -> None:
        self._outbox.append((message, size))
        self._unsent_bytes += size
        if self._writer is None:
            self._writer = asyncio.create_task(self._write_all())

    async def _write_all(self) -> None:
        with suppress(OSError, RuntimeError):  # How ASGI servers say that the client has gone.
            while self._outbox:
                message, size = self._outbox.popleft()
                await self._send(message)
                self._unsent_bytes -= size
        self._writer = None
