"""What each move is worth to one hand, given the cards on the table."""

from collections.abc import Sequence

from upcard.game.rules import RuleSet
from upcard.odds.hands import hands_holding
from upcard.odds.play import MOVES, SPLIT, Play
from upcard.odds.shoe import counted, full_shoe, rank_of
from upcard.odds.split import Split


def move_values(
    rules: RuleSet,
    cards: Sequence[str],
    upcard: str,
    others: Sequence[str],
    options: Sequence[str],
    hands_in_box: int,
) -> dict[str, float]:
    """Each move's expected gain after any peek, with the best play from then on."""
    shoe = full_shoe(rules.decks) - counted(others)
    play = Play(rules, hands_holding(counted(cards)), shoe)
    play.solve()
    held, column = 0, rank_of(upcard)  # The smallest hand is the one held.
    if "split" in options:
        split = Split(rules, shoe, rank_of(cards[0]), rules.max_split_hands - hands_in_box + 1)
        play.gains[SPLIT, held] = split.gain(split.first.solve())
    values = play.gains[:, held, column] / play.live[held, column]
    return {move: float(values[MOVES.index(move)]) for move in MOVES if move in options}
