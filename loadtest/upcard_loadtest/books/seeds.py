"""The check that a seed, once revealed, is never dealt from again."""

from upcard_loadtest.books.violation import Violation
from upcard_protocol.model import View

REMEMBERED = 1000  # Bounds a long load's memory. `check_log` compares all of a player's rounds.


class RevealedSeeds:
    def __init__(self) -> None:
        self._rounds: dict[str, int] = {}  # By commitment, oldest first.

    def check(self, view: View) -> None:
        if view.last is not None:
            self._rounds[view.last.commitment] = view.last.round
            if len(self._rounds) > REMEMBERED:
                del self._rounds[next(iter(self._rounds))]
        if (earlier := self._rounds.get(view.commitment)) is not None:
            raise Violation(
                "seed", f"round {view.round} has the seed that round {earlier} revealed"
            )
