"""A table in memory: its snapshot, and what has happened to it since it was last stored."""

from upcard.game.dealer import Dealer
from upcard.settings import Settings
from upcard.store.interface import Append
from upcard.table.state import Deal, TableState
from upcard_protocol.events import Event


class Table:
    """It is changed in place. If the commit fails, it is thrown away and loaded again."""

    __slots__ = (
        "appends",
        "changed",
        "dealer",
        "events",
        "finished",
        "freed_a_box",
        "now",
        "settings",
        "state",
    )

    def __init__(self, state: TableState, settings: Settings, now: float) -> None:
        self.state = state
        self.settings = settings
        self.dealer: Dealer | None = None  # Keeps the shoe's place between commands.
        self.now = now
        self.changed = False
        self.freed_a_box = False
        self.events: list[Event] = []
        self.appends: list[Append] = []
        self.finished: list[Deal] = []

    def end_turn(self) -> None:
        self.changed = self.freed_a_box = False
        self.events.clear()
        self.appends.clear()
        self.finished.clear()
