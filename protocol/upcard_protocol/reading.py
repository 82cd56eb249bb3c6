"""Reading replies from a server that may be newer than this library."""

from typing import Any, get_args

import msgspec

from upcard_protocol.codec import Codec
from upcard_protocol.events import Event
from upcard_protocol.replies import Reply


def tags(union: object) -> list[str]:
    """The `type` of each member of a union of messages."""
    return [member.__struct_config__.tag for member in get_args(union)]


_REPLIES = tags(Reply)
_EVENTS = tags(Event)


def read_reply(codec: Codec, frame: bytes) -> Reply | None:
    """A frame without its events of unknown types, or None if its own type is unknown."""
    try:
        return codec.decode_reply(frame)
    except msgspec.ValidationError:
        message = msgspec.convert(codec.decode_untyped(frame), dict[str, Any])
    if message.get("type") not in _REPLIES:
        return None
    if "events" in message:
        message["events"] = _known(message["events"])
    if "replays" in message:
        message["replays"] = [_known(events) for events in message["replays"]]
    reply: Reply = msgspec.convert(message, Reply)
    return reply


def _known(events: object) -> list[dict[str, Any]]:
    maps = msgspec.convert(events, list[dict[str, Any]])
    return [event for event in maps if event.get("type") in _EVENTS]
