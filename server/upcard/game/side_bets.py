"""The two side bets: what a deal comes to, and each result's exact chance."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import comb

from msgspec.structs import asdict

from upcard_protocol.model import Rules, SideBetName, SideResult

_RANKS = "A23456789TJQKA"  # An ace is high or low in a straight.
_STRAIGHTS = frozenset(frozenset(_RANKS[low : low + 3]) for low in range(12))
_RED = "DH"


@lru_cache(64)
def pay_tables(rules: Rules) -> dict[SideBetName, dict[SideResult, int]]:
    """For each side bet that the rules offer, what each result pays to one."""
    bets = asdict(rules.side_bets).items()
    return {name: asdict(pays) for name, pays in bets if pays}  # type: ignore[misc]


def best_result(name: str, cards: Sequence[str], upcard: str) -> SideResult | None:
    """What a box's first two cards make of a bet. None loses."""
    (rank, suit), (other_rank, other_suit) = ((card[0], card[1]) for card in cards)
    if name == "pairs":
        if rank != other_rank:
            return None
        if suit == other_suit:
            return "perfect"
        return "coloured" if (suit in _RED) == (other_suit in _RED) else "mixed"
    ranks, suited = {rank, other_rank, upcard[0]}, suit == other_suit == upcard[1]
    if len(ranks) == 1:
        return "suited_trips" if suited else "trips"
    if ranks in _STRAIGHTS:
        return "straight_flush" if suited else "straight"
    return "flush" if suited else None


def chances(name: SideBetName, decks: int) -> dict[SideResult, Fraction]:
    """The chance that each result is the best, from a full shoe."""
    ways: dict[SideResult, int]
    if name == "pairs":
        deals = 52 * decks - 1  # The second card, whatever the first was.
        ways = {"perfect": decks - 1, "coloured": decks, "mixed": 2 * decks}
    else:
        deals = comb(52 * decks, 3)
        suited_trips, straight_flush = 52 * comb(decks, 3), 4 * len(_STRAIGHTS) * decks**3
        ways = {
            "suited_trips": suited_trips,
            "straight_flush": straight_flush,
            "trips": 13 * comb(4 * decks, 3) - suited_trips,
            "straight": len(_STRAIGHTS) * (4 * decks) ** 3 - straight_flush,
            "flush": 4 * comb(13 * decks, 3) - straight_flush - suited_trips,
        }
    return {result: Fraction(count, deals) for result, count in ways.items()}


def house_edges(rules: Rules) -> dict[SideBetName, Fraction]:
    """For each side bet that the rules offer, the share of a stake that the house keeps."""
    edges = {}
    for name, pays in pay_tables(rules).items():
        chance = chances(name, rules.decks)
        edges[name] = Fraction(1) - sum(chance[result] * (pays[result] + 1) for result in pays)
    return edges
