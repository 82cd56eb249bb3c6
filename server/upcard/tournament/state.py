"""All that is stored of a tournament.

    open --> heat --> final --> finished          a single table needs no final
      '--------'--------'-----> cancelled

It holds no chips. Those are at its tables, whose scores it copies twice: when a table is ready for
the last round, and when it has ended.
"""

from msgspec import Struct

from upcard.formats import Kind
from upcard.game.rules import RuleSet
from upcard.table.member import Row
from upcard.table.scores import Score
from upcard_protocol.model import Clocks
from upcard_protocol.tournaments import MOST_ENTRANTS, TournamentPhase


class Entrant(Row):
    name: str
    gave_up: bool = False
    disqualified: bool = False
    place: int = 0  # This is set when the tournament finishes.


class StageTable(Row):
    id: str
    players: list[str]  # In the order of their seats.
    ready: dict[str, Score] | None = None  # The scores before the last round.
    result: dict[str, Score] | None = None


class TournamentDocument(Struct, array_like=True, tag=3, gc=False):
    code: str
    title: str
    organiser: str | None  # None is the operator.
    organiser_name: str
    rules: RuleSet
    rounds: int
    clocks: Clocks
    made_at: float
    epoch: int  # The store's epoch when this was last known not to have gone back.
    key: bytes = b""  # A hash of the request's `key`.
    league: str | None = None
    league_id: str | None = None  # The same for one organiser's leagues of one name.
    starts_at: float | None = None
    max_entrants: int = MOST_ENTRANTS
    hosted: bool = False  # Its table is a host's, and was there before it.

    version: int = 0
    changed_at: float = 0
    phase: TournamentPhase = "open"
    paused: bool = False
    entrants: dict[str, Entrant] = {}  # In the order that they came.
    removed: list[str] = []  # The players who were removed before the start.
    lots: bytes = (
        b""  # Drawn at the start. The seats, the tables' ids and every lot follow from it.
    )
    heat: list[StageTable] = []
    final: StageTable | None = None
    ended_at: float | None = None
    released: bool = False  # It has ended, and all its tables know.

    @property
    def running(self) -> bool:
        return self.phase in ("heat", "final")

    @property
    def stage(self) -> list[StageTable]:
        return [self.final] if self.final else self.heat

    @property
    def tables(self) -> list[StageTable]:
        return [*self.heat, self.final] if self.final else self.heat

    @property
    def holds_last_round(self) -> bool:
        return len(self.stage) > 1 and any(table.ready is None for table in self.stage)

    def involves(self, player: str | None) -> bool:
        return player is not None and (player == self.organiser or player in self.entrants)

    def is_due(self, now: float) -> bool:
        has_come = self.starts_at is not None and self.starts_at <= now
        return self.phase == "open" and has_come and len(self.entrants) > 1


TOURNAMENTS = Kind("tournament", TournamentDocument)
