"""A connection's queries, which are answered beside its commands and never ahead of them."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine

from upcard.api.handlers.caller import Caller
from upcard.api.handlers.registry import Handler, Later
from upcard.runtime.background import Background
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.replies import AnyAnswer
from upcard_protocol.requests import AnyQuery

MOST_UNANSWERED = 32


class Answering:
    """It starts each query once the one before has its answer, or has returned a `Later`.

    It calls `done` when no query is left, so that an idle connection can drop it.
    """

    def __init__(
        self,
        background: Background,
        reply: Callable[[AnyAnswer], None],
        refuse: Callable[[AnyQuery, Exception], None],
        done: Callable[[], None],
    ) -> None:
        self._background = background
        self._reply, self._refuse, self._done = reply, refuse, done
        self._turn = asyncio.Lock()
        self._unanswered = 0

    def start(self, handler: Handler, caller: Caller, query: AnyQuery) -> None:
        if self._unanswered >= MOST_UNANSWERED:
            raise Refusal(ErrorCode.RATE_LIMITED, "Too much was asked at once. Try again shortly.")
        self._unanswered += 1
        self._background.spawn(self._answer(handler, caller, query))

    async def _answer(self, handler: Handler, caller: Caller, query: AnyQuery) -> None:
        try:
            async with self._turn:
                await caller.pay(handler.cost)
                later = await self._send(handler.answer(caller, query), query)
            if later is not None:
                await self._send(later, query)
        except Exception as error:
            self._refuse(query, error)
        self._unanswered -= 1
        if not self._unanswered:
            self._done()

    async def _send(self, work: Awaitable[AnyAnswer | Later], query: AnyQuery) -> Later | None:
        answer = await work
        if isinstance(answer, Coroutine):
            return answer
        answer.id = query.id
        self._reply(answer)
        return None
