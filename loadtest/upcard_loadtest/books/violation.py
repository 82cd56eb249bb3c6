"""What a bot raises when the server and its own books disagree."""

from typing import Literal

Kind = Literal[
    "account", "balance", "cards", "command", "commitment", "log", "payment", "payout", "seq",
    "shuffle", "version", "void", "audit", "rules", "seed", "tournament",
]  # fmt: skip


class Violation(Exception):
    def __init__(self, kind: Kind, detail: str) -> None:
        super().__init__(f"{kind}: {detail}")
        self.kind = kind


def expect(kind: Kind, what: str, theirs: object, ours: object) -> None:
    if theirs != ours:
        raise Violation(kind, f"the server has {what} as {theirs}, and the books as {ours}")
