"""What keeps a shared table moving: when to deal, which deadline runs, and what time-outs do."""

from upcard.table import rounds
from upcard.table.batch import Batch
from upcard.table.deadlines import AnyDeadline, MoveDeadline, OffersDeadline
from upcard.table.seating import host, idleness, seats
from upcard.table.state import Mode, TableState


class Shared(Mode):
    def advance(self, table: TableState, batch: Batch) -> None:
        while table.deal is not None and rounds.answer_for_someone(table, table.deal, batch):
            pass
        if table.deal is None:
            seats.see_off_leavers(table, batch)
        host.appoint(table, batch.now)

        if table.mode is not self:  # A tournament has just ended.
            table.mode.advance(table, batch)
        elif table.deal is not None:
            round, limits = table.deal.round, table.limits
            if round.phase == "offers":
                wait_for(table, OffersDeadline, table.round, limits.offer_seconds, batch)
            else:
                wait_for(table, MoveDeadline, round.last_prompt, limits.decision_seconds, batch)
        else:
            self.take_bets(table, batch)

    def time_out(self, table: TableState, batch: Batch) -> None:
        if (deal := table.deal) is None:
            for _, member, _ in table.seated():
                if not member.bet:
                    idleness.missed_deadline(member, batch)
            self.deal(table, batch)
            return
        round, in_offers = deal.round, deal.round.phase == "offers"
        for player in list(round.prompts):
            idleness.missed_deadline(table.members[player], batch)
            if not in_offers:
                seats.missed_move(table.members[player])  # `advance` then plays their hands.
            while round.phase == "offers" and player in round.prompts:
                rounds.answer(table, deal, player, None, batch)

    def take_bets(self, table: TableState, batch: Batch) -> None:
        """Between rounds: deal, or set the deadline."""
        raise NotImplementedError

    def deal(self, table: TableState, batch: Batch) -> None:
        raise NotImplementedError


def wait_for(
    table: TableState, kind: type[AnyDeadline], number: int, seconds: float, batch: Batch
) -> None:
    """A deadline keeps its start for as long as the table waits for the same thing."""
    current = table.deadline
    if current is None or type(current) is not kind or current.number != number:
        table.deadline = kind(number, seconds, batch.now)
    elif current.seconds != seconds:
        table.deadline = kind(number, seconds, current.began)
