"""Logins and passwords."""

from collections.abc import Iterator
from contextlib import contextmanager

from upcard.api.handlers.caller import Caller
from upcard.api.handlers.registry import answers
from upcard.api.handlers.sign_in import SignIn
from upcard.api.limits.rates import Limiter, explain
from upcard.api.news import PlayerNews
from upcard.identity.accounts import MOST_TOKENS, player_of_token
from upcard.identity.attempts import Source, TooManyGuesses
from upcard.identity.logins import Logins
from upcard.settings.model import Settings
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.replies import AccountInfo, LoggedIn
from upcard_protocol.requests import ChangePassword, LogIn, NewRecoveryCode, Recover, Register


class PasswordLogins:
    def __init__(
        self,
        settings: Settings,
        logins: Logins,
        sign_in: SignIn,
        news: PlayerNews,
        limits: Limiter,
    ) -> None:
        self._settings = settings
        self._logins = logins
        self._sign_in = sign_in
        self._news = news
        self._limits = limits

    @answers(Register, cost_ms=1)
    async def register(self, caller: Caller, query: Register) -> AccountInfo:
        with self._attempt(caller, query.device) as source:
            code = await self._logins.register(caller.token, query.login, query.password, source)
        return await self._sign_in.account_info(caller, code)

    @answers(LogIn, cost_ms=1, before_hello=True)
    async def log_in(self, caller: Caller, query: LogIn) -> LoggedIn:
        with self._attempt(caller, query.device) as source:
            account, token = await self._logins.log_in(query.login, query.password, source)
        if len(account.tokens) == MOST_TOKENS:  # The oldest token may just have been revoked.
            self._news.recheck(account.player)
        return LoggedIn(token)

    @answers(ChangePassword, cost_ms=1)
    async def change_password(self, caller: Caller, query: ChangePassword) -> AccountInfo:
        with self._attempt(caller, query.device) as source:
            async with self._news.revoking(caller.player):
                code = await self._logins.change_password(
                    caller.token, query.password, query.new_password, source
                )
        return await self._sign_in.account_info(caller, code)

    @answers(NewRecoveryCode, cost_ms=1)
    async def new_recovery_code(self, caller: Caller, query: NewRecoveryCode) -> AccountInfo:
        with self._attempt(caller, None) as source:
            code = await self._logins.new_recovery_code(caller.token, query.password, source)
        return await self._sign_in.account_info(caller, code)

    @answers(Recover, cost_ms=1, before_hello=True)
    async def recover(self, caller: Caller, query: Recover) -> LoggedIn:
        with self._attempt(caller, query.device) as source:
            token, code = await self._logins.recover(
                query.login, query.code, query.new_password, source
            )
        self._news.recheck(player_of_token(token))
        return LoggedIn(token, code)

    @contextmanager
    def _attempt(self, caller: Caller, device: str | None) -> Iterator[Source]:
        if not self._settings.guests:
            raise Refusal(
                ErrorCode.SWITCHED_OFF, "There are no passwords here. Sign in on the site."
            )
        try:
            with self._limits.logins.spent_on(caller.address):
                yield Source(caller.address, device)
        except TooManyGuesses:
            explain("failed_logins_per_hour", address=caller.address)
            raise
