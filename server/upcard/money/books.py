"""What an audit reports."""

from typing import Self

from msgspec import Struct

from upcard.errors import Unreadable


class Finding(Struct, frozen=True):
    documents: tuple[str, ...]  # Empty where only the totals disagree.
    problem: str
    is_about_credits: bool = True  # Otherwise a document that holds none is damaged.

    def __str__(self) -> str:
        return f"{' and '.join(self.documents) or 'In all'}: {self.problem}"

    @classmethod
    def of_damage(cls, error: Unreadable, is_about_credits: bool = False) -> Self:
        key, _, cause = str(error).partition(" ")
        return cls((key,), f"It {cause}.", is_about_credits)


class Totals(Struct):
    """The first four add up to issued + deposited - withdrawn - house_result - forfeited."""

    accounts: int = 0
    balances: int = 0
    wagers_in_play: int = 0
    transfers_under_way: int = 0

    issued: int = 0
    deposited: int = 0
    withdrawn: int = 0
    house_result: int = 0
    forfeited: int = 0  # What accounts held when they were deleted.


class Books(Struct):
    findings: list[Finding] = []
    undecided: str | None = None  # Why some check could not be made.
    accounts: int = 0
    tables: int = 0
    totals: Totals | None = None  # None where a document is damaged, or the sums are undecided.
    moved: int = 0  # Transferred during the audit.

    @property
    def verdict(self) -> str:
        if any(it.is_about_credits for it in self.findings):
            return "The books do NOT add up."
        if self.undecided:
            return "The audit could NOT decide whether the books add up. Run it again."
        if self.findings:
            return "The books add up, but something that holds no credits is damaged."
        return "The books add up."

    @property
    def ok(self) -> bool:
        return not self.findings and self.undecided is None
