"""When actors take their batches: together, in passes.

A quiet process makes a pass as soon as an actor has a message. A busy one first waits for the
commits of its last pass, and spaces its passes a few milliseconds apart. More commits then share
a write, whose fixed cost is that of several, and more of a table's messages share a commit.
"""

import asyncio
from collections.abc import Callable, Iterator
from itertools import zip_longest

SPACING_SECONDS = 0.0003  # The pause that each actor adds after its pass.
LONGEST_PAUSE_SECONDS = 0.010  # So a slow node of a Cluster holds up no other node's tables.
TIMER_GRAIN_SECONDS = 0.001

Stages = Iterator[None]
"""Work that yields between its stages. It must not raise."""


def run_together(*works: Stages) -> None:
    """Run every first stage, then every second, and so on, with nothing else in between.

    Running the same code for one actor after another keeps it in the processor's caches.
    """
    for _ in zip_longest(*works):
        pass


class Scheduler:
    __slots__ = ("_began", "_due", "_loop", "_spacing", "_timer", "last_commit")

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.last_commit: asyncio.Future[bytes | None] | None = None  # Each actor sets it.
        self._loop = loop
        self._due: list[Callable[[], Stages]] = []
        self._began = self._spacing = 0.0  # Of the last pass.
        self._timer: asyncio.Handle | None = None

    def soon(self, start: Callable[[], Stages]) -> None:
        """Start this work in the next pass."""
        if not self._due:
            self._plan()
        self._due.append(start)

    def _plan(self) -> None:
        commit, spacing = self.last_commit, self._spacing
        if commit is not None and not commit.done():
            commit.add_done_callback(self._plan_again)
            spacing = LONGEST_PAUSE_SECONDS
        pause = self._began + spacing - self._loop.time()
        if pause > TIMER_GRAIN_SECONDS:
            self._timer = self._loop.call_later(pause, self._make_pass)
        else:
            self._timer = self._loop.call_soon(self._make_pass)

    def _plan_again(self, _: object) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._plan()

    def _make_pass(self) -> None:
        due, self._due, self._timer = self._due, [], None
        self._began = self._loop.time()
        self._spacing = min(SPACING_SECONDS * len(due), LONGEST_PAUSE_SECONDS)
        run_together(*[start() for start in due])
