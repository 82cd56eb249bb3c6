"""Frames on one WebSocket: the encoding, and what to say about a frame that makes no sense."""

from contextlib import suppress

from starlette.types import Message, Send

from upcard.api.outbox import Outbox
from upcard_protocol.codec import UNREADABLE, Codec
from upcard_protocol.codes import CloseCode, ErrorCode
from upcard_protocol.replies import Error, Reply
from upcard_protocol.requests import Request


class Wire:
    __slots__ = ("_outbox", "_send", "codec", "open", "quiet")

    def __init__(self, outbox: Outbox, send: Send, codec: Codec) -> None:
        self._outbox = outbox
        self._send = send
        self.codec = codec
        self.open = True
        self.quiet = False  # Nothing sent since the last heartbeat was due.

    def send(self, reply: Reply) -> None:
        self.send_frame(self.codec.encode(reply))  # Now: a state shares lists with the live table.

    def send_frame(self, frame: bytes) -> None:
        if not self.open:
            return
        self.quiet = False
        if self.codec.text:
            self._outbox.put(self._send, {"type": "websocket.send", "text": frame.decode()})
        else:
            self._outbox.put(self._send, {"type": "websocket.send", "bytes": frame})

    def close(self, code: CloseCode, reason: str) -> None:
        if self.open:
            self.open = False
            message = {"type": "websocket.close", "code": int(code), "reason": reason}
            self._outbox.put(self._send, message)

    def read(self, message: Message) -> Request | Error:
        codec = self.codec
        frame = message.get("text" if codec.text else "bytes")
        if frame is None:
            kind = "text" if codec.text else "binary"
            return Error(None, ErrorCode.BAD_MESSAGE, f"{codec.subprotocol} takes {kind} frames.")
        try:
            return codec.decode_request(frame)
        except RecursionError:
            return Error(None, ErrorCode.BAD_MESSAGE, "The message is nested too deeply.")
        except UNREADABLE as error:
            return self._explain(frame, f"The message is not valid: {str(error)[:200]}.")

    def _explain(self, frame: bytes | str, cause: str) -> Error:
        """Name the command or query, if that much can be read, so its sender stops waiting."""
        error = Error(None, ErrorCode.BAD_MESSAGE, cause)
        with suppress(*UNREADABLE, TypeError, ValueError, OverflowError):
            fields = self.codec.decode_untyped(frame)
            if isinstance(fields, dict):
                error.seq, error.id = _count(fields.get("seq")), _count(fields.get("id"))
                error.request = kind[:32] if isinstance(kind := fields.get("type"), str) else None
        return error


def _count(value: object) -> int | None:
    return value if type(value) is int and 0 <= value < 2**53 else None
