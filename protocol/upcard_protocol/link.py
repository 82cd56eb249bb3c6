"""A WebSocket that comes back by itself. It knows nothing of what its frames mean."""

import asyncio
import logging
import random
from collections.abc import Callable
from ipaddress import ip_address

from websockets.asyncio.client import ClientConnection, connect
from websockets.asyncio.server import broadcast
from websockets.exceptions import ConnectionClosed, InvalidProxy, InvalidURI, WebSocketException
from websockets.typing import Subprotocol
from websockets.uri import parse_uri

from upcard_protocol.codec import Codec
from upcard_protocol.codes import CloseCode, Refusal, may_reconnect
from upcard_protocol.requests import Ping
from upcard_protocol.watchdog import Watchdog

OPEN_SECONDS = 10.0
FIRST_PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 5.0
ABNORMAL_CLOSE = 1006

logger = logging.getLogger(__name__)


def backoff(failures: int) -> float:
    """The pause after so many earlier failures. Jitter spreads out a crowd that was cut at once."""
    ceiling = min(FIRST_PAUSE_SECONDS * 2.0 ** min(failures, 16), LONGEST_PAUSE_SECONDS)
    return random.uniform(ceiling / 2, ceiling)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


def _host(url: str) -> str:
    try:
        return parse_uri(url).host
    except (InvalidURI, ValueError):
        example = "ws://127.0.0.1:8000/ws"
        message = f"{url!r} is not a WebSocket URL, such as {example}."
        raise Refusal("offline", message, "bad_url") from None


class Link:
    """Connects at once, and again after each loss, until `stop`, a final close code or `failed`."""

    def __init__(
        self,
        url: str,
        codec: Codec,
        *,
        opened: Callable[[], None],
        received: Callable[[bytes], None],
        patience: Callable[[], float | None],
        stalled: Callable[[bool], None],
        lost: Callable[[int, str], None],
        failed: Callable[[Refusal], None],
    ) -> None:
        self.failures = 0  # The owner resets this when a connection has proved itself.
        self.watchdog = Watchdog(patience, self._ping, stalled, self.drop)
        self._url = url
        self._direct = is_loopback(_host(url))
        self._codec = codec
        self._opened, self._received, self._lost, self._failed = opened, received, lost, failed
        self._socket: ClientConnection | None = None
        self._stopped = False
        self._task = asyncio.create_task(self._run())

    def send(self, frame: bytes) -> None:
        # `broadcast` is the one way to send without a coroutine. Few frames are ever in flight.
        if self._socket is not None:
            broadcast((self._socket,), frame.decode() if self._codec.text else frame)
            self.watchdog.asked()

    def drop(self) -> None:
        if self._socket is not None:
            self._socket.transport.abort()

    def stop(self) -> None:
        """No callback follows this."""
        self._stopped = True
        self._task.cancel()
        self.watchdog.stop()

    async def stopped(self) -> None:
        await asyncio.wait([self._task])

    def _ping(self) -> None:
        self.send(self._codec.encode(Ping()))

    async def _run(self) -> None:
        try:
            while not self._stopped and await self._connection():
                self.failures += 1
                await asyncio.sleep(backoff(self.failures - 1))
        except Exception as error:  # Otherwise the task would end unseen, and every call hang.
            logger.exception("The link failed.")
            if not self._stopped:
                self._failed(Refusal("closed", f"The link failed: {error!r}", "failed"))

    async def _connection(self) -> bool:
        """One connection's life, and whether to make another."""
        try:
            socket = await self._dial()
        except InvalidProxy as error:  # Its whole text has the proxy's URL, with any password.
            message = f"The environment's proxy can't be used: {error.msg}."
            self._failed(Refusal("offline", message, "bad_proxy"))
            return False
        except (OSError, EOFError, WebSocketException) as error:
            code, reason = ABNORMAL_CLOSE, str(error) or type(error).__name__
        else:
            code, reason = await self._read(socket)
        if code == CloseCode.TRY_LATER:
            self.failures = max(self.failures, 4)
        if not self._stopped:
            self._lost(code, reason)
        self.watchdog.stop()
        return may_reconnect(code)

    async def _dial(self) -> ClientConnection:
        return await connect(
            self._url,
            subprotocols=[Subprotocol(self._codec.subprotocol)],
            proxy=None if self._direct else True,
            compression=None,
            # The first tries after a loss are short, since a move's clock may be running.
            open_timeout=min(2 + self.failures, OPEN_SECONDS) if self.failures else OPEN_SECONDS,
            ping_interval=None,
            close_timeout=1,
            max_size=2**24,
        )

    async def _read(self, socket: ClientConnection) -> tuple[int, str]:
        """Pass on each frame, then give the code and reason of the connection's end."""
        self._socket = socket
        try:
            self._opened()
            while not self._stopped:
                self.watchdog.heard()
                self._received(await socket.recv(decode=False))
        except ConnectionClosed as closed:
            if closed.rcvd is not None:
                return closed.rcvd.code, closed.rcvd.reason
        finally:
            self._socket = None
            try:
                await socket.close()
            finally:
                socket.transport.abort()  # In case `stop` cut the closing handshake short.
        return ABNORMAL_CLOSE, "the connection was lost"
