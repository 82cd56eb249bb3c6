"""What one player should own, worked out from the commands that the server acknowledged.

The books see every frame, sent or received. A command counts from the first state whose `you.seq`
has reached it, and from then on every state must agree.
"""

from upcard_loadtest.books.cards import check_cards_stay
from upcard_loadtest.books.violation import Violation, expect
from upcard_loadtest.books.wager import Wager
from upcard_protocol.codes import ErrorCode
from upcard_protocol.history import LoggedRound
from upcard_protocol.model import Prompt, Record, Rules
from upcard_protocol.replies import AccountInfo, Error, Left, State, Welcome
from upcard_protocol.requests import Bet, BuyIn, Command, EvenMoney, Insurance, Leave, Play

Entry = tuple[str, int, str, int, int]
"""A round: its table, number and commitment, and what the player staked and got back."""


class SeatFreed(Exception):
    """The server sent the player away, so their last command's fate can't be known."""


class Books:
    def __init__(self, welcome: Welcome, keep_rounds: bool = False) -> None:
        expect("account", "a new guest's account", welcome.account, welcome.issued)
        self.account = welcome.issued
        self.state: State | None = None
        self.wager: Wager | None = None
        self.seq = 0
        self.rounds = 0
        self.entries: list[Entry] | None = [] if keep_rounds else None
        self._issued = welcome.issued
        self._rules = Rules()
        self._balance = 0  # As it was before the open wager.
        self._pending: tuple[Command, State] | None = None

    @property
    def missed_the_end(self) -> bool:
        """Whether the open wager's round ended unseen, so that only the log can settle it."""
        wager = self.wager
        return wager is not None and (self.state is None or self.state.view.round > wager.round)

    def sent(self, command: Command) -> None:
        if self._pending is None and self.state is not None and command.seq > self.seq:
            self._pending = (command, self.state)

    def saw_error(self, error: Error) -> None:
        if error.seq is None or error.code in (ErrorCode.UNAVAILABLE, ErrorCode.RATE_LIMITED):
            return
        if self.state is not None and error.seq <= self.seq:
            raise Violation("command", f"seq {error.seq} was applied, and then got {error.code}")
        if self._pending is not None and self._pending[0].seq == error.seq:
            self._pending = None

    def saw_state(self, state: State) -> None:
        earlier, self.state = self.state, state
        if state.info is not None and self.wager is None:
            self._rules = state.info.terms.rules
        if earlier is None:
            self.seq = state.you.seq
        else:
            _check_order(earlier, state)
        if self._pending is not None and state.you.seq >= self._pending[0].seq:
            self._apply(*self._pending, state)
        expect("seq", "the last seq", state.you.seq, self.seq)

        wager, view = self.wager, state.view
        if wager is not None and view.last is not None and view.last.round == wager.round:
            self._settle(wager, view.last)
        elif wager is not None and view.round == wager.round and view.hands:
            wager.check_hands(view.hands)
        self._check_balance()

    def saw_left(self, left: Left) -> None:
        """With a hand in the round, the balance follows later."""
        if self.state is None:
            return
        if self._pending is None or not isinstance(self._pending[0], Leave):
            raise SeatFreed
        self.state = self._pending = None
        if self.wager is None:
            self._cash_out()
            expect("account", "the account", left.account, self.account)

    def saw_logged(self, logged: LoggedRound | None) -> None:
        """The newest round in the player's log, which must be the one whose end was missed."""
        wager = self.wager
        assert wager is not None, "nothing to settle"
        if logged is None or (logged.table, logged.round) != (wager.table, wager.round):
            raise Violation("log", f"round {wager.round} at {wager.table} was never logged")
        self._settle(wager, logged)
        if self.state is None:
            self._cash_out()
        self._check_balance()

    def saw_account(self, info: AccountInfo | Welcome) -> None:
        """Only a quiet account can be checked: a transfer may or may not have reached it."""
        if self._pending is not None or self.missed_the_end:
            return
        if info.issued != self._issued and self.account + self._balance < self._issued // 100:
            self.account += info.issued - self._issued  # A refill, for a player who is broke.
            self._issued = info.issued
        theirs, ours = (info.account, info.issued), (self.account, self._issued)
        expect("account", "the account and the credits issued", theirs, ours)

    def check_log(self, log: list[LoggedRound]) -> None:
        """The whole log holds every round that the books do, once, and no other."""
        assert self.entries is not None, "these books keep no rounds"
        logged = [(it.table, it.round, it.commitment, it.staked, it.returned) for it in log]
        if odd := set(logged) ^ set(self.entries):
            where = "log" if min(odd) in logged else "books"
            raise Violation("log", f"{len(odd)} rounds differ; only the {where} have {min(odd)}")
        expect("log", "the number of rounds", len(logged), len(self.entries))
        for it in log:
            after = it.balance_before + it.bought_in - it.staked + it.returned
            expect("log", f"the balance after round {it.round}", it.balance_after, after)

    def _apply(self, command: Command, sent_in: State, state: State) -> None:
        self._pending = None
        if isinstance(command, Leave):
            raise Violation("seq", "a state acknowledged `leave`")
        if state.version <= sent_in.version:
            raise Violation("version", f"a command was applied and left it at {state.version}")
        self.seq = command.seq
        if isinstance(command, Bet):
            commitment = sent_in.view.commitment
            self.wager = Wager(state.table, commitment, command, self._rules)
        elif isinstance(command, Play | Insurance | EvenMoney):
            prompt = sent_in.you.prompt
            if self.wager is None or prompt is None or prompt.id != command.prompt:
                raise Violation("command", f"prompt {command.prompt} was answered while not open")
            self.wager.answer(prompt, command.choice, _hand_in_box(sent_in, prompt))
        elif isinstance(command, BuyIn):
            self.account -= command.amount
            self._balance += command.amount

    def _settle(self, wager: Wager, record: Record) -> None:
        wager.settle(record)
        self._balance += wager.returned - wager.staked
        self.wager = None
        self.rounds += 1
        if self.entries is not None:
            entry = (wager.table, wager.round, record.commitment, wager.staked, wager.returned)
            self.entries.append(entry)

    def _cash_out(self) -> None:
        self.account += self._balance
        self._balance = 0

    def _check_balance(self) -> None:
        if self.state is not None and not self.missed_the_end:
            in_play = self.wager.staked - self.wager.returned if self.wager else 0
            expect("balance", "the balance", self.state.you.balance, self._balance - in_play)


def _check_order(earlier: State, later: State) -> None:
    old, new = earlier.view, later.view
    if later.table != earlier.table or later.version < earlier.version or new.round < old.round:
        was, now = ((it.table, it.version, it.view.round) for it in (earlier, later))
        raise Violation("version", f"table, version and round went from {was} to {now}")
    if new.round == old.round:
        expect("commitment", "the round's commitment", new.commitment, old.commitment)
        check_cards_stay(old, new)
    elif new.last is not None and new.last.round == old.round:
        check_cards_stay(old, new.last)


def _hand_in_box(state: State, prompt: Prompt) -> int:
    return sum([hand.box == prompt.boxes[0] for hand in state.view.hands[: state.view.active or 0]])
