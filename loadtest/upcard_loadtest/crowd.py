"""The bots of one process, put through one shift after another."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from random import Random
from time import monotonic
from typing import Self

from upcard_loadtest.books.violation import Violation
from upcard_loadtest.bot import Bot, Shift, ShiftOver
from upcard_loadtest.game import Game
from upcard_loadtest.runtime import raise_first
from upcard_loadtest.seat import Party
from upcard_loadtest.tally import Tally
from upcard_protocol.codes import Refusal

Scenario = Callable[[Bot], Awaitable[None]]

ARRIVING_AT_ONCE = 200
GRACE_SECONDS = 10
SECONDS_TO_START_A_BOT = 50e-6


async def keep_playing(bot: Bot) -> None:
    while True:
        await bot.act()


async def cash_out(bot: Bot) -> None:
    await bot.finish_round()
    await bot.leave()


class Crowd:
    def __init__(self, game: Game, seed: int | None = None, keep_rounds: bool = False) -> None:
        self.bots: list[Bot] = []
        self._game = game
        self._random = Random(seed)
        self._keep_rounds = keep_rounds

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await asyncio.gather(*(bot.client.close() for bot in self.bots))

    def add(self, numbers: Iterable[int], shared: bool = False, game: Game | None = None) -> Self:
        """Bots whose numbers are next to each other share a table."""
        game = game or self._game
        parties: dict[int, Party] = defaultdict(Party)
        for number in numbers:
            party = parties[number // game.players_per_shared_table] if shared else None
            random = Random(self._random.random())
            self.bots.append(Bot(number, game, party, random, self._keep_rounds))
        return self

    def online(self) -> int:
        return sum(bot.client.status == "online" for bot in self.bots)

    @asynccontextmanager
    async def playing(
        self, shift: Shift, scenario: Scenario = keep_playing, grace: float = GRACE_SECONDS
    ) -> AsyncIterator[list[asyncio.Task[None]]]:
        """Each bot runs the scenario until the block ends. Actions in flight then get `grace`."""
        bots = [bot for bot in self.bots if not bot.failed]
        shift.begins = monotonic() + len(bots) * SECONDS_TO_START_A_BOT
        for bot in bots:
            bot.begin(shift)
            bot.task = asyncio.create_task(_work(bot, scenario))
        tasks = [bot.task for bot in bots if bot.task is not None]
        try:
            await asyncio.sleep(shift.begins - monotonic())
            yield tasks
            shift.over = True
            for bot in bots:
                bot.stop_if_resting()
            if tasks:
                await asyncio.wait(tasks, timeout=grace)
        finally:
            for task in tasks:
                task.cancel()
            outcomes = await asyncio.gather(*tasks, return_exceptions=True)
        raise_first(outcomes)

    async def each(self, errand: Scenario, seconds: float) -> Tally:
        """Have every bot do something to its end. One that takes longer has given up."""
        shift = Shift()
        async with self.playing(shift, errand, grace=0) as tasks:
            if tasks:
                await asyncio.wait(tasks, timeout=seconds)
            for bot in self.bots:
                if bot.task is not None and not bot.task.done():
                    bot.fail(TimeoutError(f"The server did not let it finish in {seconds:g} s."))
        return shift.tally

    async def seat(self, errand: Scenario = Bot.sit_down) -> Tally:
        """Bring everyone in, few enough at a time that the server's backlog holds them."""
        door = asyncio.Semaphore(ARRIVING_AT_ONCE)

        async def arrive(bot: Bot) -> None:
            async with door:
                await errand(bot)

        return await self.each(arrive, seconds=60 + len(self.bots) / 20)


async def _work(bot: Bot, scenario: Scenario) -> None:
    try:
        await scenario(bot)
    except ShiftOver:
        pass
    except (Violation, Refusal) as failure:
        bot.fail(failure)
    finally:
        if bot.failed:
            await bot.client.close()  # So that a shared table doesn't wait for it.
