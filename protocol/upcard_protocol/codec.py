"""The two encodings of a frame."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from upcard_protocol.replies import Reply
from upcard_protocol.requests import Request

UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)
"""What decoding a bad frame raises."""


@dataclass(frozen=True, slots=True)
class Codec:
    subprotocol: str
    text: bool  # Whether its frames are text frames.
    encode: Callable[[object], bytes]
    encode_into: Callable[[object, bytearray], None]
    decode_request: Callable[[Any], Request]
    decode_reply: Callable[[Any], Reply]
    decode_untyped: Callable[[Any], object]

    def encode_large(self, value: object) -> bytes:
        """For hundreds of bytes, where `encode` would grow its buffer many times."""
        buffer = bytearray(2048)
        self.encode_into(value, buffer)
        return bytes(buffer)


MSGPACK = Codec(
    "upcard.v1.msgpack",
    False,
    msgspec.msgpack.Encoder().encode,
    msgspec.msgpack.Encoder().encode_into,
    msgspec.msgpack.Decoder(Request).decode,
    msgspec.msgpack.Decoder(Reply).decode,
    msgspec.msgpack.decode,
)
JSON = Codec(
    "upcard.v1.json",
    True,
    msgspec.json.Encoder().encode,
    msgspec.json.Encoder().encode_into,
    msgspec.json.Decoder(Request).decode,
    msgspec.json.Decoder(Reply).decode,
    msgspec.json.decode,
)
CODECS = {codec.subprotocol: codec for codec in (MSGPACK, JSON)}
