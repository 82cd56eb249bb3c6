"""Telling a dead connection from a slow server.

A silence that lasts too long gets a `ping`, which a live server answers at once, whatever else it
is waiting for. With no answer the connection counts as stalled, and is then given up.
"""

import asyncio
from collections.abc import Callable

REPLY_SECONDS = 0.75  # The silence before a ping, while a reply is due.
STALL_SECONDS = 1.0  # From the ping until the connection counts as stalled.
GRACE_SECONDS = 2.25  # From then until it is given up.
SILENCE_SECONDS = 25.0  # Until the server has said how often it sends heartbeats.


class Watchdog:
    """`patience` gives the silence to allow before a ping, or None to wait for heartbeats."""

    def __init__(
        self,
        patience: Callable[[], float | None],
        ping: Callable[[], None],
        stalled: Callable[[bool], None],
        dead: Callable[[], None],
    ) -> None:
        self._patience, self._ping, self._stalled, self._dead = patience, ping, stalled, dead
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._due = 0.0
        self._longest_silence = SILENCE_SECONDS
        self._grace = GRACE_SECONDS
        self._silent_since = 0.0
        self._asked = self._pinged = False

    def expect_heartbeats(self, seconds: float) -> None:
        self._longest_silence = seconds + max(seconds / 4, 2)

    def heard(self) -> None:
        if self._pinged:
            self.stop()
        self._silent_since, self._asked = self._loop.time(), False
        patience = self._patience()
        if patience != REPLY_SECONDS:
            self._grace = GRACE_SECONDS
        self._check_by(self._silent_since + (patience or self._longest_silence))

    def asked(self) -> None:
        """A request went out, so the silence counts from the first that is unanswered."""
        if not self._asked and not self._pinged:
            self._silent_since, self._asked = self._loop.time(), True
            self._check_by(self._silent_since + REPLY_SECONDS)

    def stop(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer, self._pinged = None, False
        self._stalled(False)

    def _check_by(self, due: float) -> None:
        """A timer that is due sooner stays, so that a busy connection seldom sets one."""
        if self._timer is not None:
            if self._due <= due:
                return
            self._timer.cancel()
        self._due, self._timer = due, self._loop.call_at(due, self._check)

    def _check(self) -> None:
        self._timer = None
        patience = REPLY_SECONDS if self._asked else self._patience()
        due = self._silent_since + (patience or self._longest_silence)
        if due > self._loop.time():
            self._check_by(due)
        else:
            # Each step has its own timer, so frames are read between them even on a busy loop.
            self._pinged = True
            self._timer = self._loop.call_later(STALL_SECONDS, self._stall)
            self._ping()

    def _stall(self) -> None:
        self._timer = self._loop.call_later(self._grace, self._give_up)
        self._stalled(True)

    def _give_up(self) -> None:
        # On a slow network one long reply looks like silence. Its next try gets longer.
        self._grace = min(2 * self._grace, SILENCE_SECONDS)
        self._dead()
