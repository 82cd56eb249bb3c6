"""Stores that add to some calls of another."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import cached_property
from typing import cast

from upcard.store.interface import Append, Store

Watch = Callable[[Sequence[Append], asyncio.Future[bytes | None]], None]


class StoreWrapper:
    """Each method that a subclass doesn't define is the wrapped store's own.

    They are bound here, because `__getattr__` would slow every attribute on a commit's path.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        for name in set(dir(store)).difference(dir(self)):
            if not name.startswith("_") and callable(method := getattr(store, name)):
                setattr(self, name, method)

    @property
    def epoch(self) -> int:
        return self._store.epoch

    @property
    def cold_start(self) -> int:
        return self._store.cold_start

    @property
    def process_id(self) -> str:
        return self._store.process_id

    @property
    def reserve(self) -> Store:
        return self._store.reserve


class WatchedStore(StoreWrapper):
    """The same store, which shows `watch` each commit that adds to a log, as it is sent."""

    def __init__(self, store: Store, watch: Watch) -> None:
        super().__init__(store)
        self._watch = watch

    @cached_property
    def reserve(self) -> Store:
        return watched(self._store.reserve, self._watch)

    def commit(
        self,
        key: str,
        expected: bytes,
        body: bytes | None,
        appends: Sequence[Append] = (),
        notification: bytes | None = None,
    ) -> Awaitable[bytes | None]:
        outcome = self._store.commit(key, expected, body, appends, notification)
        if appends:
            self._watch(appends, outcome := asyncio.ensure_future(outcome))
        return outcome


def watched(store: Store, watch: Watch) -> Store:
    return cast(Store, WatchedStore(store, watch))
