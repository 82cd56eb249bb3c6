"""A Redis's data at one moment, as an RDB file. Redis sends it as it would to a replica."""

import asyncio
from collections.abc import Awaitable
from typing import BinaryIO

from upcard.errors import BadInput
from upcard.store.interface import Unavailable
from upcard.store.redis.nodes.connection import pack
from upcard.store.redis.nodes.url import RedisUrl

SILENCE_SECONDS = 60  # Redis sends a newline each second while it prepares.
CHUNK_BYTES = 1 << 20


class Forbidden(BadInput):
    """This Redis, or this user of it, lacks a command that one way of backing up needs."""


async def save_snapshot(url: RedisUrl, file: BinaryIO) -> None:
    """Stream the RDB into `file`. This opens its own socket, since redis-py can't stream."""

    async def receive(reading: Awaitable[bytes]) -> bytes:
        if data := await asyncio.wait_for(reading, SILENCE_SECONDS):
            return data
        raise ConnectionError("it hung up")

    async def ask(*command: str) -> bytes:
        writer.write(pack([command]))
        while not (line := (await receive(reader.readline())).strip()):
            pass
        if line.startswith(b"-"):
            cause = url.without_password(line[1:].decode())
            raise Forbidden(f"Redis at {url.address} refused: {cause}.")
        return line[1:]

    reader, writer = await asyncio.open_connection(*url.address, ssl=url.tls_context())
    try:
        if url.credentials:
            await ask("AUTH", *url.credentials)
        await ask("REPLCONF", "rdb-only", "1", "capa", "eof")
        size, _, mark = (await ask("SYNC")).partition(b":")  # LENGTH, or EOF:MARK.
        tail = b""
        while not (tail.endswith(mark) if mark else file.tell() >= int(size)):
            chunk = await receive(reader.read(CHUNK_BYTES))
            file.write(chunk)
            tail = tail[-len(mark) :] + chunk if mark else b""
        file.truncate(file.tell() - len(mark))
    except (ConnectionError, TimeoutError) as error:
        cause = str(error) or "it fell silent"
        raise Unavailable(f"Redis at {url.address} sent no whole snapshot: {cause}.") from None
    finally:
        writer.close()
