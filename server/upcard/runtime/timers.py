"""The timers of a shared table in this process, and whether a deadline has run fairly."""

import asyncio
from collections.abc import Callable
from time import monotonic, time

from upcard.store.health import Health
from upcard.table.messages import Letter, Tend, TimeOut
from upcard.table.state import Deadline
from upcard_protocol.model import Countdown

IDLE_CHECKS = 20  # In each `idle_seconds`.


class Clock:
    def __init__(self, post: Callable[[Letter], object], health: Health, idle_seconds: float):
        self.deadline: Deadline | None = None
        self._post = post
        self._health = health
        self._loop = asyncio.get_running_loop()
        self._made = self._started = monotonic()
        self._head_start = 0.0
        self._alarm: tuple[asyncio.TimerHandle, TimeOut] | None = None
        self._idle_seconds = idle_seconds
        self._idle_check = self._loop.call_later(idle_seconds / IDLE_CHECKS, self._check_idle)

    def follow(self, deadline: Deadline | None) -> None:
        """Count down to this deadline, from now if it is a new one."""
        if deadline == self.deadline:
            return
        if self._alarm:
            timer, letter = self._alarm
            timer.cancel()
            letter.withdrawn = True  # It may be in the mailbox already.
        self.deadline, self._started, self._alarm = deadline, monotonic(), None
        if deadline:
            letter = TimeOut(deadline.id)
            self._alarm = self._loop.call_later(deadline.seconds, self._post, letter), letter
            self._head_start = self._others_head_start(deadline)

    def stop_if_unfair(self) -> bool:
        """An outage costs nobody their turn: the next `follow` starts the count again."""
        unfair = self.deadline is not None and not self._health.steady_since(self._started)
        if unfair:
            self.follow(None)
        return unfair

    def countdown(self) -> Countdown | None:
        if self.deadline is None:
            return None
        left = self._started - self._head_start + self.deadline.seconds - monotonic()
        return Countdown(max(0, int(left * 1000)), int(self.deadline.seconds * 1000))

    def close(self) -> None:
        self.follow(None)
        self._idle_check.cancel()

    def _others_head_start(self, deadline: Deadline) -> float:
        """How long another process has been counting, if this one came late to the table.

        It goes by the time of day, so it shortens only what is shown, and never a turn.
        """
        age = time() - deadline.began
        began = self._started - age
        late = began < self._made and age < deadline.seconds
        return age if late and self._health.steady_since(began) else 0.0

    def _check_idle(self) -> None:
        # Players who were kept waiting by an outage get a while to show that they are there.
        if self._health.steady_since(monotonic() - self._idle_seconds / 5):
            self._post(Tend())
        self._idle_check = self._loop.call_later(self._idle_seconds / IDLE_CHECKS, self._check_idle)
