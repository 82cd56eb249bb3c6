"""A file that is too large for a frame comes in pieces. A connection holds one such file."""

import secrets
from typing import NamedTuple

from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.requests import MAX_UPLOAD_BYTES, Upload


class UploadedFile(NamedTuple):
    ticket: str  # Each piece gets a new one, so that none can be missed or mixed up.
    data: bytes


def extended(file: UploadedFile | None, piece: Upload) -> UploadedFile:
    data = (_data_of(file, piece.after) if piece.after else b"") + piece.text.encode()
    if len(data) > MAX_UPLOAD_BYTES:
        raise Refusal(ErrorCode.BAD_MESSAGE, f"A file is at most {MAX_UPLOAD_BYTES // 1024} KiB.")
    return UploadedFile(secrets.token_hex(8), data)


def text_of(file: UploadedFile | None, ticket: str) -> str:
    return _data_of(file, ticket).decode()


def _data_of(file: UploadedFile | None, ticket: str) -> bytes:
    if file is None or file.ticket != ticket:
        raise Refusal(ErrorCode.STALE, "That upload was interrupted. Send the file again.")
    return file.data
