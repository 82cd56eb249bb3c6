"""Checking that a position which a client describes could come up in play."""

from collections import Counter
from typing import get_args

from upcard.errors import BadInput
from upcard.game.rules import RuleSet
from upcard_protocol.cards import POINTS, score
from upcard_protocol.model import OfferChoice, PlayChoice
from upcard_protocol.requests import Position


def check_position(rules: RuleSet, position: Position) -> None:
    unseen = Counter([*POINTS.values()] * rules.decks)
    unseen.subtract(POINTS[card] for card in (*position.cards, position.upcard, *position.others))
    if min(unseen.values()) < 0:
        raise BadInput(f"The position has more cards of one value than {rules.name} deals.")
    if unseen.total() == unseen[11 - POINTS[position.upcard]]:
        raise BadInput("The position leaves no card for the dealer but a blackjack's.")
    if position.kind == "play":
        _check_play(rules, position)
    elif POINTS[position.upcard] != 1:
        raise BadInput("Insurance and even money are offered only under an ace.")
    else:
        _check_options(position, get_args(OfferChoice), ("no", "no_to_all"))


def _check_play(rules: RuleSet, position: Position) -> None:
    cards, options = position.cards, position.options
    _check_options(position, get_args(PlayChoice), ("stand",))
    if (total := score(cards)[0]) >= 21:
        raise BadInput(f"A hand of {total} has no move to make.")
    if len(cards) > 2 and {*options} - {"hit", "stand"}:
        raise BadInput("A hand of more than two cards can only hit or stand.")
    if "split" in options and POINTS[cards[0]] != POINTS[cards[1]]:
        raise BadInput("Only a pair can be split.")
    if "split" in options and position.hands_in_box >= rules.max_split_hands:
        raise BadInput(f"A box with {position.hands_in_box} hands can't split in {rules.name}.")


def _check_options(position: Position, allowed: tuple[str, ...], needed: tuple[str, ...]) -> None:
    if not {*position.options} <= {*allowed} or not {*position.options} & {*needed}:
        raise BadInput(
            f"The options of `{position.kind}` are some of {', '.join(allowed)}, "
            f"and always include {' or '.join(needed)}."
        )
