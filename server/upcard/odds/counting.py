"""Counting cards: the Hi-Lo count, a spread of bets, and the plays that change with the count."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, cast, get_args

from upcard.errors import BadInput
from upcard_protocol.cards import POINTS
from upcard_protocol.chart import COLUMNS, PREFERENCES, Cell, Chart
from upcard_protocol.replies import CountingGuide, IndexedCell, SpreadStep

HI_LO = {card: 1 if 2 <= it <= 6 else -1 if it in (1, 10) else 0 for card, it in POINTS.items()}
MOST_COUNT = 20  # A true count beyond this, either way, is taken as this.
TRUE_COUNTS = range(-MOST_COUNT, MOST_COUNT + 1)

IndexMove = Literal["stand", "double", "split", "surrender"]  # Each falls back on those before.


class IndexPlay(NamedTuple):
    """A move that is made at this true count or above, and not below it."""

    move: IndexMove
    row: str
    upcard: str
    least_count: int


@dataclass(frozen=True)
class Indices:
    plays: tuple[IndexPlay, ...] = ()
    insurance: int | None = None  # From this true count up. Even money is the same bet.

    def insures(self, count: int) -> bool:
        return self.insurance is not None and count >= self.insurance

    def chart_at(self, chart: Chart, count: int) -> Chart:
        """The chart as it is played at a true count."""
        changed = {row: [*cells] for row, cells in chart.items()}
        plays = sorted(self.plays, key=lambda play: get_args(IndexMove).index(play.move))
        for play in (it for it in plays if it.row not in _TOTAL_OF_PAIR):
            cells, column = changed[play.row], COLUMNS.index(play.upcard)
            cells[column] = _changed(
                cells[column], play.move, count >= play.least_count, cells[column]
            )
        for pair, total in _TOTAL_OF_PAIR.items():
            for column, cell in enumerate(chart[pair]):
                if cell == chart[total][column]:
                    changed[pair][column] = changed[total][column]
        for play in (it for it in plays if it.row in _TOTAL_OF_PAIR):
            cells, column = changed[play.row], COLUMNS.index(play.upcard)
            unsplit = changed[_TOTAL_OF_PAIR[play.row]][column]
            cells[column] = _changed(cells[column], play.move, count >= play.least_count, unsplit)
        return changed


@dataclass(frozen=True)
class Spread:
    """The units bet from each true count up, lowest count first. Below those, the first's."""

    steps: tuple[tuple[int, int], ...]

    @classmethod
    def parse(cls, text: str) -> "Spread":
        """Read a spread from text such as `1:1,2:4,3:8`."""
        steps: dict[int, int] = {}
        for step in re.split(r"[,;]", text.strip(" ,;")):
            if not (found := re.fullmatch(r"\s*([+-]?\d{1,2})\s*:\s*(\d{1,6})\s*", step)):
                like = "a true count and a whole number of units, like 1:1,2:4,3:8"
                raise BadInput(f"--spread: write {step.strip()[:20]!r} as {like}.")
            count, units = map(int, found.groups())
            if count in steps or count not in TRUE_COUNTS:
                once = f"each true count once, from -{MOST_COUNT} to {MOST_COUNT}"
                raise BadInput(f"--spread: can't take {step.strip()!r}. Give {once}.")
            steps[count] = units
        if not any(steps.values()):
            raise BadInput("--spread never bets.")
        return cls(tuple(sorted(steps.items())))

    def units(self, count: int) -> int:
        reached = [units for least, units in self.steps if count >= least]
        return reached[-1] if reached else self.steps[0][1]


FLAT = Spread(((0, 1),))
STANDARD_SPREAD = Spread(((1, 1), (2, 4), (3, 8), (4, 12)))


def running_count(cards: Iterable[str]) -> int:
    return sum(map(HI_LO.__getitem__, cards))


def true_count(running: int, unseen: int) -> int:
    """The running count over the decks left, rounded down."""
    return max(-MOST_COUNT, min(running * 52 // max(unseen, 1), MOST_COUNT))


def _changed(cell: Cell, move: IndexMove, is_made: bool, unsplit: Cell) -> Cell:
    """One cell, with `move` put in or taken out. A surrender comes before any other move."""
    first, otherwise = cell[0], cell[-1].upper()
    if move == "stand":
        otherwise = "S" if is_made else "H"
    elif move == "split":
        otherwise = "P" if is_made else unsplit[-1].upper() if otherwise == "P" else otherwise
        if first != "R":
            first = "P" if is_made else unsplit[0] if first == "P" else first
    elif is_made and (move == "surrender" or first != "R"):
        first = "R" if move == "surrender" else "D"
        otherwise = unsplit[-1].upper() if (first, otherwise) == ("D", "P") else otherwise
    elif not is_made and PREFERENCES[cell][0] == move:
        first = otherwise
    return cast(Cell, first + otherwise.lower() if first in "DR" else otherwise)


_TOTAL_OF_PAIR = {
    f"pair {rank}": "soft 12" if rank == "A" else f"hard {2 * points}"
    for points, rank in enumerate(COLUMNS, 2)
}

STANDARD_INDICES = Indices(
    (
        IndexPlay("stand", "hard 16", "T", 0),
        IndexPlay("stand", "hard 15", "T", 4),
        IndexPlay("stand", "hard 16", "9", 5),
        IndexPlay("stand", "hard 13", "2", -1),
        IndexPlay("stand", "hard 13", "3", -2),
        IndexPlay("stand", "hard 12", "2", 3),
        IndexPlay("stand", "hard 12", "3", 2),
        IndexPlay("stand", "hard 12", "4", 0),
        IndexPlay("stand", "hard 12", "5", -2),
        IndexPlay("stand", "hard 12", "6", -1),
        IndexPlay("double", "hard 11", "A", 1),
        IndexPlay("double", "hard 10", "T", 4),
        IndexPlay("double", "hard 10", "A", 4),
        IndexPlay("double", "hard 9", "2", 1),
        IndexPlay("double", "hard 9", "7", 3),
        IndexPlay("split", "pair T", "5", 5),
        IndexPlay("split", "pair T", "6", 4),
        IndexPlay("surrender", "hard 14", "T", 3),
        IndexPlay("surrender", "hard 15", "T", 0),
        IndexPlay("surrender", "hard 15", "9", 2),
        IndexPlay("surrender", "hard 15", "A", 1),
    ),
    insurance=3,
)
"""The Illustrious 18 and the Fab 4, with the indices that the Wizard of Odds gives."""


def counting_guide(chart: Chart) -> CountingGuide:
    """What a client needs in order to coach a counter who starts from this chart."""
    cells = []
    for index in sorted({play.least_count for play in STANDARD_INDICES.plays}):
        below, above = (STANDARD_INDICES.chart_at(chart, it) for it in (index - 1, index))
        cells += [
            IndexedCell(row, column, index, old, new)
            for row in chart
            for column, (old, new) in enumerate(zip(below[row], above[row], strict=True))
            if old != new
        ]
    assert STANDARD_INDICES.insurance is not None
    tags = {card[0]: tag for card, tag in HI_LO.items()}
    spread = [SpreadStep(*step) for step in STANDARD_SPREAD.steps]
    return CountingGuide(tags, cells, STANDARD_INDICES.insurance, spread)
