"""How documents and log entries become bytes, and how their ids are made.

Each stored type is a row whose first item is its format version, given as its `tag`.
"""

import base64
import os
import re
from typing import Generic, TypeVar

import msgspec

from upcard_protocol.codec import UNREADABLE

T = TypeVar("T")

pack = msgspec.msgpack.Encoder().encode


class Unreadable(Exception):
    """Stored bytes are damaged, or in a later format. They are left as they are."""


class Unpacker(Generic[T]):
    def __init__(self, kind: type[T]) -> None:
        self._decode = msgspec.msgpack.Decoder(kind).decode

    def __call__(self, body: bytes, key: str) -> T:
        try:
            return self._decode(body)
        except UNREADABLE as error:
            raise Unreadable(f"{key} can't be read: {error}") from None


def new_id(length: int, source: bytes | None = None) -> str:
    """Five bits a character, in letters and digits that are safe in a key, a URL or a sheet."""
    return base64.b32encode(source or os.urandom(length)).decode().lower()[:length]


def is_id(text: str) -> bool:
    return re.fullmatch("[a-z2-7]{1,32}", text) is not None
