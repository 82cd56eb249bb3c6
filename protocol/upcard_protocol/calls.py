"""A request that waits for its reply."""

import asyncio
from dataclasses import dataclass
from typing import Any

from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.fairness import Witness
from upcard_protocol.model import TableInfo
from upcard_protocol.replies import State
from upcard_protocol.requests import Command, Join, Leave, LogIn, Open, QuickSeat, Register, Request


@dataclass(slots=True, eq=False)
class Call:
    request: Request
    result: asyncio.Future[Any] | None = None  # None where the client itself is asking.
    table: str | None = None  # Where the client was when the call was made.
    frame: bytes | None = None  # Fixed at the first send, so that each resend is identical.
    witness: Witness | None = None
    pauses: int = 0
    timer: asyncio.TimerHandle | None = None

    @property
    def type(self) -> object:
        return self.request.__struct_config__.tag

    @property
    def is_command(self) -> bool:
        return isinstance(self.request, Command)

    def is_answered_by(self, state: State, known: TableInfo | None) -> bool:
        """`known` is the `info` of the table that the client is at."""
        request = self.request
        if self.frame is None:
            return False
        if isinstance(request, Command):
            reached = state.table == self.table and state.you.seq >= request.seq
            return reached and not isinstance(request, Leave)
        if state.info is None:
            return False
        if isinstance(request, Join):
            return state.table == request.table
        if not isinstance(request, Open | QuickSeat):
            return False
        # The table being left also sends `info`, if its terms change.
        return state.table != self.table or state.info == known

    def outlasts(self, code: str) -> bool:
        """Whether to send it again after this error. A limit on logins can last an hour."""
        if code == ErrorCode.RATE_LIMITED:
            return not isinstance(self.request, LogIn | Register)
        return code == ErrorCode.UNAVAILABLE

    def cancel_resend(self) -> None:
        if self.timer is not None:
            self.timer.cancel()

    def finish(self, outcome: object) -> None:
        self.cancel_resend()
        if self.result is None or self.result.done():
            return
        if isinstance(outcome, Refusal):
            self.result.set_exception(Refusal(outcome.code, outcome.message))
        else:
            self.result.set_result(outcome)
