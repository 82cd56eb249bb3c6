"""What the actors of one process have in common."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from upcard.history.archive.queries import Archive
from upcard.history.logs import RoundLogs
from upcard.history.statistics.running_rtp import Unsaved
from upcard.history.statistics.samples import Samples
from upcard.runtime.background import Background
from upcard.runtime.clock import ClockGuard
from upcard.runtime.metrics import Metrics
from upcard.runtime.scheduler import Scheduler
from upcard.settings.model import Settings
from upcard.store.health import Health
from upcard.store.interface import Store
from upcard.table.batch import Entropy, Shuffle
from upcard.table.scores import ScoreReport
from upcard_protocol.shuffle import shuffled


@dataclass(slots=True)
class Context:
    settings: Settings
    store: Store
    metrics: Metrics = field(default_factory=Metrics)
    returns: Unsaved = field(default_factory=lambda: defaultdict(Samples))
    background: Background = field(default_factory=Background)
    entropy: Entropy = os.urandom
    shuffle: Shuffle = shuffled
    loop: asyncio.AbstractEventLoop = field(default_factory=asyncio.get_running_loop)
    archive: Archive | None = None
    on_report: Callable[[ScoreReport], None] = lambda _: (
        None
    )  # A table calls its tournament by this.
    port: int = 0  # The players', where this process listens on it itself.
    health: Health = field(init=False)
    clock: ClockGuard = field(init=False)
    logs: RoundLogs = field(init=False)
    scheduler: Scheduler = field(init=False)

    def __post_init__(self) -> None:
        self.health = Health(self.store)
        self.clock = ClockGuard(self.store, self.settings)
        self.logs = RoundLogs(self.store, self.archive)
        self.scheduler = Scheduler(self.loop)

    def may_judge_idleness(self) -> bool:
        """After an outage, or a jump of the clock, players get a while to show they are there."""
        idle_seconds = self.settings.idle_seconds
        return self.clock.steady_for(idle_seconds) and self.health.steady_for(idle_seconds / 5)
