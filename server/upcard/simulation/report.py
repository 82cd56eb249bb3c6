"""What `upcard simulate` found: as the keys of its JSON, and in words."""

import math
from typing import Any

import click

from upcard.odds.counting import Spread
from upcard.simulation.tally import Estimate, Gains, Winnings, by_true_count

Figures = dict[str, Any]

FEWEST_SHOWN = 0.001  # A true count is listed in words if this share of the rounds had it.


def compared(winnings: Winnings, exact_percent: float) -> Figures:
    rtp, low, high = winnings.rtp_percent
    return {
        "rtp_percent": rtp,
        "house_edge_percent": 100 - rtp,
        "interval_percent": [low, high],
        "standard_deviation": winnings.deviation.value / (winnings.mean_stake or 1),
        "exact_rtp_percent": exact_percent,
        "exact_inside_interval": low <= exact_percent <= high,
    }


def counters_figures(gains: Gains, boxes: int, spread: Spread, bankroll: int) -> Figures:
    winnings = Winnings(gains, boxes, spread)
    return {
        "spread": dict(spread.steps),
        "bankroll": bankroll,
        "mean_bet": winnings.mean_stake,
        "edge_percent": _figure(winnings.edge_percent),
        "win_per_100_rounds": _figure(winnings.per_round.times(100)),
        "standard_deviation": _figure(winnings.deviation),
        "score": _figure(winnings.score),
        "n0": _figure(winnings.n0),
        "risk_of_ruin_percent": _figure(winnings.risk_of_ruin(bankroll).times(100)),
        "true_counts": [
            {
                "true_count": count,
                "rounds": its.rounds,
                "units": spread.units(count),
                "edge_percent": _figure(its.edge_percent),
            }
            for count, its in by_true_count(gains, boxes).items()
        ],
    }


def heading(report: Figures) -> str:
    boxes = "1 box" if report["boxes"] == 1 else f"{report['boxes']} boxes"
    return f"{report['rules']}: {report['rounds']:,} rounds, {boxes}, seed {report['seed']}"


def in_words(report: Figures) -> str:
    lines = [
        click.style(heading(report) + " (interrupted)" * report["interrupted"], bold=True),
        f"Strategy       {report['strategy']}",
        *_comparison(report, report["penetration"]),
        f"Speed          {report['rounds_per_second']:,} rounds a second, "
        f"{report['rounds_per_cpu_second']:,} a CPU-second",
    ]
    if "counting" in report:
        lines += ["", *_counting(report["counting"], report["rounds"])]
    for name, its in report["side_bets"].items():
        lines += ["", click.style(f"Side bet: {name}", bold=True), *_comparison(its)]
    return "\n".join(lines)


def _figure(estimate: Estimate) -> Figures:
    """An estimate for JSON, which has no infinity, so that becomes null."""
    value, *interval = (it if math.isfinite(it) else None for it in estimate)
    return {"value": value, "interval": interval}


def _comparison(compared: Figures, penetration: float = 0) -> list[str]:
    low, high = compared["interval_percent"]
    if penetration:
        verdict = f"for flat bets from a fresh shoe; this one is dealt {penetration:.0%} through"
    elif compared["exact_inside_interval"]:
        verdict = click.style("inside the interval", fg="green")
    else:
        verdict = click.style("outside the interval", fg="red")
        verdict += " (chance does that once in 20 runs)"
    return [
        f"Simulated RTP  {compared['rtp_percent']:.3f}%",
        f"95% interval   {low:.3f}% to {high:.3f}%",
        f"Exact RTP      {compared['exact_rtp_percent']:.3f}%, {verdict}",
    ]


def _counting(figures: Figures, rounds: int) -> list[str]:
    def shown(figure: Figures, form: str) -> str:
        numbers = (figure["value"], *figure["interval"])
        value, low, high = ("never" if it is None else form.format(it) for it in numbers)
        return f"{value:>10}   {low} to {high}"

    lines = [
        click.style(
            f"{'True count':>10}{'Rounds':>9}{'Bet':>5}{'Edge':>10}   95% interval", bold=True
        )
    ]
    for row in figures["true_counts"]:
        if (share := row["rounds"] / rounds) >= FEWEST_SHOWN:
            edge = shown(row["edge_percent"], "{:+.2f}%")
            lines.append(f"{row['true_count']:>+10}{share:>9.2%}{row['units']:>5}{edge}")
    title = f"Hi-Lo, in units. Indices: {figures['indices']}. Mean bet: {figures['mean_bet']:.2f}"
    lines += ["", click.style(title, bold=True)]
    for name, key, form in (
        ("Player's edge", "edge_percent", "{:+.3f}%"),
        ("Win for 100 rounds", "win_per_100_rounds", "{:+.3f}"),
        ("Deviation of a round", "standard_deviation", "{:.3f}"),
        ("SCORE", "score", "{:.1f}"),
        ("N0, in rounds", "n0", "{:,.0f}"),
        (f"Risk of losing {figures['bankroll']:,}", "risk_of_ruin_percent", "{:.2f}%"),
    ):
        lines.append(f"{name:<24}{shown(figures[key], form)}")
    return lines
