"""A shared table played for credits, where people come and go as they like."""

from collections.abc import Mapping

from upcard.table import rounds
from upcard.table.batch import Batch
from upcard.table.deadlines import BetsDeadline
from upcard.table.modes import betting
from upcard.table.modes.shared import Shared, wait_for
from upcard.table.seating import seats
from upcard.table.state import TableState
from upcard_protocol import model


class Cash(Shared, tag="cash"):
    podium: model.Tournament | None = None  # A tournament's result, shown until the next deal.

    def take_bets(self, table: TableState, batch: Batch) -> None:
        if not table.has_wagers():
            table.deadline = None
        elif window := self._betting_window(table, batch):
            wait_for(table, BetsDeadline, table.round, window, batch)
        else:
            self.deal(table, batch)
            self.advance(table, batch)

    def deal(self, table: TableState, batch: Batch) -> None:
        self.podium = None
        seats.count_misses(table, batch)
        rounds.start(table, batch)

    def standings(self) -> model.Tournament | None:
        return self.podium

    def names(self) -> Mapping[str, str]:
        return {it.player: it.name for it in self.podium.standings} if self.podium else {}

    def rename(self, player: str, name: str) -> None:
        for standing in self.podium.standings if self.podium else ():
            if standing.player == player:
                standing.name = name

    def _betting_window(self, table: TableState, batch: Batch) -> float:
        """For how long after the first bet the table waits for the rest."""
        deadline = table.deadline
        is_open = type(deadline) is BetsDeadline and deadline.number == table.round
        began, longest = deadline.began if deadline and is_open else batch.now, 0.0
        for player, member in table.members.items():
            if not member.bet and (seat := member.seated) and not seat.sitting_out:
                longest = max(longest, betting.wait_for_bet(table, player, member, began))
        return longest
