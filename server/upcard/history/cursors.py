"""Cursors as the text that clients hold."""

import base64
from typing import TypeVar

from msgspec import Struct

from upcard.errors import Unreadable
from upcard.formats import Unpacker, pack

T = TypeVar("T")


def cursor_text(cursor: Struct) -> str:
    return base64.urlsafe_b64encode(pack(cursor)).decode().rstrip("=")


def read_cursor(text: str, unpack: Unpacker[T]) -> T | None:
    """The cursor that `cursor_text` wrote, or None for any other text."""
    try:
        return unpack(base64.b64decode(text + "=" * (-len(text) % 4), b"-_", validate=True), "")
    except (ValueError, Unreadable):
        return None
