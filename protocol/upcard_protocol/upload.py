"""Cutting a file into pieces that each fit a frame."""

import json

from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.requests import MAX_FRAME_BYTES, MAX_UPLOAD_BYTES

TRIES = 3  # An upload starts again when its connection is lost.

_PIECE_BYTES = MAX_FRAME_BYTES - 256  # The rest of the message needs room too.


def fits_a_frame(text: str) -> bool:
    return len(json.dumps(text)) <= _PIECE_BYTES


def pieces(text: str) -> list[str]:
    if len(text.encode(errors="replace")) > MAX_UPLOAD_BYTES:
        raise Refusal(
            ErrorCode.BAD_MESSAGE, f"A file is at most {MAX_UPLOAD_BYTES} bytes.", "too_big"
        )
    half = len(text) // 2
    return [text] if fits_a_frame(text) else pieces(text[:half]) + pieces(text[half:])
