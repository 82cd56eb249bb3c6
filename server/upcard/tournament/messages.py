"""What can happen to a tournament. `by` is a player, or None for the operator."""

from msgspec import Struct

from upcard.table.scores import ScoreReport
from upcard_protocol.tournaments import TournamentAction


class Look(Struct):
    """It changes nothing, but as after any message, a tournament whose time has come starts."""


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
    epoch: int  # The store's, when they were read. They may be from a history that it has lost.


class Released(Struct):
    """No table is still playing, or waiting for an answer."""

    epoch: int


TournamentMessage = Look | Enter | Withdraw | Run | Expel | Reported | Released
