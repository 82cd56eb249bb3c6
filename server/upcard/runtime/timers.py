"""The timers of a shared table in this process, and whether a deadline has run fairly."""

import asyncio
from collections.abc import Callable

from upcard.runtime.context import Context
from upcard.table.deadlines import Deadline
from upcard.table.messages import Message, Sweep, TimeOut
from upcard_protocol.model import Countdown

SWEEPS = 20  # How many times the seats are swept in each `idle_seconds`.
CLOCK_MARGIN_SECONDS = 0.1  # The loop's clock and the store's don't keep exact step.


class Timers:
    """When a deadline passes, the actor first loads the table, and then asks for `time_outs`."""

    def __init__(
        self, context: Context, refresh: Callable[[], None], post: Callable[[Message], object]
    ) -> None:
        self.deadline: Deadline | None = None
        self._context = context
        self._refresh = refresh
        self._post = post
        self._made = self._started = context.loop.time()
        self._head_start = 0.0
        self._alarm: asyncio.Handle | None = None
        self._alarm_at = 0.0
        self._has_passed = False
        self._sweeper = self._sweep_later()
        self._host_due: float | None = None
        self._host_alarm: asyncio.Handle | None = None

    def follow(self, deadline: Deadline | None) -> Countdown | None:
        """Count down to this deadline, from now if it is a new one."""
        loop, before = self._context.loop, self.deadline
        now = loop.time()
        if deadline != before:
            self.deadline, self._has_passed = deadline, False
            if deadline:
                if before is None or not deadline.continues(before):
                    self._started, self._head_start = now, self._others_head_start(deadline, now)
                self._ring_by(self._started + deadline.seconds)
        if deadline is None:
            return None
        left = self._started - self._head_start + deadline.seconds - now
        return Countdown(max(0, int(left * 1000)), int(deadline.seconds * 1000))

    def follow_host(self, due: float | None) -> None:
        """Have the table loaded at this time of day, when it will find its host gone."""
        if due != self._host_due:
            if self._host_alarm:
                self._host_alarm.cancel()
            self._host_due, self._host_alarm = due, None
            if due is not None:
                wait = due - self._context.store.now() + CLOCK_MARGIN_SECONDS
                self._host_alarm = self._context.loop.call_later(wait, self._refresh)

    def stop_if_unfair(self) -> bool:
        """Stop the count if the store faltered during it. The next `follow` starts it again."""
        running_for = self._context.loop.time() - self._started
        unfair = self.deadline is not None and not self._context.health.steady_for(running_for)
        if unfair:
            self.follow(None)
        return unfair

    def time_outs(self) -> list[TimeOut]:
        return [TimeOut(self.deadline)] if self.deadline and self._has_passed else []

    def close(self) -> None:
        self.follow(None)
        self.follow_host(None)
        self._sweeper.cancel()
        if self._alarm:
            self._alarm.cancel()

    def _ring_by(self, due: float) -> None:
        """Make sure that an alarm rings by `due`.

        Keeping an earlier one saves a timer for each move.
        """
        if self._alarm is None or due < self._alarm_at:
            if self._alarm:
                self._alarm.cancel()
            self._alarm, self._alarm_at = self._context.loop.call_at(due, self._ring), due

    def _ring(self) -> None:
        self._alarm = None
        if self.deadline is None or self._has_passed:
            return
        due = self._started + self.deadline.seconds
        if due > self._alarm_at:
            self._ring_by(due)
        else:
            self._has_passed = True
            self._refresh()

    def _others_head_start(self, deadline: Deadline, now: float) -> float:
        """How long another process has been counting, if this one came late to the table.

        It goes by the time of day, so it shortens only what is shown, and never a turn.
        """
        age = self._context.store.now() - deadline.began
        late = now - age < self._made and 0 < age < deadline.seconds
        return age if late and self._context.health.steady_for(age) else 0.0

    def _sweep_later(self) -> asyncio.Handle:
        context = self._context
        return context.loop.call_later(context.settings.idle_seconds / SWEEPS, self._sweep)

    def _sweep(self) -> None:
        if self._context.may_judge_idleness():
            self._post(Sweep())
        self._sweeper = self._sweep_later()
