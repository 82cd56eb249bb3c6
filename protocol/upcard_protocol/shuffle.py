"""The shuffle that players can check: Fisher-Yates, run only as far as cards are dealt."""

import struct
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import count

DECK = tuple(rank + suit for suit in "CDHS" for rank in "A23456789TJQK")

_WORD_RANGE = 2**32
_INNER_PAD, _OUTER_PAD = (bytes(byte ^ pad for byte in range(256)) for pad in (0x36, 0x5C))
_words = struct.Struct(">8I").unpack


def commitment(server_seed: bytes) -> str:
    """What the house shows before bets, and is held to afterwards."""
    return sha256(server_seed).hexdigest()


def shuffled(
    decks: int, server_seed: bytes, table: str, round: int, client_seeds: Sequence[str]
) -> Iterator[str]:
    """The cards of one round's shoe, in dealing order."""
    size = decks * 52
    surely_fair = _WORD_RANGE - size  # Spares nearly every word the exact test.
    label = f"upcard-v1|{table}|{round}|{','.join(client_seeds)}|".encode()
    # HMAC, as in RFC 2104. Spelled out, it takes two thirds of the time of `hmac.digest`.
    key = (server_seed if len(server_seed) <= 64 else sha256(server_seed).digest()).ljust(64, b"\0")
    inner, outer = key.translate(_INNER_PAD) + label, key.translate(_OUTER_PAD)
    swapped: dict[int, int] = {}  # Only the places that no longer hold their starting card.
    dealt, left = 0, size
    for block in count():
        for word in _words(sha256(outer + sha256(b"%b%d" % (inner, block)).digest()).digest()):
            if word >= surely_fair and word >= _WORD_RANGE - _WORD_RANGE % left:
                continue  # It would favour the low places.
            place = dealt + word % left
            yield DECK[swapped.get(place, place) % 52]
            swapped[place] = swapped.get(dealt, dealt)
            dealt, left = dealt + 1, left - 1
            if not left:
                return
