"""The shuffle that players can check: Fisher-Yates, run only as far as cards are dealt."""

import hashlib
import hmac
import struct
from collections.abc import Iterator, Sequence
from itertools import count

DECK = tuple(rank + suit for suit in "CDHS" for rank in "A23456789TJQK")

_WORD_RANGE = 2**32
_words = struct.Struct(">8I").unpack


def commitment(server_seed: bytes) -> str:
    """What the house shows before bets, and is held to afterwards."""
    return hashlib.sha256(server_seed).hexdigest()


def shuffled(
    decks: int, server_seed: bytes, table: str, round: int, client_seeds: Sequence[str]
) -> Iterator[str]:
    """The cards of one round's shoe, in dealing order."""
    size = decks * 52
    label = f"upcard-v1|{table}|{round}|{','.join(client_seeds)}|".encode()
    swapped: dict[int, int] = {}  # Only the places that no longer hold their starting card.
    dealt = 0
    for block in count():
        for word in _words(hmac.digest(server_seed, b"%b%d" % (label, block), "sha256")):
            left = size - dealt
            if word >= _WORD_RANGE - _WORD_RANGE % left:
                continue  # It would favour the low places.
            place = dealt + word % left
            yield DECK[swapped.get(place, place) % 52]
            swapped[place] = swapped.get(dealt, dealt)
            dealt += 1
            if dealt == size:
                return
