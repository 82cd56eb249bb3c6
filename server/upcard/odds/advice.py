"""What the server asks of the analysis. It calls these in a worker process.

The analysis is imported on first use, so that naming a function costs the server no numpy.
"""

from functools import cache

from upcard.game.rules import RuleSet
from upcard_protocol.cards import POINTS
from upcard_protocol.chart import Chart
from upcard_protocol.model import PromptKind


@cache
def basic_strategy(rules: RuleSet) -> tuple[Chart, float]:
    """The total-dependent chart, and the RTP under it in percent."""
    from upcard.odds.analysis import Analysis

    analysis = Analysis(rules)
    chart = analysis.best_chart()
    return chart, 100 - analysis.edge_percent(chart)


def option_values(
    rules: RuleSet,
    kind: PromptKind,
    cards: list[str],
    upcard: str,
    others: list[str],
    options: tuple[str, ...],
    hands_in_box: int,
) -> dict[str, float]:
    """Each option's expected gain, in stakes of the hand that holds `cards`.

    `others` are the face-up cards besides those and the upcard. Insurance is valued as a bet
    of its own, so declining it gains nothing.
    """
    if kind == "play":
        from upcard.odds.hint import move_values

        return move_values(rules, cards, upcard, others, options, hands_in_box)

    seen = [*cards, upcard, *others]
    tens = 16 * rules.decks - sum(POINTS[card] == 10 for card in seen)
    blackjack = tens / (52 * rules.decks - len(seen))
    if kind == "insurance":
        yes, no = (3 * blackjack - 1) / 2, 0.0
    else:
        yes, no = 1.0, 1.5 * (1 - blackjack)
    values = {"yes": yes, "yes_to_all": yes, "no": no, "no_to_all": no}
    return {option: values[option] for option in options if option in values}
