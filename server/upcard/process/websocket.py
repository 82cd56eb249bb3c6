"""The wire of `upcard serve`: RFC 6455 frames, read and written straight on the socket.

A general library's parser, queue and task cost more CPU than a hand of blackjack, and more memory
than its table. This one can be small because clients' messages are short, and it has no extensions.
"""

import asyncio
import struct

from websockets.exceptions import ProtocolError
from websockets.frames import Close, CloseCode, apply_mask  # type: ignore[attr-defined]

from upcard.api.wire import MAX_UNREAD_BYTES, TOO_BIG, Wire
from upcard.bucket import TokenBucket
from upcard.process.write_batch import WriteBatch
from upcard_protocol.requests import MAX_HELLO_BYTES

# A frame's first byte is FINAL, three reserved bits and one of these.
CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0x0, 0x1, 0x2, 0x8, 0x9, 0xA
FINAL = 0x80

CLOSE_SECONDS = 2  # For the client's half of a closing handshake.
# Fragments and control frames count towards no limit on messages, so they have their own.
EXTRAS_PER_SECOND, EXTRAS_AT_ONCE = 10, 500

_short_header = struct.Struct("!BB").pack
_medium_header = struct.Struct("!BBH").pack
_long_header = struct.Struct("!BBQ").pack


class _Fault(Exception):
    """The client broke the protocol. Its arguments are a close code and a reason."""


class WebSocket(Wire, asyncio.Protocol):
    __slots__ = (
        "_batch",
        "_extras",
        "_fragments",
        "_others",
        "_transport",
        "_unparsed",
        "silence",
    )

    def __init__(
        self, transport: asyncio.Transport, batch: WriteBatch, others: set["WebSocket"]
    ) -> None:
        """It takes the socket over, but reads nothing until `run`."""
        super().__init__()
        self.silence = 0  # Ticks of `keepalive.py` since the client last sent anything.
        self._transport = transport
        self._batch = batch
        self._others = others
        self._unparsed = b""
        self._fragments: bytes | None = None  # The first one's opcode, then all their payloads.
        self._extras: TokenBucket | None = None
        transport.pause_reading()
        transport.set_protocol(self)
        transport.set_write_buffer_limits(high=MAX_UNREAD_BYTES)

    async def run(self) -> None:
        if self._transport.is_closing():
            self._tell_lost()
        else:
            self._others.add(self)
            self._transport.resume_reading()

    # Writing.

    def write(self, frame: bytes, text: bool) -> None:
        if not self.open:
            return
        self.quiet = False
        first, size = 0x81 if text else 0x82, len(frame)
        if size < 126:
            header = _short_header(first, size)
        elif size < 65536:
            header = _medium_header(first, 126, size)
        else:
            header = _long_header(first, 127, size)
        self._batch.put(self._transport, header + frame)

    def ping(self) -> None:
        if self.open:
            self._send_control(PING, b"")

    def abort(self) -> None:
        self._transport.abort()

    def pause_writing(self) -> None:
        self.abort()

    def _send_close(self, code: int, reason: str) -> None:
        self._send_control(CLOSE, Close(code, reason).serialize())
        loop = asyncio.get_running_loop()
        loop.call_soon(self._tell_lost)
        loop.call_later(CLOSE_SECONDS, self.abort)

    def _send_control(self, opcode: int, payload: bytes) -> None:
        self._batch.put(self._transport, _short_header(FINAL | opcode, len(payload)) + payload)

    # Reading.

    def pause_reading(self) -> None:
        if self.open and not self._transport.is_closing():
            self._transport.pause_reading()

    def resume_reading(self) -> None:
        if self.open and not self._transport.is_closing():
            self._transport.resume_reading()

    def connection_lost(self, exc: Exception | None) -> None:
        self._others.discard(self)
        self._tell_lost()

    def data_received(self, data: bytes) -> None:
        self.silence = 0
        if self._unparsed:
            data = self._unparsed + data
        at, end = 0, len(data)
        try:
            while end - at >= 2:
                first, size, start = data[at], data[at + 1] - 0x80, at + 6
                if size >= 126:
                    start += 2 if size == 126 else 8
                    if start - 4 > end:
                        break
                    size = int.from_bytes(data[at + 2 : start - 4])
                    if size > MAX_HELLO_BYTES:
                        raise _Fault(CloseCode.MESSAGE_TOO_BIG, TOO_BIG)
                elif size < 0:
                    raise _Fault(CloseCode.PROTOCOL_ERROR, "A frame is not masked.")
                if start + size > end:
                    break
                at = start + size
                payload = apply_mask(data[start:at], data[start - 4 : start])
                if (first == 0x82 or first == 0x81) and self._fragments is None and self.open:
                    self._deliver(payload, first == 0x81)
                elif not self._take_extra(first, payload):
                    return
            self._unparsed = data[at:]
        except _Fault as fault:
            self._fail(*fault.args)

    def _deliver(self, payload: bytes, text: bool) -> None:
        if text and not payload.isascii():
            try:
                payload.decode()
            except UnicodeDecodeError:
                raise _Fault(CloseCode.INVALID_DATA, "A text message is not UTF-8.") from None
        if self.receiver is not None:
            self.receiver.received(payload, text)

    def _take_extra(self, first: int, payload: bytes) -> bool:
        """Any frame but a whole message on an open wire. False if no more may be read."""
        self._extras = self._extras or TokenBucket(EXTRAS_PER_SECOND, EXTRAS_AT_ONCE)
        if not self._extras.take(asyncio.get_running_loop().time()):
            raise _Fault(CloseCode.POLICY_VIOLATION, "Too many pings or fragments.")
        opcode = first & ~FINAL
        if opcode in (CONTINUATION, TEXT, BINARY):
            if self.open:
                self._take_fragment(opcode, first >= FINAL, payload)
        elif opcode not in (CLOSE, PING, PONG) or first < FINAL or len(payload) > 125:
            raise _Fault(CloseCode.PROTOCOL_ERROR, "A frame is malformed.")
        elif opcode == PING and self.open:
            self._send_control(PONG, payload)
        elif opcode == CLOSE:
            self._answer_close(payload)
            return False
        return True

    def _take_fragment(self, opcode: int, final: bool, payload: bytes) -> None:
        if (opcode == CONTINUATION) == (self._fragments is None):
            raise _Fault(CloseCode.PROTOCOL_ERROR, "A fragment is out of place.")
        so_far = (self._fragments or bytes([opcode])) + payload
        if len(so_far) - 1 > MAX_HELLO_BYTES:
            raise _Fault(CloseCode.MESSAGE_TOO_BIG, TOO_BIG)
        self._fragments = None if final else so_far
        if final:
            self._deliver(so_far[1:], so_far[0] == TEXT)

    def _answer_close(self, payload: bytes) -> None:
        try:
            Close.parse(payload)
        except ProtocolError:
            raise _Fault(CloseCode.PROTOCOL_ERROR, "A close frame is malformed.") from None
        except UnicodeDecodeError:
            raise _Fault(CloseCode.INVALID_DATA, "A close reason is not UTF-8.") from None
        if self.open:
            self.open = False
            self._send_control(CLOSE, payload)
        self._batch.flush()
        self._transport.close()
        asyncio.get_running_loop().call_soon(self._tell_lost)

    def _fail(self, code: int, reason: str) -> None:
        """Closing with bytes unread would reset the link, and the client could miss the reason."""
        self.close(code, reason)
        self._batch.flush()
        if not self._transport.is_closing():
            self._transport.pause_reading()
            self._transport.write_eof()
