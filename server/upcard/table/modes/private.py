"""A private table: one player, every box, and no clock."""

from upcard.table import rounds
from upcard.table.batch import Batch
from upcard.table.member import Leaving
from upcard.table.seating import seats
from upcard.table.state import Mode, TableState
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.requests import BuyIn, Leave, ResetStatistics, TableCommand


class Private(Mode, tag="private"):
    shared = False

    def check(self, table: TableState, player: str, command: TableCommand) -> None:
        if not isinstance(command, BuyIn | Leave | ResetStatistics):
            raise Refusal(ErrorCode.ILLEGAL_CHOICE, "That can be done only at a shared table.")
        if isinstance(command, Leave) and table.has_hand(player):
            raise Refusal(ErrorCode.HAND_IN_PLAY, "Finish the round first. It waits for you.")

    def advance(self, table: TableState, batch: Batch) -> None:
        """A bet is dealt to at once. Only the operator can send the player away in mid-round."""
        leaving = False
        for owner in table.members.values():
            if owner.bet is not None:
                rounds.start(table, batch)
            leaving = type(owner.seat) is Leaving
        while leaving and table.deal is not None:
            rounds.answer_for_someone(table, table.deal, batch)
        if (leaving or table.status == "closing") and table.deal is None:
            seats.see_off_leavers(table, batch)
