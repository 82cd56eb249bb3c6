"""What to say about a frame that makes no sense."""

import re
from contextlib import suppress

from upcard_protocol.codec import JSON, MSGPACK, UNREADABLE, Codec
from upcard_protocol.codes import ErrorCode
from upcard_protocol.replies import Error

NO_SUBPROTOCOL = Error(
    None,
    ErrorCode.BAD_MESSAGE,
    f"To send JSON, ask for the subprotocol {JSON.subprotocol} when you connect. "
    f"With none, this server speaks {MSGPACK.subprotocol}, in binary frames.",
)

# The fields that a player types. Any other fault is a client's, and is for its programmer.
_TYPED = {
    "name": "A name",
    "login": "A login name",
    "password": "A password",
    "new_password": "A password",
    "text": "A chat line",
}
_BAD_TEXT = re.compile(
    r"Expected `str` (?:of length (?P<bound>[<>])= (?P<length>\d+)|matching regex .*)"
    r" - at `\$\.(?P<field>.+)`"
)


def wrong_kind(codec: Codec) -> Error:
    kind = "text" if codec.text else "binary"
    return Error(None, ErrorCode.BAD_MESSAGE, f"{codec.subprotocol} takes {kind} frames.")


def unreadable(codec: Codec, frame: bytes, cause: Exception) -> Error:
    """The error for a bad frame.

    It names the request if it can, so that its sender stops waiting.
    """
    if isinstance(cause, RecursionError):
        return Error(None, ErrorCode.BAD_MESSAGE, "The message is nested too deeply.")
    error = Error(None, ErrorCode.BAD_MESSAGE, _in_plain_words(str(cause)))
    with suppress(*UNREADABLE, TypeError, ValueError, OverflowError):
        fields = codec.decode_untyped(frame)
        if isinstance(fields, dict):
            error.seq, error.id = _count(fields.get("seq")), _count(fields.get("id"))
            error.request = kind[:32] if isinstance(kind := fields.get("type"), str) else None
    return error


def _in_plain_words(cause: str) -> str:
    if (fault := _BAD_TEXT.fullmatch(cause)) is None:
        return f"The message is not valid: {cause[:200]}."
    subject = _TYPED.get(fault["field"], f"`{fault['field']}`")
    if fault["bound"] == "<":
        return f"{subject} can have up to {fault['length']} characters."
    if fault["bound"] == ">":
        return (
            f"{subject} can't be empty." if fault["length"] == "1" else f"{subject} is too short."
        )
    if fault["field"] in _TYPED:
        return f"{subject} can't contain line breaks, tabs or other control characters."
    return f"{subject} is not in the form that the protocol gives for it."


def _count(value: object) -> int | None:
    return value if type(value) is int and 0 <= value < 2**53 else None
