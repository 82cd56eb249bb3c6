"""A connection's life: `hello`, then one message at a time until it closes."""

import asyncio
import hashlib
import secrets

from starlette.types import Receive

from upcard.accounts.account import Account
from upcard.accounts.accounts import bad_token
from upcard.api import queries
from upcard.api.casino import Casino
from upcard.api.coaching import Analysis
from upcard.api.session import PlayerSession, TableRequest
from upcard.api.wire import Wire
from upcard.runtime.failures import error_reply, refusal_for
from upcard.runtime.viewer import Identity
from upcard_protocol.codes import CloseCode, ErrorCode, Refusal
from upcard_protocol.model import CREDIT, Holding
from upcard_protocol.replies import AnyAnswer, Error, Heartbeat, LoggedOut, Welcome
from upcard_protocol.requests import AnyQuery, Command, Hello, Leave, LogIn, Query, Request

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
            answer: AnyAnswer | Analysis
            if isinstance(request, LogIn):
                answer = await queries.log_in(self._casino, self._address, request)
            elif session is None:
                raise _say_hello_first()
            else:
                answer = await queries.answer(self._casino, session, self._address, request)
            if callable(answer):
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

    async def _analyse(self, query: AnyQuery, analysis: Analysis) -> None:
        """In the background, or the player's next move would wait for their hint."""

        async def work() -> None:
            try:
                answer = await analysis()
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
        token, account, holdings = await self._identify(hello)
        client = hashlib.blake2b((hello.client or "").encode(), digest_size=8).digest()
        who = Identity(account.player, account.name, client, hello.attempt, secrets.randbits(63))
        self.token = token
        self._session = PlayerSession(casino, self._wire, who, token)
        self._wire.send(
            Welcome(
                token,
                account.player,
                account.credits,
                holdings,
                account.name,
                account.login,
                account.issued,
                casino.house,
            )
        )

    async def _identify(self, hello: Hello) -> tuple[str, Account, list[Holding]]:
        casino, accounts = self._casino, self._casino.services.accounts
        name = (hello.name or "").strip()
        if hello.token is None:
            credits = casino.settings.starting_credits * CREDIT
            with casino.limits.guests.spent_on(self._address):
                account, token = await accounts.create_guest(name, credits)
            return token, account, []
        account, holdings = await casino.cashier.review(hello.token)
        if name and name != account.name:
            account.name = (await accounts.rename(hello.token, name)).name
        return hello.token, account, holdings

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
