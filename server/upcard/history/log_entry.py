"""One player's log entry for one round. Logs live in Redis's memory, so it is packed tightly.

Its key names the table and the player, and its position is the round's number.
"""

from typing import get_args

from msgspec import Struct

from upcard.formats import Unpacker
from upcard.game.round import Round
from upcard.game.rules import RuleSet
from upcard_protocol.model import Move, Outcome

OUTCOMES: tuple[Outcome | None, ...] = (None, *get_args(Outcome))
MOVE_LETTERS: dict[Move, str] = {
    "hit": "h",
    "stand": "s",
    "double": "d",
    "split": "p",
    "surrender": "r",
    "even_money": "e",
    "no_even_money": "f",
    "insurance": "i",
    "no_insurance": "n",
}

_OUTCOME_NUMBERS = {outcome: number for number, outcome in enumerate(OUTCOMES)}


class LoggedHand(Struct, array_like=True, gc=False):
    box: int
    player: str  # Empty for the log's own player.
    cards: str  # Two letters each.
    stake: int
    initial_stake: int
    outcome: int  # An index into OUTCOMES.
    returned: int
    insurance: int
    insurance_returned: int


class LogEntry(Struct, array_like=True, tag=1, gc=False):
    """In a void round the hands are as they stood, and all that they staked or won was undone."""

    time_ms: int
    rules: RuleSet
    server_seed: bytes
    client_seeds: list[str]
    cards: str  # In dealing order, with the hole card even if it was never shown.
    dealer: str
    hole_shown: bool
    hands: list[LoggedHand]
    decisions: str  # A box and a letter from MOVE_LETTERS each; a capital if the server decided.
    void: bool
    balance_before: int
    bought_in: int
    balance_after: int
    carried: int  # What the player's round before this one left, since they last arrived.


unpack_entry = Unpacker(LogEntry)


def log_key(table: str, player: str, visit: int) -> str:
    return f"log:{{{table}}}:{player}:{visit}"


def logged_hands(round: Round, player: str) -> list[LoggedHand]:
    return [
        LoggedHand(
            hand.box,
            "" if hand.player == player else hand.player,
            "".join(hand.cards),
            hand.stake,
            hand.initial_stake,
            _OUTCOME_NUMBERS[hand.outcome],
            hand.returned,
            hand.insurance,
            hand.insurance_returned,
        )
        for hand in round.hands
    ]


def logged_decisions(round: Round) -> str:
    text = ""
    for box, move, by_server in round.decisions:
        letter = MOVE_LETTERS[move]
        text += f"{box}{letter.upper() if by_server else letter}"
    return text
