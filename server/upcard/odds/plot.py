"""The convergence plot of a simulation."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from upcard.odds.simulation import Tally

_MEASURED, _EXACT = "#1f6f8b", "#c2410c"


def save_plot(path: Path, title: str, history: Sequence[Tally], exact_percent: float) -> None:
    """The running RTP and its interval, over the last three powers of ten."""
    last = history[-1]
    shown = [tally for tally in history if tally.rounds * 1000 >= last.rounds]
    rounds = [tally.rounds for tally in shown]
    lows, highs = zip(*(tally.interval_percent for tally in shown), strict=True)

    figure = Figure(figsize=(8, 4.2), dpi=130, layout="constrained")
    axes = figure.subplots()
    axes.plot(
        rounds,
        [tally.rtp_percent for tally in shown],
        color=_MEASURED,
        linewidth=1.3,
        marker="o",
        markersize=4,
        markevery=[-1],
        label=f"Simulated: {last.rtp_percent:.3f}%",
    )
    interval = f"95% interval: ±{last.margin_percent:.3f}"
    axes.fill_between(rounds, lows, highs, color=_MEASURED, alpha=0.15, lw=0, label=interval)
    exact = f"Exact: {exact_percent:.3f}%"
    axes.axhline(exact_percent, color=_EXACT, linewidth=1.1, linestyle="--", label=exact)
    axes.set_title(title, loc="left", parse_math=False)
    axes.set(xscale="log", xlabel="Rounds played", ylabel="Return to player")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)
