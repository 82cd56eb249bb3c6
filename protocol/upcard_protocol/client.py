"""The asyncio client. docs/clients.md is its manual.

Each call outlasts lost connections and store outages. It returns once the server has stored its
effect, or raises `Refusal`.
"""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Literal, Self

from upcard_protocol import replies, requests
from upcard_protocol.calls import Call
from upcard_protocol.chart import Chart
from upcard_protocol.codes import Refusal
from upcard_protocol.fairness import Witness
from upcard_protocol.model import Choice, Prompt, Stake
from upcard_protocol.replies import State
from upcard_protocol.session import CLOSED, NOT_AT_TABLE, TOO_BIG, Session

UNNUMBERED = 0  # A command gets its `seq` when it reaches the head of the line.
ANSWERS: dict[str, Any] = {
    "even_money": requests.EvenMoney,
    "insurance": requests.Insurance,
    "play": requests.Play,
}


class Client(Session):
    async def __aenter__(self) -> Self:
        await self.connect()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    # The connection.

    async def connect(self, seconds: float | None = 30) -> replies.Welcome:
        """Say hello and resume any table. Only this first connection has a time limit."""
        self._start()
        try:
            async with asyncio.timeout(seconds):
                await self._wait_for(lambda: self.status == "online")
        except TimeoutError:
            await self.close()
            raise Refusal("offline", f"Could not reach {self.url}: {self._last_loss}") from None
        except asyncio.CancelledError:
            self._end("closed", CLOSED)
            raise
        assert self.welcome is not None
        return self.welcome

    async def close(self) -> None:
        """Disconnect. The balance and any hand stay at the table."""
        link = self._link
        self._end("closed", CLOSED)
        if link is not None:
            await link.stopped()

    def drop(self) -> None:
        """Cut the connection as a network fault would. The client then reconnects."""
        if self._link is not None:
            self._link.drop()

    def reclaim(self) -> Awaitable[State]:
        """Take the seat back, after the status `seat_taken`."""
        if self._taken_table is None:
            raise Refusal(*NOT_AT_TABLE.args)
        self._start()
        return self.join(self._taken_table)

    async def until(self, condition: Callable[[State], object]) -> State:
        """The current state or the next one that meets a condition, at the current table."""
        table = self.table

        def met() -> State | None:
            if table is None or self.table != table:
                raise Refusal(*NOT_AT_TABLE.args)
            return self.state if self.state is not None and condition(self.state) else None

        state: State = await self._wait_for(met)
        return state

    async def _wait_for(self, look: Callable[[], object]) -> Any:
        """The first true value of `look`, which is tried after each change."""
        found = asyncio.get_running_loop().create_future()

        def check(_: None) -> None:
            if found.done():
                return
            try:
                self._require_link()
                if value := look():
                    found.set_result(value)
            except Exception as error:
                found.set_exception(error)

        remove = self._changed(check)
        try:
            check(None)
            return await found
        finally:
            remove()

    # Entering a table.

    def open(
        self, rules: str, *, shared: bool = False, listed: bool = True, key: str | None = None
    ) -> Awaitable[State]:
        return self._enqueue(requests.Open(rules, shared, key or secrets.token_hex(12), listed))

    def join(self, table: str) -> Awaitable[State]:
        return self._enqueue(requests.Join(table))

    def quick_seat(self, rules: str) -> Awaitable[State]:
        return self._enqueue(requests.QuickSeat(rules))

    # Commands.

    def buy_in(self, amount: int) -> Awaitable[State]:
        return self._enqueue(requests.BuyIn(UNNUMBERED, amount))

    def sit(self, box: int) -> Awaitable[State]:
        return self._enqueue(requests.Sit(UNNUMBERED, box))

    def unsit(self, box: int) -> Awaitable[State]:
        return self._enqueue(requests.Unsit(UNNUMBERED, box))

    def bet(self, stakes: Sequence[Stake], round: int | None = None) -> Awaitable[State]:
        """`round` is the one that the caller saw; by default, that of the newest state."""
        self._require_link()
        if self.state is None:
            raise Refusal(*NOT_AT_TABLE.args)
        view, seed = self.state.view, secrets.token_hex(16)
        bet = requests.Bet(UNNUMBERED, view.round if round is None else round, list(stakes), seed)
        return self._enqueue(bet, Witness(self.state.table, bet.round, view.commitment, seed))

    def answer(self, prompt: Prompt, choice: Choice) -> Awaitable[State]:
        """A second answer to one prompt is refused as `stale`."""
        return self._enqueue(ANSWERS[prompt.kind](UNNUMBERED, prompt.id, choice))

    def reset_statistics(self) -> Awaitable[State]:
        return self._enqueue(requests.ResetStatistics(UNNUMBERED))

    def leave(self) -> Awaitable[replies.Left]:
        return self._enqueue(requests.Leave(UNNUMBERED))

    def chat(self, text: str) -> None:
        """Sent at most once. The line comes back to `on_chat`, or its refusal to `on_error`."""
        if self.status != "online":
            raise Refusal("offline", "Chat needs a connection.")
        call = Call(requests.Chat(text))
        if not self._seal(call):
            raise Refusal(*TOO_BIG.args)
        self._send(call)

    # Queries.

    def account(self) -> Awaitable[replies.AccountInfo]:
        return self._ask(requests.GetAccount())

    def rename(self, name: str) -> Awaitable[replies.AccountInfo]:
        return self._ask(requests.Rename(name))

    def register(self, login: str, password: str) -> Awaitable[replies.AccountInfo]:
        return self._ask(requests.Register(login, password))

    async def log_in(self, login: str, password: str) -> replies.Welcome:
        """Become that player, on a new connection and at no table."""
        logged_in = await self._ask(requests.LogIn(login, password))
        self._forget_table()
        self._end("connecting", CLOSED)
        self.token = logged_in.token
        return await self.connect(None)

    async def log_out(self) -> None:
        """Revoke the token. The status becomes `bad_token`, and `connect` makes a new guest."""
        await self._ask(requests.LogOut())

    def lobby(self, cursor: str | None = None, limit: int = 20) -> Awaitable[replies.Lobby]:
        return self._ask(requests.GetLobby(cursor, limit))

    def strategy(self, rules: str) -> Awaitable[replies.Strategy]:
        return self._ask(requests.GetStrategy(rules))

    def save_strategy(
        self, rules: str, *, chart: Chart | None = None, csv: str | None = None
    ) -> Awaitable[replies.Strategy]:
        """With neither `chart` nor `csv`, this goes back to basic strategy."""
        return self._ask(requests.SaveStrategy(rules, chart, csv))

    def hint(self, prompt: Prompt) -> Awaitable[replies.Hint]:
        return self._ask(requests.GetHint(prompt.id))

    def statistics(self) -> Awaitable[replies.Statistics]:
        return self._ask(requests.GetStatistics())

    def logs(self, cursor: str | None = None, limit: int = 20) -> Awaitable[replies.Logs]:
        return self._ask(requests.GetLogs(cursor, limit))

    async def export(self, format: Literal["csv", "jsonl"]) -> str:
        """The player's whole log, as the text of a file."""
        pages = [await self._ask(requests.GetExport(format))]
        while pages[-1].cursor is not None:
            pages.append(await self._ask(requests.GetExport(format, pages[-1].cursor)))
        return "".join(page.text for page in pages)
