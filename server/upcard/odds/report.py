"""All that `upcard odds` finds out about a rule set, and how it looks in a terminal."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from upcard.game.rules import RuleSet, rule_set
from upcard.game.side_bets import chances, house_edges, pay_tables
from upcard.odds.analysis import Analysis
from upcard.odds.dealer_odds import ENDINGS, dealer_endings
from upcard.odds.shoe import ONE_CARD, counted, without
from upcard_protocol.chart import COLUMNS, PREFERENCES, ROWS, CellValues, Chart
from upcard_protocol.model import Rules, SideBetName, SideResult
from upcard_protocol.shuffle import DECK

_COLOURS = {
    "hit": "#ff8a80",
    "stand": "#ffe478",
    "double": "#74e08c",
    "split": "#78d8ff",
    "surrender": "#e68cff",
}
"""Strong enough to stay apart on a terminal of 16 colours."""


@dataclass(frozen=True)
class SideBetOdds:
    house_edge_percent: float
    rtp_percent: float
    pays: dict[SideResult, int]
    chances: dict[SideResult, float]


@dataclass(frozen=True)
class Report:
    """The fields are the keys of `upcard odds --json`."""

    rules: Rules
    house_edge_percent: float
    rtp_percent: float
    composition_dependent_house_edge_percent: float
    composition_dependent_rtp_percent: float
    dealer: dict[str, float]
    dealer_by_upcard: dict[str, dict[str, float]]
    chart: Chart
    values: CellValues
    side_bets: dict[SideBetName, SideBetOdds]
    assumed: list[str]  # What was assumed in reading `chart` from a file.
    removed: list[str]

    @cached_property
    def effects_of_removal(self) -> dict[str, float]:
        """By rank, what taking one more card out adds to the composition-dependent RTP, in points.

        It takes some seconds, so it is worked out only when asked for.
        """
        rules = rule_set(self.rules)
        shoe = counted(without(rules, self.removed).elements())
        edge = self.composition_dependent_house_edge_percent
        return {
            name: edge - Analysis(rules, shoe - ONE_CARD[rank]).composition_edge_percent()
            for rank, name in enumerate(COLUMNS)
            if shoe[rank]
        }


def analyse(
    rules: RuleSet, chart: Chart | None, assumed: Sequence[str] = (), removed: Iterable[str] = ()
) -> Report:
    """The odds under `chart`, or else under the best chart for the shoe."""
    cards = without(rules, removed)
    taken, shoe = Counter(DECK * rules.decks) - cards, counted(cards.elements())
    analysis = Analysis(rules, shoe)
    chart = chart or analysis.best_chart(Analysis(rules).best_chart() if shoe.min() < 4 else None)
    edge, least_edge = analysis.edge_percent(chart), analysis.composition_edge_percent()
    endings = dealer_endings(shoe, rules.dealer_hits_soft_17)
    return Report(
        rules.public(),
        edge,
        100 - edge,
        least_edge,
        100 - least_edge,
        dict(zip(ENDINGS, endings.sum(axis=0).tolist(), strict=True)),
        {
            upcard: dict(zip(ENDINGS, (row / row.sum()).tolist(), strict=True))
            for upcard, row in zip(COLUMNS, endings, strict=True)
            if row.any()
        },
        chart,
        analysis.cell_values(chart),
        side_bet_odds(rules, cards),
        [*assumed],
        [*taken.elements()],
    )


def side_bet_odds(rules: RuleSet, shoe: Counter[str]) -> dict[SideBetName, SideBetOdds]:
    return {
        name: SideBetOdds(
            float(100 * edge),
            float(100 - 100 * edge),
            dict(pay_tables(rules)[name]),
            {result: float(chance) for result, chance in chances(name, shoe).items()},
        )
        for name, edge in house_edges(rules, shoe).items()
    }


def rendered(report: Report, strategy: str, effects: bool = False) -> RenderableType:
    """`strategy` is what to call the report's chart."""
    kinds = ("hard", "soft", "pair")
    return Group(
        Text(report.rules.name, style="bold"),
        _rules_in_words(report.rules),
        *[Text(f"Without {' '.join(report.removed)}")] * bool(report.removed),
        "",
        Columns([_chart_table(report.chart, kind) for kind in kinds], padding=(1, 2)),
        "",
        _legend(),
        "",
        Text("The dealer's final hand, given no blackjack", style="bold"),
        _dealer_table(report),
        "",
        _edge_table(report, strategy),
        *(("", _effects_table(report)) if effects else ()),
        *(part for bet in report.side_bets.items() for part in ("", _side_bet_table(*bet))),
    )


def _rules_in_words(rules: Rules) -> Text:
    parts = [
        "1 deck" if rules.decks == 1 else f"{rules.decks} decks",
        f"dealer {'hits' if rules.dealer_hits_soft_17 else 'stands on'} soft 17",
        f"blackjack pays {rules.blackjack_pays}",
        f"double on {'any two cards' if rules.double_on == 'any' else f'hard {rules.double_on}'}",
    ]
    if rules.max_split_hands == 1:
        parts.append("no splitting")
    else:
        parts.append(f"split to {rules.max_split_hands} hands")
        parts.append(f"{'' if rules.double_after_split else 'no '}double after split")
        if rules.resplit_aces and rules.max_split_hands > 2:
            parts.append("resplit aces")
        if rules.hit_split_aces:
            parts.append("hit split aces")
    if not rules.hole_card:
        parts.append("no hole card")
    parts.append("late surrender" if rules.surrender else "no surrender")
    if rules.penetration:
        parts.append("a lasting shoe: these odds are for its next round")
    return Text(", ".join(parts))


def _chart_table(chart: Chart, kind: str) -> Table:
    table = Table(kind, box=None, padding=0)
    for upcard in COLUMNS:
        table.add_column(f" {upcard}", width=3)
    for name in ROWS:
        if name.startswith(kind):
            cells = (_coloured(f" {cell:<2}", PREFERENCES[cell][0]) for cell in chart[name])
            table.add_row(Text(f"{name.removeprefix(kind):>3}", style="bold"), *cells)
    return table


def _legend() -> Text:
    names = {"hit": "H", "stand": "S", "split": "P", "double": "D", "surrender": "R"}
    keys = (_coloured(f" {letter} {move} ", move) for move, letter in names.items())
    note = "\nA small letter is the move to make where the first is not offered."
    return Text.assemble(Text(" ").join(keys), note)


def _coloured(text: str, move: str) -> Text:
    return Text(text, style=f"#000000 on {_COLOURS[move]}")


def _dealer_table(report: Report) -> Table:
    table = _figures("Upcard", *ENDINGS)
    for upcard, endings in (*report.dealer_by_upcard.items(), ("Any", report.dealer)):
        figures = (f"{chance:.6f}" for chance in endings.values())
        table.add_row(upcard, *figures, style="bold" if upcard == "Any" else None)
    return table


def _edge_table(report: Report, strategy: str) -> Table:
    table = _figures("Strategy", "RTP", "House edge")
    for name, edge in (
        (strategy, report.house_edge_percent),
        ("Composition-dependent", report.composition_dependent_house_edge_percent),
    ):
        table.add_row(Text(name), f"{100 - edge:.4f}%", f"{edge:.4f}%")
    return table


def _effects_table(report: Report) -> Table:
    table = _figures("Removing one", "adds to the RTP")
    for rank, points in report.effects_of_removal.items():
        table.add_row(rank, f"{points:+.3f}%")
    return table


def _side_bet_table(name: str, odds: SideBetOdds) -> Table:
    table = _figures(f"Side bet: {name}", "Pays", "Chance")
    for result, pay in odds.pays.items():
        table.add_row(result, f"{pay}:1", f"{odds.chances[result]:.6f}")
    table.add_row("House edge", "", f"{odds.house_edge_percent:.4f}%", style="bold")
    return table


def _figures(first: str, *columns: str) -> Table:
    table = Table(first, box=None, pad_edge=False)
    for column in columns:
        table.add_column(column, justify="right")
    return table
