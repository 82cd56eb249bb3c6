"""The listening socket, and HTTP on it. Only this file uses uvicorn's internals."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import h11
import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.server import ServerState

from upcard.errors import BadInput
from upcard.process.handshake import shake_hands
from upcard.process.outbox import Outbox
from upcard.process.websocket import WebSocket
from upcard.runtime.background import Background

IDLE_SECONDS = 75  # Longer than a proxy or an HTTP client keeps an idle connection.
FINISH_SECONDS = 2.5
UNACKNOWLEDGED_MS = 25_000
BACKLOG = 16_384  # Every client of a process that died comes back at once.


class Http(H11Protocol):
    """uvicorn's HTTP, with a time limit on the first request, and no access log."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.access_log = False  # It would be a host application's.
        self._first_request = self.loop.call_later(self.config.timeout_keep_alive, transport.abort)

    def on_response_complete(self) -> None:
        self._first_request.cancel()
        super().on_response_complete()


class AdminHttp(Http):
    def handle_events(self) -> None:
        super().handle_events()
        if self.cycle is not None:  # An audit or an export may outlast the limit.
            self._first_request.cancel()

    def _should_upgrade(self) -> bool:
        return False


def http_protocol(sockets: set[WebSocket], background: Background) -> type[H11Protocol]:
    outbox = Outbox()

    class HttpProtocol(Http):
        """With our own WebSockets."""

        def _should_upgrade_to_ws(self) -> bool:
            return True

        def handle_websocket_upgrade(self, event: h11.Request) -> None:
            self._first_request.cancel()
            self.connections.discard(self)
            websocket = WebSocket(self.transport, outbox, sockets)
            background.spawn(shake_hands(self.app, dict(self.scope), self.transport, websocket))

    return HttpProtocol


@asynccontextmanager
async def serving_http(app: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    """The admin port's server, which has no WebSockets."""
    state = ServerState()
    config = uvicorn.Config(
        app,
        http=AdminHttp,
        ws="none",
        lifespan="off",
        log_config=None,
        proxy_headers=False,
        timeout_keep_alive=IDLE_SECONDS,
    )
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: AdminHttp(config, state, {}), sock=listener)
    try:
        yield
    finally:
        server.close()
        for connection in list(state.connections):
            connection.shutdown()
        if state.tasks:
            await asyncio.wait(state.tasks, timeout=FINISH_SECONDS)
        for task in state.tasks:
            task.cancel()


def listen(host: str, port: int, shared: bool = False) -> socket.socket:
    """The kernel spreads a `shared` port's connections among the processes that listen on it."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server(
            (host, port), family=family, backlog=BACKLOG, reuse_port=shared
        )
    except OSError as error:
        raise BadInput(f"Can't listen on {host} port {port}: {error.strerror}.") from None
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        # Closing waits for unsent bytes, which a peer that never reads would make for ever.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNACKNOWLEDGED_MS)
    return listener
