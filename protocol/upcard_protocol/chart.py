"""Strategy charts, and reading a move from one."""

from collections.abc import Container, Sequence
from typing import Literal

from upcard_protocol.cards import POINTS, score
from upcard_protocol.model import PlayChoice

Cell = Literal["H", "S", "P", "Dh", "Ds", "Rh", "Rs", "Rp"]
Chart = dict[str, list[Cell]]
"""For each name in `ROWS`, a cell for each upcard in `COLUMNS`."""
CellValues = dict[str, dict[str, list[float]]]
"""For each row and each move that it is offered, the expected gain against each upcard."""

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


def chart_place(cards: Sequence[str], upcard: str, options: Container[str]) -> tuple[str, int]:
    """The row and column of a hand's move. A pair that can't be split plays as its total."""
    if "split" in options:
        return f"pair {COLUMNS[_COLUMN[cards[0]]]}", _COLUMN[upcard]
    total, soft = score(cards)
    return f"soft {total}" if soft else f"hard {total}", _COLUMN[upcard]


def chart_move(
    chart: Chart, cards: Sequence[str], upcard: str, options: Container[str]
) -> PlayChoice:
    """The chart's move among `options`."""
    row, column = chart_place(cards, upcard, options)
    first, otherwise = PREFERENCES[chart[row][column]]
    if first in options:
        return first
    return otherwise if otherwise in options else "stand"  # A split ace that can't hit.
