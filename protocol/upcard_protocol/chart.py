"""Strategy charts, and reading a move from one."""

from collections.abc import Container, Sequence
from typing import Literal

from upcard_protocol.cards import POINTS, score
from upcard_protocol.model import PlayChoice

Cell = Literal["H", "S", "P", "Dh", "Ds", "Rh", "Rs", "Rp"]
Chart = dict[str, list[Cell]]
"""For each name in `ROWS`, a cell for each upcard in `COLUMNS`."""

COLUMNS = tuple("23456789TA")
ROWS = (
    *(f"hard {total}" for total in range(4, 21)),
    *(f"soft {total}" for total in range(12, 21)),
    *(f"pair {rank}" for rank in COLUMNS),
)
PREFERENCES: dict[Cell, tuple[PlayChoice, PlayChoice]] = {
    "H": ("hit", "hit"),
    "S": ("stand", "stand"),
    "P": ("split", "split"),
    "Dh": ("double", "hit"),
    "Ds": ("double", "stand"),
    "Rh": ("surrender", "hit"),
    "Rs": ("surrender", "stand"),
    "Rp": ("surrender", "split"),
}
"""Each cell's move, and its move where the first is not offered. Only pair rows may split."""

_COLUMN = {card: (points - 2) % 10 for card, points in POINTS.items()}


def chart_move(
    chart: Chart, cards: Sequence[str], upcard: str, options: Container[str]
) -> PlayChoice:
    """The chart's move among `options`. A pair that can't be split plays as its total."""
    if "split" in options:
        row = f"pair {COLUMNS[_COLUMN[cards[0]]]}"
    else:
        total, soft = score(cards)
        row = f"soft {total}" if soft else f"hard {total}"
    first, otherwise = PREFERENCES[chart[row][_COLUMN[upcard]]]
    if first in options:
        return first
    return otherwise if otherwise in options else "stand"  # A split ace that can't hit.
