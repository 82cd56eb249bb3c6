"""What a crowd of bots counted. The tallies of several processes add up to one."""

import time
from collections import Counter
from typing import Any

import msgspec
from msgspec import Struct

from upcard_loadtest.histogram import Histogram

EXAMPLES_KEPT = 20
BUSY_SHARE = 0.9
NOTICEABLE_LAG_MS = 10


class Tally(Struct):
    started: float = msgspec.field(default_factory=time.monotonic)
    actions: int = 0
    rounds: int = 0
    violations: int = 0
    examples: list[str] = []
    errors: dict[str, int] = {}
    stopped: dict[str, int] = {}  # Bots that could not go on, by the reason.
    closes: dict[str, int] = {}
    limits: list[str] = []  # The server's own words, which name the setting.
    seconds: dict[int, Histogram] = {}  # Latencies, by the second in which they ended.
    lag: Histogram = msgspec.field(default_factory=Histogram)  # Of the tool's own event loop.
    cpu_share: float = 0  # Of one core, in the tool's busiest process.

    def acknowledged(self, due: float, now: float) -> None:
        self.actions += 1
        self.waited(due, now)

    def waited(self, due: float, now: float) -> None:
        self._second(int(now - self.started)).record(now - due)

    def error(self, code: str) -> None:
        self.errors[code] = self.errors.get(code, 0) + 1

    def closed(self, code: int) -> None:
        self.closes[str(code)] = self.closes.get(str(code), 0) + 1

    def gave_up(self, reason: str) -> None:
        self.stopped[reason] = self.stopped.get(reason, 0) + 1

    def limited(self, message: str) -> None:
        if message not in self.limits and len(self.limits) < EXAMPLES_KEPT:
            self.limits.append(message)

    def violated(self, description: str, count: int = 1) -> None:
        self.violations += count
        if len(self.examples) < EXAMPLES_KEPT:
            self.examples.append(description)

    def add(self, other: "Tally") -> None:
        self.add_checks(other)
        self.actions += other.actions
        for second, latencies in other.seconds.items():
            self._second(second).add(latencies)
        self.lag.add(other.lag)
        self.cpu_share = max(self.cpu_share, other.cpu_share)

    def add_checks(self, other: "Tally") -> None:
        """What was checked and what went wrong, from play that is not to be timed."""
        self.rounds += other.rounds
        self.violations += other.violations
        self.examples = (self.examples + other.examples)[:EXAMPLES_KEPT]
        self.errors = dict(Counter(self.errors) + Counter(other.errors))
        self.stopped = dict(Counter(self.stopped) + Counter(other.stopped))
        self.closes = dict(Counter(self.closes) + Counter(other.closes))
        for message in other.limits:
            self.limited(message)

    def latency(self) -> Histogram:
        whole = Histogram()
        for latencies in self.seconds.values():
            whole.add(latencies)
        return whole

    def summary(self) -> dict[str, Any]:
        """The part of `--json` that `run` and `chaos` share."""
        return {
            "actions": self.actions,
            "rounds": self.rounds,
            "violations": self.violations,
            "violation_examples": self.examples,
            "errors": self.errors,
            "closes": self.closes,
            "stopped": self.stopped,
            "latency_ms": self.latency().percentiles(),
        }

    def bottleneck(self) -> str | None:
        """Why the figures describe this tool more than the server, if they do."""
        if self.cpu_share > BUSY_SHARE:
            return f"a process of this tool used {self.cpu_share:.0%} of a core"
        lag, latency = self.lag.milliseconds(99) or 0, self.latency().milliseconds(99) or 0
        if lag > max(NOTICEABLE_LAG_MS, latency / 2):
            return f"this tool's own timers ran {lag:.0f} ms late at p99"
        return None

    def _second(self, second: int) -> Histogram:
        if second not in self.seconds:
            self.seconds[second] = Histogram()
        return self.seconds[second]
