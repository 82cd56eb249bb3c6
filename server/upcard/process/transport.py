"""The sockets under the WebSockets, set up so that a client that stalls costs little."""

import asyncio
import socket

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame

from upcard.errors import BadInput

MAX_UNREAD_BYTES = 1024 * 1024
UNACKNOWLEDGED_MS = 25_000
TIMER_GRAIN_SECONDS = 0.001
BACKLOG = 16_384  # Every client of a process that died comes back at once.


class ImpatientProtocol(WebSocketsSansIOProtocol):
    """uvicorn's WebSocket, but it never waits for a client, and does less for a busy one."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._heard_at = self.loop.time()
        self.transport.set_write_buffer_limits(high=MAX_UNREAD_BYTES)

    def send_keepalive_ping(self) -> None:
        """Only after a silence: pinging players who are playing would cost a tenth of the CPU."""
        wait = self._heard_at + (self.ping_interval or 0) - self.loop.time()
        if wait > TIMER_GRAIN_SECONDS:
            self.ping_timer = self.loop.call_later(wait, self.send_keepalive_ping)
        else:
            super().send_keepalive_ping()

    def handle_bytes(self, event: Frame) -> None:
        """uvicorn stops and restarts reading around every message. Only a backlog needs that."""
        self._heard_at = self.loop.time()
        if event.fin and self.queue.empty() and not self.close_sent:
            self.queue.put_nowait({"type": "websocket.receive", "bytes": bytes(event.data)})
        else:
            super().handle_bytes(event)

    def pause_writing(self) -> None:
        """uvicorn would make `send` wait, which would hold up the outbox."""
        self.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        # The parser is a generator in a cycle with its owner, which only a full collection frees.
        self.conn.parser.close()


class PunctualProtocol(H11Protocol):
    """Gives a new socket as long to send a request as uvicorn gives one that is kept alive."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._first_request = self.loop.call_later(self.config.timeout_keep_alive, transport.abort)

    def handle_websocket_upgrade(self, event: h11.Request) -> None:
        self._first_request.cancel()
        super().handle_websocket_upgrade(event)

    def on_response_complete(self) -> None:
        self._first_request.cancel()
        super().on_response_complete()


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        raise BadInput(f"Can't listen on {host} port {port}: {error.strerror}.") from None
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        # Closing waits for unsent bytes, which a peer that never reads would make for ever.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNACKNOWLEDGED_MS)
    return listener
