"""Who a player is: `hello`, their name, and logging out."""

from typing import TYPE_CHECKING

from upcard.api.handlers.caller import Caller
from upcard.api.handlers.registry import answers
from upcard.api.limits.rates import Limiter
from upcard.api.news import PlayerNews
from upcard.identity import breaks
from upcard.identity.account import Account, Break
from upcard.identity.accounts import Accounts, check_unexpired
from upcard.identity.host_site.accounts import SiteAccounts
from upcard.lobby.cashier import Cashier
from upcard.settings.model import Settings
from upcard.store.ids import is_id
from upcard.store.interface import Store
from upcard.table.seating.names import checked_name
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.model import CREDIT, Holding, House
from upcard_protocol.replies import AccountInfo, LoggedOut, Welcome
from upcard_protocol.requests import GetAccount, Hello, LogOut, Rename

if TYPE_CHECKING:
    from upcard.identity.host_site.jwts import JwtChecker


class SignIn:
    def __init__(
        self,
        settings: Settings,
        house: House,
        store: Store,
        cashier: Cashier,
        news: PlayerNews,
        limits: Limiter,
    ) -> None:
        self._settings = settings
        self._house = house
        self._store = store
        self._accounts = Accounts(store)
        self._site_accounts = SiteAccounts(settings, store)
        self._jwts = _jwt_checker(settings)
        self._cashier = cashier
        self._news = news
        self._limits = limits

    async def hello(self, address: str, hello: Hello) -> tuple[Welcome, Break | None]:
        """The connection takes the player, their name and their token from this reply."""
        name = checked_name(hello.name) if hello.name and hello.name.strip() else None
        token, account, holdings = await self._identify(address, hello, name)
        if name and name != account.name and account.site_name is None:
            account.name = (await self._accounts.rename(token, name)).name
        welcome = Welcome(
            token,
            account.player,
            account.credits,
            holdings,
            account.name,
            account.login,
            account.issued,
            self._house,
            departures=account.departures,
            notices=account.notices,
            sub=account.sub,
            named_by_site=account.site_name is not None,
        )
        return welcome, account.last_break

    @answers(GetAccount, cost_ms=1)
    async def get_account(self, caller: Caller, query: GetAccount) -> AccountInfo:
        return await self.account_info(caller, told=query.told)

    @answers(Rename, cost_ms=2)
    async def rename(self, caller: Caller, query: Rename) -> AccountInfo:
        await self._accounts.rename(caller.token, checked_name(query.name))
        return await self.account_info(caller)

    @answers(LogOut, cost_ms=1)
    async def log_out(self, caller: Caller, query: LogOut) -> LoggedOut:
        async with self._news.revoking(caller.player):
            await self._accounts.log_out(caller.token)
        return LoggedOut()

    async def account_info(
        self, caller: Caller, recovery_code: str | None = None, told: int = 0
    ) -> AccountInfo:
        account, holdings = await self._cashier.review(caller.token, told)
        caller.session.who.name = account.name
        return AccountInfo(
            account.credits,
            holdings,
            account.name,
            account.login,
            account.issued,
            sub=account.sub,
            named_by_site=account.site_name is not None,
            recovery_code=recovery_code,
            notices=account.notices,
            departures=account.departures,
            on_break=breaks.described(account.last_break, self._store.now()),
        )

    async def _identify(
        self, address: str, hello: Hello, name: str | None
    ) -> tuple[str, Account, list[Holding]]:
        token = hello.token
        if hello.jwt is not None:
            token = await self._token_for(hello.jwt, hello.resumes)
        if token is None:
            self._require_guests()
            credits = self._settings.starting_credits * CREDIT
            with self._limits.guests.spent_on(address):
                account, token = await self._accounts.create_guest(name, credits)
            return token, account, []
        account, holdings = await self._cashier.review(token)
        if hello.jwt is None:
            check_unexpired(account, token, self._store.now())
        if account.sub is None:
            self._require_guests()
        return token, account, holdings

    async def _token_for(self, jwt: str, resumes: str | None) -> str:
        if self._jwts is None:
            raise Refusal(ErrorCode.BAD_TOKEN, "This casino takes no other site's sign-in.")
        claims = await self._jwts.claims(jwt, self._store.now())
        if resumes is not None:
            account = await self._accounts.find(resumes) if is_id(resumes) else None
            if account is None or account.is_abandoned:
                raise Refusal(ErrorCode.ACCOUNT_DELETED, "Your account here has been deleted.")
        return await self._site_accounts.sign_in(claims.sub, claims.name, claims.iat, claims.exp)

    def _require_guests(self) -> None:
        if not self._settings.guests:
            raise Refusal(ErrorCode.BAD_TOKEN, "Sign in on the site to play.")


def _jwt_checker(settings: Settings) -> "JwtChecker | None":
    if not (settings.jwt_secret or settings.jwt_jwks_url):
        return None
    from upcard.identity.host_site.jwts import JwtChecker  # `cryptography` is slow to import.

    return JwtChecker(settings)
