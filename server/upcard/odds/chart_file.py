"""Strategy charts as the CSV files that people edit in a spreadsheet."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from upcard.errors import BadInput
from upcard.files import read_text
from upcard_protocol.chart import COLUMNS, PREFERENCES, ROWS, Cell, Chart

MAX_CHARACTERS = 32_000
MAX_LINES = 2_000

_SEPARATORS = ",;\t|"
_CELLS = {cell.lower(): cell for cell in PREFERENCES}
_RANKS = {rank.lower(): rank for rank in COLUMNS} | {"10": "T", "ten": "T", "ace": "A"}
_ROWS = {row.replace(" ", "").lower(): row for row in ROWS} | {
    f"pair{spelling}": f"pair {rank}" for spelling, rank in _RANKS.items()
}


def read_chart(path: Path) -> Chart:
    return parse_chart(read_text(path), str(path))


def parse_chart(text: str, where: str) -> Chart:
    """A checked chart from CSV. `where` leads each error message.

    Rows and columns go by their names, in any order. Titles, empty rows and notes are passed over.
    """
    if len(text) > MAX_CHARACTERS or len(text.splitlines()) > MAX_LINES:
        most = f"{MAX_CHARACTERS:,} characters and {MAX_LINES:,} lines"
        raise BadInput(f"{where} is too long for a chart, which has {most} at most.")
    rows, top = _rows_and_header(text.removeprefix("\ufeff"), where)
    header = [_folded(name) for name in rows[top]]
    places = [_place_of(upcard, header, f"{where}, row {top + 1}") for upcard in COLUMNS]
    names_at = _place_of_names(rows[top + 1 :], where)
    if names_at in places:
        raise BadInput(f"{where}, row {top + 1}: the header needs `hand` before the upcards.")

    chart: Chart = {}
    for number, row in enumerate(rows[top + 1 :], top + 2):
        here = f"{where}, row {number}"
        label, *cells = (row[at].strip() if at < len(row) else "" for at in (names_at, *places))
        name = _ROWS.get(_folded(label))
        if name is None:
            if any(cells) and row != rows[top]:
                raise BadInput(f"{here}: {_unknown_row(label)}")
            continue
        if name in chart:
            raise BadInput(f"{here}: {name} is given twice.")
        if any(cell.strip() for cell in row[len(header) :]):
            raise BadInput(f"{here}: {name} has more cells than the header.")
        chart[name] = _checked_row(name, cells, here)
    return _complete(chart, where)


def checked_chart(chart: Chart) -> Chart:
    """A chart from a client, with every row and only moves that can be made."""
    where = "The chart"
    for name in chart:
        if name not in ROWS:
            raise BadInput(f"{where}: {_unknown_row(name)}")
    return _complete({name: _checked_row(name, row, where) for name, row in chart.items()}, where)


def chart_csv(chart: Chart) -> str:
    rows = [("hand", *COLUMNS), *((name, *chart[name]) for name in ROWS)]
    return "".join(",".join(row) + "\n" for row in rows)


def _rows_and_header(text: str, where: str) -> tuple[list[list[str]], int]:
    """The separator and the header are those that show the most upcards in one row."""
    most, found = len(COLUMNS) // 2, None
    for separator in _SEPARATORS:
        lines = io.StringIO(text, newline="")
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        for index, row in enumerate(rows):
            if len(row) <= most:
                continue
            upcards = len({_RANKS[name] for name in map(_folded, {*row}) if name in _RANKS})
            if upcards > most:
                most, found = upcards, (rows, index)
    if found is None:
        raise BadInput(f"{where} has no header row such as `hand,{','.join(COLUMNS)}`.")
    return found


def _place_of(upcard: str, header: list[str], where: str) -> int:
    places = [place for place, name in enumerate(header) if _RANKS.get(name) == upcard]
    if len(places) != 1:
        fault = "given twice" if places else "missing"
        raise BadInput(f"{where}: the column for upcard {upcard} is {fault}.")
    return places[0]


def _place_of_names(rows: list[list[str]], where: str) -> int:
    for row in rows:
        for place, cell in enumerate(row):
            if _folded(cell) in _ROWS:
                return place
    raise BadInput(f"{where} has no row with a name such as `{ROWS[0]}`.")


def _checked_row(name: str, cells: Sequence[str], where: str) -> list[Cell]:
    if len(cells) != len(COLUMNS):
        raise BadInput(f"{where}: {name} has {len(cells)} cells, not {len(COLUMNS)}.")
    row = []
    for upcard, text in zip(COLUMNS, cells, strict=True):
        here = f"{where}: {name} against {upcard}"
        cell = _CELLS.get(text.lower())
        if cell is None:
            found = f"is {text[:20]!r}" if text else "is missing"
            raise BadInput(f"{here} {found}. Use one of {', '.join(PREFERENCES)}.")
        if "split" in PREFERENCES[cell] and not name.startswith("pair"):
            raise BadInput(f"{here} is {cell}, but only a pair can be split.")
        row.append(cell)
    return row


def _complete(chart: Mapping[str, list[Cell]], where: str) -> Chart:
    if missing := [name for name in ROWS if name not in chart]:
        more = f" and {len(missing) - 3} more" if len(missing) > 3 else ""
        raise BadInput(f"{where} has no row for {', '.join(missing[:3])}{more}.")
    return {name: chart[name] for name in ROWS}


def _unknown_row(name: str) -> str:
    return (
        f"no hand is named {name[:20]!r}. "
        "The rows are hard 4 to 20, soft 12 to 20, and pair 2 to 9, T and A."
    )


def _folded(name: str) -> str:
    return "".join(name.lower().replace("_", " ").replace("-", " ").split())
