"""The answer to each query."""

from upcard.net import coaching, records
from upcard.net.casino import Casino
from upcard.net.place import Place
from upcard.players.logins import MOST_TOKENS
from upcard_protocol import requests
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.replies import AccountInfo, AnyAnswer, Lobby, LoggedIn, LoggedOut


async def answer(
    casino: Casino, place: Place, address: str, query: requests.AnyQuery
) -> AnyAnswer | coaching.Analysis:
    """The answer, or the work that is left to get it, which nothing else should wait for."""
    match query:
        case requests.GetAccount():
            return await _account(casino, place)
        case requests.Rename(name):
            if not name.strip():
                raise Refusal(ErrorCode.BAD_MESSAGE, "A name can't be blank.")
            place.who.name = (await casino.services.accounts.rename(place.token, name.strip())).name
            return await _account(casino, place)
        case requests.Register(login, password):
            with casino.limits.logins.spent_on(address):
                await casino.logins.register(place.token, login, password)
            return await _account(casino, place)
        case requests.LogIn():
            return await log_in(casino, address, query)
        case requests.LogOut():
            async with casino.revocations.announced(place.who.player):
                await casino.logins.log_out(place.token)
            return LoggedOut()
        case requests.GetLobby(cursor, limit):
            return Lobby(*await casino.lobby.page(cursor, limit))
        case requests.GetLogs():
            return await records.get_logs(casino, place, query)
        case requests.GetExport():
            return await records.get_export(casino, place, query)
        case requests.GetStatistics():
            return await records.get_statistics(casino, place)
        case requests.GetStrategy():
            return await coaching.get_strategy(casino, place, query)
        case requests.SaveStrategy():
            return await coaching.save_strategy(casino, place, query)
        case requests.GetHint():
            return await coaching.get_hint(casino, place, query)


async def log_in(casino: Casino, address: str, query: requests.LogIn) -> AnyAnswer:
    with casino.limits.logins.spent_on(address):
        account, token = await casino.logins.log_in(query.login, query.password)
    if len(account.token_hashes) == MOST_TOKENS:  # The oldest may have made way for it.
        casino.revocations.announce(account.player)
    return LoggedIn(token)


async def _account(casino: Casino, place: Place) -> AccountInfo:
    account, holdings = await casino.cashier.review(place.token)
    return AccountInfo(account.credits, holdings, account.name, account.login, account.issued)
