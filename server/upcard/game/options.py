"""What a player may choose. A prompt is built from this, and accepts exactly what it lists."""

from upcard.game.round import Hand
from upcard.game.rules import DOUBLING_TOTALS, RuleSet
from upcard_protocol.cards import POINTS
from upcard_protocol.model import Choice, PromptKind

MODAL: tuple[Choice, ...] = ("yes_to_all", "no_to_all", "per_hand")
YES_OR_NO: tuple[Choice, ...] = ("yes", "no")

Offer = tuple[PromptKind, tuple[int, ...], tuple[Choice, ...]]


def play_options(rules: RuleSet, hand: Hand, hands: list[Hand], balance: int) -> tuple[Choice, ...]:
    options: tuple[Choice, ...] = ("hit", "stand")
    if len(hand.cards) > 2:
        return options
    if balance >= hand.stake:
        if (rules.double_after_split or not hand.from_split) and (
            rules.double_on == "any"
            or (not hand.soft and hand.total in DOUBLING_TOTALS[rules.double_on])
        ):
            options += ("double",)
        if (
            POINTS[hand.cards[0]] == POINTS[hand.cards[1]]
            and sum(other.box == hand.box for other in hands) < rules.max_split_hands
        ):
            options += ("split",)
    if rules.surrender and not hand.from_split:
        options += ("surrender",)
    return options


def next_offer(
    rules: RuleSet, hands: list[Hand], balance: int, kind: PromptKind, after_box: int | None
) -> Offer | None:
    """The next offer for one player's `hands`: even money first, then insurance.

    `after_box` is None until the modal of this `kind` has had its turn.
    """
    if kind == "even_money":
        eligible = [hand for hand in hands if rules.even_money and hand.is_blackjack()]
        costs = [0] * len(eligible)
    else:
        eligible = [hand for hand in hands if not hand.is_blackjack()]
        costs = [hand.stake // 2 for hand in eligible]

    if after_box is None and eligible and len(hands) > 1 and sum(costs) <= balance:
        return kind, tuple(hand.box for hand in eligible), MODAL
    for hand, cost in zip(eligible, costs, strict=True):
        if (after_box is None or hand.box > after_box) and cost <= balance:
            return kind, (hand.box,), YES_OR_NO
    return next_offer(rules, hands, balance, "insurance", None) if kind == "even_money" else None
