"""How documents and log entries become bytes, and how older formats are read.

Each stored type is a row whose first item is its format version, given as its `tag`. A row in an
older format is migrated as it is read, and is stored in the new one when it next changes.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from operator import or_
from typing import Any, Generic, TypeVar

import msgspec

from upcard_protocol.codec import UNREADABLE

T = TypeVar("T")

Migrations = Mapping[type, Callable[[Any], T]]
"""For each older row type, the function that makes the current one from it."""

pack = msgspec.msgpack.Encoder().encode


class Unreadable(Exception):
    """Stored bytes are damaged, or in a later format. They are left as they are."""


class Unpacker(Generic[T]):
    def __init__(self, row: type[T], migrations: Migrations[T] | None = None) -> None:
        self._migrations = migrations or {}
        self._decode = msgspec.msgpack.Decoder(reduce(or_, self._migrations, row)).decode

    def __call__(self, body: bytes, key: str) -> T:
        try:
            row: T = self._decode(body)
            migrate = self._migrations.get(type(row))
            return migrate(row) if migrate else row
        except (*UNREADABLE, Unreadable) as error:
            raise Unreadable(f"{key} can't be read: {error}") from None


class Kind(Generic[T]):
    """A kind of document: how its keys are spelled, and how its bodies are read."""

    def __init__(self, name: str, row: type[T], migrations: Migrations[T] | None = None) -> None:
        self.prefix = f"{name}:"
        self.unpack = Unpacker(row, migrations)

    def key(self, id: str, *more: str) -> str:
        """The id is in braces, which makes it the key's hash tag."""
        return ":".join((f"{self.prefix}{{{id}}}", *more))
