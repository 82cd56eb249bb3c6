"""Callbacks."""

import logging
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")

logger = logging.getLogger(__name__)


class Signal(Generic[T]):
    """Call it with a listener, to get back a function that removes that listener."""

    __slots__ = ("listeners",)

    def __init__(self) -> None:
        self.listeners: tuple[Callable[[T], object], ...] = ()

    def __call__(self, listener: Callable[[T], object]) -> Callable[[], None]:
        self.listeners += (listener,)

        def remove() -> None:
            self.listeners = tuple(other for other in self.listeners if other is not listener)

        return remove

    def emit(self, value: T) -> None:
        for listener in self.listeners:
            try:
                listener(value)
            except Exception:  # One listener's fault must not cost the others their connection.
                logger.exception("A listener failed.")
