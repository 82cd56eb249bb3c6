"""One process of a load run. It reports each second, and once more at the end."""

import asyncio
import signal
from contextlib import suppress
from multiprocessing.connection import Connection
from time import monotonic
from typing import NamedTuple

from upcard_loadtest import runtime
from upcard_loadtest.bot import Bot, Shift
from upcard_loadtest.crowd import Crowd, cash_out
from upcard_loadtest.load.plan import Plan, script_failed
from upcard_loadtest.runtime import CannotRun
from upcard_loadtest.tally import Tally

LEAVING_SECONDS = 45  # A shared table's round may wait out a betting window and a decision.
NEAR_THE_LIMIT = 0.8


class Progress(NamedTuple):
    seconds: float
    online: int
    actions: int
    violations: int
    errors: int


class Outcome(NamedTuple):
    tally: Tally
    seconds: float
    players_who_played: int


def work(plan: Plan, numbers: list[int], pipe: Connection) -> None:
    """Anything that arrives on the pipe, or its closing, ends the play early."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    result: Outcome | CannotRun
    try:
        result = runtime.run(_play(plan, numbers, pipe))
    except CannotRun as error:
        result = error
    except Exception as error:
        if plan.script is None:
            raise
        result = script_failed(plan.script, error)
    with suppress(OSError):
        pipe.send(result)


async def _play(plan: Plan, numbers: list[int], pipe: Connection) -> Outcome:
    scenario = plan.scenario()
    stop = asyncio.Event()
    loop = asyncio.get_running_loop()

    def stop_early() -> None:
        loop.remove_reader(pipe.fileno())
        stop.set()

    async def arrive_and_play(bot: Bot) -> None:
        await bot.pause(plan.ramp_up * bot.number / plan.players)
        await bot.connect()
        await scenario(bot)
        await cash_out(bot)  # So that a shared table doesn't wait for it.

    loop.add_reader(pipe.fileno(), stop_early)
    async with Crowd(plan.game).add(numbers, plan.shared) as crowd:
        shift = Shift(plan.pace(), plan.drops)
        tally = shift.tally
        async with crowd.playing(shift, arrive_and_play) as tasks:
            ends = monotonic() + plan.seconds
            with runtime.watching_self(tally):
                while (left := ends - monotonic()) > 0 and not stop.is_set():
                    with suppress(TimeoutError):
                        await asyncio.wait_for(stop.wait(), min(left, 1))
                    counts = (tally.actions, tally.violations, sum(tally.errors.values()))
                    with suppress(OSError):
                        pipe.send(Progress(monotonic() - shift.begins, crowd.online(), *counts))
                    if _have_ended(tasks):
                        break
            seconds = plan.seconds - (ends - monotonic())
        _note_throttling(plan, crowd, seconds, tally)
        played = sum(bot.actions > 0 for bot in crowd.bots)
        tally.add_checks(await crowd.each(_leave_if_online, LEAVING_SECONDS))
    return Outcome(tally, seconds, played)


def _have_ended(tasks: list[asyncio.Task[None]]) -> bool:
    done = [task for task in tasks if task.done()]
    return len(done) == len(tasks) or any(not it.cancelled() and it.exception() for it in done)


async def _leave_if_online(bot: Bot) -> None:
    if bot.client.status == "online":
        await cash_out(bot)


def _note_throttling(plan: Plan, crowd: Crowd, seconds: float, tally: Tally) -> None:
    """A server that only reads more slowly sends no error, so this goes by the bots' own rate."""
    most = plan.game.house.messages_per_second
    if most and max(bot.actions for bot in crowd.bots) > NEAR_THE_LIMIT * most * seconds:
        tally.limited(f"A connection is held to {most} messages a second (`messages_per_second`).")
