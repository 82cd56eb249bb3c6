"""Taking turns at the analysis process, which does one job at a time."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar
from weakref import WeakValueDictionary

from upcard.api.handlers.caller import Caller
from upcard.api.limits.budgets import Budget

_Result = TypeVar("_Result")


class Turns:
    """A player's jobs queue behind each other, and so do an address's, so nobody can hog it."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._lines: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def take(
        self, caller: Caller, job: Callable[[], Awaitable[tuple[_Result, float]]]
    ) -> _Result:
        """`job` gives its result and its cost in seconds."""
        async with self._line(f"player {caller.player}"):
            await self._budget.bill(caller.player, 0)
            async with self._line(f"address {caller.address}"):
                caller.check_connected()
                await self._budget.spend(caller.address, caller.player, 0)
                result, cost = await job()
                self._budget.charge(caller.address, caller.player, cost)
        return result

    def _line(self, key: str) -> asyncio.Lock:
        return self._lines.setdefault(key, asyncio.Lock())
