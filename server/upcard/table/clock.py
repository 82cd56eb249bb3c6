"""The timers of a shared table, in this process."""

import asyncio
from collections.abc import Callable
from time import monotonic

from upcard.store_health import Health
from upcard.table.letters import Letter, Tend, TimeOut
from upcard.table.state import Deadline
from upcard_protocol.model import Countdown


class Clock:
    def __init__(self, post: Callable[[Letter], object], idle_seconds: float) -> None:
        self.deadline: Deadline | None = None
        self._post = post
        self._loop = asyncio.get_running_loop()
        self._started = 0.0
        self._alarm: asyncio.TimerHandle | None = None
        self._idle_check_seconds = idle_seconds / 20
        self._idle_check = self._loop.call_later(self._idle_check_seconds, self._check_idle)

    def follow(self, deadline: Deadline | None) -> None:
        """Count down to this deadline, from now if it is a new one."""
        if deadline == self.deadline:
            return
        if self._alarm:
            self._alarm.cancel()
        self.deadline, self._started = deadline, monotonic()
        if deadline:
            self._alarm = self._loop.call_later(deadline.seconds, self._post, TimeOut(deadline.id))

    def countdown(self) -> Countdown | None:
        if self.deadline is None:
            return None
        left = max(0.0, self._started + self.deadline.seconds - monotonic())
        return Countdown(int(left * 1000), int(self.deadline.seconds * 1000))

    def ran_fairly(self, health: Health) -> bool:
        return health.steady_since(self._started)

    def stop(self) -> None:
        self.follow(None)
        self._idle_check.cancel()

    def _check_idle(self) -> None:
        self._post(Tend())
        self._idle_check = self._loop.call_later(self._idle_check_seconds, self._check_idle)
