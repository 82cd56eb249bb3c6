"""Index plays, read from the lists that people write. docs/counting.md says what is read.

A row may be a table's or a sentence. Either way it becomes one text, such as `16 v t stand 0`: a
hand and an upcard, perhaps a move, and last of all a count.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, cast

from upcard.errors import BadInput
from upcard.files import read_text
from upcard.odds.charts.layout import SEPARATORS, filled_rows
from upcard.odds.charts.words import (
    ChartRow,
    HandKind,
    folded,
    hands_of,
    kind_of,
    move_of,
    upcard_of,
)
from upcard.odds.counting import MOST_COUNT, IndexMove, IndexPlay, Indices
from upcard_protocol.chart import COLUMNS, ROWS

_ROLES = {
    "count": r"index|indices|indexes|count|tc|threshold",
    "upcard": r"dealer\w*|upcard|up",
    "kind": r"type|kind",
    "hand": r"hand|player\w*|total|situation",
    "move": r"action|move|decision|deviation|above",
    "play": r"play",
}
"""A named column has the first role with a word in its name."""
_MOVES = {"H": "hit", "S": "stand", "D": "double", "P": "split", "R": "surrender"}
_HEADINGS = {
    "hit": "hit",
    "stand": "stand",
    "double": "doubl",
    "split": "split",
    "surrender": "surrender|fab",
}
_DATE = r"\b(?:\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4})(?:[ t]\d\d \d\d(?: \d\d)?)?"
_NAMED_NUMBER = re.compile(r"illustrious 18|fab 4|\b[hs]17|\d[ -]?d(ecks?)?\b|" + _DATE)
_ARTICLE = re.compile(r"\ban? (?=(\d+|ten|ace) (at|if|when|with)\b)")  # `against a 10 at 0`
_VERSUS = re.compile(r"(?:(?<![a-z]{2})|(?<=tt|aa))(?:vs?|versus|against)\.?(?![a-z]{2})")
_FILLER = re.compile(r"^\d+[.)] |\b(at|if|when|with|on|the|true|count|tc|index|is|of|down)\b")
_COUNT = re.compile(
    r"(?P<before>>=|≥|>|<=|≤|<|below|under|above|over)? ?(?P<count>[+-]?\d+(?:\.\d+)?)"
    r" ?(?P<after>[+-]|(?:or|and) (?:more|above|higher|up|less|below|lower))?$"
)
_LIKE = "Write it like `16 v T, stand, 0`."

_IndexKey = tuple[str, str, str]  # The move, row and upcard.
_INSURE: _IndexKey = ("insure", "", "")


class _IndexLine(NamedTuple):
    number: int
    text: str
    fills_columns: bool  # Whether it has several cells under a header, unlike a title or note.
    kind: HandKind | None


def read_indices(path: Path) -> tuple[Indices, list[str]]:
    """The indices, and sentences that say what was assumed."""
    given: dict[_IndexKey, tuple[int, int]] = {}  # Each one's count, and the row that gave it.
    guessed: dict[str, list[str]] = defaultdict(list)
    heading, bare_insurance = "", 0
    for number, text, fills_columns, kind in _rows(read_text(path, "CSV"), str(path)):
        if _is_heading(text, fills_columns):
            heading = text
            bare_insurance = number if text in ("insurance", "insure") else bare_insurance
            continue
        try:
            play, count = _index(text, _move_under(heading), kind or kind_of(heading), guessed)
            if (earlier := given.setdefault(play, (count, number)))[0] != count:
                twice = f"this play has the index {count:+}, and {earlier[0]:+} in row {earlier[1]}"
                raise BadInput(f"{twice}. If they are for different moves, name each move.")
        except BadInput as fault:
            raise BadInput(f"{path}, row {number}: {fault}") from None
    if bare_insurance and _INSURE not in given:
        raise BadInput(f"{path}, row {bare_insurance}: the index for insurance is missing.")
    if not given:
        raise BadInput(f"{path} has no index. {_LIKE}")
    insurance = given.pop(_INSURE)[0] if _INSURE in given else None
    plays = (
        IndexPlay(cast(IndexMove, move), row, up, it[0]) for (move, row, up), it in given.items()
    )
    assumed = [f"With no move named, these {it}: {', '.join(at)}." for it, at in guessed.items()]
    return Indices(tuple(plays), insurance), assumed


def _rows(text: str, where: str) -> Iterator[_IndexLine]:
    """Under a header, only the columns that have a role count, in the order of a sentence."""
    separator = next((it for it in reversed(SEPARATORS) if it in text), ",")
    roles: dict[str, int] = {}
    width = 0
    for number, cells in filled_rows(text, separator, where):
        found = _roles(cells)
        if len(found) > 1 and "count" in found:
            for first, *others in (found["count"], found.get("move", [0])):
                if others:
                    both = f"{cells[first][:20]!r} and {cells[others[0]][:20]!r}"
                    raise BadInput(f"{where}, row {number}: keep one of the columns {both}.")
            roles, width = {role: places[0] for role, places in found.items()}, len(cells)
            continue
        kind = None
        if fills_columns := bool(roles) and sum(map(bool, cells)) > 1:
            if len(cells) > width:  # A hand such as `10,10` had no quotes.
                at = roles.get("hand", roles.get("play", 0))
                cells[at : at + 2] = [" ".join(cells[at : at + 2])]
            if roles.get("kind", len(cells)) < len(cells):
                kind = kind_of(cells[roles["kind"]])
            places = (
                roles.get(it, len(cells)) for it in ("hand", "upcard", "play", "move", "count")
            )
            cells = [cells[place] for place in places if place < len(cells)]
        if len(cells) > 1:
            cells[-1] = cells[-1].replace(",", ".")  # A decimal comma.
        joined = " ".join(map(folded, cells))
        words = re.sub(r"[,:;()]|(?<![<>])=", " ", joined).split()
        yield _IndexLine(number, " ".join(words), fills_columns, kind)


def _roles(cells: list[str]) -> dict[str, list[int]]:
    """The places of the columns that have each role."""
    roles: dict[str, list[int]] = defaultdict(list)
    for place, name in enumerate(map(folded, cells)):
        matches = (role for role, words in _ROLES.items() if re.search(rf"\b({words})\b", name))
        if (role := next(matches, None)) and not _numbers_in(name):
            roles[role].append(place)
    return roles


def _numbers_in(text: str) -> int:
    """How many numbers a text has, apart from dates and names such as `Fab 4` or `6 decks`."""
    return len(re.findall(r"\d+", _NAMED_NUMBER.sub("", text)))


def _is_heading(text: str, fills_columns: bool) -> bool:
    """A title or a note, such as `Fab 4` or `Indices for 6 decks`, names no play."""
    words = _VERSUS.sub(" ", text).split()
    if any(hands_of(hand) and upcard_of(upcard) for hand, upcard in pairwise(words)):
        return False
    is_like_play = fills_columns or _VERSUS.search(text) or re.search("insur|even money", text)
    return _numbers_in(text) < (1 if is_like_play else 2)


def _move_under(heading: str) -> str | None:
    """The move that a heading leads with. A title may name one in passing, as a rule."""
    start = " ".join(re.findall(r"[a-z0-9]+", heading)[:3])
    if re.search(r"\b(illustrious|i18|dealer|no|decks?)\b", start) or "illustrious" in heading:
        return None
    moves = [move for move, stem in _HEADINGS.items() if re.search(rf"\b({stem})", start)]
    return moves[0] if len(moves) == 1 else None


def _index(
    text: str, headed: str | None, kind: HandKind | None, guessed: dict[str, list[str]]
) -> tuple[_IndexKey, int]:
    """`headed` and `kind` are the move and the kind of hand that are given outside the text."""
    words = _FILLER.sub(" ", _ARTICLE.sub("", text)).split()
    may_be_moves = words[1:] if len(words[0]) == 1 else words  # `s 18` and `p 8` are hands.
    named = [it for it in may_be_moves if (move_of(it) or "?")[0] in _MOVES]
    moves = {_MOVES[(move_of(it) or "")[0]] for it in named}
    if len(moves) > 1:
        raise BadInput(
            f"it names {' and '.join(sorted(moves))}. Give the one move that starts there."
        )
    rest = " ".join(it for it in words if it not in named)
    if not (found := _COUNT.search(rest)):
        raise BadInput(f"the index is missing. {_LIKE}")
    subject, move = rest[: found.start()], next(iter(moves), None)
    if re.search("insur|even money", subject):
        return _INSURE, _least_count(found, move == "hit")
    count = _least_count(found, (move or headed) == "hit")
    hand, upcard = _hand_and_upcard(subject, kind)
    if move is None:
        usual = "stand" if hand.kind == "hard" and hand.number > 11 else "double"
        move = headed or ("split" if hand.kind == "pair" else usual)
        guessed[move].append("{hand} against {upcard}".format_map(hand.against(upcard)))
    if move == "split" and hand.kind != "pair":
        raise BadInput(f"{hand.row()} is no pair, so it can't be split.")
    if move == "hit" and hand.kind == "hard" and hand.number <= 11:
        move = "double"
    return ("stand" if move == "hit" else move, hand.row(), COLUMNS[upcard - 2]), count


def _hand_and_upcard(subject: str, kind: HandKind | None) -> tuple[ChartRow, int]:
    label, _, upcard_name = " ".join(_VERSUS.sub(" ", subject).split()).rpartition(" ")
    if not label:
        raise BadInput(f"it needs a hand, an upcard and an index. {_LIKE}")
    hands, upcard = hands_of(label.removesuffix(" dealer"), kind), upcard_of(upcard_name)
    hand = ChartRow(hands.kind, hands.numbers[0]) if hands and len(hands.numbers) == 1 else None
    if hand is None or hand.row() not in ROWS:
        raise BadInput(f"no hand is named {label[:20]!r}. Write it like 16, A8 or TT.")
    if upcard is None:
        raise BadInput(f"no upcard is named {upcard_name[:20]!r}.")
    return hand, upcard


def _least_count(found: re.Match[str], is_hit: bool) -> int:
    """The lowest true count for the move. A list may give, instead, the counts at which to hit."""
    if "." in found["count"] or abs(count := int(found["count"])) > MOST_COUNT:
        raise BadInput(f"an index is a whole number from -{MOST_COUNT} to {MOST_COUNT}.")
    side = found["before"] or found["after"] or ""
    if (count, side) == (0, "-") or (is_hit and not side):
        raise BadInput(
            f"it could include {count} or not. Write `hit < {count}` or `hit <= {count}`."
        )
    is_below = bool(re.search("[<≤-]|below|under|less|lower", side))
    if is_below != is_hit:
        raise BadInput("a hit is for counts below an index, and any other move from its index up.")
    return count + ((side in ("<", ">", "below", "under", "above", "over")) != is_below)
