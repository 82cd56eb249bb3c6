"""An event loop with a clock and a network of its own.

When nothing can run, the clock jumps to the next timer, so a test may wait for an hour. A server
and a client on this loop talk over a socket pair, where nothing is ever still on its way.
"""

import asyncio
import itertools
import selectors
import socket
from contextlib import suppress
from types import SimpleNamespace

LOOPBACK = "127.0.0.1"


class _JumpingSelector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        has_sockets = len(self.get_map()) > 1  # One is the loop's own.
        if not (ready := super().select(0) if has_sockets else []):
            assert timeout is not None, "every task is waiting, and no timer is set"
            self.now += timeout
        return ready


class _End(socket.socket):
    """One end of a socket pair, which gives the addresses that a TCP connection would have."""

    def __init__(self, end, own, peer):
        super().__init__(fileno=end.detach())
        self.getsockname, self.getpeername = lambda: own, lambda: peer


class Port:
    """What `create_server` gives."""

    def __init__(self, ports, listener, protocol):
        self.protocol, self.sockets, self.accepted = protocol, [listener], []
        self._ports, self._number = ports, listener.getsockname()[1]
        ports[self._number] = self

    def close(self):
        if self._ports.get(self._number) is self:
            del self._ports[self._number]

    async def wait_closed(self):
        pass

    def is_serving(self):
        return self._ports.get(self._number) is self

    def get_loop(self):
        return asyncio.get_running_loop()

    def cut(self):
        """End its connections with no word to either side."""
        for end in self.accepted:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self.ports = {}
        self._jumping = _JumpingSelector()
        self._client_ports = itertools.count(40_000)
        super().__init__(self._jumping)
        self._clock_resolution = 1e-6  # A float has no nanoseconds left after some months.

    def time(self):
        return self._jumping.now

    def run_in_executor(self, executor, function, *arguments):
        """At once, and in no time."""
        future = self.create_future()
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future

    async def create_server(self, protocol, host=None, port=None, *, sock=None, **options):
        address = (host, port or next(self._client_ports))
        sock = sock or SimpleNamespace(family=socket.AF_INET, getsockname=lambda: address)
        return Port(self.ports, sock, protocol)

    async def create_connection(self, protocol, host=None, port=None, local_addr=None, **options):
        if port not in self.ports:
            raise ConnectionRefusedError(f"Nothing on this loop listens on port {port}.")
        listening, server = self.ports[port], (host, port)
        client = (local_addr[0] if local_addr else LOOPBACK, next(self._client_ports))
        near, far = socket.socketpair()
        listening.accepted.append(far := _End(far, server, client))
        await self.connect_accepted_socket(listening.protocol, far)
        return await super().create_connection(protocol, sock=_End(near, client, server))
