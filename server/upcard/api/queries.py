"""The answer to each query."""

from upcard.accounts.logins import MOST_TOKENS
from upcard.api import coaching, records
from upcard.api.casino import Casino
from upcard.api.session import PlayerSession
from upcard_protocol import requests
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.replies import AccountInfo, AnyAnswer, Lobby, LoggedIn, LoggedOut


async def answer(
    casino: Casino, session: PlayerSession, address: str, query: requests.AnyQuery
) -> AnyAnswer | coaching.Analysis:
    """The answer, or the work that is left to get it, which nothing else should wait for."""
    match query:
        case requests.GetAccount():
            return await _account(casino, session)
        case requests.Rename(name):
            if not name.strip():
                raise Refusal(ErrorCode.BAD_MESSAGE, "A name can't be blank.")
            session.who.name = (
                await casino.services.accounts.rename(session.token, name.strip())
            ).name
            return await _account(casino, session)
        case requests.Register(login, password):
            with casino.limits.logins.spent_on(address):
                await casino.logins.register(session.token, login, password)
            return await _account(casino, session)
        case requests.LogIn():
            return await log_in(casino, address, query)
        case requests.LogOut():
            async with casino.revocations.announced(session.who.player):
                await casino.logins.log_out(session.token)
            return LoggedOut()
        case requests.GetLobby(cursor, limit):
            return Lobby(*await casino.lobby.page(cursor, limit))
        case requests.GetLogs():
            return await records.get_logs(casino, session, query)
        case requests.GetExport():
            return await records.get_export(casino, session, query)
        case requests.GetStatistics():
            return await records.get_statistics(casino, session)
        case requests.GetStrategy():
            return await coaching.get_strategy(casino, session, query)
        case requests.SaveStrategy():
            return await coaching.save_strategy(casino, session, query)
        case requests.GetHint():
            return await coaching.get_hint(casino, session, query)


async def log_in(casino: Casino, address: str, query: requests.LogIn) -> AnyAnswer:
    with casino.limits.logins.spent_on(address):
        account, token = await casino.logins.log_in(query.login, query.password)
    if len(account.tokens) == MOST_TOKENS:  # The oldest may have made way for it.
        casino.revocations.announce(account.player)
    return LoggedIn(token)


async def _account(casino: Casino, session: PlayerSession) -> AccountInfo:
    account, holdings = await casino.cashier.review(session.token)
    return AccountInfo(account.credits, holdings, account.name, account.login, account.issued)
