"""What a player who is on a break can't do at a table. They can finish a hand, watch and leave."""

from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.requests import Bet, BuyIn, StartTournament

REFUSED = (Bet, BuyIn, StartTournament)


def on_break() -> Refusal:
    return Refusal(
        ErrorCode.ON_BREAK, "You are taking a break from betting. Your credits are safe."
    )
