"""Etags, log positions, epochs and the format's version: the same in every store."""

import itertools
import secrets
from collections.abc import Iterator

from upcard.errors import BadInput
from upcard.store.interface import Use

FORMAT = 3
HALF_COPIED = 999_999  # A store's format until a copy or restore ends. Every release refuses it.
ETAG_BYTES = 16
LAST_POSITION = 2**53 - 1  # Lua counts in doubles.


class Unfinished(BadInput):
    pass


def etags() -> Iterator[bytes]:
    """Etags count up from a random 128-bit start, so no two processes give the same one."""
    start = secrets.randbits(8 * ETAG_BYTES - 1)
    return map(int.to_bytes, itertools.count(start), itertools.repeat(ETAG_BYTES))


def positions_between(after: int, before: int | None) -> range:
    end = LAST_POSITION + 1
    return range(max(after, 0) + 1, end if before is None else min(before, end))


def next_epoch(epoch: int, now: float) -> int:
    """An epoch is a time, because a plain count would repeat those of a lost history."""
    return max(epoch + 1, int(now * 1000))


def check_format(found: int, where: object, use: Use) -> None:
    if found == HALF_COPIED and use is not Use.FILL:
        raise Unfinished(f"{where} holds an unfinished copy or restore. Run that command again.")
    if FORMAT < found != HALF_COPIED:
        raise BadInput(
            f"{where} was written by a newer Upcard (format {found}; this one reads {FORMAT}). "
            "Upgrade Upcard."
        )
