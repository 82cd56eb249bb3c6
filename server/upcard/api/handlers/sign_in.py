"""Who a player is: `hello`, their account, and logging in and out."""

from upcard.accounts.account import Account
from upcard.accounts.accounts import Accounts
from upcard.accounts.cashier import Cashier
from upcard.accounts.logins import MOST_TOKENS, Logins
from upcard.api.caller import Caller
from upcard.api.limits import Limits
from upcard.api.queries import answers
from upcard.api.revocations import Revocations
from upcard.settings import Settings
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.model import CREDIT, Holding, House
from upcard_protocol.replies import AccountInfo, LoggedIn, LoggedOut, Welcome
from upcard_protocol.requests import GetAccount, Hello, LogIn, LogOut, Register, Rename


class SignIn:
    def __init__(
        self,
        settings: Settings,
        house: House,
        accounts: Accounts,
        cashier: Cashier,
        logins: Logins,
        revocations: Revocations,
        limits: Limits,
    ) -> None:
        self._settings = settings
        self._house = house
        self._accounts = accounts
        self._cashier = cashier
        self._logins = logins
        self._revocations = revocations
        self._limits = limits

    async def hello(self, address: str, hello: Hello) -> Welcome:
        """The connection takes the player, their name and their token from this reply."""
        token, account, holdings = await self._identify(address, hello)
        return Welcome(
            token,
            account.player,
            account.credits,
            holdings,
            account.name,
            account.login,
            account.issued,
            self._house,
        )

    @answers(GetAccount, cost_ms=0.2)
    async def get_account(self, caller: Caller, query: GetAccount) -> AccountInfo:
        return await self._account(caller)

    @answers(Rename, cost_ms=0.5)
    async def rename(self, caller: Caller, query: Rename) -> AccountInfo:
        if not (name := query.name.strip()):
            raise Refusal(ErrorCode.BAD_MESSAGE, "A name can't be blank.")
        caller.session.who.name = (await self._accounts.rename(caller.token, name)).name
        return await self._account(caller)

    @answers(Register, cost_ms=1)
    async def register(self, caller: Caller, query: Register) -> AccountInfo:
        with self._limits.logins.spent_on(caller.address):
            await self._logins.register(caller.token, query.login, query.password)
        return await self._account(caller)

    @answers(LogIn, cost_ms=1, before_hello=True)
    async def log_in(self, caller: Caller, query: LogIn) -> LoggedIn:
        with self._limits.logins.spent_on(caller.address):
            account, token = await self._logins.log_in(query.login, query.password)
        if len(account.tokens) == MOST_TOKENS:  # The oldest may have made way for it.
            self._revocations.announce(account.player)
        return LoggedIn(token)

    @answers(LogOut, cost_ms=1)
    async def log_out(self, caller: Caller, query: LogOut) -> LoggedOut:
        async with self._revocations.announced(caller.player):
            await self._logins.log_out(caller.token)
        return LoggedOut()

    async def _identify(self, address: str, hello: Hello) -> tuple[str, Account, list[Holding]]:
        name = (hello.name or "").strip()
        if hello.token is None:
            credits = self._settings.starting_credits * CREDIT
            with self._limits.guests.spent_on(address):
                account, token = await self._accounts.create_guest(name, credits)
            return token, account, []
        account, holdings = await self._cashier.review(hello.token)
        if name and name != account.name:
            account.name = (await self._accounts.rename(hello.token, name)).name
        return hello.token, account, holdings

    async def _account(self, caller: Caller) -> AccountInfo:
        account, holdings = await self._cashier.review(caller.token)
        return AccountInfo(account.credits, holdings, account.name, account.login, account.issued)
