"""Bots that share a table."""

import asyncio

from upcard_protocol.client import Client


class Party:
    """The first to come opens the table. It is not listed, so people in the lobby don't see it."""

    def __init__(self) -> None:
        self._table: str | None = None
        self._door = asyncio.Lock()

    async def enter(self, client: Client, rules: str) -> None:
        async with self._door:
            if self._table is None:
                self._table = (await client.open(rules, shared=True, listed=False)).table
                return
        await client.join(self._table)
