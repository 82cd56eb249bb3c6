"""The side bets' results, written a second time so that the server's can be checked."""

from collections.abc import Sequence

from upcard_protocol.model import Rules, SideBet, SideResult

_RANKS = "A23456789TJQKA"
_STRAIGHTS = [set(_RANKS[low : low + 3]) for low in range(len(_RANKS) - 2)]


def side_bet(name: str, amount: int, cards: Sequence[str], upcard: str, rules: Rules) -> SideBet:
    """The settled bet on a box's first two cards."""
    result = _pairs(*cards) if name == "pairs" else _three_card([*cards, upcard])
    if result is None:
        return SideBet(amount, None, 0)
    return SideBet(
        amount, result, amount + amount * getattr(getattr(rules.side_bets, name), result)
    )


def _pairs(first: str, second: str) -> SideResult | None:
    if first[0] != second[0]:
        return None
    if first == second:
        return "perfect"
    return "coloured" if (first[1] in "DH") == (second[1] in "DH") else "mixed"


def _three_card(cards: Sequence[str]) -> SideResult | None:
    ranks, suited = {card[0] for card in cards}, len({card[1] for card in cards}) == 1
    if len(ranks) == 1:
        return "suited_trips" if suited else "trips"
    if ranks in _STRAIGHTS:
        return "straight_flush" if suited else "straight"
    return "flush" if suited else None
