"""What to simulate, and how its rounds are cut into chunks.

A chunk's cards depend only on the seed and on where it starts, and tallies are whole numbers. So
the result doesn't depend on how the chunks are shared out.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from upcard.game.rules import RuleSet
from upcard.odds.counting import TRUE_COUNTS, Indices
from upcard.simulation.tally import Tally
from upcard_protocol.chart import Chart


@dataclass(frozen=True)
class Simulation:
    """One credit on each box and side bet. A spread changes no card, so it is applied later."""

    rules: RuleSet
    chart: Chart
    boxes: int
    seed: str
    indices: Indices | None = None  # None for a player who doesn't count.

    @property
    def server_seed(self) -> bytes:
        return hashlib.sha256(self.seed.encode(errors="surrogateescape")).digest()

    @cached_property
    def charts(self) -> dict[int, Chart]:
        """The chart to play at each true count."""
        return {it: (self.indices or Indices()).chart_at(self.chart, it) for it in TRUE_COUNTS}


class Chunk(NamedTuple):
    """A run of rounds from a whole shoe. After `least` it ends with its shoe, or else at `most`.

    Stopping in mid-shoe would give the start of a shoe more than its share of the rounds.
    """

    first: int
    least: int
    most: int


class Engine(Protocol):
    chunk_sizes: tuple[int, int]  # The first and the largest.

    def play(self, chunk: Chunk) -> Tally: ...


def chunks(engine: Engine, rounds: int) -> Iterator[Chunk]:
    """Chunks start small and grow, which spaces the early tallies evenly on a log scale."""
    (first, largest), planned = engine.chunk_sizes, 0
    while planned < rounds:
        size = min(max(planned // 50, first), largest, rounds - planned)
        yield Chunk(planned + 1, size, 2 * size + 1000)
        planned += size
