"""Exactly once, from the client's side.

Commands, and the requests that enter a table, wait in one line. One request at a time is
*awaited*: on each new connection first `hello`, then a `join` that resumes the table, then the
head of the line. That stays at the head, byte for byte, until a reply settles it. Queries go
beside the line, and are matched by `id`.
"""

import asyncio
import secrets
import time
from typing import Any, Literal, NamedTuple

from upcard_protocol.calls import Call
from upcard_protocol.codec import MSGPACK, UNREADABLE, Codec
from upcard_protocol.codes import CloseCode, ErrorCode, Refusal, may_reconnect
from upcard_protocol.fairness import Witness
from upcard_protocol.link import Link, backoff
from upcard_protocol.model import TableInfo
from upcard_protocol.reading import read_reply
from upcard_protocol.replies import Answer, ChatLine, Error, Left, LoggedOut, State, Welcome
from upcard_protocol.requests import (
    MAX_FRAME_BYTES,
    AnyQuery,
    Command,
    Hello,
    Join,
    Leave,
    LogOut,
    Request,
)
from upcard_protocol.signals import Signal

Status = Literal["connecting", "online", "reconnecting", "seat_taken", "bad_token", "closed"]

CLOSED = Refusal("closed", "The client is closed.")
SEAT_TAKEN = Refusal("seat_taken", "Another connection has taken the seat.")
BAD_TOKEN = Refusal(ErrorCode.BAD_TOKEN, "The token is unknown, or was revoked.")
NOT_AT_TABLE = Refusal(ErrorCode.NOT_AT_TABLE, "The player is not at that table.")
TOO_BIG = Refusal(ErrorCode.BAD_MESSAGE, f"A message is at most {MAX_FRAME_BYTES} bytes.")


class Frame(NamedTuple):
    sent: bool
    data: bytes


class Session:
    """To carry on an earlier session, pass its `token`, `client_id` and `table`."""

    def __init__(
        self,
        url: str,
        *,
        token: str | None = None,
        name: str | None = None,
        client_id: str | None = None,
        table: str | None = None,
        codec: Codec = MSGPACK,
    ) -> None:
        self.url = url
        self.token = token
        self.client_id = client_id or secrets.token_hex(12)
        self.table = table
        self.status: Status = "closed"
        self.welcome: Welcome | None = None
        self.state: State | None = None
        self.info: TableInfo | None = None
        self.witness: Witness | None = None  # Of the latest accepted bet.

        self.on_state = Signal[State]()
        self.on_chat = Signal[ChatLine]()
        self.on_left = Signal[Left]()  # Only where no `leave` asked for it.
        self.on_status = Signal[Status]()
        self.on_error = Signal[Error]()  # Only those that no call raises.
        self.on_frame = Signal[Frame]()

        self._changed = Signal[None]()
        self._name = name
        self._codec = codec
        self._link: Link | None = None
        self._ending = CLOSED
        self._last_loss = "no answer"
        self._taken_table: str | None = None
        self._attempt = int(time.time() * 1000)  # So it rises past an inherited id's count too.
        self._greeted = self._joined = False
        self._awaited: Call | None = None
        self._line: list[Call] = []
        self._queries: dict[int, Call] = {}
        self._last_id = 0

    # What the client asks.

    def _start(self) -> None:
        if self._link is None:
            self._link = Link(self.url, self._codec, self._opened, self._received, self._lost)
            self._set_status("connecting")

    def _require_link(self) -> None:
        if self._link is None:
            raise Refusal(*self._ending.args)

    def _call(self, request: Request) -> Call:
        self._require_link()
        return Call(request, asyncio.get_running_loop().create_future(), self.table)

    def _enqueue(self, request: Request, witness: Witness | None = None) -> asyncio.Future[Any]:
        call = self._call(request)
        call.witness = witness
        assert call.result is not None
        self._line.append(call)
        self._advance()
        return call.result

    def _ask(self, query: AnyQuery) -> asyncio.Future[Any]:
        call = self._call(query)
        assert call.result is not None
        query.id = self._last_id = self._last_id + 1
        if self._seal(call):
            self._queries[query.id] = call
            if self.status == "online":
                self._send(call)
        return call.result

    def _advance(self) -> None:
        """Send what comes next, unless a reply is awaited."""
        if self._link is None or not self._greeted or self._awaited is not None:
            return
        line = self._line
        while self.table is None or self._joined or (line and not line[0].is_command):
            if not line:
                self._link.failures = 0
            elif self._is_ready(line[0]):
                self._await(line[0])
            else:
                del line[0]
                continue
            self._go_online()
            return
        self._await(Call(Join(self.table, resume=True)))

    def _go_online(self) -> None:
        if self.status != "online":
            for query in self._queries.values():
                self._send(query)
            self._set_status("online")

    def _is_ready(self, call: Call) -> bool:
        """Number and encode the head of the line, or refuse it."""
        if call.frame is not None:
            return True
        if call.result is not None and call.result.cancelled():
            return False
        if not isinstance(call.request, Command):
            call.table = self.table
        elif self.state is not None and call.table == self.table:
            call.request.seq = self.state.you.seq + 1
        else:
            call.finish(NOT_AT_TABLE)
            return False
        return self._seal(call)

    def _seal(self, call: Call) -> bool:
        """An oversized frame would close each connection that it was resent on."""
        try:
            frame = self._codec.encode(call.request)
        except (TypeError, OverflowError, UnicodeError) as error:
            call.finish(Refusal(ErrorCode.BAD_MESSAGE, f"{error}."))
            return False
        if len(frame) > MAX_FRAME_BYTES:
            call.finish(TOO_BIG)
            return False
        call.frame = frame
        return True

    def _await(self, call: Call) -> None:
        if call.frame is None and not self._seal(call):
            self._end("closed", TOO_BIG)
        else:
            self._awaited = call
            self._send(call)

    def _send(self, call: Call) -> None:
        assert self._link is not None and call.frame is not None
        self._link.send(call.frame)
        if self.on_frame.listeners:
            self.on_frame.emit(Frame(True, call.frame))

    def _settle(self, call: Call, outcome: object) -> None:
        if call is self._awaited:
            self._awaited = None
        if call in self._line:
            self._line.remove(call)
        call.finish(outcome)

    # What the server says.

    def _received(self, frame: bytes) -> None:
        if self.on_frame.listeners:
            self.on_frame.emit(Frame(False, frame))
        try:
            reply = read_reply(self._codec, frame)
        except UNREADABLE as error:
            self._end("closed", Refusal("closed", f"The server sent an unreadable frame: {error}."))
            return
        match reply:
            case State():
                self._take_state(reply)
            case Welcome():
                self._take_welcome(reply)
            case Left():
                self._take_left(reply, NOT_AT_TABLE)
            case Error():
                self._take_error(reply)
            case ChatLine():
                self.on_chat.emit(reply)
            case LoggedOut():
                self._end("bad_token", BAD_TOKEN)
            case Answer(id=int(id)) if id in self._queries:
                self._queries.pop(id).finish(reply)
        self._advance()
        self._changed.emit(None)

    def _take_welcome(self, welcome: Welcome) -> None:
        if self._link is not None and self._awaited is not None and not self._greeted:
            self.welcome, self.token, self._greeted = welcome, welcome.token, True
            self._name = None  # Sent again, it would undo a `rename`.
            self._link.expect_heartbeats(welcome.house.heartbeat_ms / 1000)
            self._settle(self._awaited, welcome)

    def _take_state(self, state: State) -> None:
        entry = self._awaited
        if entry and not entry.is_command and entry.is_answered_by(state, self.info):
            self.table, self._joined = state.table, True
            self._settle(entry, state)
        if state.table != self.table:
            return
        head = self._line[0] if self._line else None
        if head and head.is_command and head.is_answered_by(state, self.info):
            self.witness = head.witness or self.witness
            self._settle(head, state)
        self.state, self.info = state, state.info or self.info
        self.on_state.emit(state)

    def _take_left(self, left: Left, refusal: Refusal) -> None:
        if left.table != self.table:
            return
        self._forget_table()
        if self._awaited is not None and self._awaited not in self._line:
            self._settle(self._awaited, left)
        asked = False
        for call in [call for call in self._line if call.is_command]:
            leaving = isinstance(call.request, Leave) and call.table == left.table
            asked |= leaving
            self._settle(call, left if leaving else refusal)
        if not asked:
            self.on_left.emit(left)

    def _take_error(self, error: Error) -> None:
        call = self._refused_call(error)
        refusal = Refusal(error.code, error.message)
        if call is None:
            self.on_error.emit(error)
        elif call.outlasts(error.code):
            call.timer = asyncio.get_running_loop().call_later(
                backoff(call.pauses), self._send, call
            )
            call.pauses += 1
            self.on_error.emit(error)
        elif error.id is not None:
            self._queries.pop(error.id).finish(refusal)
        elif isinstance(call.request, Hello):
            self._end("bad_token" if error.code == ErrorCode.BAD_TOKEN else "closed", refusal)
        elif call not in self._line and self.table is not None and self.welcome is not None:
            self._take_left(Left(self.table, None, self.welcome.account), refusal)
            self.on_error.emit(error)
        else:
            # After a refused entry, resume the old table: the server may have let go of it.
            self._joined &= call.is_command
            self._settle(call, refusal)

    def _refused_call(self, error: Error) -> Call | None:
        if error.id is not None:
            return self._queries.get(error.id)
        call = self._awaited
        if call is None or error.request not in (None, call.type):
            return None
        if error.seq is None:
            return call if error.request is not None else None
        return call if isinstance(call.request, Command) and call.request.seq == error.seq else None

    # What the link does.

    def _opened(self) -> None:
        self._attempt += 1
        self._await(Call(Hello(self.token, self._name, self.client_id, self._attempt)))

    def _lost(self, code: int, reason: str) -> None:
        self._last_loss = reason
        if code == CloseCode.SEAT_TAKEN:
            self._taken_table = self.table
            self._forget_table()
            self._end("seat_taken", SEAT_TAKEN)
        elif code == CloseCode.BAD_TOKEN:
            self._end("bad_token", BAD_TOKEN)
        elif not may_reconnect(code):
            self._end("closed", Refusal("closed", f"The server closed with {code}: {reason}"))
        else:
            self._forget_connection()
            if self.status == "online":
                self._set_status("reconnecting")

    def _end(self, status: Status, refusal: Refusal) -> None:
        """Stop reconnecting, and fail every call that is waiting."""
        if self._link is not None:
            self._link.stop()
        self._link, self._ending = None, refusal
        self._forget_connection()
        revoked = status == "bad_token"
        if revoked:
            self.token = None
            self._forget_table()
        for call in [*self._line, *self._queries.values()]:
            call.finish(LoggedOut() if revoked and isinstance(call.request, LogOut) else refusal)
        self._line, self._queries = [], {}
        self._set_status(status)

    def _forget_connection(self) -> None:
        for call in filter(None, [self._awaited, *self._queries.values()]):
            call.cancel_resend()
        self._awaited = None
        self._greeted = self._joined = False

    def _forget_table(self) -> None:
        self.table = self.state = self.info = None

    def _set_status(self, status: Status) -> None:
        if status != self.status:
            self.status = status
            self._changed.emit(None)
            self.on_status.emit(status)
