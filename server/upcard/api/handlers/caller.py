"""Who a query is from, and who pays for it."""

import asyncio
from typing import Protocol

from upcard.api.handlers.upload import UploadedFile
from upcard.api.limits.budgets import Budget
from upcard.api.wire import Wire
from upcard.table.messages import Identity
from upcard_protocol.codes import ErrorCode, Refusal

SLICE_SECONDS = 0.0003


class SignedIn(Protocol):
    """What a handler may know of a connection that has said `hello`."""

    who: Identity
    token: str
    upload: UploadedFile | None

    @property
    def table(self) -> str: ...


class Caller:
    """The sender of one query, with the means to pay for its work."""

    def __init__(self, wire: Wire, address: str, session: SignedIn | None, budget: Budget) -> None:
        self.address = address
        self.wire = wire
        self._session = session
        self._budget = budget
        self._unpaid = 0.0

    @property
    def session(self) -> SignedIn:
        if self._session is None:
            raise say_hello_first()
        return self._session

    @property
    def player(self) -> str:
        return self.session.who.player

    @property
    def player_if_any(self) -> str | None:
        return self._session.who.player if self._session else None

    @property
    def token(self) -> str:
        return self.session.token

    async def pay(self, cost: float) -> None:
        await self._budget.spend(self.address, self.player if self._session else "", cost)

    def charge(self, cost: float) -> None:
        """Pay for work that is done already. The next query from this address waits for it."""
        self._budget.charge(self.address, self.player, cost)

    async def pay_for_step(self, cost: float) -> None:
        """Pay for one step of a handler's loop. Every few steps, this lets others go first."""
        self._unpaid += cost
        if self._unpaid >= SLICE_SECONDS:
            cost, self._unpaid = self._unpaid, 0.0
            await self.pay(cost)
            await asyncio.sleep(0)
            self.check_connected()

    def check_connected(self) -> None:
        """Ends work whose answer nobody would get."""
        if not self.wire.open:
            raise Refusal(ErrorCode.UNAVAILABLE, "The connection has closed.")


def say_hello_first() -> Refusal:
    return Refusal(ErrorCode.BAD_MESSAGE, "Say `hello` first.")
