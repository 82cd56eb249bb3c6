"""Etags, log positions and the format's version: the same in every store."""

import itertools
import secrets
from collections.abc import Iterator

from upcard.errors import BadInput

FORMAT = 1
ETAG_BYTES = 16
LAST_POSITION = 2**53 - 1  # Lua counts in doubles.


def etags() -> Iterator[bytes]:
    """Counting from a random 128-bit start, no two processes ever meet."""
    start = secrets.randbits(8 * ETAG_BYTES - 1)
    return (number.to_bytes(ETAG_BYTES) for number in itertools.count(start))


def positions_between(after: int, before: int | None) -> range:
    end = LAST_POSITION + 1
    return range(max(after, 0) + 1, end if before is None else min(before, end))


def check_format(found: int, where: object) -> None:
    if found > FORMAT:
        raise BadInput(
            f"{where} was written by a newer Upcard (format {found}; this one reads {FORMAT}). "
            "Upgrade Upcard."
        )
