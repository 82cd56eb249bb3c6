"""Reading the keys that `log_key` and `visits_key` spell."""

from typing import NamedTuple, Self

from upcard.accounts.account import log_key

ROUNDS, VISITS = "log:", "visits:"


class RoundLog(NamedTuple):
    """The log of one visit's rounds."""

    table: str
    player: str
    visit: int

    @classmethod
    def at(cls, key: str) -> Self:
        _, braced_table, player, visit = key.split(":")
        return cls(braced_table[1:-1], player, int(visit))

    @property
    def key(self) -> str:
        return log_key(*self)


def logs_of(table: str) -> str:
    """The prefix of a table's logs."""
    return f"{ROUNDS}{{{table}}}:"
