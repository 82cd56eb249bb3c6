"""The answer to each query."""

from upcard.net.casino import Casino
from upcard.net.place import Place
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.replies import AccountInfo, AnyAnswer, Lobby
from upcard_protocol.requests import AnyQuery, GetAccount, GetLobby, LogIn, Rename


async def answer(casino: Casino, place: Place, address: str, query: AnyQuery) -> AnyAnswer:
    match query:
        case GetAccount():
            return await _account(casino, place)
        case Rename(name):
            if not name.strip():
                raise Refusal(ErrorCode.BAD_MESSAGE, "A name can't be blank.")
            place.who.name = (await casino.services.accounts.rename(place.token, name.strip())).name
            return await _account(casino, place)
        case GetLobby(cursor, limit):
            return Lobby(*await casino.lobby.page(cursor, limit))
    raise Refusal(ErrorCode.SWITCHED_OFF, "Not built yet.")


async def log_in(casino: Casino, address: str, query: LogIn) -> AnyAnswer:
    raise Refusal(ErrorCode.SWITCHED_OFF, "Not built yet.")


async def _account(casino: Casino, place: Place) -> AccountInfo:
    account, holdings = await casino.cashier.review(place.token)
    return AccountInfo(account.credits, holdings, account.name, account.login, account.issued)
