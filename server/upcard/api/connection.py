"""A connection's life, from `hello` until it closes.

A command goes to its table straight from the read callback. Whatever has to wait (for the store,
a budget or room at the table) goes into the *backlog*, and all that comes after it does too, so
that order is kept. Queries leave that order at once, and so hold up no command. An idle connection
has no task, backlog or timer.
"""

import asyncio
import hashlib
import secrets
from contextlib import suppress
from typing import Any, get_args

from upcard.api import bad_frames
from upcard.api.answering import Answering
from upcard.api.backlog import Backlog
from upcard.api.casino import Casino
from upcard.api.handlers.caller import Caller, say_hello_first
from upcard.api.limits.rates import explain
from upcard.api.limits.usage import Usage
from upcard.api.news import Announcement
from upcard.api.session import PlayerSession
from upcard.api.wire import TOO_BIG, Wire
from upcard.identity.account import Break
from upcard.identity.accounts import bad_token
from upcard.runtime.failures import error_reply, refusal_for
from upcard.table.messages import Identity
from upcard_protocol.codec import JSON, UNREADABLE
from upcard_protocol.codes import CloseCode, ErrorCode, Refusal
from upcard_protocol.replies import (
    AnyAnswer,
    Error,
    Heartbeat,
    LoggedOut,
    TournamentState,
    Unwatched,
)
from upcard_protocol.requests import (
    MAX_FRAME_BYTES,
    AnyQuery,
    Chat,
    Command,
    Hello,
    Leave,
    Ping,
    Query,
    Request,
    TableCommand,
)

# In seconds of a process's time.
HELLO_COST = 0.001
ENTERING_COST = 0.002

_POSTED = frozenset(get_args(TableCommand)) - {Leave}  # A set is faster than `isinstance`.
_FINAL: dict[str, CloseCode] = {
    ErrorCode.BAD_TOKEN: CloseCode.BAD_TOKEN,
    ErrorCode.BANNED: CloseCode.BANNED,
}
_Waiting = Request | Error | None  # None stands for a wait for room at the table.


class Connection:
    __slots__ = (
        "_answering",
        "_backlog",
        "_casino",
        "_hello_timer",
        "_lost",
        "_rate",
        "_session",
        "_usage",
        "_wire",
        "token",
    )

    def __init__(self, casino: Casino, wire: Wire, address: str) -> None:
        """Raises `Refusal` if the address has too many."""
        self._usage = Usage(casino.limits, address)
        casino.connections.add(self)
        casino.context.metrics.connections += 1
        self.token: str | None = None
        self._casino = casino
        self._wire = wire
        self._session: PlayerSession | None = None
        self._backlog: Backlog[_Waiting] | None = None
        self._answering: Answering | None = None
        self._rate = casino.limits.messages()
        self._lost = False
        self._hello_timer: asyncio.TimerHandle | None = None
        self._await_hello()

    def received(self, frame: bytes, text: bool) -> None:
        if self._casino.closed:
            return  # The client sends it again to the next process.
        codec = self._wire.codec
        request: Request | Error
        if text is not codec.text:
            unasked = self._wire.subprotocol is None
            request = bad_frames.NO_SUBPROTOCOL if unasked else bad_frames.wrong_kind(codec)
        else:
            try:
                request = codec.decode_request(frame)
            except UNREADABLE as error:
                request = bad_frames.unreadable(codec, frame, error)

        if len(frame) > MAX_FRAME_BYTES and not _is_hello(request):
            self.close(CloseCode.TOO_BIG, TOO_BIG)
            return

        rate, session, backlog = self._rate, self._session, self._backlog
        now = self._casino.context.loop.time() if rate else 0.0
        if rate and ((backlog and backlog.too_fast) or not rate.take(now)):
            self._slow_down(request)
        elif type(request) in _POSTED:
            command: Any = request
            # `rate` is None when `rate_limits` is off, and then no budget applies either.
            if session and backlog is None and (not rate or self._usage.try_spend(command, now)):
                try:
                    if not session.submit(command):
                        self._open_backlog().add(None)
                except Exception as error:
                    self._refuse(command, error)
            else:
                self._open_backlog().add(request)
        elif isinstance(request, Ping) and (not rate or self._usage.try_spend(request, now)):
            self._wire.send(Heartbeat())
        else:
            self._open_backlog().add(request)

    def lost(self) -> None:
        self._lost = True
        self._stop_awaiting_hello()
        self._casino.connections.remove(self)
        if self._session:
            self._casino.sightings[self._session.who.player] = self._casino.context.store.now()
        self._casino.context.metrics.connections -= 1
        if self._backlog is None:
            self._step_away()
        self._release_if_done()

    def beat(self) -> None:
        if self._wire.quiet:
            self._wire.send(Heartbeat())
        self._wire.quiet = True

    def close(self, code: CloseCode, reason: str) -> None:
        self._wire.close(code, reason)

    def tell(self, news: Announcement) -> None:
        self._wire.send(news)

    def keep_to(self, last_break: Break) -> None:
        if self._session:
            self._session.keep_to(last_break)

    def revoked(self, why: Refusal) -> None:
        if why.code == ErrorCode.BANNED:  # A close frame has no room for the whole reason.
            self._wire.send(Error.of(why))
        self.close(_FINAL[why.code], why.message)

    # The backlog.

    def _slow_down(self, request: Request | Error) -> None:
        if not self._open_backlog().add_too_fast(request):
            explain("messages_per_second")
            cause = "Too many messages came at once. Wait a moment, and try again."
            self._wire.send(Error(None, ErrorCode.RATE_LIMITED, cause))
            self.close(CloseCode.TRY_LATER, cause)

    def _open_backlog(self) -> Backlog[_Waiting]:
        if self._backlog is None:
            self._backlog = Backlog(self._wire, self._rate)
            self._casino.context.background.spawn(self._work_through(self._backlog))
        return self._backlog

    async def _work_through(self, backlog: Backlog[_Waiting]) -> None:
        await backlog.work_through(self._take)
        self._backlog = None
        if self._lost:
            self._step_away()
            self._release_if_done()

    async def _take(self, request: _Waiting) -> None:
        if self._casino.closed:
            return
        if isinstance(request, Error):
            await self._usage.spend(request)
            codec = JSON if request is bad_frames.NO_SUBPROTOCOL else self._wire.codec
            self._wire.write(codec.encode(request), codec.text)
        elif request is not None:
            try:
                await self._handle(request)
            except Exception as error:
                self._refuse(request, error)
        elif self._session:
            await self._session.room()

    async def _handle(self, request: Request) -> None:
        session = self._session
        if isinstance(request, Query):
            try:
                self._start_answering(request)
            except Refusal:
                await self._usage.spend(request)
                raise
        elif isinstance(request, Hello) and session is None:
            await self._hello(request)
        elif session is None or isinstance(request, Hello | Ping):
            await self._usage.spend(request)
            if isinstance(request, Hello):
                raise Refusal(ErrorCode.BAD_MESSAGE, "This connection has said `hello` already.")
            if not isinstance(request, Ping):
                raise say_hello_first()
            self._wire.send(Heartbeat())
        elif isinstance(request, Chat):
            await self._usage.spend(request)
            await session.handle(request)
        elif isinstance(request, Command) and not isinstance(request, Leave):
            await self._usage.spend(request)
            if not session.submit(request):
                await session.room()
        else:
            cost = ENTERING_COST + self._usage.cost(request)
            await self._casino.limits.entering.spend(self._usage.address, session.who.player, cost)
            await session.handle(request)
            with suppress(Refusal):  # The player has left.
                self._usage.move_to(session.table)

    def _refuse(self, request: Request, error: Exception) -> None:
        refusal = refusal_for(error)
        self._wire.send(error_reply(refusal, request))
        if refusal.code in _FINAL:
            self.close(_FINAL[refusal.code], refusal.message)
        elif isinstance(request, Hello) and refusal.code == ErrorCode.RATE_LIMITED:
            self.close(CloseCode.TRY_LATER, refusal.message)
        elif isinstance(request, Hello) and self._session is None:
            self._await_hello()  # A refused `hello` earns the time to send another.

    # Hello.

    async def _hello(self, hello: Hello) -> None:
        casino = self._casino
        self._stop_awaiting_hello()
        await casino.limits.entering.spend(self._usage.address, "", HELLO_COST)
        welcome, last_break = await casino.sign_in.hello(self._usage.address, hello)
        self._usage.identify(welcome.player)
        self.token = welcome.token
        client = hashlib.blake2b((hello.client or "").encode(), digest_size=8).digest()
        who = Identity(welcome.player, welcome.name, client, hello.attempt, secrets.randbits(63))
        self._session = PlayerSession(casino, self._wire, who, welcome.token, last_break)
        await casino.limits.entering.bill(welcome.player, HELLO_COST)  # The player is now known.
        welcome.on_break = self._session.on_break()
        self._wire.send(welcome)

    def _await_hello(self) -> None:
        if not self._lost:
            seconds, reason = self._casino.settings.hello_seconds, "No `hello` came in time."
            loop = asyncio.get_running_loop()
            self._hello_timer = loop.call_later(seconds, self.close, CloseCode.NO_HELLO, reason)

    def _stop_awaiting_hello(self) -> None:
        if self._hello_timer is not None:
            self._hello_timer.cancel()
            self._hello_timer = None

    # Queries.

    def _start_answering(self, query: AnyQuery) -> None:
        casino = self._casino
        handler = casino.handlers[type(query)]
        if self._session is None and not handler.before_hello:
            raise say_hello_first()
        if self._answering is None:
            background = casino.context.background
            self._answering = Answering(background, self._reply, self._refuse, self._all_answered)
        caller = Caller(self._wire, self._usage.address, self._session, casino.limits.queries)
        self._answering.start(handler, caller, query)

    def _all_answered(self) -> None:
        self._answering = None
        self._release_if_done()

    def _reply(self, answer: AnyAnswer) -> None:
        self._wire.send(answer)
        if isinstance(answer, LoggedOut):
            self.revoked(bad_token())
        elif self._session is None and isinstance(answer, TournamentState | Unwatched):
            self._stop_awaiting_hello()  # A tournament's big screen never says it.
            if isinstance(answer, Unwatched):
                self._await_hello()

    # The end.

    def _step_away(self) -> None:
        # A process that is shutting down is no reason to mark a player away.
        if self._session and not self._casino.closed:
            self._session.step_away()

    def _release_if_done(self) -> None:
        """A closed connection counts until its work ends, or hanging up would evade the limit."""
        if self._lost and self._backlog is None and self._answering is None:
            self._usage.release()


def _is_hello(request: Request | Error) -> bool:
    return isinstance(request, Hello) or (isinstance(request, Error) and request.request == "hello")
