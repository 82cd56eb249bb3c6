"""What people call the hands, upcards and moves of a chart.

Each function gives None for text that it doesn't know, and never picks between two meanings.
"""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from upcard_protocol.chart import COLUMNS

HandKind = Literal["hard", "soft", "pair"]

ACE = 11
LOWEST: dict[HandKind, int] = {"hard": 2, "soft": 12, "pair": 2}

_LONGEST = 60  # Longer text is a note.
_NAMES = "two three four five six seven eight nine ten".split()  # noqa: SIM905
_CARDS = {
    **{spelling: n for n, name in enumerate(_NAMES, 2) for spelling in (str(n), name)},
    **dict.fromkeys(("t", "j", "q", "k", "jack", "queen", "king", "face"), 10),
    **dict.fromkeys(("a", "ace", "1", "11"), ACE),
}
_CARD = "|".join(sorted(_CARDS, key=len, reverse=True))
_KINDS: dict[str, HandKind] = {
    **{"hard": "hard", "h": "hard", "soft": "soft", "s": "soft"},
    **{"pair": "pair", "pairs": "pair", "p": "pair", "split": "pair", "splits": "pair"},
}
_KIND = "|".join(sorted(_KINDS, key=len, reverse=True))

_MOVES = {
    **dict.fromkeys(("h", "hit", "draw"), "H"),
    **dict.fromkeys(("s", "st", "stand", "stay", "stick"), "S"),
    **dict.fromkeys(("p", "sp", "spl", "split"), "P"),
    **dict.fromkeys(("d", "dd", "db", "dbl", "double", "doubledown"), "D"),
    **dict.fromkeys(("r", "sr", "su", "sur", "surr", "surrender"), "R"),
    **{"y": "Y", "yes": "Y", "n": "N", "no": "N"},
}
_TWO_MOVES = ("Dh", "Ds", "Rh", "Rs", "Rp", "Ph", "Ps", "Pd", "Yn")
_MOVES |= {move.lower(): move for move in _TWO_MOVES}
_MOVES |= {"uh": "Rh", "us": "Rs", "up": "Rp", "usp": "Rp", "rsp": "Rp"}
_JOINING_WORDS = {"down", "if", "allowed", "possible", "not", "otherwise", "else", "or"}


class ChartRow(NamedTuple):
    """One row of a chart. A pair's number is that of its card."""

    kind: HandKind
    number: int

    def row(self) -> str:
        return f"{self.kind} {COLUMNS[self.number - 2] if self.kind == 'pair' else self.number}"

    def against(self, upcard: int) -> dict[str, str]:
        """A cell, as the values of a fault."""
        return {"hand": self.row(), "upcard": COLUMNS[upcard - 2]}

    def unsplit(self) -> "ChartRow":
        if self.kind != "pair":
            return self
        return ChartRow("soft", 12) if self.number == ACE else ChartRow("hard", 2 * self.number)


class RowRange(NamedTuple):
    """What a row's label stands for."""

    kind: HandKind
    numbers: range
    form: Literal["named", "number", "digits", "dashed cards", "dashed range"] = "named"
    """The last four are spelled like `16`, `88`, `8-8` and `5-8`, with no word for the kind."""


def folded(text: str) -> str:
    return _folded(text[:_LONGEST])


@lru_cache(1024)
def _folded(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).lower().replace("_", " ").rstrip(".")
    text = re.sub("[\u2010-\u2015\u2212]", "-", text)
    return " ".join(re.sub(r"(?<=\d)[.,]0+\b|['\u2019*]", "", text).split())


def card_of(text: str) -> int | None:
    return _CARDS.get(folded(text))


def upcard_of(text: str) -> int | None:
    """The upcard that a heading names, such as `7`, `Ace`, `dealer 7` or `10/J/Q/K`."""
    name = re.sub(r"^(dealers?|upcard|vs\.?|d)[ -]?", "", folded(text))
    first, *others = (_CARDS.get(part) for part in re.split(" ?[/,-] ?", name))
    return first if all(other == first for other in others) else None


def kind_of(text: str) -> HandKind | None:
    """The kind of hand that a heading names, such as `Soft`, `Hard totals` or `Pair splitting`."""
    nouns = "totals?|hands?|splitting|strategy|table"
    found = re.fullmatch(rf"(?:# ?)*(?:players? |your )?({_KIND})(?: (?:{nouns}))?:?", folded(text))
    return _KINDS[found[1]] if found else None


def hands_of(label: str, kind: HandKind | None = None) -> RowRange | None:
    """The hands that a row's label names. `kind` is from a heading, or a column of its own."""
    text = folded(label).strip("()[]")
    if text in ("bj", "blackjack"):
        return RowRange("soft", range(21, 22))
    if found := re.fullmatch(rf"({_KIND})(?: of)?[ :-]*(.+)", text):
        hands = _hands(found[2], _KINDS[found[1]])
        if hands and hands.kind == _KINDS[found[1]]:
            return hands._replace(form="named")
    if found := re.fullmatch(r"(\d+) ?(hard|soft|h|(?<=1[2-9]|2[01])s)", text):  # `8s` is a pair.
        return _hands(found[1], _KINDS[found[2]])
    return _hands(text, kind)


def move_of(text: str) -> str | None:
    """A cell, or `D` or `R` with no second move, or an answer to "split?": `Y`, `N` or `Yn`."""
    words = [word for word in re.split(r"[ /,;()-]+", folded(text)) if word]
    moves = [_MOVES.get(word, "?") for word in words if word not in _JOINING_WORDS]
    move = "".join(moves).capitalize()
    return move if move in (_MOVES.values() if len(moves) == 1 else _TWO_MOVES) else None


def _hands(text: str, kind: HandKind | None) -> RowRange | None:
    if one := _one_hand(text, kind):
        return one
    if found := re.fullmatch(r"(.+?) ?(?:\+|or more|and up)|(?:>=|≥) ?(.+)", text):
        low = _one_hand(found[1] or found[2], kind)
        if low and low.kind != "pair":
            return low._replace(numbers=range(low.numbers[0], 22))
    if found := re.fullmatch(r"(.+?) ?(?:or less|and under)|(?:<=|≤) ?(.+)", text):
        high = _one_hand(found[1] or found[2], kind)
        if high and high.kind != "pair":
            return high._replace(numbers=range(LOWEST[high.kind], high.numbers.stop))
    if found := re.fullmatch(r"(.+?) ?(?:-|to) ?(.+)", text):
        low, high = _one_hand(found[1], kind), _one_hand(found[2], kind)
        if low and low.kind == "soft" and low.form != "number" and found[1][0] == "a":
            high = _one_hand(f"a,{found[2]}", kind) or high  # As in `A,8-10`.
        if low and high and low.kind == high.kind and low.numbers[0] < high.numbers[0]:
            like_cards = not kind and "-" in text and card_of(found[1]) and card_of(found[2])
            form = "dashed range" if like_cards else low.form
            return RowRange(low.kind, range(low.numbers[0], high.numbers.stop), form)
    return None


def _one_hand(text: str, kind: HandKind | None) -> RowRange | None:
    if kind == "pair" and text in _CARDS:
        return _only("pair", _CARDS[text])
    if text.isascii() and text.isdigit() and int(text) <= 21:
        if kind == "pair" or int(text) < LOWEST[kind or "hard"]:
            return None  # `P16` counts both cards, so `P8` may. `S7` may be A,6 or A,7.
        return _only(kind or "hard", int(text))._replace(form="named" if kind else "number")
    if found := re.fullmatch(rf"({_CARD})e?s", text):
        return _only("pair", _CARDS[found[1]])
    if not (found := re.fullmatch(rf"({_CARD}) ?([,/:+&-]?) ?({_CARD})", text)):
        return None
    first, second = _CARDS[found[1]], _CARDS[found[3]]
    if (found[1], found[3]) == ("a", "1") or (kind == "soft" and first == second == ACE):
        hands = _only("soft", 12)
    elif first == second and kind != "hard":
        hands = _only("pair", first)
    elif {found[1], found[3]} & {"a", "ace"} and first != second:
        hands = _only("soft", first + second)
    else:
        return None
    if found[2] == "-":
        return hands._replace(form="dashed cards")
    return hands._replace(form="digits") if text.isdigit() and not kind else hands


def _only(kind: HandKind, number: int) -> RowRange:
    return RowRange(kind, range(number, number + 1))
