"""A table's actor: its core, its timers and its subscribers, joined to the loop in `actor.py`."""

import logging
from collections.abc import Callable

from msgspec import Struct

from upcard.formats import pack
from upcard.history.log_entry import log_appends
from upcard.history.logs import RoundLogs
from upcard.runtime.actor import Actor, Change
from upcard.runtime.context import Context
from upcard.runtime.failures import refusal_for
from upcard.runtime.follow_ups import FollowUps
from upcard.runtime.notifications import Changed, Said, read_notification
from upcard.runtime.subscribers import Subscribers
from upcard.runtime.timers import Timers
from upcard.store.interface import Append, CommitNotification, Unavailable
from upcard.table import core
from upcard.table.batch import Batch, Memo
from upcard.table.deal import FinishedRound
from upcard.table.messages import (
    AwaitTransfers,
    Close,
    Command,
    Disconnect,
    Loaded,
    Message,
    Remove,
    Request,
    Retire,
    Sweep,
    TransferAnswered,
    Void,
    Vouch,
)
from upcard.table.rounds import Malfunction
from upcard.table.seating import host, idleness
from upcard.table.seating.seats import no_such_table
from upcard.table.snapshot import TABLES
from upcard.table.state import TableState
from upcard_protocol.events import Event
from upcard_protocol.model import Countdown

# A full store takes no play, but must let the sweep empty a table to delete it.
CLEARING_OUT = frozenset((Loaded, Remove, Close, Retire, AwaitTransfers, TransferAnswered))

Spectator = Callable[[TableState, list[Event], Countdown | None], None]
"""Is shown each stored state, with no place at the table."""

log = logging.getLogger(__name__)


class PreparedMove(Struct, gc=False):
    """All that is kept of a private table's move while its commit is in flight."""

    request: Request
    frame: bytes  # The state that acknowledges it.
    finished: list[FinishedRound]


Effects = Batch | PreparedMove


class TableActor(Actor[TableState, Message, Effects]):
    __slots__ = (
        "_follow_ups",
        "_heard",
        "_memo",
        "_timers",
        "spectator",
        "subscribers",
    )

    kind = TABLES

    def __init__(self, id: str, context: Context, on_exit: Callable[[str], object]) -> None:
        super().__init__(id, context, on_exit)
        self.subscribers = Subscribers(id, context)
        self.spectator: Spectator | None = None
        self._memo = Memo()
        self._heard: dict[int, list[Event]] = {}  # From other processes, by version.
        self._follow_ups = FollowUps(context)
        self._timers: Timers | None = None  # Only a shared table has them.

    async def say(self, said: Said) -> None:
        await self.context.store.publish(self.key, pack(said))
        self.subscribers.relay(said)

    def found(self, table: TableState | None) -> TableState:
        if table is None or table.status == "retired":
            self.rollbacks.version = 0  # A standing table may be made again.
            self.subscribers.dismiss_all()
            raise no_such_table()
        return table

    def accepts(self, table: TableState, held: TableState | None, messages: list[Message]) -> bool:
        """The roster does not come with a snapshot, so it must be the one that is held."""
        if TABLES.annex_position(table):
            if held is None or held.roster_version != table.roster_version:
                return False
            table.roster = held.roster
        if idleness.wrongly_dropped(table, self.subscribers.connected):
            messages.append(Vouch())
        return table.status != "retired"

    def decide(
        self, table: TableState, messages: list[Message], fresh: bool
    ) -> Change[Effects] | None:
        context = self.context
        batch = Batch(
            context.store.now(),
            context.settings,
            context.entropy,
            context.shuffle,
            self.subscribers.connected,
            context.store.cold_start,
            self._memo,
        )
        round = table.round
        taken = self._after_a_load(table, messages) if fresh else messages
        try:
            is_changed = core.apply(table, taken, batch) if taken else False
        except core.Failure as failure:
            self._isolate(failure, messages, round)
            return None
        if not is_changed:  # Another process may have freed the box that was refused.
            return Change(batch, False, needs_fresh_state=batch.refused and table.shared)
        if len(taken) == 1 and type(taken[0]) is Command and batch.events and not table.mode.shared:
            return Change(batch, True)  # No other process follows a private table's moves.
        notification = pack(Changed(table.version, batch.events))
        makes_room = CLEARING_OUT.issuperset(map(type, taken))
        return Change(batch, True, notification=notification, makes_room=makes_room)

    def snapshot(self, table: TableState) -> bytes:
        return core.take_snapshot(table, self._memo)

    def prepare(self, table: TableState, change: Change[Effects]) -> None:
        batch = change.effects
        assert type(batch) is Batch
        if batch.finished or batch.rewind or batch.roster:
            change.appends = appends_of(table, batch, self.context.logs)
        if change.notification is None and not self._heard:  # A private table's lone command.
            for request, answer in batch.answers:
                frame = answer == "done" and self.subscribers.prepare(table, request, batch.events)
                if frame:
                    change.effects = PreparedMove(request, frame, batch.finished)

    def tell(self, table: TableState, effects: Effects) -> None:
        if isinstance(effects, PreparedMove):
            self.held_over = ()
            self.subscribers.send_prepared(effects.request, effects.frame, table.version)
        else:
            self.held_over = effects.waiting or ()
            self._tell_subscribers(table, effects)
            self._follow_ups.start(table, effects, self)
        for finished in effects.finished:
            self._follow_ups.after_round(table, finished)

    def _tell_subscribers(self, table: TableState, batch: Batch) -> None:
        events = batch.events
        if batch.timed_out:
            self.context.metrics.timeouts += 1
        if self._heard:
            versions = sorted(version for version in self._heard if version <= table.version)
            events = [it for version in versions for it in self._heard.pop(version)] + events
        countdown = None
        if self._timers:
            countdown = self._timers.follow(table.deadline)
            self._timers.follow_host(host.replaced_at(table))
        self.subscribers.tell(table, batch.answers, events, countdown, batch.now, self)
        if self.spectator:
            self.spectator(table, events, countdown)

    def refuse(self, messages: list[Message], error: Exception) -> None:
        self._heard.clear()
        if self._timers:
            self._timers.follow(None)
            self.subscribers.retell()
        if isinstance(error, Unavailable):  # A closed connection can't repeat its `Disconnect`.
            self.held_over = [it for it in messages if isinstance(it, Disconnect)]
        refusal = refusal_for(error)
        for message in messages:
            self.subscribers.refuse(message, refusal)

    def hear(self, raw: bytes | None) -> None:
        notification = read_notification(raw)
        if isinstance(notification, Said):
            self.subscribers.relay(notification)
        elif notification is None:
            self._heard.clear()  # After a failover, they may be of commits that were lost.
            self.refresh()
        elif notification.version > self.rollbacks.version:
            self._heard[notification.version] = notification.events
            if isinstance(raw, CommitNotification):
                self.offer(notification.version, raw.document)
            else:
                self.refresh()

    def is_needed(self) -> bool:
        if self.subscribers.connected or self._follow_ups.transfers or self.spectator:
            return True
        return self._timers is not None and self._timers.deadline is not None

    def close(self) -> None:
        super().close()
        if self._timers:
            self._timers.close()
            self._timers = None  # They refer back to the actor.

    def _after_a_load(self, table: TableState, messages: list[Message]) -> list[Message]:
        """The batch, with what the actor itself has to tell the table."""
        taken: list[Message] = [Loaded(self.rollbacks.epoch, self.rollbacks.went_back)]
        if table.shared and self._timers is None:
            self._timers = Timers(self.context, self.refresh, self.post)
            taken += [Sweep()] * self.context.may_judge_idleness()
        if self._timers is None:
            return taken + messages
        if self._timers.stop_if_unfair():
            self.subscribers.retell()
        return [*taken, *messages, *self._timers.time_outs()]

    def _isolate(self, failure: core.Failure, messages: list[Message], round: int) -> None:
        """Void the round if the game code failed. Otherwise, drop the message that failed."""
        failed, cause = failure.message, failure.__cause__ or failure
        index = next((i for i, message in enumerate(messages) if message is failed), None)
        voided = bool(messages) and isinstance(messages[0], Void)
        if index and index > voided:  # Store what came before it, and meet it again by itself.
            self.postpone(index)
        elif isinstance(cause, Malfunction) and not voided:
            log.error("malfunction", exc_info=cause, extra={"table": self.id, "round": round})
            messages.insert(0, Void(round, failed.who.player if type(failed) is Command else None))
        elif index is None or isinstance(failed, Void):
            raise cause
        else:
            self.subscribers.refuse(messages.pop(index), refusal_for(cause))


def appends_of(table: TableState, batch: Batch, logs: RoundLogs) -> list[Append]:
    """What a batch adds to logs, in the same commit as its snapshot."""
    appends = log_appends(table.id, batch.finished)
    if batch.rewind:
        appends += logs.rewind_appends(table.id, batch.rewind)
    if batch.roster and table.roster_version:
        appends.append((TABLES.annex_key(table.id), table.roster_version, batch.roster))
    return appends
