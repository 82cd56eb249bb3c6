"""One chaos run, from starting the processes to the verdict."""

import asyncio
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any

from upcard_loadtest import runtime
from upcard_loadtest.bot import Phase
from upcard_loadtest.chaos.injector import FaultInjector
from upcard_loadtest.chaos.play import compare_log, leave_and_check_account, play_with_transfers
from upcard_loadtest.chaos.schedule import schedule
from upcard_loadtest.game import find_game
from upcard_loadtest.pool import BotPool
from upcard_loadtest.processes import LOOPBACK, RedisProcess, ServerProcess
from upcard_loadtest.relay import Relay
from upcard_loadtest.results import Results
from upcard_loadtest.sandbox import Sandbox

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
class ChaosRun:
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
        # The sandbox outlasts the event loop, whose threads may still be starting a process.
        with Sandbox() as sandbox:
            redis = sandbox.redis()
            servers = [
                sandbox.upcard(redis, self.sabotage, **SETTINGS) for _ in range(self.servers)
            ]
            results, injector, logs_compared = runtime.run(self._play(redis, servers))
            self.progress("Auditing the store.")
            command = [sys.executable, "-m", "upcard", "audit", "--redis", redis.url]
            audit = subprocess.run(command, capture_output=True, text=True)
            tracebacks = [text for it in servers for text in it.output().split("Traceback")[1:]]
        if audit.returncode:
            results.violated(f"audit: {(audit.stdout + audit.stderr).strip()[-1000:]}")
        return results.summary() | {
            "seed": self.seed,
            "seconds": round(monotonic() - began, 1),
            "kills": injector.kills,
            "faults": dict(sorted(injector.done.items())),
            "logged_rounds_compared": logs_compared,
            "audit_status": audit.returncode,
            "server_tracebacks": len(tracebacks),
            "first_server_traceback": f"Traceback{tracebacks[0][:3000]}" if tracebacks else None,
        }

    async def _play(
        self, redis: RedisProcess, servers: Sequence[ServerProcess]
    ) -> tuple[Results, FaultInjector, int]:
        async with Relay(*(server.port for server in servers)) as relay:
            injector = FaultInjector(relay, redis, servers)
            async with await self._pool(servers[0], relay) as pool:
                results = await pool.seat()
                phase = Phase(drops=DROPS, results=results)
                async with pool.playing(phase, play_with_transfers, PATIENCE_SECONDS):
                    await self._inject_faults(injector, pool, results)
                self.progress("Finishing the rounds, and comparing the accounts and the logs.")
                relay.cut()  # A link may still be waiting to lose a reply, or be silent.
                results.add(await pool.each(leave_and_check_account, PATIENCE_SECONDS))
                results.add(await pool.each(compare_log, PATIENCE_SECONDS + results.rounds / 500))
        for reason, count in results.stopped.items():
            results.violated(f"{count} bots could not go on: {reason}")
        return (
            results,
            injector,
            sum(bot.client.books.rounds for bot in pool.bots if not bot.failed),
        )

    async def _pool(self, server: ServerProcess, relay: Relay) -> BotPool:
        """A quarter at shared tables. The rest play both games alone, with one box or three."""
        url = f"ws://{LOOPBACK}:{relay.port}/ws"
        american = replace(await find_game(server.url), url=url)
        atlantic = replace(await find_game(server.url, "atlantic-city"), url=url)
        few, most = self.players // 4, self.players * 3 // 4
        pool = BotPool(american, self.seed, keep_rounds=True).add(range(few), shared=True)
        pool.add(range(few, most), game=atlantic)
        return pool.add(range(most, self.players), game=replace(american, boxes=3))

    async def _inject_faults(
        self, injector: FaultInjector, pool: BotPool, results: Results
    ) -> None:
        """Until the actions are played and every fault is done and undone, or play has ended."""
        faults = schedule(self.seed, self.actions, self.kills)[::-1]
        injecting: set[asyncio.Task[None]] = set()
        actions, moved = 0, monotonic()
        while faults or injecting or results.actions < self.actions:
            while faults and faults[-1].after_actions <= results.actions:
                injecting.add(asyncio.create_task(injector.inject(faults.pop())))
            await asyncio.sleep(0.02)
            for inject in [inject for inject in injecting if inject.done()]:
                injecting.remove(inject)
                inject.result()
            counts = f"{results.actions:,} actions, {injector.kills} kills"
            self.progress(
                "; ".join(
                    [counts, f"{len(results.violations)} violations", *results.violations[-1:]]
                )
            )
            if results.actions > actions:
                actions, moved = results.actions, monotonic()
            elif not injecting and 2 * sum(bot.failed for bot in pool.bots) > self.players:
                return
            elif not injecting and monotonic() - moved > PATIENCE_SECONDS:
                results.violated(f"no action was acknowledged for {PATIENCE_SECONDS} s")
                return
