"""What a table keeps of a round, and what it hands to the log."""

from msgspec import Struct

from upcard.game.round import Round
from upcard.game.rules import RuleSet
from upcard.table.member import Row


class Deal(Row):
    """A round, with what its shoe was made from."""

    number: int
    rules: RuleSet
    server_seed: bytes
    client_seeds: list[str]
    round: Round
    void: bool = False
    withheld: bytes = b""  # The SHA-256 of a seed that stays secret. The seed itself is erased.
    remaining: str | None = None  # What was left of a lasting shoe as the round started.


class FinishedRound(Struct, gc=False):
    deal: Deal
    time_ms: int
    tournament: bool
    balances: dict[str, tuple[int, int, int, int]]  # Before, bought in since, after, and carried.
    visits: dict[str, int]  # This and `balances` are by player.


class Rewind(Struct, array_like=True, tag=2, gc=False):
    """The table has skipped these round numbers. Any that ended before `time_ms` were lost."""

    first: int
    next: int
    time_ms: int
