"""What a table knows of a player's game session."""

from msgspec import Struct


class Session(Struct, frozen=True, gc=False):
    """A game session: the part of one visit's log that statistics cover."""

    table: str
    player: str
    visit: int  # Zero before the first buy-in.
    started_ms: int  # A later session of the same player at the table has a higher one.
    first_round: int
