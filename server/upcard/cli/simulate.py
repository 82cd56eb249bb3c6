"""`upcard simulate`: a Monte Carlo audit of the dealer and shuffle, or a measure of a counter."""

import json
import os
import secrets
import signal
import time
from collections.abc import Generator
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path

import click
from msgspec.structs import replace
from rich.console import Console
from rich.progress import Progress, TextColumn

from upcard.cli.game_options import chosen_game, game_options, say_assumed
from upcard.errors import NEEDS_STUDY_EXTRA, BadInput
from upcard.game.rules import RuleSet, checked_rules
from upcard.game.side_bets import house_edges
from upcard.odds.counting import FLAT, STANDARD_INDICES, Indices, Spread
from upcard.odds.index_file import read_indices
from upcard.simulation.parallel import WorkerLost, in_processes, in_threads, running_tally
from upcard.simulation.plan import Engine, Simulation
from upcard.simulation.real import RealEngine
from upcard.simulation.report import compared, counters_figures, in_words
from upcard.simulation.tally import Estimate, Tally, Winnings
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
    type=click.IntRange(2, 10**12),
    default=1_000_000,
    show_default=True,
    metavar="N",
    help="How many rounds to play.",
)
@click.option("--fast", is_flag=True, help="Use the compiled engine, from the extra upcard[study].")
@click.option(
    "--boxes", type=click.IntRange(1, BOXES), default=1, metavar="N", help="Boxes in each round."
)
@click.option("--penetration", type=float, metavar="SHARE", help="Deal this much of each shoe.")
@click.option("--count", type=click.Choice(["hi-lo"], case_sensitive=False), help="Count cards.")
@click.option("--spread", metavar="1:1,2:4,...", help="The units bet from each true count up.")
@click.option("--indices", metavar="standard|FILE", help="Plays that change with the count.")
@click.option(
    "--bankroll",
    type=click.IntRange(1, 10**9),
    default=1000,
    show_default=True,
    metavar="UNITS",
    help="For a counter's risk of ruin.",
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
    help="Save a plot, as PNG, SVG or PDF.",
)
def command(
    rules: str | None,
    config: Path | None,
    strategy: Path | None,
    rounds: int,
    fast: bool,
    boxes: int,
    penetration: float | None,
    count: str | None,
    spread: str | None,
    indices: str | None,
    bankroll: int,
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
    if penetration is not None:
        rule_set = checked_rules(replace(rule_set.public(), penetration=penetration), rule_set.name)
    bets = FLAT if spread is None else Spread.parse(spread)
    plays = _plays(rule_set, indices, assumed) if count or spread or indices else None
    if fast and not find_spec("numba"):
        raise BadInput(NEEDS_STUDY_EXTRA.format("--fast", "numba"))
    if plot:
        _check_plot_path(plot)
    analysis = Analysis(rule_set)
    chart = chart or analysis.best_chart()
    seed = secrets.token_hex(4) if seed is None else seed
    engine = _engine(Simulation(rule_set, chart, boxes, seed, plays), fast)

    started, cpu_before = time.perf_counter(), _cpu_seconds()
    tallies = running_tally(engine, rounds, processes, in_threads if fast else in_processes)
    tally, history = _watch(tallies, rounds, boxes, bets)
    seconds, cpu_seconds = time.perf_counter() - started, _cpu_seconds() - cpu_before
    report = {
        "rules": rule_set.name,
        "strategy": str(strategy) if strategy else "basic",
        "seed": seed,
        "boxes": boxes,
        "penetration": rule_set.penetration,
        "rounds": tally.rounds,
        "interrupted": tally.rounds < rounds,
        **compared(Winnings(tally.gains, boxes, bets), 100 - analysis.edge_percent(chart)),
        "side_bets": {
            name: compared(Winnings(tally.side_bets[name], boxes), float(100 - 100 * edge))
            for name, edge in house_edges(rule_set).items()
        },
        "assumed": assumed,
        "processes": processes,
        "seconds": round(seconds, 3),
        "rounds_per_second": round(tally.rounds / seconds),
        "rounds_per_cpu_second": round(tally.rounds / cpu_seconds),
    }
    if plays:
        figures = counters_figures(tally.gains, boxes, bets, bankroll)
        report["counting"] = {"count": "hi-lo", "indices": indices or "none", **figures}
    click.echo(json.dumps(report, indent=2) if as_json else in_words(report))
    if plot:
        from upcard.simulation.plot import save_plot  # matplotlib is slow to import.

        try:
            save_plot(plot, report, history)
        except OSError as error:
            raise BadInput(f"Can't write {plot}: {error.strerror}.") from None
    if report["interrupted"]:
        raise SystemExit(_INTERRUPTED)


def _plays(rules: RuleSet, indices: str | None, assumed: list[str]) -> Indices:
    """A counter's index plays. What was assumed in reading them is added to `assumed`."""
    if not rules.penetration:
        raise BadInput(
            f"{rules.name} is shuffled for every round, so there is nothing to count. "
            "Use casino-shoe, or add --penetration 0.75."
        )
    if indices is None or indices.lower() in ("none", "standard"):
        return STANDARD_INDICES if indices and indices.lower() == "standard" else Indices()
    plays, sentences = read_indices(Path(indices))
    assumed += say_assumed(sentences)
    return plays


def _engine(simulation: Simulation, fast: bool) -> Engine:
    if not fast:
        return RealEngine(simulation)
    from upcard.simulation.fast import FastEngine

    with Console(stderr=True).status("Compiling the engine, unless an earlier run did"):
        return FastEngine(simulation)


def _watch(
    tallies: Generator[Tally], rounds: int, boxes: int, spread: Spread
) -> tuple[Tally, list[tuple[int, Estimate]]]:
    """Show progress. Gives the last tally, and the RTP after various numbers of rounds."""
    console = Console(stderr=True)
    progress = Progress(
        *Progress.get_default_columns(),
        TextColumn("{task.fields[rtp]}"),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    task = progress.add_task("Playing", total=rounds, rtp="")
    tally = Tally()
    history: list[tuple[int, Estimate]] = []
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that `kill` acts as Ctrl-C.
    try:
        with suppress(KeyboardInterrupt), progress, closing(tallies):
            for tally in tallies:
                progress.update(task, completed=tally.rounds)
                if not history or tally.rounds > 1.005 * history[-1][0]:  # No plot shows finer.
                    rtp = Winnings(tally.gains, boxes, spread).rtp_percent
                    history.append((tally.rounds, rtp))
                    progress.update(task, rtp=f"RTP {rtp.value:.3f}% ± {rtp.high - rtp.value:.3f}")
    except WorkerLost:
        click.echo("A worker process was ended, so the run stops here.", err=True)
    if not tally.rounds:
        raise SystemExit(_INTERRUPTED)
    return tally, [*history, (tally.rounds, Winnings(tally.gains, boxes, spread).rtp_percent)]


def _cpu_seconds() -> float:
    """The CPU time of this process, and of the workers that have ended."""
    return time.process_time() + sum(os.times()[2:4])


def _check_plot_path(path: Path) -> None:
    """Refuse a path that can't be written now, and not after an hour of play."""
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
