"""The rules of payment, written a second time so that the server's can be checked."""

from collections.abc import Sequence

from upcard_protocol.model import Outcome, Rules

_VALUES = dict(zip("A23456789TJQK", (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10), strict=True))
_HALF_STAKES_RETURNED = {"even_money": 4, "win": 4, "push": 2, "surrender": 1, "lose": 0, "bust": 0}


def hard_total(cards: Sequence[str]) -> int:
    return sum([_VALUES[card[0]] for card in cards])


def best_total(cards: Sequence[str]) -> int:
    hard = hard_total(cards)
    return hard + 10 if hard <= 11 and any(card[0] == "A" for card in cards) else hard


def is_natural(cards: Sequence[str]) -> bool:
    return len(cards) == 2 and best_total(cards) == 21


def dealer_draws(cards: Sequence[str], rules: Rules) -> bool:
    total = best_total(cards)
    return total < 17 or (total == 17 and rules.dealer_hits_soft_17 and hard_total(cards) == 7)


def showdown(cards: Sequence[str], was_split: bool, dealer: Sequence[str]) -> Outcome:
    """The outcome of a hand that was neither surrendered nor paid even money."""
    ours, theirs = best_total(cards), best_total(dealer)
    natural = is_natural(cards) and not was_split
    if ours > 21:
        return "bust"
    if is_natural(dealer):
        return "push" if natural else "lose"
    if natural:
        return "blackjack"
    if ours == theirs:
        return "push"
    return "win" if ours > theirs or theirs > 21 else "lose"


def payout(outcome: Outcome, stake: int, rules: Rules) -> int:
    """What comes back to the balance, the stake included."""
    if outcome == "blackjack":
        wins, per = map(int, rules.blackjack_pays.split(":"))
        return stake + stake * wins // per
    return stake * _HALF_STAKES_RETURNED[outcome] // 2
