"""Sharing a simulation out among processes.

Each worker has a pipe of its own, which closes with either end. So a worker that is killed is
noticed, where a `multiprocessing.Pool` would wait for ever, and none outlives its parent.
"""

import multiprocessing
import signal
from collections.abc import Generator, Iterator
from contextlib import ExitStack, suppress
from itertools import cycle, islice
from multiprocessing.connection import Connection

from upcard.odds.simulation import Simulation, Tally

_FIRST_BATCH, _LARGEST_BATCH = 20, 10_000


class WorkerLost(Exception):
    """A worker ended before its share was played."""


def running_tallies(simulation: Simulation, rounds: int, processes: int) -> Generator[Tally]:
    """The total after each batch. Closing the generator ends the processes."""
    context = multiprocessing.get_context("spawn")
    processes = len(list(islice(_batches(rounds), processes)))
    with ExitStack() as stack:
        pipes = []
        # Ctrl-C reaches the workers too. They inherit this, and leave it to their parent.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            for index in range(processes):
                ours, theirs = context.Pipe(duplex=False)
                pipes.append(stack.enter_context(ours))
                share = (simulation, rounds, index, processes, theirs)
                worker = context.Process(target=_play_share, args=share, daemon=True)
                with theirs:
                    worker.start()
                stack.callback(worker.join)
                stack.callback(worker.kill)
        finally:
            signal.signal(signal.SIGINT, handler)

        total, turns = Tally(), cycle(pipes)
        while total.rounds < rounds:
            try:
                total += next(turns).recv()
            except EOFError:
                raise WorkerLost from None
            yield total


def _play_share(
    simulation: Simulation, rounds: int, index: int, processes: int, pipe: Connection
) -> None:
    with suppress(BrokenPipeError):
        for numbers in islice(_batches(rounds), index, None, processes):
            pipe.send(simulation.play(numbers))


def _batches(rounds: int) -> Iterator[range]:
    """Batches start small and grow, which spaces the early tallies evenly on a log scale."""
    played = 0
    while played < rounds:
        size = min(max(played // 50, _FIRST_BATCH), _LARGEST_BATCH, rounds - played)
        yield range(played + 1, played + size + 1)
        played += size
