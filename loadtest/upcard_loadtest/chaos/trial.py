"""One chaos run, from starting the processes to the verdict."""

import asyncio
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any

from upcard_loadtest import runtime
from upcard_loadtest.bot import Shift
from upcard_loadtest.chaos.play import compare_log, go_home, play_restlessly
from upcard_loadtest.chaos.schedule import schedule
from upcard_loadtest.chaos.wrecker import Wrecker
from upcard_loadtest.crowd import Crowd
from upcard_loadtest.game import find_game
from upcard_loadtest.processes import LOOPBACK, RedisProcess, ServerProcess
from upcard_loadtest.relay import Relay
from upcard_loadtest.stage import Stage
from upcard_loadtest.tally import Tally

SABOTAGES = ("no-duplicate-check", "reply-before-commit")
PATIENCE_SECONDS = 60
DROPS = 0.002

# Clocks are short, so that deadlines fire and seats are freed among the faults.
SETTINGS = {
    "bet_seconds": 1,
    "offer_seconds": 1,
    "decision_seconds": 1,
    "ping_seconds": 2,
}


@dataclass(frozen=True, slots=True)
class Trial:
    seed: int
    actions: int
    kills: int
    players: int
    servers: int
    sabotage: str | None
    progress: Callable[[str], None]

    def run(self) -> dict[str, Any]:
        runtime.allow_sockets(4 * self.players)
        began = monotonic()
        # The stage outlasts the event loop, whose threads may still be starting a process.
        with Stage() as stage:
            redis = stage.redis()
            servers = [stage.upcard(redis, self.sabotage, **SETTINGS) for _ in range(self.servers)]
            tally, wrecker, logs_compared = runtime.run(self._play(redis, servers))
            self.progress("Auditing the store.")
            command = [sys.executable, "-m", "upcard", "audit", "--redis", redis.url]
            audit = subprocess.run(command, capture_output=True, text=True)
            tracebacks = [text for it in servers for text in it.output().split("Traceback")[1:]]
        if audit.returncode:
            tally.violated(f"audit: {(audit.stdout + audit.stderr).strip()[-1000:]}")
        return tally.summary() | {
            "seed": self.seed,
            "seconds": round(monotonic() - began, 1),
            "kills": wrecker.kills,
            "faults": dict(sorted(wrecker.done.items())),
            "logged_rounds_compared": logs_compared,
            "audit_status": audit.returncode,
            "server_tracebacks": len(tracebacks),
            "first_server_traceback": f"Traceback{tracebacks[0][:3000]}" if tracebacks else None,
        }

    async def _play(
        self, redis: RedisProcess, servers: Sequence[ServerProcess]
    ) -> tuple[Tally, Wrecker, int]:
        async with Relay(*(server.port for server in servers)) as relay:
            wrecker = Wrecker(relay, redis, servers)
            async with await self._crowd(servers[0], relay) as crowd:
                tally = await crowd.seat()
                shift = Shift(drops=DROPS, tally=tally)
                async with crowd.playing(shift, play_restlessly, PATIENCE_SECONDS):
                    await self._wreck(wrecker, crowd, tally)
                self.progress("Finishing the rounds, and comparing the accounts and the logs.")
                relay.cut()  # A link may still be waiting to lose a reply, or be silent.
                tally.add(await crowd.each(go_home, PATIENCE_SECONDS))
                tally.add(await crowd.each(compare_log, PATIENCE_SECONDS + tally.rounds / 500))
        for reason, count in tally.stopped.items():
            tally.violated(f"{count} bots could not go on: {reason}", count)
        return tally, wrecker, sum(bot.client.books.rounds for bot in crowd.bots if not bot.failed)

    async def _crowd(self, server: ServerProcess, relay: Relay) -> Crowd:
        """A quarter at shared tables. The rest play both games alone, with one box or three."""
        url = f"ws://{LOOPBACK}:{relay.port}/ws"
        american = replace(await find_game(server.url), url=url)
        atlantic = replace(await find_game(server.url, "atlantic-city"), url=url)
        few, most = self.players // 4, self.players * 3 // 4
        crowd = Crowd(american, self.seed, keep_rounds=True).add(range(few), shared=True)
        crowd.add(range(few, most), game=atlantic)
        return crowd.add(range(most, self.players), game=replace(american, boxes=3))

    async def _wreck(self, wrecker: Wrecker, crowd: Crowd, tally: Tally) -> None:
        """Until the actions are played and every fault is done and undone, or play has ended."""
        faults = schedule(self.seed, self.actions, self.kills)[::-1]
        strikes: set[asyncio.Task[None]] = set()
        actions, moved = 0, monotonic()
        while faults or strikes or tally.actions < self.actions:
            while faults and faults[-1].after_actions <= tally.actions:
                strikes.add(asyncio.create_task(wrecker.strike(faults.pop())))
            await asyncio.sleep(0.02)
            for strike in [strike for strike in strikes if strike.done()]:
                strikes.remove(strike)
                strike.result()
            counts = f"{tally.actions:,} actions, {wrecker.kills} kills"
            self.progress(
                "; ".join([counts, f"{tally.violations} violations", *tally.examples[-1:]])
            )
            if tally.actions > actions:
                actions, moved = tally.actions, monotonic()
            elif not strikes and 2 * sum(bot.failed for bot in crowd.bots) > self.players:
                return
            elif not strikes and monotonic() - moved > PATIENCE_SECONDS:
                tally.violated(f"no action was acknowledged for {PATIENCE_SECONDS} s")
                return
