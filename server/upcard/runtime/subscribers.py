"""The connections that this process has at one table, and all that they are told."""

from asyncio import Future
from collections.abc import Callable, Collection
from time import monotonic
from typing import Protocol, cast

from msgspec import Raw
from msgspec.structs import replace

from upcard.runtime.context import Context
from upcard.runtime.failures import error_reply
from upcard.runtime.notifications import Said
from upcard.runtime.throttle import Throttle
from upcard.table.member import Leaving
from upcard.table.messages import Answer, Command, Identity, Join, Message, Outcome, Request
from upcard.table.modes.betting import own_countdown
from upcard.table.state import TableState
from upcard.table.view import Commitments, info_of, view_of, you_of
from upcard_protocol.codec import Codec
from upcard_protocol.codes import CloseCode, Refusal
from upcard_protocol.events import Departed, Event
from upcard_protocol.model import Countdown, LeaveReason, View, You
from upcard_protocol.replies import ChatLine, Reply, State

SEAT_TAKEN = "Another connection has your place at this table."
# Stands for `you` in a state that is encoded for everyone. Only a null `info` comes after it.
_GAP = b"\xc1"


class Subscriber(Protocol):
    """None of these ever waits for the client, so a slow one can't hold up a table."""

    who: Identity
    codec: Codec

    @property
    def send(self) -> Callable[[Reply], None]: ...

    @property
    def write(self) -> Callable[[bytes, bool], None]: ...

    @property
    def close(self) -> Callable[[CloseCode, str], None]: ...

    def entered(self, table: str, name: str) -> None:
        """The first state of this table comes next. The player goes by this name there."""

    def exited(self) -> None:
        """No more states of this table will come."""

    def dismissed(self, table: str, reason: LeaveReason | None) -> None:
        """The player is no longer at this table, and did not ask to leave."""


Asker = tuple[Subscriber | None, Future[Outcome] | None, float]
"""A request's sender, a future that takes the answer in place of their client, and when it came."""


class Wakeable(Protocol):
    def wake(self) -> None:
        """Call `tell` again."""


class Subscribers:
    __slots__ = (
        *("_commitments", "_context", "_newcomers", "_table", "_terms", "_throttle"),
        *("_told_version", "connected"),
    )

    def __init__(self, table: str, context: Context) -> None:
        self.connected: dict[int, Subscriber] = {}  # By connection id.
        self._table = table
        self._context = context
        self._newcomers: set[int] | None = None  # Connections that are yet to be sent `info`.
        self._commitments = Commitments()
        self._told_version: int | None = None
        self._terms: object = None
        self._throttle: Throttle | None = None

    def remove(self, subscriber: Subscriber) -> None:
        if self.connected.pop(subscriber.who.connection_id, None):
            subscriber.exited()

    def retell(self) -> None:
        """Have the next `tell` send the state even if its version is the same."""
        self._told_version = None

    def prepare(self, table: TableState, request: Request, events: list[Event]) -> bytes | None:
        """The state that acknowledges a private table's move, or None if more must be said.

        It is encoded before the commit, since the table has left the processor's caches by the
        time that the store answers.
        """
        if self._newcomers or table.status != "open":
            return None
        if self._terms != (table.rules, table.limits, table.status, table.chosen, table.rewound_to):
            return None
        sender: Subscriber = request.asker[0]
        player, view = sender.who.player, view_of(table, None, self._commitments)
        you = you_of(table, player, table.members[player], self._context.settings, 0)
        return sender.codec.encode_large(State(table.id, table.version, events, view, you))

    def send_prepared(self, request: Request, frame: bytes, version: int) -> None:
        (sender, _, asked_at), request.asker, self._told_version = request.asker, None, version
        if sender.who.connection_id in self.connected:
            sender.write(frame, sender.codec.text)
        self._context.metrics.action_latency.observe(monotonic() - asked_at)

    def tell(
        self,
        table: TableState,
        answers: list[tuple[Request, Answer]],
        events: list[Event],
        countdown: Countdown | None,
        now: float,
        actor: Wakeable,
    ) -> None:
        """Call only with a state that is in the store."""
        for request, answer in answers:
            if type(request) is Join or answer == "gone":
                self._seat(table, request, answer)
        terms = (table.rules, table.limits, table.status, table.chosen, table.rewound_to)
        if terms != self._terms:
            self._terms, self._newcomers = terms, set(self.connected)

        view = view_of(table, countdown, self._commitments)
        if table.version == self._told_version:
            audience: Collection[Subscriber] = ()
        elif events or not self._holds_back(table, actor):
            self._told_version, audience = table.version, [*self.connected.values()]
        else:
            audience = self._askers(answers)
        if len(audience) > 1:
            self._broadcast(audience, table, view, events, now)
        else:
            for subscriber in audience:
                self._show(subscriber, table, view, events, now)

        for request, answer in answers:
            if not isinstance(answer, str):
                self.refuse(request, answer)
                continue
            (sender, done, asked_at), request.asker = request.asker, None
            if answer == "done" and type(request) is Command:  # The new state acknowledged it.
                self._context.metrics.action_latency.observe(monotonic() - asked_at)
            elif answer == "displaced" and sender:
                self._displace(sender)
            elif sender and (answer == "repeated" or (answer == "done" and sender not in audience)):
                self._show_if_connected(sender, table, view, now)
            if done is not None and not done.done():
                done.set_result(answer)

    def refuse(self, message: Message, refusal: Refusal) -> None:
        if not isinstance(message, Request) or message.asker is None:
            return
        (sender, done, _), message.asker = message.asker, None
        if done is None and sender and isinstance(message, Command):
            sender.send(error_reply(refusal, message.command))
        elif done is not None and not done.done():
            done.set_exception(refusal.copy())

    def relay(self, said: Said) -> None:
        line = ChatLine(self._table, said.player, said.name, said.text)
        for subscriber in list(self.connected.values()):
            subscriber.send(line)

    def dismiss_all(self) -> None:
        for subscriber in list(self.connected.values()):
            self.remove(subscriber)
            subscriber.dismissed(self._table, "closed")

    def _holds_back(self, table: TableState, actor: Wakeable) -> bool:
        if not (table.shared and self._context.settings.rate_limits):
            return False
        self._throttle = self._throttle or Throttle(self._context.loop)
        return self._throttle.holds_back(actor.wake)

    def _askers(self, answers: list[tuple[Request, Answer]]) -> list[Subscriber]:
        """Those who need this state as their acknowledgement, and so can't be held back."""
        senders = {request.asker[0]: None for request, answer in answers if answer == "done"}
        return [it for it in senders if it and it.who.connection_id in self.connected]

    def _seat(self, table: TableState, request: Request, answer: Answer) -> None:
        sender = request.asker[0]
        if sender and answer == "gone":
            self.remove(sender)  # Its connection is waiting to send `left` itself.
        elif sender and answer == "done" and isinstance(request, Join):
            self.connected[sender.who.connection_id] = sender
            self._newcomers = self._newcomers or set()
            self._newcomers.add(sender.who.connection_id)
            self._context.metrics.resumes += request.resume
            member = table.member(sender.who.player)
            sender.entered(self._table, (member and member.name) or sender.who.name)

    def _broadcast(
        self,
        audience: Collection[Subscriber],
        table: TableState,
        view: View,
        events: list[Event],
        now: float,
    ) -> None:
        """The state is encoded once for each encoding, and each player's `you` is put into that."""
        state = State(table.id, table.version, events, view, cast(You, Raw(_GAP)))
        encoded: dict[str, list[bytes]] = {}
        for subscriber in audience:
            codec = subscriber.codec
            if (around_you := encoded.get(codec.subprotocol)) is None:
                around_you = encoded[codec.subprotocol] = codec.encode_large(state).rsplit(_GAP, 1)
            self._show(subscriber, table, view, events, now, around_you)

    def _show_if_connected(self, it: Subscriber, table: TableState, view: View, now: float) -> None:
        if it.who.connection_id in self.connected:
            self._show(it, table, view, [], now)

    def _show(
        self,
        subscriber: Subscriber,
        table: TableState,
        view: View,
        events: list[Event],
        now: float,
        around_you: list[bytes] | None = None,
    ) -> None:
        who, settings, info = subscriber.who, self._context.settings, None
        member = table.members.get(who.player) or table.member(who.player)
        if member is not None and member.fence.connection != who.connection_id:
            self._displace(subscriber)
            return
        if member is None or (type(member.seat) is Leaving and member.transfer is None):
            self.remove(subscriber)
            reason = member.leaving if member else _why_gone(who.player, events)
            subscriber.dismissed(self._table, reason)
            return
        if self._newcomers and who.connection_id in self._newcomers:
            self._newcomers.remove(who.connection_id)
            self._newcomers, info = self._newcomers or None, info_of(table, settings)
        elif member.transfer is not None and member.leaving in (None, "asked"):
            return  # The state that closes their transfer acknowledges it.
        you = you_of(table, who.player, member, settings, now)
        if view.countdown and table.deal is None:
            own = own_countdown(table, who.player, member, view.countdown)
            if own is not view.countdown:
                view, around_you = replace(view, countdown=own), None
        if around_you and info is None:
            codec = subscriber.codec
            subscriber.write(codec.encode(you).join(around_you), codec.text)
        else:
            subscriber.send(State(table.id, table.version, events, view, you, info))

    def _displace(self, subscriber: Subscriber) -> None:
        self.remove(subscriber)
        subscriber.close(CloseCode.SEAT_TAKEN, SEAT_TAKEN)


def _why_gone(player: str, events: list[Event]) -> LeaveReason | None:
    reasons = (it.reason for it in events if type(it) is Departed and it.player == player)
    return next(reasons, None)
