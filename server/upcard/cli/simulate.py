"""`upcard simulate`: a Monte Carlo audit of the engine and the shuffle."""

import json
import os
import secrets
import signal
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import Progress, TextColumn

from upcard.cli.game_options import chosen_game, game_options
from upcard.errors import BadInput
from upcard.game.side_bets import house_edges
from upcard.odds.parallel import WorkerLost, running_tallies
from upcard.odds.simulation import Simulation, Tally
from upcard_protocol.model import BOXES

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_INTERRUPTED = 130


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@click.command()
@game_options
@click.option(
    "--rounds",
    type=click.IntRange(2, 10**10),
    default=1_000_000,
    show_default=True,
    metavar="N",
    help="How many rounds to play.",
)
@click.option(
    "--boxes", type=click.IntRange(1, BOXES), default=1, metavar="N", help="Boxes in each round."
)
@click.option("--seed", metavar="S", help="Any text. The same seed gives the same result.")
@click.option(
    "--processes",
    type=click.IntRange(1, 1024),
    default=_cores,
    metavar="N",
    help="How many cores to use. By default, all.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    metavar="FILE",
    help="Save a convergence plot, as PNG, SVG or PDF.",
)
def command(
    rules: str | None,
    config: Path | None,
    strategy: Path | None,
    rounds: int,
    boxes: int,
    seed: str | None,
    processes: int,
    as_json: bool,
    plot: Path | None,
) -> None:
    """Play many rounds, and compare their RTP with the exact figure.

    RULES is a built-in name, a name in --config, or a TOML file. Ctrl-C reports on the rounds
    played so far.
    """
    from upcard.odds.analysis import Analysis  # Each worker imports this module, and needs none.

    rule_set, chart, assumed = chosen_game(rules, config, strategy)
    if plot:
        _check_plot_path(plot)
    analysis = Analysis(rule_set)
    chart = chart or analysis.best_chart()
    exact = 100 - analysis.edge_percent(chart)
    simulation = Simulation(rule_set, chart, boxes, secrets.token_hex(4) if seed is None else seed)

    started, cpu_before = time.perf_counter(), _cpu_seconds()
    history = _run(simulation, rounds, processes)
    if not history:
        raise SystemExit(_INTERRUPTED)
    tally = history[-1]
    seconds = time.perf_counter() - started
    report = {
        "rules": rule_set.name,
        "strategy": str(strategy) if strategy else "basic",
        "seed": simulation.seed,
        "boxes": boxes,
        "rounds": tally.rounds,
        "interrupted": tally.rounds < rounds,
        **_compared(tally, exact),
        "side_bets": {
            name: _compared(tally.side_bets[name], float(100 - 100 * edge))
            for name, edge in house_edges(rule_set).items()
        },
        "assumed": assumed,
        "processes": processes,
        "seconds": round(seconds, 3),
        "rounds_per_second": round(tally.rounds / seconds),
        "rounds_per_cpu_second": round(tally.rounds / (_cpu_seconds() - cpu_before)),
    }
    click.echo(json.dumps(report, indent=2) if as_json else _in_words(report))
    if plot:
        _plot(plot, _heading(report), history, exact)
    if report["interrupted"]:
        raise SystemExit(_INTERRUPTED)


def _run(simulation: Simulation, rounds: int, processes: int) -> list[Tally]:
    console = Console(stderr=True)
    progress = Progress(
        *Progress.get_default_columns(),
        TextColumn("{task.fields[rtp]}"),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    task = progress.add_task("Playing", total=rounds, rtp="")
    history: list[Tally] = []
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that `kill` acts as Ctrl-C.
    tallies = running_tallies(simulation, rounds, processes)
    with suppress(KeyboardInterrupt), progress, closing(tallies):
        for tally in _until_a_worker_is_lost(tallies):
            # The plot can't show steps finer than this, and a long run has a million of them.
            if len(history) > 1 and tally.rounds < history[-2].rounds * 1.005:
                history[-1] = tally
            else:
                history.append(tally)
            rtp = f"RTP {tally.rtp_percent:.3f}% ± {tally.margin_percent:.3f}"
            progress.update(task, completed=tally.rounds, rtp=rtp)
    return history


def _until_a_worker_is_lost(tallies: Iterator[Tally]) -> Iterator[Tally]:
    try:
        yield from tallies
    except WorkerLost:
        click.echo("A worker process was ended, so the run stops here.", err=True)


def _compared(tally: Tally, exact_percent: float) -> dict[str, Any]:
    low, high = tally.interval_percent
    return {
        "rtp_percent": tally.rtp_percent,
        "house_edge_percent": 100 - tally.rtp_percent,
        "interval_percent": [low, high],
        "standard_deviation": tally.deviation,
        "exact_rtp_percent": exact_percent,
        "exact_inside_interval": low <= exact_percent <= high,
    }


def _cpu_seconds() -> float:
    """Of this process, and the workers that have ended."""
    return sum(os.times()[:4])


def _heading(report: dict[str, Any]) -> str:
    boxes = "1 box" if report["boxes"] == 1 else f"{report['boxes']} boxes"
    return f"{report['rules']}: {report['rounds']:,} rounds, {boxes}, seed {report['seed']}"


def _in_words(report: dict[str, Any]) -> str:
    heading = _heading(report) + (" (interrupted)" if report["interrupted"] else "")
    lines = [
        click.style(heading, bold=True),
        f"Strategy       {report['strategy']}",
        *_comparison_in_words(report),
        f"Speed          {report['rounds_per_second']:,} rounds a second, "
        f"{report['rounds_per_cpu_second']:,} a CPU-second",
    ]
    for name, compared in report["side_bets"].items():
        lines += ["", click.style(f"Side bet: {name}", bold=True), *_comparison_in_words(compared)]
    return "\n".join(lines)


def _comparison_in_words(compared: dict[str, Any]) -> list[str]:
    low, high = compared["interval_percent"]
    verdict = (
        click.style("inside the interval", fg="green")
        if compared["exact_inside_interval"]
        else click.style("outside the interval", fg="red") + " (chance does that once in 20 runs)"
    )
    return [
        f"Simulated RTP  {compared['rtp_percent']:.3f}%",
        f"95% interval   {low:.3f}% to {high:.3f}%",
        f"Exact RTP      {compared['exact_rtp_percent']:.3f}%, {verdict}",
    ]


def _check_plot_path(path: Path) -> None:
    """Fail now, not after an hour of play."""
    if path.suffix.lower() not in _PLOT_SUFFIXES:
        raise BadInput(f"Can't plot to {path}: end the name in {', '.join(_PLOT_SUFFIXES)}.")
    if not path.parent.is_dir():
        raise BadInput(f"Can't write {path}: there is no folder {path.parent}.")
    try:
        is_new = not path.exists()
        path.open("ab").close()
        if is_new:
            path.resolve().unlink()
    except OSError as error:
        raise BadInput(f"Can't write {path}: {error.strerror}.") from None


def _plot(path: Path, title: str, history: list[Tally], exact_percent: float) -> None:
    from upcard.odds.plot import save_plot  # matplotlib takes most of a second to import.

    try:
        save_plot(path, title, history, exact_percent)
    except OSError as error:
        raise BadInput(f"Can't write {path}: {error.strerror}.") from None
