"""The ids of players and tables."""

import base64
import os
import re


def new_id(length: int, source: bytes | None = None) -> str:
    """Five bits a character, in letters and digits that are safe in a key, a URL or a sheet."""
    return base64.b32encode(source or os.urandom(length)).decode().lower()[:length]


def is_id(text: str) -> bool:
    return re.fullmatch("[a-z2-7]{1,32}", text) is not None
