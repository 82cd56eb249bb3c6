"""Finding the cells in a chart file, which is a grid or has one line for each cell."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from upcard.odds.charts.notes import ChartFault
from upcard.odds.charts.words import ACE, HandKind, card_of, folded, hands_of, kind_of, upcard_of
from upcard_protocol.chart import COLUMNS

MOST_ROWS, MOST_COLUMNS = 2_000, 100

SEPARATORS = ",;\t|"
_ROLES = {
    "odds": "ev|value of|expected|probability|win|count",
    "move": r"\w*(action|move)|decision|play|strategy|choice|recommendation",
    "upcard": r"dealer\w*|upcard|up",
    "kind": r"\w*type|kind|group|category|table",
    "soft": "(is)?soft|usable|has ace",
    "hard": "(is)?hard",
    "pair": "(is)?pair|can split",
    "hand": r"(hand|player)\w*|total|sum|score|row",
}
"""A named column has the first role with a word in its name."""
_YES, _NO = ("true", "yes", "y", "1"), ("false", "no", "n", "0")
_BLANK = ("", "na", "n/a", "nan", "none", "null", "-")

_NumberedRows = list[tuple[int, list[str]]]


class Entry(NamedTuple):
    """One cell, as it was written."""

    line: int
    kind: HandKind | None  # From a heading, or a column of its own.
    label: str
    upcard: str
    move: str


def entries_of(text: str, where: str) -> list[Entry]:
    """The cells of a file. Its separator is the first one that makes a header appear."""
    for separator in filter(text.__contains__, SEPARATORS):
        rows = filled_rows(text, separator, where)
        for top, (_, row) in enumerate(rows):
            if _is_grid_header(row):
                return list(_grid(rows, top, where))
            if _is_header_of_lines(row, rows[top + 1 :]):
                return list(_lines(rows[top:], where))
    raise ChartFault(where, "no_header")


def filled_rows(text: str, separator: str, where: str) -> _NumberedRows:
    """Numbered rows, without the empty cells at their ends."""
    lines, rows = io.StringIO(text, newline=""), []
    try:
        for number, row in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True)):
            row = [cell.strip() for cell in row[:MOST_COLUMNS]]
            while row and not row[-1]:
                row.pop()
            if any(cell.strip(":-") for cell in row):  # Markdown rules a line with dashes.
                rows.append((number + 1, row))
            if len(rows) > MOST_ROWS:
                raise ChartFault(where, "too_many_rows", most=MOST_ROWS)
    except csv.Error:
        raise ChartFault(where, "open_quote") from None
    return rows


def _at(row: list[str], place: int) -> str:
    return row[place] if place < len(row) else ""


def _rejoined(row: list[str], place: int, width: int) -> list[str]:
    """A label such as `A,7` falls into two cells if it has no quotes."""
    label = ",".join(row[place : place + 2])
    if len(row) > width and card_of(_at(row, place)) and hands_of(label):
        return [*row[:place], label, *row[place + 2 :]]
    return row


# Grids.


def _is_grid_header(row: list[str]) -> bool:
    most = len(COLUMNS) // 2
    return len(row) > most and len({*map(upcard_of, {*row})} - {None}) > most


def _grid(rows: _NumberedRows, top: int, where: str) -> Iterator[Entry]:
    """Each part may have a header of its own, and a heading that gives the kind of its hands."""
    headers = [index for index in range(top, len(rows)) if _is_grid_header(rows[index][1])]
    kind = _heading(rows[top - 1][1]) if top else None
    for start, stop in zip(headers, [*headers[1:], len(rows)], strict=True):
        (number, header), body = rows[start], rows[start + 1 : stop]
        if upcard_of(header[0]) and any(hands_of(row[0]) for _, row in body):
            header = ["", *header]  # It has no cell above the labels.
        upcards = _upcard_places(header, where, number)
        labels_at, kinds_at = _label_places(body, upcards)
        kind = kind_of(_at(header, labels_at)) or kind
        for number, row in body:
            if heading := _heading(row):
                kind = heading
                continue
            row = _rejoined(row, labels_at, len(header))
            label = _at(row, labels_at)
            kind = next(filter(None, (kind_of(_at(row, place)) for place in kinds_at)), kind)
            if not any(_at(row, place) for place in upcards) and not hands_of(label, kind):
                continue  # A title or a note.
            if len(row) > len(header) and labels_at < len(header):
                raise ChartFault(where, "extra_cells", number, label=label)
            for place in upcards:
                yield Entry(number, kind, label, header[place], _at(row, place))


def _heading(row: list[str]) -> HandKind | None:
    filled = [cell for cell in row if cell]
    return kind_of(filled[0]) if len(filled) == 1 else None


def _upcard_places(header: list[str], where: str, row: int) -> list[int]:
    places = [place for place, name in enumerate(header) if upcard_of(name)]
    for name in header:
        if folded(name).isdigit() and not upcard_of(name):
            raise ChartFault(where, "numbered_court", row, text=name[:20])
    for upcard, column in enumerate(COLUMNS, 2):
        names = [folded(header[place]) for place in places if upcard_of(header[place]) == upcard]
        if not names:
            raise ChartFault(where, "missing_column", row, upcard=column)
        if upcard == ACE and "11" in names and len(names) > 1:
            raise ChartFault(where, "two_ace_columns", row)
        if len(names) > (len({*names}) if upcard == 10 else 1):
            raise ChartFault(where, "column_twice", row, upcard=column)
    return places


def _label_places(body: _NumberedRows, upcards: list[int]) -> tuple[int, list[int]]:
    """The column that names the most hands, and any that hold only kinds of hand."""
    width = max((len(row) for _, row in body), default=0)
    columns = {
        place: {_at(row, place) for _, row in body} - {""}
        for place in range(max(width, len(upcards) + 1))
        if place not in upcards
    }
    kinds = [place for place, cells in columns.items() if all(map(kind_of, cells)) and cells]
    scores = {
        place: sum(1 if hands_of(cell) else -0.5 for cell in cells)
        for place, cells in columns.items()
        if cells and place not in kinds
    }
    return max(scores, key=scores.__getitem__, default=min(columns)), kinds


# One line for each cell.


def _is_header_of_lines(row: list[str], below: _NumberedRows) -> bool:
    """Whether a row heads a file with one line for each cell. It must have an upcard below it."""
    roles = _roles(row)
    if not {"move", "upcard", "hand"} <= roles.keys():
        return False
    under = (it[place : place + 2] for _, it in below[:5] for place in roles["upcard"])
    is_over_a_grid = any(_is_grid_header(it) for _, it in below[:5])
    return not below or (any(any(map(upcard_of, cells)) for cells in under) and not is_over_a_grid)


def _roles(header: list[str]) -> dict[str, list[int]]:
    roles: dict[str, list[int]] = {}
    for place, name in enumerate(header if len(header) > 2 else ()):
        words = folded(re.sub("(?<=[a-z])(?=[A-Z])", " ", name)).replace("-", " ")
        for role, pattern in _ROLES.items():
            if re.search(rf"\b({pattern})\b", words):
                roles.setdefault(role, []).append(place)
                break
    return roles


def _lines(rows: _NumberedRows, where: str) -> Iterator[Entry]:
    (number, header), *body = rows
    places: dict[str, int] = {}
    for role, (place, *others) in _roles(header).items():
        if others and role != "odds":
            one, other = header[place][:20], header[others[0]][:20]
            raise ChartFault(where, "either_column", number, role=role, text=one, other_text=other)
        places[role] = place
    for number, row in body:
        row = _rejoined(row, places["hand"], len(header))
        cells = {role: _at(row, place) for role, place in places.items()}
        if row != header and (cells["upcard"] or cells["move"]):
            kind, label = _kind_and_label(cells, where, number)
            yield Entry(number, kind, label, cells["upcard"], cells["move"])


def _kind_and_label(cells: dict[str, str], where: str, row: int) -> tuple[HandKind | None, str]:
    """A `pair` column says yes or no, or gives the pair's card."""
    kind, soft, hard, pair = (folded(cells.get(it, "")) for it in ("kind", "soft", "hard", "pair"))
    soft = soft or ("soft" if hard in _NO else "hard" if hard in _YES else hard)
    if pair not in (*_BLANK, *_YES, *_NO) or (pair == "1" and kind_of(kind) == "pair"):
        return "pair", cells["pair"]
    if pair in _YES:
        return "pair", cells["hand"]
    for text in (kind, "soft" if soft in _YES else "hard" if soft in _NO else soft):
        if text not in _BLANK:
            if not kind_of(text):
                raise ChartFault(where, "unknown_kind", row, text=text[:20])
            return kind_of(text), cells["hand"]
    return None, cells["hand"]
