"""One server process, from opening the store to the last commit."""

import asyncio
import logging
import math
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from types import FrameType

import uvicorn
from prometheus_client import REGISTRY, start_http_server

from upcard.api.app import create_app
from upcard.api.casino import Casino
from upcard.errors import BadInput
from upcard.jobs.sweepers import start_sweepers
from upcard.process.garbage import keep_collecting
from upcard.process.transport import BACKLOG, ImpatientProtocol, PunctualProtocol
from upcard.runtime.services import Services
from upcard.settings import Settings
from upcard.store.connect import open_store
from upcard_protocol.requests import MAX_FRAME_BYTES

UNREADY_SECONDS = 1.0  # For a load balancer to see /readyz fail.
FINISH_SECONDS = 2.5  # For commits in flight.
CLOSE_SECONDS = 2  # For sockets to close.

log = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    def __init__(self, casino: Casino, on_ready: Callable[[], None]) -> None:
        super().__init__(_config(casino))
        self._casino = casino
        self._on_ready = on_ready
        self._unready_seconds = 0.0

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._casino.draining = True
        self._unready_seconds = UNREADY_SECONDS if sig == signal.SIGTERM else 0.0
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """uvicorn closes every socket with 1012 first, so all else must come before it."""
        log.info("shutting down")
        await asyncio.sleep(self._unready_seconds)
        self._casino.closed = True
        self._casino.analyst.close()
        with suppress(TimeoutError):
            async with asyncio.timeout(FINISH_SECONDS):
                while self._casino.tables.busy():
                    await asyncio.sleep(0.01)
        await self._casino.outbox.flush()
        await super().shutdown(sockets)


async def serve(
    settings: Settings, listener: socket.socket, on_ready: Callable[[], None], worker: int = 0
) -> None:
    store = await open_store(settings, serving=True)
    services = Services(settings, store)
    try:
        casino = Casino(services)
        _serve_metrics(services, worker)
        services.background.spawn(services.health.watch())
        services.background.spawn(casino.outbox.keep_flushing())
        services.background.spawn(casino.keep_beating())
        services.background.spawn(keep_collecting(casino.connections))
        services.background.spawn(casino.revocations.listen())
        start_sweepers(services, casino.tables)
        await _Server(casino, on_ready).serve([listener])
    finally:
        await services.background.cancel()
        await store.close()


def _config(casino: Casino) -> uvicorn.Config:
    settings = casino.settings
    return uvicorn.Config(
        create_app(casino),
        http=PunctualProtocol,
        timeout_keep_alive=math.ceil(settings.hello_seconds),
        ws=ImpatientProtocol,
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,
        ws_ping_interval=settings.ping_seconds,
        ws_ping_timeout=1.5 * settings.ping_seconds,
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        backlog=BACKLOG,
        proxy_headers=bool(settings.trusted_proxies),
        forwarded_allow_ips=settings.trusted_proxies,
        timeout_graceful_shutdown=CLOSE_SECONDS,
    )


def _serve_metrics(services: Services, worker: int) -> None:
    host, port = services.settings.metrics_host, services.settings.metrics_port
    if port is None:
        return
    REGISTRY.register(services.metrics)
    try:
        start_http_server(port + worker, host)
    except OSError as error:
        raise BadInput(f"Can't serve metrics on port {port + worker}: {error.strerror}.") from None
