"""A round's log: all that the dealer did, in order, at two bytes an operation.

The first byte is a place: a hand's index as the hands then stood, `DEALER`, or `HOLE` for the card
that is face down. The second is an index into `OPERATIONS`. Amounts are in the round's wagers.
"""

from collections.abc import Iterator
from typing import Any, Literal

from upcard_protocol.shuffle import DECK

Verb = Literal["card", "move", "server_move", "settle", "peek", "reveal"]

DEALER, HOLE = 20, 21  # After five boxes of four hands.

_MOVES = ("hit", "stand", "double", "split", "surrender")
_ANSWERS = ("even_money", "no_even_money", "insurance", "no_insurance")

# The indexes are stored, so a new operation goes at the end.
OPERATIONS: tuple[tuple[Verb, Any], ...] = (
    *(("card", card) for card in DECK),
    *(("move", move) for move in _MOVES + _ANSWERS),
    *(("server_move", move) for move in _MOVES + _ANSWERS),
    ("peek", None),
    ("reveal", None),
    *(("settle", kind) for kind in ("main", "split", "insurance", "pairs", "three_card")),
)


def _spellings(verb: Verb) -> list[dict[str | None, bytes]]:
    codes = {what: code for code, (its_verb, what) in enumerate(OPERATIONS) if its_verb == verb}
    return [{what: bytes((at, code)) for what, code in codes.items()} for at in range(HOLE + 1)]


# What to add to a log, as in CARD[place]["AS"].
CARD, SETTLE = _spellings("card"), _spellings("settle")
MOVE, SERVER_MOVE = _spellings("move"), _spellings("server_move")
PEEK, REVEAL = _spellings("peek")[HOLE][None], _spellings("reveal")[HOLE][None]

_CARDS = len(DECK)
_REVEAL, _SPLITS = REVEAL[1], (MOVE[0]["split"][1], SERVER_MOVE[0]["split"][1])


def operations(log: bytes) -> Iterator[tuple[int, Verb, Any]]:
    """Each one's place, its verb, and its card, move or kind of wager."""
    return ((place, *OPERATIONS[code]) for place, code in zip(log[::2], log[1::2], strict=True))


def cards_drawn(log: bytes) -> list[str]:
    return [DECK[code] for code in log[1::2] if code < _CARDS]


def lay_out(log: bytes) -> tuple[list[list[str]], list[str], bool]:
    """Each hand's cards, the dealer's, and whether the hole card is still face down."""
    hands: list[list[str]] = []
    dealer: list[str] = []
    hole_down = False
    codes = iter(log)
    for place in codes:
        code = next(codes)
        if code < _CARDS:
            if place >= DEALER:
                dealer.append(DECK[code])
                hole_down = place == HOLE
            elif place < len(hands):
                hands[place].append(DECK[code])
            else:
                hands.append([DECK[code]])
        elif code == _REVEAL:
            hole_down = False
        elif code in _SPLITS:
            hands.insert(place + 1, [hands[place].pop()])
    return hands, dealer, hole_down
