"""The base of a store that adds to some calls of another."""

from typing import Any

from upcard.store.interface import Store


class StoreWrapper:
    """Whatever a subclass doesn't define goes to the wrapped store."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._store, name)
        if callable(found):
            setattr(self, name, found)  # So that each method comes this slow way only once.
        return found

    @property
    def epoch(self) -> int:
        return self._store.epoch
