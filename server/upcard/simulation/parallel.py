"""Sharing a simulation's chunks out among cores."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import cycle, islice
from multiprocessing.connection import Connection

from upcard.simulation.plan import Engine, chunks
from upcard.simulation.tally import Tally

Workers = Callable[[Engine, int, int], Generator[Tally]]
"""Gives each chunk's tally, in order, for so many rounds on so many cores."""


class WorkerLost(Exception):
    """A worker ended before its share was played."""


def running_tally(engine: Engine, rounds: int, cores: int, workers: Workers) -> Generator[Tally]:
    """The total, after each chunk. Closing the generator ends the workers."""
    total, cores = Tally(), len(list(islice(chunks(engine, rounds), cores)))
    with closing(workers(engine, rounds, cores)) as tallies:
        for chunk, tally in zip(chunks(engine, rounds), tallies, strict=False):
            if tally.rounds > (left := rounds - total.rounds):  # It overran, to finish its shoe.
                tally = engine.play(chunk._replace(most=left))
            total += tally
            yield total
            if total.rounds == rounds:
                return


def in_threads(engine: Engine, rounds: int, cores: int) -> Generator[Tally]:
    """Play chunks in threads, for an engine that releases the interpreter's lock."""
    with ThreadPoolExecutor(cores) as pool:
        playing = (pool.submit(engine.play, chunk) for chunk in chunks(engine, rounds))
        ahead = deque(islice(playing, 2 * cores))
        while ahead:
            yield ahead.popleft().result()
            ahead.extend(islice(playing, 1))


def in_processes(engine: Engine, rounds: int, cores: int) -> Generator[Tally]:
    """Each worker has a pipe of its own, which closes with either end.

    So a worker that is killed is noticed, where a `multiprocessing.Pool` would wait for ever, and
    none outlives its parent.
    """
    context = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        pipes = []
        # Ctrl-C reaches the workers too. They inherit this, and leave it to their parent.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            for index in range(cores):
                ours, theirs = context.Pipe(duplex=False)
                pipes.append(stack.enter_context(ours))
                share = (engine, rounds, index, cores, theirs)
                worker = context.Process(target=_play_share, args=share, daemon=True)
                with theirs:
                    worker.start()
                stack.callback(worker.join)
                stack.callback(worker.kill)
        finally:
            signal.signal(signal.SIGINT, handler)
        for pipe in cycle(pipes):
            try:
                yield pipe.recv()
            except EOFError:
                raise WorkerLost from None


def _play_share(engine: Engine, rounds: int, index: int, cores: int, pipe: Connection) -> None:
    with suppress(BrokenPipeError):
        for chunk in islice(chunks(engine, rounds), index, None, cores):
            pipe.send(engine.play(chunk))
