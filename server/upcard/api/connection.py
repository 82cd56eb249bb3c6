"""A connection's life: `hello`, then one message at a time until it closes."""

import asyncio
import hashlib
import secrets
from collections.abc import Coroutine

from starlette.types import Receive

from upcard.accounts.accounts import bad_token
from upcard.api.caller import Caller
from upcard.api.casino import Casino
from upcard.api.queries import Later
from upcard.api.session import PlayerSession, TableRequest
from upcard.api.wire import Wire
from upcard.runtime.failures import error_reply, refusal_for
from upcard.runtime.viewer import Identity
from upcard_protocol.codes import CloseCode, ErrorCode, Refusal
from upcard_protocol.replies import Error, Heartbeat, LoggedOut
from upcard_protocol.requests import AnyQuery, Command, Hello, Leave, Query, Request

ANALYSES_AT_ONCE = 8  # Past this, a connection's next message waits.


class Connection:
    __slots__ = ("_address", "_analyses", "_casino", "_hello_timer", "_session", "_wire", "token")

    def __init__(self, casino: Casino, wire: Wire, address: str) -> None:
        self.token: str | None = None
        self._casino = casino
        self._wire = wire
        self._address = address
        self._analyses = 0
        self._session: PlayerSession | None = None
        self._hello_timer = self._await_hello()

    async def run(self, receive: Receive) -> None:
        casino, wire = self._casino, self._wire
        allowance = casino.limits.messages()
        try:
            while wire.open:
                message = await receive()
                if message["type"] != "websocket.receive" or not wire.open:
                    break
                if casino.closed:
                    continue  # The client sends it again to the next process.
                if allowance and not allowance.take():
                    if not await self._slow_down(receive):
                        break
                    allowance.take()
                request = wire.read(message)
                if isinstance(request, Error):
                    wire.send(request)
                    continue
                try:
                    session = self._session
                    if isinstance(request, Leave) or not isinstance(request, Command):
                        await self._handle(request)
                    elif session is None:
                        raise _say_hello_first()
                    elif not session.submit(request):
                        await session.room()
                except Exception as error:
                    self._refuse(request, refusal_for(error))
        finally:
            wire.open = False
            self._hello_timer.cancel()
            # A process that is shutting down is no reason to mark a player away.
            if self._session and not casino.closed:
                self._session.step_away()

    def beat(self) -> None:
        if self._wire.quiet:
            self._wire.send(Heartbeat())
        self._wire.quiet = True

    def revoked(self) -> None:
        self._wire.close(CloseCode.BAD_TOKEN, bad_token().message)
        if self._session:
            self._session.step_away()

    async def _slow_down(self, receive: Receive) -> bool:
        """Past the limit, a client that awaits its replies is only delayed. A flood is cut off."""
        most = self._casino.settings.messages_per_second
        try:
            async with asyncio.timeout(1 / most):
                await receive()
        except TimeoutError:
            return True
        cause = f"More than {most} messages a second (`messages_per_second`)."
        self._wire.send(Error(None, ErrorCode.RATE_LIMITED, cause))
        self._wire.close(CloseCode.TRY_LATER, cause)
        return False

    async def _handle(self, request: Hello | AnyQuery | TableRequest) -> None:
        session = self._session
        if isinstance(request, Hello):
            if session is not None:
                raise Refusal(ErrorCode.BAD_MESSAGE, "This connection has said `hello` already.")
            await self._hello(request)
        elif isinstance(request, Query):
            handler = self._casino.handlers[type(request)]
            if session is None and not handler.before_hello:
                raise _say_hello_first()
            answer = await handler.answer(Caller(self._address, session), request)
            if isinstance(answer, Coroutine):
                await self._analyse(request, answer)
                return
            answer.id = request.id
            self._wire.send(answer)
            if isinstance(answer, LoggedOut):
                self.revoked()
        elif session is None:
            raise _say_hello_first()
        else:
            await session.handle(request)

    async def _analyse(self, query: AnyQuery, analysis: Later) -> None:
        """In the background, or the player's next move would wait for their hint."""

        async def work() -> None:
            try:
                answer = await analysis
                answer.id = query.id
                self._wire.send(answer)
            except Exception as error:
                self._refuse(query, refusal_for(error))
            finally:
                self._analyses -= 1

        self._analyses += 1
        if self._analyses <= ANALYSES_AT_ONCE:
            self._casino.services.background.spawn(work())
        else:
            await work()

    async def _hello(self, hello: Hello) -> None:
        casino = self._casino
        self._hello_timer.cancel()
        welcome = await casino.sign_in.hello(self._address, hello)
        client = hashlib.blake2b((hello.client or "").encode(), digest_size=8).digest()
        who = Identity(welcome.player, welcome.name, client, hello.attempt, secrets.randbits(63))
        self.token = welcome.token
        self._session = PlayerSession(casino, self._wire, who, welcome.token)
        self._wire.send(welcome)

    def _refuse(self, request: Request, refusal: Refusal) -> None:
        self._wire.send(error_reply(refusal, request))
        if refusal.code == ErrorCode.BAD_TOKEN:
            self.revoked()
        elif isinstance(request, Hello) and refusal.code == ErrorCode.RATE_LIMITED:
            self._wire.close(CloseCode.TRY_LATER, refusal.message)
        elif isinstance(request, Hello) and self._session is None:
            self._hello_timer = self._await_hello()  # It tried, and may try again.

    def _await_hello(self) -> asyncio.TimerHandle:
        reason = "No `hello` came within `hello_seconds`."
        return asyncio.get_running_loop().call_later(
            self._casino.settings.hello_seconds, self._wire.close, CloseCode.NO_HELLO, reason
        )


def _say_hello_first() -> Refusal:
    return Refusal(ErrorCode.BAD_MESSAGE, "Say `hello` first.")
