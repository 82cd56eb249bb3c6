"""The connections that this process has at one table, and all that they are told."""

from asyncio import Future
from collections.abc import Callable
from itertools import count
from time import monotonic
from typing import Any, Protocol

from msgspec import Raw

from upcard.runtime.context import Context
from upcard.runtime.failures import error_reply
from upcard.runtime.notifications import Said
from upcard.runtime.throttle import Throttle
from upcard.table.messages import Answer, Command, Identity, Join, Message, Outcome, Request
from upcard.table.state import TableState
from upcard.table.view import Commitments, info_of, view_of, you_of
from upcard_protocol.codec import Codec
from upcard_protocol.codes import CloseCode, Refusal
from upcard_protocol.events import Departed, Event
from upcard_protocol.model import Countdown, LeaveReason, View
from upcard_protocol.replies import ChatLine, Reply, State

SEAT_TAKEN = "Another connection has your place at this table."

_refs = count(1)


class Subscriber(Protocol):
    """None of these ever waits for the client, so a slow one can't hold up a table."""

    who: Identity
    codec: Codec

    @property
    def send(self) -> Callable[[Reply], None]: ...

    @property
    def close(self) -> Callable[[CloseCode, str], None]: ...

    def entered(self, table: str, name: str) -> None:
        """The first state of this table comes next. The player goes by this name there."""

    def exited(self) -> None:
        """No more states of this table will come."""

    def dismissed(self, table: str, reason: LeaveReason | None) -> None:
        """The player is no longer at this table, and did not ask to leave."""


class Refreshable(Protocol):
    def refresh(self) -> None:
        """Load the table, and `tell` of it."""


class Subscribers:
    __slots__ = (
        *("_askers", "_commitments", "_context", "_newcomers", "_table", "_terms"),
        *("_throttle", "_told_version", "connected"),
    )

    def __init__(self, table: str, context: Context) -> None:
        self.connected: dict[int, Subscriber] = {}  # By connection id.
        self._table = table
        self._context = context
        self._askers: dict[int, tuple[Subscriber | None, Future[Outcome] | None, float]] = {}
        self._newcomers: tuple[int, ...] = ()  # Those whose next state must have `info`.
        self._commitments = Commitments()
        self._told_version: int | None = None
        self._terms: object = None
        self._throttle: Throttle | None = None

    def expect(self, sender: Subscriber | None, done: Future[Outcome] | None = None) -> int:
        """The `ref` for a request. Its answer goes to `done`, or else to the sender's client."""
        ref = next(_refs)
        self._askers[ref] = (sender, done, monotonic())
        return ref

    def remove(self, subscriber: Subscriber) -> None:
        if self.connected.pop(subscriber.who.connection_id, None):
            subscriber.exited()

    def retell(self) -> None:
        """Have the next `tell` send the state even if its version is the same."""
        self._told_version = None

    def tell(
        self,
        state: TableState,
        answers: list[tuple[Request, Answer]],
        events: list[Event],
        countdown: Countdown | None,
        now: float,
        actor: Refreshable,
    ) -> None:
        """Call only with a state that is in the store."""
        for request, answer in answers:
            if type(request) is Join or answer == "gone":
                self._seat(state, request, answer)
        terms = (state.rules, state.limits, state.status)
        if terms != self._terms:
            self._terms, self._newcomers = terms, tuple(self.connected)

        view = view_of(state, countdown, self._commitments)
        if state.version != self._told_version:
            if not events and self._holds_back(state, actor):
                for asker in self._awaiting_acknowledgement(answers):
                    self._show(asker, state, view, events, now)
            elif len(self.connected) == 1:
                self._told_version = state.version
                [only] = self.connected.values()
                self._show(only, state, view, events, now)
            else:
                self._told_version = state.version
                self._broadcast(state, view, events, now)

        for request, answer in answers:
            if not isinstance(answer, str):
                self.refuse(request, answer)
                continue
            sender, done, asked_at = self._askers.pop(request.ref)
            if answer == "done" and type(request) is Command:  # The new state acknowledged it.
                self._context.metrics.action_latency.observe(monotonic() - asked_at)
            elif answer == "repeated" and sender and sender.who.connection_id in self.connected:
                self._show(sender, state, view, [], now)
            elif answer == "displaced" and sender:
                self._displace(sender)
            if done is not None and not done.done():
                done.set_result(answer)

    def refuse(self, message: Message, refusal: Refusal) -> None:
        if not isinstance(message, Request) or message.ref not in self._askers:
            return
        sender, done, _ = self._askers.pop(message.ref)
        if done is None and sender and isinstance(message, Command):
            sender.send(error_reply(refusal, message.command))
        elif done is not None and not done.done():
            done.set_exception(Refusal(refusal.code, refusal.message))

    def relay(self, said: Said) -> None:
        line = ChatLine(self._table, said.player, said.name, said.text)
        for subscriber in list(self.connected.values()):
            subscriber.send(line)

    def dismiss_all(self) -> None:
        for subscriber in list(self.connected.values()):
            self.remove(subscriber)
            subscriber.dismissed(self._table, "closed")

    def _holds_back(self, state: TableState, actor: Refreshable) -> bool:
        if not (state.shared and self._context.settings.rate_limits):
            return False
        self._throttle = self._throttle or Throttle(self._context.loop)
        return self._throttle.holds_back(actor.refresh)

    def _awaiting_acknowledgement(self, answers: list[tuple[Request, Answer]]) -> list[Subscriber]:
        senders = (self._askers[request.ref][0] for request, answer in answers if answer == "done")
        return [
            it for it in dict.fromkeys(senders) if it and it.who.connection_id in self.connected
        ]

    def _seat(self, state: TableState, request: Request, answer: Answer) -> None:
        sender = self._askers[request.ref][0]
        if sender and answer == "gone":
            self.remove(sender)  # Its connection is waiting to send `left` itself.
        elif sender and answer == "done" and isinstance(request, Join):
            self.connected[sender.who.connection_id] = sender
            self._newcomers += (sender.who.connection_id,)
            self._context.metrics.resumes += request.resume
            member = state.members.get(sender.who.player)
            name = member.presence.name if member and member.presence else sender.who.name
            sender.entered(self._table, name)

    def _broadcast(self, state: TableState, view: View, events: list[Event], now: float) -> None:
        """What all have in common is encoded once for each encoding."""
        subscribers = list(self.connected.values())
        encoded: dict[str, tuple[Raw, Raw]] = {}
        for subscriber in subscribers:
            codec = subscriber.codec
            if (parts := encoded.get(codec.subprotocol)) is None:
                parts = Raw(codec.encode(events)), Raw(codec.encode(view))
                encoded[codec.subprotocol] = parts
            self._show(subscriber, state, view, events, now, parts)

    def _show(
        self,
        subscriber: Subscriber,
        state: TableState,
        view: View,
        events: list[Event],
        now: float,
        encoded: tuple[Any, Any] | None = None,
    ) -> None:
        who, settings = subscriber.who, self._context.settings
        member = state.members.get(who.player)
        if member is not None and member.connection.id != who.connection_id:
            self._displace(subscriber)
            return
        if member is None or (member.leaving and member.transfer is None):
            self.remove(subscriber)
            reason = member.leaving if member else _why_gone(who.player, events)
            subscriber.dismissed(self._table, reason)
            return
        info = None
        if self._newcomers and who.connection_id in self._newcomers:
            self._newcomers = tuple(it for it in self._newcomers if it != who.connection_id)
            info = info_of(state, settings)
        elif member.transfer is not None and member.leaving in (None, "asked"):
            return  # The state that closes their transfer acknowledges it.
        you = you_of(state, who.player, member, settings, now)
        events, view = encoded or (events, view)
        subscriber.send(State(state.id, state.version, events, view, you, info))

    def _displace(self, subscriber: Subscriber) -> None:
        self.remove(subscriber)
        subscriber.close(CloseCode.SEAT_TAKEN, SEAT_TAKEN)


def _why_gone(player: str, events: list[Event]) -> LeaveReason | None:
    reasons = (it.reason for it in events if type(it) is Departed and it.player == player)
    return next(reasons, None)
