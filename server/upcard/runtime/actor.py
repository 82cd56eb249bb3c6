"""The actor: one task that takes a table's letters in turns.

    letters -> (load) -> apply -> commit -> tell

Nobody hears of a change before it is stored. The commit is a compare-and-set, and is the only
lock: any number of processes may run the same table. On a conflict, or when the outcome is
unknown, the actor throws away what it holds and loads again. The stored `seq` then says whether
a command had landed.
"""

import asyncio
import logging
from collections.abc import Callable
from time import monotonic, time

from upcard.formats import pack
from upcard.runtime import effects as errands
from upcard.runtime.failures import refusal_for
from upcard.runtime.notifications import Changed, Said, read_notification
from upcard.runtime.services import Services
from upcard.runtime.subscribers import Audience, refuse
from upcard.runtime.timers import Clock
from upcard.store.interface import ABSENT, Unavailable
from upcard.table.batch import Failed, Turn
from upcard.table.messages import (
    Depart,
    Letter,
    Order,
    Refresh,
    Tend,
    Void,
    needs_fresh_table,
)
from upcard.table.rounds import Malfunction
from upcard.table.seating import no_such_table
from upcard.table.state import table_key, unpack_table
from upcard.table.table import Table
from upcard_protocol.events import Event
from upcard_protocol.replies import ChatLine

MAILBOX_SIZE = 64

log = logging.getLogger(__name__)


class Actor:
    def __init__(self, table_id: str, services: Services, on_exit: Callable[[str], object]) -> None:
        self.id = table_id
        self.audience = Audience(services.metrics)
        self._key = table_key(table_id)
        self._services = services
        self._loop = asyncio.get_running_loop()
        self._mailbox: list[Letter] = []
        self._parked: list[Letter] = []
        self._wake: asyncio.Future[None] | None = None
        self._waiting_for_room: list[asyncio.Future[None]] = []

        self._table: Table | None = None
        self._etag = ABSENT
        self._version = 0  # The latest known to be stored.
        self._subscribed = False
        self._must_load = False
        self._heard: dict[int, list[Event]] = {}  # From other processes, by version.
        self._transfers: set[str] = set()  # Those that this actor is seeing to.
        self._clock: Clock | None = None
        services.background.spawn(self._run(on_exit))

    @property
    def busy(self) -> bool:
        return self._wake is None

    def post(self, letter: Letter) -> bool:
        """False if the mailbox is now full: the sender must await `room` before another."""
        if type(letter) is not Order and needs_fresh_table(letter):
            self._must_load = True
        self._mailbox.append(letter)
        if (wake := self._wake) is not None:
            self._wake = None
            wake.set_result(None)
        return len(self._mailbox) + len(self._parked) < MAILBOX_SIZE

    def refresh(self) -> None:
        """The stored table may have changed."""
        self._must_load = True
        if not self._mailbox:
            self.post(Refresh())

    async def room(self) -> None:
        self._waiting_for_room.append(waiter := self._loop.create_future())
        await waiter

    async def say(self, said: Said) -> None:
        await self._services.store.publish(self._key, pack(said))
        self._relay(said)

    async def _run(self, on_exit: Callable[[str], object]) -> None:
        try:
            while self._mailbox or self._is_needed():
                if not self._mailbox:
                    self._wake = self._loop.create_future()
                    await self._wake
                letters = self._parked + self._mailbox if self._parked else self._mailbox
                self._mailbox = []
                try:
                    await self._take_turn(letters)
                except Exception as error:
                    self._give_up(letters, error)
                if self._waiting_for_room and len(self._parked) < MAILBOX_SIZE:
                    self._make_room()
        finally:
            self._wake = None
            on_exit(self.id)
            if self._clock:
                self._clock.close()
                self._clock = None  # It refers back to the actor.
            self._services.store.unsubscribe(self._key)
            self._services.health.waiting.discard(self.refresh)
            self._make_room()

    def _is_needed(self) -> bool:
        counting = self._clock is not None and self._clock.deadline is not None
        return bool(self.audience.viewers or self._parked or self._transfers or counting)

    async def _take_turn(self, letters: list[Letter]) -> None:
        services, metrics = self._services, self._services.metrics
        while True:
            table = self._table
            if table is None or self._must_load:
                table = await self._load(letters)
            table.now = time()
            try:
                turn = Turn(table, letters, self.audience)
            except Failed as failure:
                self._table = None
                self._recover(letters, failure, table.state.round)
                continue
            state = table.state
            if not table.changed:
                break
            state.version += 1
            state.changed_at = int(table.now)
            notification = pack(Changed(state.version, table.events)) if turn.notify else None
            started = monotonic()
            etag = await services.store.commit(
                self._key, self._etag, pack(state), tuple(table.appends), notification
            )
            metrics.commit_latency.observe(monotonic() - started)
            if etag is not None:
                self._etag = etag
                break
            metrics.conflicts += 1
            self._table = None

        self._parked = turn.parked
        events = self._events_heard(state.version) + table.events if self._heard else table.events
        self._version = state.version
        countdown = None
        if self._clock:
            self._clock.follow(state.deadline)
            countdown = self._clock.countdown()
        self.audience.tell(state, turn, events, countdown)
        errands.after_turn(services, table, turn, self._transfers, self.post)
        table.end_turn()

    async def _load(self, letters: list[Letter]) -> Table:
        services = self._services
        store, settings, health = services.store, services.settings, services.health
        self._table, self._must_load = None, False
        if not self._subscribed:  # First, so that no change falls between the two.
            await store.subscribe(self._key, self._hear)
            self._subscribed = True
        document = await store.load(self._key)
        state = unpack_table(document.body, self._key) if document else None
        if document is None or state is None or state.retired:
            self.audience.dismiss_all()
            raise no_such_table()
        if state.version < self._version:
            log.error("the store has lost commits", extra={"table": self.id})
            self.audience.disconnect_all()
        if state.owner is None and self._clock is None:
            self._clock = Clock(self.post, health, settings.idle_seconds)
            letters.insert(0, Tend())
        if self._clock and self._clock.stop_if_unfair():
            self.audience.retell()
        self._etag = document.etag
        self._table = Table(state, settings, time())
        return self._table

    def _recover(self, letters: list[Letter], failure: Failed, round: int) -> None:
        """Void the round if the game code failed. Otherwise, drop the letter that failed."""
        letter, cause = failure.letter, failure.__cause__ or failure
        index = next(i for i, other in enumerate(letters) if other is letter)
        voided_already = index > 0 and isinstance(letters[index - 1], Void)
        if isinstance(cause, Malfunction) and not voided_already:
            log.error("malfunction", exc_info=cause, extra={"table": self.id, "round": round})
            player = letter.viewer.who.player if isinstance(letter, Order) else None
            letters.insert(index, Void(round, player))
        elif isinstance(letter, Void):
            raise cause
        else:
            refuse(letters.pop(index), refusal_for(cause))

    def _give_up(self, letters: list[Letter], error: Exception) -> None:
        """Refuse all that is waiting, rather than have each wait for its own time-out."""
        letters += self._mailbox
        self._table, self._mailbox, self._parked, self._heard = None, [], [], {}
        if self._clock:
            self._clock.follow(None)
            self.audience.retell()
        if isinstance(error, Unavailable):
            self._parked = [letter for letter in letters if isinstance(letter, Depart)]
            self._services.health.waiting.add(self.refresh)
        refusal = refusal_for(error)
        for letter in letters:
            refuse(letter, refusal)

    def _make_room(self) -> None:
        waiters, self._waiting_for_room = self._waiting_for_room, []
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)

    def _hear(self, raw: bytes | None) -> None:
        notification = read_notification(raw)
        if isinstance(notification, Said):
            self._relay(notification)
        elif notification is None:
            self._heard.clear()  # After a failover, they may be of commits that were lost.
            self.refresh()
        elif notification.version > self._version:
            self._heard[notification.version] = notification.events
            self.refresh()

    def _events_heard(self, up_to: int) -> list[Event]:
        versions = sorted(version for version in self._heard if version <= up_to)
        return [event for version in versions for event in self._heard.pop(version)]

    def _relay(self, said: Said) -> None:
        self.audience.broadcast(ChatLine(self.id, said.player, said.name, said.text))
