"""The actor: it takes one document's messages in batches.

    messages -> (load) -> decide -> encode -> commit -> tell

Nobody hears of a change before it is stored. The commit is a compare-and-set, and is the only
lock: any number of processes may run the same document. On a conflict, or when the outcome is
unknown, the actor throws away what it holds and loads again.

An actor has no task, because waking one costs about as much as dealing a card. The scheduler starts
each batch, and the store calls back with the outcome of its commit.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from time import monotonic
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from msgspec import Struct

from upcard.errors import Unreadable
from upcard.formats import Kind
from upcard.runtime.context import Context
from upcard.runtime.recovery import Rollbacks, commit_unlogged
from upcard.runtime.scheduler import Stages, run_together
from upcard.store import documents
from upcard.store.interface import ABSENT, Append, Document, LogRefused, Unavailable

MAILBOX_SIZE = 64


class Versioned(Protocol):
    version: int  # Rises with each commit.


S = TypeVar("S", bound=Versioned)
M = TypeVar("M")
E = TypeVar("E")


class Change(Struct, Generic[E], gc=False):
    """What a core made of a batch."""

    effects: E  # For `tell`.
    needs_commit: bool
    appends: Sequence[Append] = ()
    notification: bytes | None = None
    makes_room: bool = False  # A full store should take it.
    needs_fresh_state: bool = False  # Load first, as there is no commit to find the state stale.


class Actor(ABC, Generic[S, M, E]):
    """A subclass brings the document's pure core, in `decide`, and its audience, in `tell`."""

    __slots__ = (
        *("_batch", "_change", "_etag", "_mailbox", "_must_load", "_offered", "_on_exit"),
        *("_fresh", "_sent_at", "_state", "_subscribed", "_waiting_for_room", "_woken"),
        *("busy", "context", "held_over", "id", "key", "rollbacks"),
    )

    kind: ClassVar[Kind[Any]]

    def __init__(self, id: str, context: Context, on_exit: Callable[[str], object]) -> None:
        self.id = id
        self.context = context
        self.busy = False  # A batch is under way, or about to be.
        self.held_over: Sequence[M] = ()  # These lead the next batch, but don't start one.
        self.key = self.kind.key(id)
        self._on_exit: Callable[[str], object] | None = on_exit
        self._mailbox: list[M] = []
        self._batch: list[M] = []
        self._waiting_for_room: tuple[asyncio.Future[None], ...] = ()
        self._state: S | None = None
        self._etag = ABSENT
        self._change: Change[E] | None = None  # While its commit is in flight.
        self._sent_at = 0.0
        self._offered: tuple[int, Document] | None = None
        self.rollbacks = Rollbacks()
        self._fresh = self._subscribed = self._must_load = self._woken = False
        self.wake()

    @abstractmethod
    def decide(self, state: S, batch: list[M], fresh: bool, /) -> Change[E] | None:
        """Apply a batch to the state, in place. `fresh` says that it has just been loaded.

        None says that the state is spoilt. The batch, which may be changed, is then tried again.
        """

    @abstractmethod
    def snapshot(self, state: S, /) -> bytes:
        """The body of the document, for a change that needs a commit."""

    def prepare(self, state: S, change: Change[E], /) -> None:
        """Encode whatever else goes with that commit, or follows it."""

    @abstractmethod
    def tell(self, state: S, effects: E, /) -> None:
        """The state is in the store. Carry out the effects."""

    @abstractmethod
    def refuse(self, messages: list[M], error: Exception) -> None:
        """These messages will not be tried again. After `Unavailable`, they may have applied."""

    @abstractmethod
    def hear(self, notification: bytes | None, /) -> None:
        """Another process has something to say, or, with None, something may have been missed."""

    @abstractmethod
    def found(self, state: S | None, /) -> S:
        """Accept what a load gave, or raise."""

    @abstractmethod
    def accepts(self, offered: S, held: S | None, batch: list[M], /) -> bool:
        """Whether a state that came by `offer` will do without a load."""

    @abstractmethod
    def is_needed(self) -> bool:
        """Whether to stay, though there are no messages."""

    # What others call.

    def post(self, message: M) -> bool:
        """False if the mailbox is now full: the sender must await `room` before another."""
        self._mailbox.append(message)
        if not self.busy:
            self.busy = True
            self.context.scheduler.soon(self._take_batch)
        return len(self._mailbox) + len(self.held_over) < MAILBOX_SIZE

    def wake(self) -> None:
        """Run a batch, even an empty one."""
        self._woken = True
        if not self.busy:
            self.busy = True
            self.context.scheduler.soon(self._take_batch)

    def refresh(self) -> None:
        """Load before the next batch: the stored document may have changed."""
        self._must_load = True
        self.wake()

    def offer(self, version: int, document: Document) -> None:
        """Another process has stored this, so it can stand in for a load."""
        if self._offered is None or version > self._offered[0]:
            self._offered = version, document
        self.wake()

    def postpone(self, start: int) -> None:
        """Leave the batch's messages from this index on for the next."""
        self._mailbox[:0] = self._batch[start:]
        del self._batch[start:]

    async def room(self) -> None:
        """Wait until the mailbox has room. That of an actor that is not busy is empty."""
        if self.busy or len(self.held_over) >= MAILBOX_SIZE:
            self._waiting_for_room += (waiter := self.context.loop.create_future(),)
            await waiter

    def close(self) -> None:
        """Stop for good. A commit in flight may still land, but nobody is told of it."""
        on_exit, self._on_exit, self.busy = self._on_exit, None, True
        if on_exit is not None:
            on_exit(self.id)
            self.context.store.unsubscribe(self.key)
            self.context.health.waiting.pop(self.refresh, None)
            self._make_room()

    # The loop.

    def _take_batch(self) -> Stages:
        self._batch, self._mailbox, self._woken = self._mailbox, self._batch, False
        if self.held_over:
            self._batch[:0] = self.held_over
        return self._attempt(fresh=False)

    def _attempt(self, fresh: bool) -> Stages:
        try:
            if not fresh:
                self._drop_if_stale()
            state, self._fresh = self._state, fresh
            change = None if state is None else self.decide(state, self._batch, fresh)
            if state is None or change is None or (change.needs_fresh_state and not fresh):
                self._reload()
            elif not change.needs_commit:
                self._tell(state, change)
            else:
                yield  # The scheduler runs each of these stages for all actors in turn.
                body = self.snapshot(state)
                yield
                self.prepare(state, change)
                yield
                self._commit(body, change)
        except Exception as error:
            self._give_up(error)

    def _committed(self, commit: asyncio.Future[bytes | None]) -> None:
        change, self._change = self._change, None
        state = self._state
        assert change is not None and state is not None
        try:
            etag = commit.result()
            self.context.metrics.commit_latency.observe(monotonic() - self._sent_at)
            if etag is None:
                self._after_a_conflict(state, change)
            else:
                self._etag = etag
                self._tell(state, change)
        except asyncio.CancelledError:
            self.close()
        except LogRefused as refusal:
            self.rollbacks.suspect(refusal, change.appends, state.version)
            self._reload()
        except Exception as error:
            self._give_up(error)

    def _tell(self, state: S, change: Change[E]) -> None:
        self.rollbacks.version, self.rollbacks.went_back = state.version, False
        if self._on_exit is not None:
            self.tell(state, change.effects)
            self._end()

    def _end(self) -> None:
        self._batch.clear()
        if self._waiting_for_room and len(self.held_over) < MAILBOX_SIZE:
            self._make_room()
        if self._mailbox or self._woken:
            self.context.scheduler.soon(self._take_batch)
        elif self.is_needed() or self.held_over:
            self.busy = self._on_exit is None
        else:
            self.close()

    # The store.

    def _commit(self, body: bytes, it: Change[E]) -> None:
        context = self.context
        store = context.store.reserve if it.makes_room else context.store
        if self.rollbacks.went_back:
            write = (self.key, self._etag, body, it.appends, it.notification)
            commit: Awaitable[bytes | None] = commit_unlogged(store, context.logs, *write)
        else:
            commit = store.commit(self.key, self._etag, body, it.appends, it.notification)
        if not isinstance(commit, asyncio.Future):
            commit = asyncio.ensure_future(commit)
        commit.add_done_callback(self._committed)
        self._change, self._sent_at, context.scheduler.last_commit = it, monotonic(), commit

    def _after_a_conflict(self, spoilt: S, change: Change[E]) -> None:
        self.context.metrics.conflicts += 1
        self._state = None
        # After a load, `decide` adds messages of its own, which only another load repeats.
        if self._offered and not self._fresh:
            self._take_offer(None if change.appends else spoilt)
        run_together(self._attempt(fresh=False))

    def _drop_if_stale(self) -> None:
        if self._must_load or self.rollbacks.epoch != self.context.store.epoch:
            self._state = None
        elif self._offered and self._state is not None:
            self._take_offer(self._state)

    def _take_offer(self, held: S | None) -> None:
        assert self._offered is not None
        (version, document), self._offered = self._offered, None
        if version > self.rollbacks.version:
            self._state = None
            with suppress(Unreadable):  # A load will find that too, and report it.
                state = self.kind.unpack(document.body, self.key)
                if self.accepts(state, held, self._batch):
                    self._state, self._etag = state, document.etag

    def _reload(self) -> None:
        self._state, self._offered, self._must_load = None, None, False
        if self._on_exit is not None:
            self.context.background.spawn(self._load())

    async def _load(self) -> None:
        store = self.context.store
        try:
            if not self._subscribed:  # First, so that no change falls between the two.
                await store.subscribe(self.key, self.hear)
                self._subscribed = True
            await self.rollbacks.settle_suspicion(self.context.logs)
            draft = await documents.read(store, self.kind, self.id)
            self._state, self._etag = self.found(draft.value), draft.etag
            self.rollbacks.loaded(self.key, self._state.version, store.epoch)
        except Exception as error:
            self._give_up(error)
        else:
            run_together(self._attempt(fresh=True))

    def _give_up(self, error: Exception) -> None:
        """Refuse all that is waiting, rather than have each wait for its own time-out."""
        messages, self._mailbox, self.held_over = self._batch + self._mailbox, [], ()
        self._state, self._must_load, self._woken = None, False, False
        if isinstance(error, Unavailable):
            self.context.health.waiting[self.refresh] = None
        self.refuse(messages, error)
        self._end()

    def _make_room(self) -> None:
        waiters, self._waiting_for_room = self._waiting_for_room, ()
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)
