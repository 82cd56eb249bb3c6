"""Moves that a player chooses before their hand's turn.

A move names its hand by box and cards, since other players' splits shift every index.
"""

from upcard.table.member import Presence
from upcard.table.state import Deal
from upcard.table.table import Table
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.model import EarlyMove, PlayChoice, Prompt
from upcard_protocol.requests import PlayEarly


def choose(table: Table, player: str, presence: Presence, request: PlayEarly) -> None:
    deal = table.state.deal
    waiting = deal.round.hands[deal.round.active :] if deal and deal.number == request.round else []
    for hand in waiting:
        is_named = hand.box == request.box and request.cards in (None, hand.cards)
        if is_named and hand.player == player and hand.outcome is None and hand.total < 21:
            break
    else:
        raise Refusal(ErrorCode.STALE, "That hand is not waiting for its turn.")
    moves = [it for it in presence.early_moves if (it.box, it.cards) != (hand.box, hand.cards)]
    if request.choice:
        moves.append(EarlyMove(hand.box, [*hand.cards], request.choice))
    presence.early_moves = moves


def take(deal: Deal, prompt: Prompt, presence: Presence) -> PlayChoice | None:
    """Use up the move that was chosen for this prompt's hand. None if it is not offered."""
    if prompt.kind == "play":
        hand = deal.round.hands[deal.round.active]
        for move in presence.early_moves:
            if (move.box, move.cards) == (hand.box, hand.cards):
                presence.early_moves.remove(move)
                return move.choice if move.choice in prompt.options else None
    return None
