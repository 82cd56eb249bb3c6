"""What can happen to a tournament. `by` is a player, or None for the operator."""

from msgspec import Struct

from upcard.table.scores import ScoreReport
from upcard_protocol.tournaments import TournamentAction


class Look(Struct):
    """Only read the tournament. As after any message, it starts if its time has come."""


class Enter(Struct):
    player: str
    name: str


class Withdraw(Struct):
    player: str


class Run(Struct):
    by: str | None
    action: TournamentAction


class Expel(Struct):
    by: str | None
    player: str


class Reported(Struct):
    reports: list[ScoreReport]
    epoch: int  # The store's epoch when they were read. Reports from an earlier one are ignored.


class Released(Struct):
    """No table is still playing, or waiting for an answer."""

    epoch: int


TournamentMessage = Look | Enter | Withdraw | Run | Expel | Reported | Released
