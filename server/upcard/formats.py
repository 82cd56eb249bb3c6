"""How documents and log entries become bytes, and are read back.

Each stored type is a row whose first item is the format in which it last changed, given as its
`tag`. An older row is migrated as it is read, and is stored in the new format when it next changes.
"""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

import msgspec

from upcard.errors import Unreadable
from upcard.migrations.rows import migrated
from upcard_protocol.codec import MSGPACK, UNREADABLE

T = TypeVar("T")

pack, pack_large = MSGPACK.encode, MSGPACK.encode_large


class Unpacker(Generic[T]):
    """Reads one type of row. `kind` is the name by which `migrations` knows its older formats."""

    def __init__(self, row: type[T], kind: str = "") -> None:
        self._decode = msgspec.msgpack.Decoder(row).decode
        self._kind = kind

    def __call__(self, body: bytes, key: str) -> T:
        try:
            try:
                return self._decode(body)
            except msgspec.ValidationError:
                return self._decode(migrated(self._kind, body))
        except (*UNREADABLE, Unreadable) as error:
            raise Unreadable(f"{key} can't be read: {error}") from None


class Kind(Generic[T]):
    """A kind of document: how its keys are spelled, and how its bodies are read.

    A damaged document is left as it is, for the audit to name, unless it is only a `hint`. Whoever
    reads a damaged hint deletes it, or stores what `rebuild(store, id)` gives in its place.
    """

    def __init__(
        self,
        name: str,
        row: type[T],
        *,
        hint: bool = False,
        rebuild: Callable[..., Awaitable[T | None]] | None = None,
    ) -> None:
        self.hint = hint or rebuild is not None
        self.rebuild = rebuild
        self.prefix = f"{name}:"
        self.unpack = Unpacker(row, name)

    def key(self, id: str, *more: str) -> str:
        """The id is in braces, which makes it the key's hash tag."""
        return ":".join((f"{self.prefix}{{{id}}}", *more))


class AnnexedKind(Kind[T], ABC):
    """A document with an *annex*: a large part that seldom changes, and so is not in its body.

    A commit that changes the annex adds it to a log, and the body names that entry's position.
    """

    def annex_key(self, id: str) -> str:
        return f"annex:{{{id}}}"

    @abstractmethod
    def annex_position(self, value: T, /) -> int:
        """The annex's position in its log, or 0 if the document has no annex."""

    @abstractmethod
    def attach(self, value: T, annex: bytes | None, /) -> None:
        """Put the annex into the value. `annex` is None if it has been lost."""
