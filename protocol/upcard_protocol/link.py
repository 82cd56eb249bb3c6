"""A WebSocket that comes back by itself. It knows nothing of what its frames mean."""

import asyncio
import random
from collections.abc import Callable
from ipaddress import ip_address

from websockets.asyncio.client import ClientConnection, connect
from websockets.asyncio.server import broadcast
from websockets.exceptions import ConnectionClosed, InvalidURI, WebSocketException
from websockets.typing import Subprotocol
from websockets.uri import parse_uri

from upcard_protocol.codec import Codec
from upcard_protocol.codes import CloseCode, Refusal, may_reconnect

OPEN_SECONDS = 10.0
FIRST_PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 5.0
ABNORMAL_CLOSE = 1006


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
        raise Refusal("offline", f"{url!r} is not a WebSocket URL, such as {example}.") from None


class Link:
    """Connects at once, and again after each loss, until `stop` or a final close code."""

    def __init__(
        self,
        url: str,
        codec: Codec,
        opened: Callable[[], None],
        received: Callable[[bytes], None],
        lost: Callable[[int, str], None],
    ) -> None:
        self.failures = 0  # The owner resets this when a connection has proved itself.
        self._url = url
        self._direct = is_loopback(_host(url))
        self._codec = codec
        self._opened, self._received, self._lost = opened, received, lost
        self._loop = asyncio.get_running_loop()
        self._socket: ClientConnection | None = None
        self._watchdog: asyncio.TimerHandle | None = None
        self._heard = 0.0
        self._patience = OPEN_SECONDS
        self._stopped = False
        self._task = asyncio.create_task(self._run())

    def send(self, frame: bytes) -> None:
        # `broadcast` is the one way to send without a coroutine. Few frames are ever in flight.
        if self._socket is not None:
            broadcast((self._socket,), frame.decode() if self._codec.text else frame)

    def expect_heartbeats(self, seconds: float) -> None:
        self._patience = seconds + max(seconds / 4, 2)
        self._watch()

    def drop(self) -> None:
        if self._socket is not None:
            self._socket.transport.abort()

    def stop(self) -> None:
        """No callback follows this."""
        self._stopped = True
        self._task.cancel()

    async def stopped(self) -> None:
        await asyncio.wait([self._task])

    async def _run(self) -> None:
        while not self._stopped:
            code, reason = await self._connection()
            if not self._stopped:
                self._lost(code, reason)
            if not may_reconnect(code):
                return
            if code == CloseCode.TRY_LATER:
                self.failures = max(self.failures, 4)
            self.failures += 1
            await asyncio.sleep(backoff(self.failures - 1))

    async def _connection(self) -> tuple[int, str]:
        """One connection's life, and the code and reason of its end."""
        try:
            socket = await connect(
                self._url,
                subprotocols=[Subprotocol(self._codec.subprotocol)],
                proxy=None if self._direct else True,
                compression=None,
                open_timeout=OPEN_SECONDS,
                ping_interval=None,
                close_timeout=1,
                max_size=2**24,
            )
        except (OSError, EOFError, WebSocketException) as error:
            return ABNORMAL_CLOSE, str(error) or type(error).__name__
        self._socket = socket
        self._heard = self._loop.time()
        self._patience = OPEN_SECONDS
        self._watch()
        try:
            self._opened()
            while not self._stopped:
                frame = await socket.recv(decode=False)
                self._heard = self._loop.time()
                self._received(frame)
        except ConnectionClosed as closed:
            if closed.rcvd is not None:
                return closed.rcvd.code, closed.rcvd.reason
        finally:
            self._socket = None
            self._watch()
            try:
                await socket.close()
            finally:
                socket.transport.abort()  # In case `stop` cut the closing handshake short.
        return ABNORMAL_CLOSE, "the connection was lost"

    def _watch(self) -> None:
        """One timer for a connection, which frames don't touch: it looks back when it fires."""
        if self._watchdog is not None:
            self._watchdog.cancel()
        left = self._heard + self._patience - self._loop.time()
        if left <= 0:
            self.drop()
        elif self._socket is not None:
            self._watchdog = self._loop.call_later(left, self._watch)
