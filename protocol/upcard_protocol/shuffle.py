"""The shuffle that players can check: Fisher-Yates, run only as far as cards are dealt.

A lasting shoe is shuffled afresh for each round too, but only from the cards that are `remaining`.
That is 52 digits: how many there are of each card in `DECK`.
"""

import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import sha256
from itertools import count

DECK = tuple(rank + suit for suit in "CDHS" for rank in "A23456789TJQK")

_PLACE = {card: place for place, card in enumerate(DECK)}
_WORD_RANGE = 2**32
_INNER_PAD, _OUTER_PAD = (bytes(byte ^ pad for byte in range(256)) for pad in (0x36, 0x5C))
_words = struct.Struct(">8I").unpack


def commitment(server_seed: bytes) -> str:
    """What the house shows before bets, and is held to afterwards."""
    return sha256(server_seed).hexdigest()


def shuffled(
    decks: int,
    server_seed: bytes,
    table: str,
    round: int,
    client_seeds: Sequence[str],
    remaining: str | None = None,
) -> Iterator[str]:
    """The cards of one round's shoe, in dealing order.

    If the `remaining` ones run out, those of earlier rounds follow.
    """
    layout, earlier = _layouts(decks, remaining)
    surely_fair = _WORD_RANGE - 52 * decks  # Spares nearly every word the exact test.
    label = f"upcard-v1|{table}|{round}|{','.join(client_seeds)}|".encode()
    # HMAC, as in RFC 2104. Spelled out, it takes two thirds of the time of `hmac.digest`.
    key = (server_seed if len(server_seed) <= 64 else sha256(server_seed).digest()).ljust(64, b"\0")
    inner, outer = key.translate(_INNER_PAD) + label, key.translate(_OUTER_PAD)
    shoe, dealt, left = bytearray(layout), 0, len(layout)
    for block in count():
        for word in _words(sha256(outer + sha256(b"%b%d" % (inner, block)).digest()).digest()):
            if word >= surely_fair and word >= _WORD_RANGE - _WORD_RANGE % left:
                continue  # It would favour the low places.
            place = dealt + word % left
            yield DECK[shoe[place]]
            shoe[place] = shoe[dealt]
            dealt, left = dealt + 1, left - 1
            if not left:
                if not earlier:
                    return
                shoe, earlier, dealt, left = bytearray(earlier), b"", 0, len(earlier)


def whole_shoe(decks: int) -> str:
    return str(decks) * len(DECK)


def cards_before_cut(decks: int, penetration: float) -> int:
    """A shoe is made whole after the first round that ends with so many cards gone."""
    return int(penetration * decks * len(DECK) + 0.5)


def left_after(decks: int, penetration: float, remaining: str, dealt: Iterable[str]) -> str:
    """What the next round starts with, after a round that dealt these cards."""
    copies = list(map(int, remaining))
    for card in dealt:
        copies[_PLACE[card]] -= 1
    if decks * len(DECK) - sum(copies) >= cards_before_cut(decks, penetration):
        return whole_shoe(decks)
    return "".join(map(str, copies))


@lru_cache(16)  # Whole shoes are nearly all that is asked for twice.
def _layouts(decks: int, remaining: str | None) -> tuple[bytes, bytes]:
    """The cards that remain and those that don't, each as the first copies in a whole shoe.

    A card is its index in `DECK`.
    """
    copies = list(zip(range(len(DECK)), map(int, remaining or whole_shoe(decks)), strict=True))
    return (
        bytes([card for deck in range(decks) for card, left in copies if deck < left]),
        bytes([card for deck in range(decks) for card, left in copies if deck < decks - left]),
    )
