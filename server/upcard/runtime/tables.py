"""The actors of this process, each started on demand."""

import asyncio

from upcard.runtime.actor import Actor
from upcard.runtime.services import Services
from upcard.table.messages import Tend


class Tables:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._actors: dict[str, Actor] = {}

    def actor(self, table: str) -> Actor:
        """Post to it before the next await: an actor with no letter and no viewer exits."""
        actor = self._actors.get(table)
        if actor is None:
            actor = self._actors[table] = Actor(table, self._services, self._forget)
            self._services.metrics.tables += 1
        return actor

    async def tend(self, table: str, player: str | None = None) -> None:
        """Finish the table's open transfers, free its idle seats and start its deadline.

        Given a player, it waits for their transfer only.
        """
        done: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.actor(table).post(Tend(done, player))
        await done

    def refresh(self, table: str) -> None:
        """For a change that this process made without the actor, which is not notified of it."""
        if table in self._actors:
            self._actors[table].refresh()

    def busy(self) -> bool:
        return any(actor.busy for actor in self._actors.values())

    def _forget(self, table: str) -> None:
        del self._actors[table]
        self._services.metrics.tables -= 1
