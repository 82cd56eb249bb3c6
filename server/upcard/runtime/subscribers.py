"""The viewers of one table in this process, and all that they are told."""

from asyncio import Future
from time import monotonic
from typing import Any

from upcard.runtime.failures import error_reply
from upcard.runtime.metrics import Metrics
from upcard.runtime.viewer import Viewer
from upcard.table.batch import Turn
from upcard.table.messages import Arrive, Letter, Order, Tend
from upcard.table.seating import Arrival
from upcard.table.state import TableState
from upcard.table.view import Commitments, info_of, view_of, you_of
from upcard_protocol.codes import CloseCode, Refusal
from upcard_protocol.events import Event
from upcard_protocol.model import Countdown, View
from upcard_protocol.replies import Reply, State

SEAT_TAKEN = "Another connection has your place at this table."


class Audience:
    __slots__ = ("_commitments", "_metrics", "_terms", "_told_version", "viewers")

    def __init__(self, metrics: Metrics) -> None:
        self.viewers: tuple[Viewer, ...] = ()  # Replaced, never changed, so loops are safe.
        self._metrics = metrics
        self._commitments = Commitments()
        self._told_version: int | None = None
        self._terms: object = None

    def __contains__(self, place: object) -> bool:
        return any(viewer.who.place == place for viewer in self.viewers)

    def remove(self, viewer: Viewer) -> None:
        self.viewers = tuple(other for other in self.viewers if other is not viewer)

    def retell(self) -> None:
        """Have the next `tell` send the state even if its version is the same."""
        self._told_version = None

    def tell(
        self, state: TableState, turn: Turn, events: list[Event], countdown: Countdown | None
    ) -> None:
        """Call only with a state that is in the store."""
        for letter, answer in turn.answers:
            self._seat(letter, answer)
        terms = (state.rules, state.min_stake, state.max_stake)
        if terms != self._terms:
            self._terms = terms
            for viewer in self.viewers:
                viewer.knows_terms = False

        view = view_of(state, countdown, self._commitments)
        if state.version != self._told_version:
            self._told_version = state.version
            for viewer in self.viewers:
                self._show(viewer, state, view, events)

        for letter, answer in turn.answers:
            if isinstance(answer, Refusal):
                refuse(letter, answer)
            elif isinstance(letter, Order | Arrive | Tend):
                if isinstance(letter, Order) and answer != "gone":
                    self._show(letter.viewer, state, view, [])
                _resolve(letter.done, answer)
        now = monotonic()
        for received in turn.applied:
            self._metrics.action_latency.observe(now - received)

    def broadcast(self, reply: Reply) -> None:
        for viewer in self.viewers:
            viewer.link.send(reply)

    def dismiss_all(self) -> None:
        viewers, self.viewers = self.viewers, ()
        for viewer in viewers:
            viewer.link.dismissed(viewer)

    def disconnect_all(self) -> None:
        """So that no connection sees a version go down."""
        viewers, self.viewers = self.viewers, ()
        for viewer in viewers:
            viewer.link.close(CloseCode.RESTARTING, "The table must be joined again.")

    def _seat(self, letter: Letter, answer: Refusal | Arrival | None) -> None:
        if isinstance(letter, Arrive) and answer == "joined":
            viewer = letter.viewer
            self.remove(viewer)
            self.viewers += (viewer,)
            viewer.knows_terms = False
            viewer.link.joined(viewer)
            self._metrics.resumes += letter.resume
        elif isinstance(letter, Order | Arrive) and answer == "gone":
            self.remove(letter.viewer)  # Its connection is waiting to send `left` itself.

    def _show(self, viewer: Viewer, state: TableState, view: View, events: list[Event]) -> None:
        who = viewer.who
        member = state.members.get(who.player)
        if member is not None and member.place != who.place:
            self.remove(viewer)
            if viewer.current:
                viewer.link.close(CloseCode.SEAT_TAKEN, SEAT_TAKEN)
        elif member is None or (member.leaving and member.transfer is None):
            self.remove(viewer)
            viewer.link.dismissed(viewer)
        elif viewer.current and (member.transfer is None or not viewer.knows_terms):
            you = you_of(state, who.player, member)
            info = None if viewer.knows_terms else info_of(state)
            viewer.knows_terms = True
            viewer.link.send(State(state.id, state.version, events, view, you, info))


def refuse(letter: Letter, refusal: Refusal) -> None:
    if isinstance(letter, Order) and letter.done is None:
        letter.viewer.link.send(error_reply(refusal, letter.command))
    elif isinstance(letter, Order | Arrive | Tend) and letter.done and not letter.done.done():
        letter.done.set_exception(Refusal(refusal.code, refusal.message))


def _resolve(done: Future[Any] | None, answer: object) -> None:
    if done is not None and not done.done():
        done.set_result(answer)
