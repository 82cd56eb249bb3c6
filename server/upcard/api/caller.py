"""Who a handler is answering."""

import asyncio
from typing import TYPE_CHECKING

from upcard_protocol.codes import ErrorCode, Refusal

if TYPE_CHECKING:
    from upcard.api.session import PlayerSession


class Caller:
    def __init__(self, address: str, session: "PlayerSession | None") -> None:
        self.address = address
        self._session = session

    @property
    def session(self) -> "PlayerSession":
        if self._session is None:
            raise say_hello_first()
        return self._session

    @property
    def player(self) -> str:
        return self.session.who.player

    @property
    def token(self) -> str:
        return self.session.token

    async def pause(self) -> None:
        """Let others go first. A handler awaits this in any loop that can take a millisecond."""
        await asyncio.sleep(0)


def say_hello_first() -> Refusal:
    return Refusal(ErrorCode.BAD_MESSAGE, "Say `hello` first.")
