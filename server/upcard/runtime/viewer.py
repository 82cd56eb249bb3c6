"""A connection, as a table's actor knows it."""

from collections.abc import Callable
from typing import Protocol

from msgspec import Struct

from upcard_protocol.codes import CloseCode
from upcard_protocol.replies import Reply


class Identity(Struct, gc=False):
    player: str
    name: str
    client: bytes
    attempt: int | None
    place: int  # Random, and this connection's alone.


class Link(Protocol):
    """None of these ever waits for the client, so a slow one can't hold up a table."""

    who: Identity

    @property
    def send(self) -> Callable[[Reply], None]: ...

    @property
    def close(self) -> Callable[[CloseCode, str], None]: ...

    def joined(self, viewer: "Viewer") -> None:
        """The first state of this viewer's table comes next."""

    def dismissed(self, viewer: "Viewer") -> None:
        """The player is no longer at this viewer's table."""


class Viewer:
    """One connection at one table."""

    __slots__ = ("current", "knows_terms", "link", "table", "who")

    def __init__(self, link: Link, table: str) -> None:
        self.link = link
        self.who = link.who
        self.table = table
        self.knows_terms = False
        self.current = False  # Whether this is the table that the connection is at.
