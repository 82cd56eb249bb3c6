"""One connection that watches a tournament."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass
from typing import Protocol

from upcard_protocol.codec import Codec

SLICE = 50
PAUSE_SECONDS = 0.01


class Outlet(Protocol):
    """Where a watcher's frames are written. No write waits for the client."""

    open: bool
    codec: Codec

    def write(self, frame: bytes, text: bool) -> None: ...


@dataclass(slots=True)
class Watcher:
    outlet: Outlet
    player: str | None
    addresses: list[str]
    told: object = None  # What their latest `tournament` said.
    has_seen_final: bool = False


async def slices(connected: dict[Outlet, Watcher]) -> AsyncIterator[Iterable[Watcher]]:
    """The watchers, a few at a time, so that no move waits behind a thousand frames.

    One who stops watching meanwhile is left out.
    """
    watchers = list(connected.values())
    for start in range(0, len(watchers), SLICE):
        if start:
            await asyncio.sleep(PAUSE_SECONDS)
        yield (it for it in watchers[start : start + SLICE] if connected.get(it.outlet) is it)
