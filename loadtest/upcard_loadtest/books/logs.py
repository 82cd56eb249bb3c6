"""The comparison of a player's whole log with the rounds that their books kept."""

from upcard_loadtest.books.violation import Violation, expect
from upcard_protocol.history import LoggedRound

Entry = tuple[str, int, str, int, int]
"""A round: its table, number and commitment, and what the player staked and got back."""


def check_log(log: list[LoggedRound], entries: list[Entry]) -> None:
    """The log holds every round that the books do, once, and no other."""
    logged = [(it.table, it.round, it.commitment, it.staked, it.returned) for it in log]
    if odd := set(logged) ^ set(entries):
        where = "the log" if min(odd) in logged else "the books"
        raise Violation("log", f"{len(odd)} entries differ, such as {min(odd)}, only in {where}")
    expect("log", "the number of rounds", len(logged), len(entries))
    for it in log:
        after = it.balance_before + it.bought_in - it.staked + it.returned
        expect("log", f"the balance after round {it.round}", it.balance_after, after)
