"""The lasting shoe. No table stores one: what remains follows from the table's last round.

So the shoe is whole after whatever breaks that link: a void, other rules, or skipped numbers.
"""

from upcard.table.batch import Batch
from upcard.table.state import TableState
from upcard_protocol.events import Shuffled, ShuffleReason
from upcard_protocol.shuffle import left_after, whole_shoe


def remaining(table: TableState) -> str | None:
    """The cards that the current round starts with. None where each round has a whole shoe."""
    rules, last = table.rules, table.last
    if not rules.penetration:
        return None
    if table.deal is not None:
        return table.deal.remaining
    if last and last.remaining and (last.number + 1, last.rules) == (table.round, rules):
        dealt = [*last.round.dealer, *(card for hand in last.round.hands for card in hand.cards)]
        if not last.void:
            return left_after(rules.decks, rules.penetration, last.remaining, dealt)
    return whole_shoe(rules.decks)


def is_whole(table: TableState) -> bool:
    return remaining(table) in (None, whole_shoe(table.rules.decks))


def tell_if_whole(table: TableState, reason: ShuffleReason, batch: Batch) -> None:
    """Tell the players if the shoe has just been made whole."""
    if is_whole(table):
        batch.events.append(Shuffled(reason))
