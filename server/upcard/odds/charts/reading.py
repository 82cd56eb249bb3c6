"""From the cells that a file holds to a whole chart, with all that had to be assumed."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple, cast

from upcard.game.rules import RuleSet
from upcard.odds.charts.doubts import (
    Given,
    conflict,
    doubtful_range,
    doubtful_s,
    unknown_hand,
    unknown_move,
)
from upcard.odds.charts.layout import Entry
from upcard.odds.charts.notes import ChartFault, sentence
from upcard.odds.charts.words import ACE, ChartRow, folded, hands_of, move_of, upcard_of
from upcard_protocol.chart import COLUMNS, PREFERENCES, ROWS, Cell, Chart
from upcard_protocol.codes import Value
from upcard_protocol.replies import Assumption

_UPCARDS = range(2, ACE + 1)
_ASSUMED_FORMS = {"number": "number", "digits": "digits", "dashed range": "dashed_range"}
_PAIRS_AS_TOTALS = {"pair 5": "hard 10", "pair T": "hard 20"}
_ALL_PAIRS_AS_TOTALS = {
    ChartRow("pair", it).row(): ChartRow("pair", it).unsplit().row() for it in _UPCARDS
}
_OBVIOUS: dict[str, Cell] = {
    **dict.fromkeys(("hard 4", "hard 5", "hard 6", "hard 7", "soft 12"), "H"),
    **dict.fromkeys(("hard 17", "hard 18", "hard 19", "hard 20", "soft 19", "soft 20"), "S"),
}
_ONLY_AT_THE_TOP = {"hard 17": "hard 18", "soft 19": "soft 20"}
"""These don't always stand. Below a row that is given, one was more likely lost than left out."""


class Reading(NamedTuple):
    chart: Chart
    assumptions: list[Assumption]

    @property
    def assumed(self) -> list[str]:
        """What was assumed, as English sentences."""
        return [sentence(it) for it in self.assumptions]


class Reader:
    def __init__(self, entries: list[Entry], where: str, rules: RuleSet) -> None:
        self._entries, self._where, self._rules = entries, where, rules
        self._hands_of, self._move_of = cache(hands_of), cache(move_of)
        self._given: Given = {}
        self._assumed: dict[tuple[str, ...], Assumption] = {}  # By its code and its moves.

    def read(self) -> Reading:
        self._name_pairs_by_their_cards()
        unsplit_aces = self._line_of_unsplit_aces()
        for entry in self._entries:
            self._take(entry._replace(label="soft 12") if entry.line == unsplit_aces else entry)
        if doubt := doubtful_range(self._given) or doubtful_s(self._given):
            raise self._fault(*doubt)
        chart: Chart = {}
        hands = sorted({hand for hand, _ in self._given}, key=lambda hand: ROWS.index(hand.row()))
        for hand in hands:
            if hand.kind == "pair":  # It may play as a total that was left out.
                self._fill_in_totals(chart)
            chart[hand.row()] = [self._cell(hand, upcard, chart) for upcard in _UPCARDS]
        self._fill_in_totals(chart)
        pairs = _PAIRS_AS_TOTALS if _could_have_pairs(self._entries) else _ALL_PAIRS_AS_TOTALS
        for pair, total in pairs.items():
            if pair not in chart and total in chart:
                chart[pair] = [*chart[total]]
                self._assume("pair_as_total", hands=[pair])
        return Reading(complete(chart, self._where), [*self._assumed.values()])

    def _name_pairs_by_their_cards(self) -> None:
        """Pairs that are numbered 4, 6 and so on to 20 are totals, since no card is above 11."""
        numbers = [_number_of_pair(entry) for entry in self._entries]
        if {*range(4, 21, 2)} - {10, 20} <= {*numbers} <= {None, *range(2, 23, 2)}:
            self._assume("pairs_by_total")
            self._entries = [
                entry._replace(kind="pair", label=str(total // 2)) if total else entry
                for entry, total in zip(self._entries, numbers, strict=True)
            ]

    def _line_of_unsplit_aces(self) -> int | None:
        """Many charts have `AA` twice: among the pairs, and as the lowest soft total."""
        splits: dict[int, bool] = defaultdict(bool)
        for entry in self._entries:
            hands = self._hands_of(entry.label, entry.kind)
            if hands and (hands.kind, *hands.numbers) == ("pair", ACE):
                splits[entry.line] |= self._move_of(entry.move) == "P"
        if sorted(splits.values()) != [False, True]:
            return None
        self._assume("unsplit_aces")
        return min(splits, key=splits.__getitem__)

    def _take(self, entry: Entry) -> None:
        hands, upcard = self._hands_of(entry.label, entry.kind), upcard_of(entry.upcard)
        if hands is None:
            raise self._fault(*unknown_hand(entry))
        if upcard is None:
            raise self._fault(entry, "unknown_upcard", {"text": entry.upcard[:20]})
        if (form := _ASSUMED_FORMS.get(hands.form)) and (form,) not in self._assumed:
            self._assume(form, texts=[entry.label])
        if folded(entry.upcard) in ("1", "11"):
            self._assume("numbered_ace", upcards=[folded(entry.upcard)])
        counted = [it for n in hands.numbers if (it := ChartRow(hands.kind, n)).row() in ROWS]
        if not counted:
            self._assume("passed_over", texts=[entry.label])
        for hand in counted:
            if self._move_of(entry.move) is None:
                raise self._fault(*unknown_move(hand, upcard, entry))
            earlier = self._given.setdefault((hand, upcard), entry)
            if self._move_of(earlier.move) != self._move_of(entry.move):
                raise self._fault(*conflict(hand, upcard, hands, earlier, entry))

    def _cell(self, hand: ChartRow, upcard: int, chart: Chart) -> Cell:
        entry = self._given.get((hand, upcard))
        if entry is None:
            raise ChartFault(self._where, "missing_cell", None, **hand.against(upcard))
        move, written = self._move_of(entry.move) or "", entry.move[:20]
        cell = {**hand.against(upcard), "move": written}
        if hand.kind != "pair" and (move[0] in "PYN" or move == "Rp"):
            raise self._fault(entry, "not_a_pair", cell)
        if move in ("Ph", "Ps", "Pd", "Yn"):
            if not self._rules.double_after_split:
                raise self._fault(entry, "conditional_split", cell)
            self._assume("conditional_split", texts=[written])
            return "P"
        if move in ("Y", "N"):
            self._assume("yes_or_no")
            total = chart.get(hand.unsplit().row()) or complete(chart, self._where)[hand.row()]
            return "P" if move == "Y" else total[upcard - 2]
        if move in ("D", "R"):
            move += self._second_move(move, hand, upcard)
            first, second = PREFERENCES[cast(Cell, move)]
            self._assume("second_move", move=first, other_move=second, hands=[hand.row()])
        return cast(Cell, move)

    def _second_move(self, first: str, hand: ChartRow, upcard: int) -> str:
        """What basic strategy does where the first move is not offered."""
        if first == "R" and hand in (("pair", 8), ("pair", ACE)):
            return "p"
        kind, total = hand.unsplit()
        if kind == "soft":
            return "h" if total < 18 or (total == 18 and upcard > 8) else "s"
        return "h" if total < (17 if upcard > 6 else 13 if upcard < 4 else 12) else "s"

    def _fill_in_totals(self, chart: Chart) -> None:
        for row, cell in _OBVIOUS.items():
            if row not in chart and _ONLY_AT_THE_TOP.get(row) not in chart:
                chart[row] = [cell] * len(COLUMNS)
                self._assume("left_out", move=PREFERENCES[cell][0], hands=[row])

    def _assume(self, detail: str, **values: Value) -> None:
        """Assumptions that differ only in what they list become one."""
        key = detail, *(it for it in values.values() if isinstance(it, str))
        earlier = self._assumed.setdefault(key, Assumption(detail, values)).values
        for name, items in values.items():
            if isinstance(items, list) and isinstance(listed := earlier[name], list):
                listed += [it for it in items if it not in listed]

    def _fault(self, entry: Entry, detail: str, values: Mapping[str, Value]) -> ChartFault:
        return ChartFault(self._where, detail, entry.line, **values)


def _number_of_pair(entry: Entry) -> int | None:
    found = re.fullmatch(r"(p|pairs?)?[ :-]*(\d\d?)", folded(entry.label))
    return int(found[2]) if found and (found[1] or entry.kind == "pair") else None


def _could_have_pairs(entries: list[Entry]) -> bool:
    """A line for each cell, all of them hard or soft totals, is a chart that never splits."""
    has_a_line_each = len({entry.line for entry in entries}) == len(entries)
    return not has_a_line_each or any(it.kind not in ("hard", "soft") for it in entries)


def complete(chart: Chart, where: str) -> Chart:
    if missing := [name for name in ROWS if name not in chart]:
        more = len(missing[3:])
        detail = "many_missing_rows" if more else "missing_rows"
        raise ChartFault(where, detail, hands=missing[:3], more=more)
    return {name: chart[name] for name in ROWS}
