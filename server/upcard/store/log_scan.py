"""Walking along a log. An entry that is damaged is passed over, so that it hides no other."""

import logging
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial
from typing import Generic, Self, TypeVar

from upcard.errors import Unreadable

T = TypeVar("T")

PAGE = 200

Unpack = Callable[[bytes, str], T]
OnDamage = Callable[[Unreadable], object]

log = logging.getLogger(__name__)


def log_damage(error: Unreadable) -> None:
    log.error("a stored document is damaged, and was left as it is", extra={"cause": str(error)})


def ignore_damage(error: Unreadable) -> None:
    pass


def readable(
    read: Iterable[tuple[int, bytes]], unpack: Unpack[T], key: str, on_damage: OnDamage
) -> Iterator[tuple[int, T]]:
    for position, body in read:
        try:
            yield position, unpack(body, key)
        except Unreadable as error:
            on_damage(Unreadable(f"{error} (entry {position})"))


class Scan(Generic[T]):
    """A walk along one log, which reads a page at a time.

    It gives positions and entries, oldest first. `between`, `newest_first` and `paged` change
    that, before the first read.
    """

    def __init__(
        self,
        read: Callable[..., Awaitable[list[tuple[int, bytes]]]],
        key: str,
        unpack: Unpack[T],
        on_damage: OnDamage,
    ) -> None:
        self.after = 0  # What lies strictly between these two is yet to be read.
        self.before: int | None = None
        self._read = partial(read, key)
        self._readable = partial(readable, unpack=unpack, key=key, on_damage=on_damage)
        self._newest_first = self._ended = False
        self._limit = self._page = PAGE
        self._ahead: deque[tuple[int, T]] = deque()

    def between(self, after: int = 0, before: int | None = None) -> Self:
        self.after, self.before = after, before
        return self

    def newest_first(self) -> Self:
        self._newest_first = True
        return self

    def paged(self, page: int, first: int | None = None) -> Self:
        """Set the size of each read.

        A short `first` suits a merge, where most logs give few entries.
        """
        self._limit, self._page = first or page, page
        return self

    @property
    def head(self) -> tuple[int, T]:
        """The next entry, once `has_more` has said that there is one."""
        return self._ahead[0]

    async def has_more(self) -> bool:
        while not (self._ahead or self._ended):
            span = {"after": self.after, "before": self.before, "newest_first": self._newest_first}
            page = await self._read(limit=self._limit, **span)
            self._ended, self._limit = len(page) < self._limit, self._page
            if page and self._newest_first:
                self.before = page[-1][0]
            elif page:
                self.after = page[-1][0]
            self._ahead.extend(self._readable(page))
        return bool(self._ahead)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> tuple[int, T]:
        if self._ahead or await self.has_more():
            return self._ahead.popleft()
        raise StopAsyncIteration
