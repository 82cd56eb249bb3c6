"""One connection to one Redis node. Whatever goes wrong with it is `Unavailable`."""

import asyncio
import re
from collections.abc import Sequence
from time import monotonic
from typing import Any, Self

import hiredis
from redis.exceptions import AuthenticationError, OutOfMemoryError, RedisError, ResponseError

from upcard.store.interface import TIMEOUT_SECONDS, Full, Unavailable
from upcard.store.redis.nodes.url import Address, RedisUrl

Command = Sequence[bytes | str | int]

ASKING = (b"ASKING",)
BUSY_SECONDS = 0.015


class WrongType(Unavailable):
    """A key holds another kind of value than Upcard keeps there."""


def fields(reply: list[Any]) -> dict[str, Any]:
    """Redis gives a map as a flat list of names and values."""
    return {name.decode(): value for name, value in zip(reply[::2], reply[1::2], strict=True)}


def pack(commands: Sequence[Command]) -> bytes:
    """Encode commands with hiredis, which is much faster than redis-py's own code."""
    return b"".join(hiredis.pack_command(tuple(it)) for it in commands)  # type: ignore[arg-type]


class NodeConnection:
    def __init__(self, url: RedisUrl, address: Address) -> None:
        self.address = address
        self._url = url
        self._socket = url.connection(address)
        self._answered_at = float("-inf")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def is_open(self) -> bool:
        """Whether an idle connection still works. Anything to read means that Redis hung up."""
        if monotonic() - self._answered_at < BUSY_SECONDS:  # The check costs more than a commit.
            return bool(self._socket.is_connected)
        try:
            return self._socket.is_connected and not await self._socket.can_read()
        except (RedisError, OSError):
            return False

    async def open_to_primary(self) -> None:
        """Connect afresh. A Cluster replica redirects us, but a standalone one would answer."""
        await self.close()
        hello = fields(await self.ask("HELLO", 2))
        if hello["mode"] == b"standalone" and hello["role"] != b"master":
            await self.close()
            raise Unavailable(f"Redis at {self.address} is a replica. Upcard needs the primary.")

    async def info(self, *sections: str) -> dict[str, str]:
        lines = (await self.ask("INFO", *sections)).decode(errors="replace").splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line)

    async def setting(self, name: str) -> bytes | None:
        """A value from CONFIG GET, or None where Redis hides it, as managed ones often do."""
        (reply,) = await self.exchange([("CONFIG", "GET", name)])
        return None if isinstance(reply, ResponseError) else fields(reply).get(name)

    async def replicas(self) -> list[Address]:
        """The node's replicas. Redis lists a running backup too, with port 0, which is left out."""
        info = await self.ask("INFO", "replication")
        found = re.findall(r"ip=([^,]+),port=([1-9]\d*),", info.decode())
        return [Address(host, int(port)) for host, port in found]

    async def ask(self, *command: bytes | str | int) -> Any:
        (reply,) = await self.exchange([command])
        if isinstance(reply, ResponseError):
            raise self.failure(reply)
        return reply

    async def exchange(self, commands: Sequence[Command]) -> list[Any]:
        """Send a pipeline, once. A command that Redis refused has the error as its reply."""
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await self.send(commands)
                replies = [await self.receive() for _ in commands]
        except TimeoutError:
            await self.close()
            raise Unavailable(f"Redis at {self.address} did not answer in time.") from None
        self._answered_at = monotonic()
        return replies

    async def send(self, commands: Sequence[Command]) -> None:
        try:
            await self._socket.send_packed_command(pack(commands), check_health=False)
        except (RedisError, OSError) as error:
            raise self.failure(error) from None

    async def receive(self) -> Any:
        try:
            return await self._socket.read_response()
        except ResponseError as refusal:
            return refusal
        except (RedisError, OSError) as error:
            raise self.failure(error) from None

    async def close(self) -> None:
        await self._socket.disconnect(nowait=True)

    def failure(self, error: Exception) -> Unavailable:
        if isinstance(error, AuthenticationError):
            return Unavailable(f"Redis at {self.address} needs another user name or password.")
        cause = self._url.without_password(str(error)).rstrip(".")
        message = f"Redis at {self.address}: {cause}."
        if isinstance(error, OutOfMemoryError):
            return Full(message)
        return WrongType(message) if "WRONGTYPE" in cause else Unavailable(message)
