"""Analysis for players, in a process of its own, so that it never holds up a table."""

import asyncio
import logging
import os
import socket
import subprocess
import sys

import msgspec

from upcard.game.rules import RuleSet
from upcard.odds import analysis_worker
from upcard.odds.analysis_worker import BasicStrategy, OptionValues
from upcard_protocol.chart import Chart
from upcard_protocol.codes import ErrorCode, Refusal

MOST_HINTS_WAITING = 64
JOB_SECONDS = 120

log = logging.getLogger(__name__)


class Analyst:
    """The worker starts with the first job, and again with the next job after it has died."""

    def __init__(self) -> None:
        self._worker: _Worker | None = None
        self._turn = asyncio.Lock()
        self._hints_waiting = 0
        self._strategies: dict[RuleSet, asyncio.Task[tuple[Chart, float]]] = {}
        self._closed = False

    async def basic_strategy(self, rules: RuleSet) -> tuple[Chart, float]:
        """The chart and its RTP. All who ask share one analysis."""
        if rules not in self._strategies:
            self._strategies[rules] = asyncio.create_task(self._derive(rules))
        return await asyncio.shield(self._strategies[rules])

    async def option_values(self, job: OptionValues) -> dict[str, float]:
        if self._hints_waiting >= MOST_HINTS_WAITING:
            raise _try_again("Too many hints are being worked out.")
        self._hints_waiting += 1
        try:
            return msgspec.json.decode(await self._run(job), type=dict[str, float])
        finally:
            self._hints_waiting -= 1

    def close(self) -> None:
        """Whoever is waiting is refused at once."""
        self._closed = True
        if self._worker:
            self._worker.process.kill()

    async def _derive(self, rules: RuleSet) -> tuple[Chart, float]:
        try:
            answer = await self._run(BasicStrategy(rules))
        except BaseException:
            del self._strategies[rules]
            raise
        return msgspec.json.decode(answer, type=tuple[Chart, float])

    async def _run(self, job: BasicStrategy | OptionValues) -> bytes:
        async with self._turn:
            for _ in range(2):  # The first try may only find that the worker has died.
                if self._closed:
                    raise _try_again("The server is restarting.")
                worker = self._worker = self._worker or _Worker()
                answer = None
                try:
                    answer = await worker.ask(msgspec.json.encode(job))
                finally:
                    if answer is None:  # Also if cancelled: the next job would get this answer.
                        self._worker = None
                        worker.stop()
                if answer is not None:
                    return answer
                if not self._closed:
                    log.error("the analysis worker died or hung")
        raise Refusal(ErrorCode.INTERNAL, "The analysis failed.")


class _Worker:
    """A fresh interpreter that inherits one socket and no other, such as the server's port."""

    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        self._socket.setblocking(False)
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", analysis_worker.__name__],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                process_group=0,  # Ctrl-C is for the server.
            )

    async def ask(self, job: bytes) -> bytes | None:
        loop, answer = asyncio.get_running_loop(), b""
        try:
            async with asyncio.timeout(JOB_SECONDS):
                await loop.sock_sendall(self._socket, job + b"\n")
                while piece := await loop.sock_recv(self._socket, 65_536):
                    answer += piece
                    if answer.endswith(b"\n"):
                        return answer
        except OSError:  # A time-out is one too.
            pass
        return None

    def stop(self) -> None:
        self._socket.close()
        self.process.kill()
        asyncio.get_running_loop().run_in_executor(None, self.process.wait)


def _try_again(cause: str) -> Refusal:
    return Refusal(ErrorCode.UNAVAILABLE, f"{cause} Send the same again.")
