"""Where a round's cards come from."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice


class EmptyShoe(Exception):
    pass


class Shoe:
    """`cards` are in dealing order. A round that is resumed passes over those already `drawn`."""

    __slots__ = ("draw",)

    def __init__(self, cards: Iterable[str], drawn: int = 0) -> None:
        rest = islice(cards, drawn, None) if drawn else cards
        self.draw: Callable[[], str] = chain(rest, _EMPTY).__next__


def _run_out() -> str:
    raise EmptyShoe


_EMPTY: Iterator[str] = iter(_run_out, None)
