"""From the cells that a file holds to a whole chart, with all that had to be assumed."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple, cast

from upcard.errors import BadInput
from upcard.game.rules import RuleSet
from upcard.odds.chart_layout import Entry
from upcard.odds.chart_words import ACE, Hands, Kind, folded, hands_of, move_of, upcard_of
from upcard_protocol.chart import COLUMNS, PREFERENCES, ROWS, Cell, Chart

_UPCARDS = range(2, ACE + 1)
_FORMS = {
    "number": "Rows named by a number alone, such as {}, are hard totals.",
    "digits": "Rows named by a card twice, such as {}, are pairs.",
    "dashed range": "Rows such as {} are a range of totals.",
}
_PAIRS_AS_TOTALS = {"pair 5": "hard 10", "pair T": "hard 20"}
_OBVIOUS: dict[str, Cell] = {
    **dict.fromkeys(("hard 4", "hard 5", "hard 6", "hard 7", "soft 12"), "H"),
    **dict.fromkeys(("hard 17", "hard 18", "hard 19", "hard 20", "soft 19", "soft 20"), "S"),
}
_ONLY_AT_THE_TOP = {"hard 17": "hard 18", "soft 19": "soft 20"}
"""These don't always stand. Below a row that is given, one was more likely lost than left out."""


class Reading(NamedTuple):
    chart: Chart
    assumed: list[str]  # Sentences for whoever wrote the file.


class _Hand(NamedTuple):
    kind: Kind
    number: int

    def row(self) -> str:
        return f"{self.kind} {COLUMNS[self.number - 2] if self.kind == 'pair' else self.number}"

    def unsplit(self) -> "_Hand":
        if self.kind != "pair":
            return self
        return _Hand("soft", 12) if self.number == ACE else _Hand("hard", 2 * self.number)


class Reader:
    def __init__(self, entries: list[Entry], where: str, rules: RuleSet) -> None:
        self._entries, self._where, self._rules = entries, where, rules
        self._hands_of, self._move_of = cache(hands_of), cache(move_of)
        self._given: dict[tuple[_Hand, int], Entry] = {}
        self._assumed: dict[str, dict[str, None]] = defaultdict(dict)  # What each sentence lists.

    def read(self) -> Reading:
        for entry in self._entries:
            self._take(entry)
        self._check_dashes()
        self._check_the_letter_s()
        chart: Chart = {}
        hands = sorted({hand for hand, _ in self._given}, key=lambda hand: ROWS.index(hand.row()))
        for hand in hands:
            if hand.kind == "pair":  # It may play as a total that was left out.
                self._fill_in_totals(chart)
            chart[hand.row()] = [self._cell(hand, upcard, chart) for upcard in _UPCARDS]
        self._fill_in_totals(chart)
        for pair, total in _PAIRS_AS_TOTALS.items():
            if pair not in chart and total in chart:
                chart[pair] = [*chart[total]]
                self._assume("A pair with no row plays as its total: {}.", pair)
        said = [text.format(", ".join(items)) for text, items in self._assumed.items()]
        return Reading(complete(chart, self._where), said)

    def _take(self, entry: Entry) -> None:
        hands, upcard = self._hands_of(entry.label, entry.kind), upcard_of(entry.upcard)
        if hands is None:
            raise self._fault(entry, _unknown_hand(entry))
        if upcard is None:
            raise self._fault(entry, f"no upcard is named {entry.upcard[:20]!r}.")
        if hands.form in _FORMS and not self._assumed[_FORMS[hands.form]]:
            self._assume(_FORMS[hands.form], repr(entry.label))
        if folded(entry.upcard) in ("1", "11"):
            self._assume("Upcard {} is the ace.", folded(entry.upcard))
        counted = [it for n in hands.numbers if (it := _Hand(hands.kind, n)).row() in ROWS]
        if not counted:
            self._assume("Rows that never need a move are passed over: {}.", repr(entry.label))
        for hand in counted:
            if self._move_of(entry.move) is None:
                raise self._fault(entry, f"{_place(hand, upcard)} {_unknown_move(entry.move)}")
            earlier = self._given.setdefault((hand, upcard), entry)
            if self._move_of(earlier.move) != self._move_of(entry.move):
                raise self._fault(entry, _conflict(hand, upcard, hands, earlier, entry))

    def _check_dashes(self) -> None:
        labels = ((self._hands_of(it.label, it.kind), it) for it in self._entries)
        forms = {hands.form: entry for hands, entry in labels if hands}
        if "dashed range" in forms and "dashed cards" in forms:
            entry, cards = forms["dashed range"], forms["dashed cards"].label
            cause = f"{entry.label!r} could be a range of totals, or two cards like {cards!r}."
            raise self._fault(entry, f"{cause} For a range, write 'hard {entry.label}'.")

    def _check_the_letter_s(self) -> None:
        """`S` stands, unless the file shows that it could split or surrender."""
        words = {folded(entry.move) for entry in self._given.values()}
        splits = any(self._move_of(word) in ("P", "Rp", "Ph", "Y") for word in words)
        for (hand, upcard), entry in self._given.items():
            if folded(entry.move) != "s":
                continue
            if "st" in words:
                cause = "could be split or surrender, since 'St' is stand"
            elif not splits and self._stands_only_as_a_pair(hand, upcard):
                cause = "could be stand or split, since nothing else splits"
            else:
                continue
            raise self._fault(
                entry, f"{_place(hand, upcard)} is 'S', which {cause}. Write the move as a word."
            )

    def _stands_only_as_a_pair(self, hand: _Hand, upcard: int) -> bool:
        total = self._given.get((hand.unsplit(), upcard))
        as_total = self._move_of(total.move) if total else _OBVIOUS.get(hand.unsplit().row())
        exported = self._given[hand, upcard].label == hand.row()
        return hand.kind == "pair" and as_total == "H" and not exported

    def _cell(self, hand: _Hand, upcard: int, chart: Chart) -> Cell:
        entry = self._given.get((hand, upcard))
        if entry is None:
            raise BadInput(f"{self._where}: {_place(hand, upcard)} is missing.")
        move, written = self._move_of(entry.move) or "", repr(entry.move[:20])
        if hand.kind != "pair" and (move[0] in "PYN" or move == "Rp"):
            cause = f"{_place(hand, upcard)} is {written}, but only a pair can be split."
            raise self._fault(entry, cause)
        if move in ("Ph", "Ps", "Pd", "Yn"):
            if not self._rules.double_after_split:
                either = "could mean split where it is allowed, or only if doubling may follow"
                raise self._fault(entry, f"{_place(hand, upcard)} is {written}, which {either}.")
            self._assume("{} is split, since this game doubles after a split.", written)
            return "P"
        if move in ("Y", "N"):
            self._assume("Yes splits a pair, and no plays it as its total.")
            total = chart.get(hand.unsplit().row()) or complete(chart, self._where)[hand.row()]
            return "P" if move == "Y" else total[upcard - 2]
        if move in ("D", "R"):
            move += self._second_move(move, hand, upcard)
            first, second = PREFERENCES[cast(Cell, move)]
            self._assume(f"If {first} is not offered, the move is {second}: {{}}.", hand.row())
        return cast(Cell, move)

    def _second_move(self, first: str, hand: _Hand, upcard: int) -> str:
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
                self._assume(f"Rows that are left out always {PREFERENCES[cell][0]}: {{}}.", row)

    def _assume(self, sentence: str, item: str = "") -> None:
        self._assumed[sentence][item] = None

    def _fault(self, entry: Entry, cause: str) -> BadInput:
        return BadInput(f"{self._where}, row {entry.line}: {cause}")


def complete(chart: Chart, where: str) -> Chart:
    if missing := [name for name in ROWS if name not in chart]:
        more = f" and {len(missing) - 3} more" if len(missing) > 3 else ""
        raise BadInput(f"{where} has no row for {', '.join(missing[:3])}{more}.")
    return {name: chart[name] for name in ROWS}


def _unknown_move(text: str) -> str:
    found = f"is {text[:20]!r}, which names no one move" if text else "is missing"
    return f"{found}. Use a word such as hit or double, or one of {', '.join(PREFERENCES)}."


def _place(hand: _Hand, upcard: int) -> str:
    return f"{hand.row()} against {COLUMNS[upcard - 2]}"


def _unknown_hand(entry: Entry) -> str:
    label = entry.label[:20]
    named = f"{entry.kind or ''} {folded(label)}".strip()
    if named[:1] == "p" and named[-2:] in ("12", "14", "16", "18", "20"):
        return f"pair {label!r} is a total, so 8 could be two fours or two eights. Name the card."
    if named[:1] == "s" and named[-1] in "23456789" and not named[-2].isdigit():
        return f"soft {label!r} could count the ace as one, or leave it out. Write it like A7."
    return f"no hand is named {label!r}. Write it like 16, A7, 88, hard 16, soft 18 or pair 8."


def _conflict(hand: _Hand, upcard: int, hands: Hands, earlier: Entry, entry: Entry) -> str:
    twice = (
        f"{_place(hand, upcard)} is given twice: as {earlier.move[:20]!r} and {entry.move[:20]!r}"
    )
    if earlier.upcard != entry.upcard:
        return f"{twice}, under {earlier.upcard!r} and {entry.upcard!r}. They must agree."
    twice += f", for {earlier.label!r} in row {earlier.line} and {entry.label!r} here."
    if hands.form == "number":
        return f"{twice} A number alone could be hard, soft or a pair: write it like H16, S18, P8."
    return twice
