"""Splitting and resplitting, exactly.

Each hand is played on its own cards. What the other hands draw while they are played is then,
on average, no different from cards left in the shoe. Only their second cards matter, and only
in whether they pair again. Writing "is not the pair's rank" as "is anything, minus is the pair's
rank" leaves a weighted sum of single hands, each from a shoe that lacks some cards of that rank.
"""

from collections import Counter
from collections.abc import Iterator
from math import comb

import numpy as np

from upcard.game.rules import RuleSet
from upcard.odds.hands import hands_holding
from upcard.odds.play import DOUBLE, HIT, Play
from upcard.odds.shoe import ACE, ONE_CARD, RANKS, Floats, Ints, draw_chances


class Split:
    """A pair of one rank, from a shoe that still includes it, split into at most `most_hands`."""

    def __init__(self, rules: RuleSet, shoe: Ints, rank: int, most_hands: int) -> None:
        card = ONE_CARD[rank]
        gets_one_card = rank == ACE and not rules.hit_split_aces
        hands = hands_holding(card, most_cards=2) if gets_one_card else hands_holding(card)
        if rank == ACE and not rules.resplit_aces:
            most_hands = 2
        self.parts: list[tuple[Play, Floats]] = []
        """Single hands, and the weight of each start. The first lacks only the pair's twin."""
        chance = 1.0  # The chance that so many further cards all pair again.
        for further, seconds in enumerate(_second_cards(rank, most_hands)):
            play = Play(rules, hands, shoe - (1 + further) * card, from_split=True)
            play.offered[HIT] &= not gets_one_card
            play.offered[DOUBLE] &= rank != ACE
            draws = draw_chances(shoe - (2 + further) * card)
            starts = np.zeros((len(hands), 1))
            starts[hands.index(card + ONE_CARD), 0] = chance * seconds * draws
            self.parts.append((play, starts))
            chance *= draws[rank]
            if not chance:
                break

    @property
    def first(self) -> Play:
        return self.parts[0][0]

    def gain(self, moves: Ints) -> Floats:
        """By upcard, the gain of all the hands together, when each is played by `moves`."""
        gains: Floats = np.sum([starts * play.follow(moves) for play, starts in self.parts], (0, 1))
        return gains


def _second_cards(rank: int, most_hands: int) -> list[Ints]:
    """By further cards of `rank` that other hands took: the weight of each second card."""
    any_card: Counter[int] = Counter()
    unpaired: Counter[int] = Counter()
    for resplits, misses, unchecked in _ways(most_hands):
        for weights, hands, other_misses in (
            (any_card, unchecked, misses),
            (unpaired, misses, misses - 1),
        ):
            for paired in range(other_misses + 1 if hands else 0):
                weights[resplits + paired] += hands * (-1) ** paired * comb(other_misses, paired)
    is_unpaired = np.array(RANKS) != rank
    return [
        any_card[n] + unpaired[n] * is_unpaired for n in range(max(*any_card, *unpaired, 0) + 1)
    ]


def _ways(most_hands: int, resplits: int = 0, misses: int = 0) -> Iterator[tuple[int, int, int]]:
    """Each way that second cards can fall.

    That is: how many paired again, how many did not, and how many came after the limit on hands.
    """
    hands = 2 + resplits
    if hands in (most_hands, misses):
        yield resplits, misses, hands - misses
    else:
        yield from _ways(most_hands, resplits + 1, misses)
        yield from _ways(most_hands, resplits, misses + 1)
