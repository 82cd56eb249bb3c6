"""The ordinary client, with every frame shown to the books and every error counted."""

from collections.abc import Callable

from upcard_loadtest.books.ledger import Books
from upcard_loadtest.books.violation import Violation
from upcard_loadtest.results import Results
from upcard_protocol.client import Client
from upcard_protocol.codec import MSGPACK, UNREADABLE
from upcard_protocol.codes import CloseCode, ErrorCode
from upcard_protocol.replies import AccountInfo, Error, Left, Reply, State, Welcome
from upcard_protocol.requests import Command
from upcard_protocol.session import Frame


class CheckedClient(Client):
    """`failed` hears of the first disagreement, after which the books are closed."""

    books: Books  # From the first `welcome`.

    def __init__(
        self, url: str, results: Results, failed: Callable[[Exception], None], keep_rounds: bool
    ) -> None:
        super().__init__(url)
        self.results = results
        self._last_command = (0, b"")
        self._failed = failed
        self._keep_rounds = keep_rounds
        self._stop_watching = self.on_frame(self._watch_frame)

    def repeat(self) -> None:
        """Send an acknowledged command again, as a client that had missed the reply would."""
        seq, frame = self._last_command
        if self._link and self.status == "online" and self.state and seq == self.books.seq:
            self._link.send(frame)

    def _lost(self, code: int, reason: str) -> None:
        self.results.closed(code)
        if code == CloseCode.TRY_LATER and "`" in reason:
            self.results.limited(reason)
        super()._lost(code, reason)

    def _watch_frame(self, frame: Frame) -> None:
        try:
            if not frame.sent:
                self._watch_reply(MSGPACK.decode_reply(frame.data))
            elif isinstance(command := MSGPACK.decode_request(frame.data), Command):
                self._last_command = (command.seq, frame.data)
                self.books.sent(command)
        except UNREADABLE:
            pass  # A type that this tool doesn't know, or a request that the server will refuse.
        except Violation as failure:
            self._stop_watching()
            self._failed(failure)

    def _watch_reply(self, reply: Reply) -> None:
        match reply:
            case State():
                rounds = self.books.rounds
                self.books.saw_state(reply)
                self.results.rounds += self.books.rounds - rounds
            case Welcome() if self.welcome is None:
                self.books = Books(reply, self._keep_rounds)
            case Welcome() | AccountInfo():
                self.books.saw_account(reply)
            case Left():
                self.books.saw_left(reply)
            case Error():
                self.results.error(reply.code)
                if reply.code == ErrorCode.RATE_LIMITED:
                    self.results.limited(reply.message)
                if self.welcome is not None:
                    self.books.saw_error(reply)
