"""The plots of a simulation: how its RTP settled, and a counter's edge at each true count."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from upcard.simulation.report import FEWEST_SHOWN, Figures, heading
from upcard.simulation.tally import Estimate

_MEASURED, _EXACT, _FAINT = "#1f6f8b", "#c2410c", "#d4d4d8"


def save_plot(path: Path, report: Figures, history: Sequence[tuple[int, Estimate]]) -> None:
    """`history` has the RTP after so many rounds."""
    panels = 2 if "counting" in report else 1
    figure = Figure(figsize=(8, 4.2 * panels), dpi=130, layout="constrained")
    all_axes = figure.subplots(panels, squeeze=False)[:, 0]
    all_axes[0].set_title(heading(report), loc="left", parse_math=False)
    if "counting" in report:
        _true_counts(all_axes[0], report)
    _convergence(all_axes[-1], report, history)
    for axes in all_axes:
        axes.yaxis.set_major_formatter(PercentFormatter())
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.legend(frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)


def _convergence(axes: Axes, report: Figures, history: Sequence[tuple[int, Estimate]]) -> None:
    """Plot how the RTP settled, over the last three powers of ten of rounds."""
    played, last = history[-1]
    shown = [(rounds, *rtp) for rounds, rtp in history if rounds * 1000 >= played]
    rounds, values, lows, highs = zip(*shown, strict=True)
    label = f"Simulated: {last.value:.3f}%"
    axes.plot(rounds, values, "o-", color=_MEASURED, lw=1.3, ms=4, markevery=[-1], label=label)
    label = f"95% interval: ±{last.high - last.value:.3f}"
    axes.fill_between(rounds, lows, highs, color=_MEASURED, alpha=0.15, lw=0, label=label)
    exact = report["exact_rtp_percent"]
    label = f"{'Flat bets from a fresh shoe' if report['penetration'] else 'Exact'}: {exact:.3f}%"
    axes.axhline(exact, color=_EXACT, linewidth=1.1, linestyle="--", label=label)
    axes.set(xscale="log", xlabel="Rounds played", ylabel="Return to player")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def _true_counts(axes: Axes, report: Figures) -> None:
    rounds = report["rounds"]
    rows = [it for it in report["counting"]["true_counts"] if it["rounds"] >= FEWEST_SHOWN * rounds]
    counts, edges = [it["true_count"] for it in rows], [it["edge_percent"] for it in rows]
    shares = axes.twinx()
    shares.bar(counts, [100 * it["rounds"] / rounds for it in rows], color=_FAINT)
    shares.set(ylabel="Share of rounds (bars)")
    shares.yaxis.set_major_formatter(PercentFormatter(decimals=0))
    shares.spines["top"].set_visible(False)
    axes.set(zorder=1, facecolor="none", xlabel="True count", ylabel="Player's edge")
    margins = [it["interval"][1] - it["value"] for it in edges]
    label = "Edge, with its 95% interval"
    axes.errorbar(
        counts, [it["value"] for it in edges], margins, fmt="o-", color=_MEASURED, ms=4, label=label
    )
    axes.axhline(0, color=_EXACT, linewidth=1.1)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
