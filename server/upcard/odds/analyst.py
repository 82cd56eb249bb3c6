"""Analysis for players, in a process of its own, so that it never holds up a table.

It is a plain subprocess, not a `multiprocessing` pool, which would run a host's `__main__` again.
"""

import asyncio
import logging
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from subprocess import PIPE, Popen
from typing import TypeVar, cast

from upcard.game.rules import RuleSet
from upcard.odds import advice, analysis_worker
from upcard.odds.advice import BasicStrategy
from upcard.odds.charts.reading import Reading
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.requests import Position

JOB_SECONDS = 120

log = logging.getLogger(__name__)

_Result = TypeVar("_Result")


class Analyst:
    """Jobs run one at a time, in order. The worker starts with the first, and after it has died."""

    def __init__(self) -> None:
        self._worker: Popen[bytes] | None = None
        self._turn = asyncio.Lock()
        self._strategies: dict[RuleSet, asyncio.Task[BasicStrategy]] = {}
        self._closed = False

    async def basic_strategy(self, rules: RuleSet) -> BasicStrategy:
        """A rule set's basic strategy. It is worked out once, for all who ask."""
        if rules not in self._strategies:
            self._strategies[rules] = asyncio.create_task(self._derive(rules))
        return await asyncio.shield(self._strategies[rules])

    async def option_values(
        self, rules: RuleSet, position: Position
    ) -> tuple[dict[str, float], float]:
        """The values, and the CPU seconds that they took."""
        return await self._run(partial(advice.option_values, rules, position))

    async def read(self, rules: RuleSet, text: str) -> tuple[Reading | Refusal, float]:
        """A chart file or its fault, and the CPU seconds that it took."""
        return await self._run(partial(advice.reading_or_fault, rules, text))

    def close(self) -> None:
        """Whoever is waiting is refused at once."""
        self._closed = True
        self._stop_worker()

    async def _derive(self, rules: RuleSet) -> BasicStrategy:
        try:
            return (await self._run(partial(advice.basic_strategy, rules)))[0]
        except BaseException:
            del self._strategies[rules]
            raise

    async def _run(self, call: Callable[[], _Result]) -> tuple[_Result, float]:
        async with self._turn:
            for _ in range(2):  # The first try may only find that the worker has died.
                if self._closed:
                    raise Refusal(ErrorCode.UNAVAILABLE, "The server is restarting. Try again.")
                worker = self._worker = self._worker or _start_worker()
                try:
                    async with asyncio.timeout(JOB_SECONDS):
                        return await asyncio.to_thread(_ask, worker, call)
                except (OSError, EOFError, pickle.UnpicklingError):  # A time-out is an OSError.
                    if not self._closed:
                        log.error("the analysis worker died or hung")
                    self._stop_worker()
                except asyncio.CancelledError:  # The next job would get this one's answer.
                    self._stop_worker()
                    raise
        raise Refusal(ErrorCode.INTERNAL, "The analysis failed.")

    def _stop_worker(self) -> None:
        worker, self._worker = self._worker, None
        if worker is not None:
            worker.kill()
            asyncio.get_running_loop().run_in_executor(None, _reap, worker)


def _start_worker() -> Popen[bytes]:
    return Popen(
        [sys.executable, "-P", "-m", analysis_worker.__name__],
        stdin=PIPE,
        stdout=PIPE,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        process_group=0,  # Ctrl-C is for the server.
    )


def _ask(worker: Popen[bytes], call: Callable[[], _Result]) -> tuple[_Result, float]:
    assert worker.stdin and worker.stdout
    try:
        pickle.dump(call, worker.stdin)
        worker.stdin.flush()
        return cast(tuple[_Result, float], pickle.load(worker.stdout))
    except ValueError:  # `_reap` has closed the pipes.
        raise EOFError from None


def _reap(worker: Popen[bytes]) -> None:
    with suppress(BrokenPipeError), worker:
        worker.wait()
