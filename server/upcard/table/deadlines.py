"""What a shared table can be waiting for."""

from upcard.table.member import Row


class Deadline(Row):
    """Each actor counts `seconds` from when it first sees a deadline, so no clocks need agree."""

    number: int  # The round's number, or for a move, the prompt's.
    seconds: float
    began: float

    def continues(self, other: "Deadline") -> bool:
        """Whether this is the same wait, though its length may have changed."""
        same_subject = type(self) is type(other) and self.number == other.number
        return same_subject and self.began == other.began


class BetsDeadline(Deadline, tag="bets"):
    """The wait for bets.

    It runs from the first bet, or in a tournament from the round's opening.
    """


class OffersDeadline(Deadline, tag="offers"):
    """The wait for everyone's answers on even money and insurance."""


class MoveDeadline(Deadline, tag="move"):
    """The wait for a move on the hand whose turn it is."""


AnyDeadline = BetsDeadline | OffersDeadline | MoveDeadline
