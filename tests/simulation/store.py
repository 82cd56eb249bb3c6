"""A store in memory, reached over a network that delays, loses and reorders."""

import asyncio
import copy
from itertools import count

from upcard.store.interface import ABSENT, Document, Unavailable

EPOCH_SECONDS = 1_800_000_000


class Disk:
    """What every process shares. `committed` is called after each commit."""

    def __init__(self, committed):
        self.documents, self.logs, self.indexes = {}, {}, {}
        self.epoch = 0
        self.clients = []
        self._committed = committed
        self._etags = count(1)

    def commit(self, key, expected, body, appends):
        stored = self.documents.get(key)
        if (stored.etag if stored else ABSENT) != expected:
            return None
        for log, position, entry in appends:
            assert position > max(self.logs.setdefault(log, {}), default=0), "logged twice"
            self.logs[log][position] = entry
        if body is None:
            self.documents.pop(key, None)
            return ABSENT
        self.documents[key] = Document(b"%d" % next(self._etags), body)
        self._committed(key, body)
        return self.documents[key].etag

    def back_up(self):
        return dict(self.documents), copy.deepcopy(self.logs), copy.deepcopy(self.indexes)

    def go_back(self, backup):
        self.documents, self.logs, self.indexes = backup
        self.epoch += 1


class SimulatedStore:
    """One process's connection to the disk."""

    def __init__(self, disk, world):
        self.alive = True
        self.listeners = {}
        self._disk, self._world = disk, world
        self._loop = asyncio.get_running_loop()
        disk.clients.append(self)

    @property
    def epoch(self):
        return self._disk.epoch

    @property
    def reserve(self):
        return self

    def now(self):
        return EPOCH_SECONDS + self._loop.time()

    async def load(self, key):
        return await self._call(lambda: self._disk.documents.get(key))

    def commit(self, key, expected, body, appends=(), notification=None):
        appends = list(appends)

        def write():
            etag = self._disk.commit(key, expected, body, appends)
            self._world.counts["conflicts" if etag is None else "commits"] += 1
            if etag is not None and notification:
                self._notify(key, notification)
            return etag

        return self._call(write)

    async def read_log(self, key, *, limit, after=0):
        def read():
            return [it for it in self._disk.logs.get(key, {}).items() if it[0] > after][:limit]

        return await self._call(read)

    async def document_keys(self, prefix):
        for key in sorted(self._disk.documents):
            if key.startswith(prefix):
                yield key

    async def subscribe(self, key, listener):
        await self._call(lambda: self.listeners.update({key: listener}))

    def unsubscribe(self, key):
        self.listeners.pop(key, None)

    async def publish(self, key, notification):
        await self._call(lambda: self._notify(key, notification))

    async def index_add(self, index, member):
        await self._call(lambda: self._disk.indexes.setdefault(index, set()).add(member))

    async def index_remove(self, index, member):
        await self._call(lambda: self._disk.indexes.get(index, set()).discard(member))

    async def index_page(self, index, after, limit):
        def read():
            return sorted(it for it in self._disk.indexes.get(index, ()) if it > after)[:limit]

        return await self._call(read)

    async def probe(self):
        await self._call(lambda: None, fault_rate=0.0005)

    def _call(self, work, fault_rate=0.01):
        """A call that fails may never run, may have run, or may run long after it has failed."""
        world, loop, epoch = self._world, self._loop, self.epoch
        future = loop.create_future()
        fault = world.fault(fault_rate, "lost requests", "lost replies", "late writes")

        def settle(result, failed):
            if self.alive and not future.done():
                if failed or epoch != self.epoch:
                    future.set_exception(Unavailable("Simulated."))
                else:
                    future.set_result(result)

        def arrive():
            result = work() if fault != "lost requests" and epoch == self.epoch else None
            loop.call_later(world.delay(), settle, result, fault)

        if self.alive and fault == "late writes":
            loop.call_later(world.delay(), settle, None, True)
            loop.call_later(world.random.uniform(0, 3), arrive)
        elif self.alive:
            loop.call_later(world.delay(), arrive)
        return future

    def _notify(self, key, notification):
        """Each has a delay of its own, so they overtake each other. None says one was lost."""
        for other in self._disk.clients:
            if other is not self and other.alive and key in other.listeners:
                heard = None if self._world.fault(0.03, "lost notifications") else notification
                self._loop.call_later(10 * self._world.delay(), other.hear, key, heard)

    def hear(self, key, notification):
        if self.alive and key in self.listeners:
            self.listeners[key](notification)
