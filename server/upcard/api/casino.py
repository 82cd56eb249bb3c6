"""The parts of a running casino, as its connections and its admin API see them.

`process/composition.py` builds them.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from starlette.types import ASGIApp

from upcard.api.handlers.registry import Handler
from upcard.api.handlers.sign_in import SignIn
from upcard.api.limits.rates import Limiter
from upcard.api.news import PlayerNews, Recipient
from upcard.identity.accounts import player_of_token
from upcard.lobby.cashier import Cashier
from upcard.lobby.listing import Lobby
from upcard.lobby.quick_seat import QuickSeat
from upcard.odds.analyst import Analyst
from upcard.runtime.context import Context
from upcard.runtime.tables import Tables
from upcard.runtime.tournaments.registry import Tournaments
from upcard.settings.model import Settings
from upcard_protocol.codes import CloseCode
from upcard_protocol.requests import Query

FINISH_SECONDS = 2.5  # How long a server that is stopping waits for commits in flight.
HEARTBEAT_SLICE = 100  # Connections between pauses, so that a beat delays no action for long.
HEARTBEAT_PAUSE_SECONDS = 0.01


class OpenConnection(Recipient, Protocol):
    def beat(self) -> None: ...

    def close(self, code: CloseCode, reason: str) -> None: ...


@dataclass(kw_only=True)
class Casino:
    context: Context
    settings: Settings
    tables: Tables
    tournaments: Tournaments
    cashier: Cashier
    lobby: Lobby
    quick_seat: QuickSeat
    limits: Limiter
    analyst: Analyst
    news: PlayerNews
    sign_in: SignIn
    handlers: dict[type[Query], Handler]
    connections: set[OpenConnection]
    admin: ASGIApp | None = None  # The operator's API, where it is turned on.
    sightings: dict[str, float] = field(default_factory=dict)  # See `jobs/last_seen.py`.
    draining: bool = False  # It is not ready, and lets nobody new in.
    closed: bool = False  # It takes no more messages.

    async def finish(self) -> None:
        """Take no more messages, answer those in flight, and send everyone to another process."""
        self.draining = self.closed = True
        self.analyst.close()
        with suppress(TimeoutError):
            async with asyncio.timeout(FINISH_SECONDS):
                while self.tables.busy():
                    await asyncio.sleep(0.01)
        for connection in self.connections:
            connection.close(CloseCode.RESTARTING, "The server is restarting.")

    def connected_players(self) -> set[str]:
        return {player_of_token(it.token) for it in self.connections if it.token}

    async def keep_beating(self) -> None:
        """A connection that is quiet from one beat to the next gets a heartbeat."""
        while True:
            await asyncio.gather(asyncio.sleep(0.8 * self.settings.ping_seconds), self._beat())
            self.limits.forget_idle(self.context.loop.time())

    async def _beat(self) -> None:
        for count, connection in enumerate(list(self.connections), 1):
            connection.beat()
            if count % HEARTBEAT_SLICE == 0:
                await asyncio.sleep(HEARTBEAT_PAUSE_SECONDS)
