"""`upcard audit`: do the books add up, and what has the game returned?"""

from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from upcard.cli.operator import on_logs
from upcard.cli.period import period_ms
from upcard.cli.store_options import store_options
from upcard.errors import Unreadable
from upcard.history.logs import RoundLogs
from upcard.history.statistics.rtp import Rtp, SideBetRtp, measure_rtp
from upcard.jobs.audit import audit_store
from upcard.money.balances import credits
from upcard.money.books import Books, Finding
from upcard.settings.reading import command_settings

UNDECIDED = 3  # An exit status. Click gives 2 for a mistake in the options.


@click.command()
@store_options
@click.option("--rtp", is_flag=True, help="Add the actual RTP, from all the logs.")
@click.option("--since", metavar="TIME", help="Add the RTP from then on.")
@click.option("--until", metavar="TIME", help="Add the RTP before then.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, in hundredths of a credit.")
def command(
    config: Path | None,
    rtp: bool,
    since: str | None,
    until: str | None,
    as_json: bool,
    **options: object,
) -> None:
    """Check that no credit has been made or lost. Safe beside live servers.

    The exit status is 1 where the books don't add up or a document is damaged, and 3 where the
    audit could not decide.
    A TIME is like 2026-05-01 or 2026-05-01T18:00+02:00, and in UTC unless it says otherwise.
    """
    period = period_ms(since, until)

    async def examine(logs: RoundLogs) -> tuple[Books, list[Rtp] | None]:
        books = await audit_store(logs.store)
        if not (rtp or since or until):
            return books, None
        damage: list[Unreadable] = []
        returns = await measure_rtp(logs, *period, on_damage=damage.append)
        books.findings += map(Finding.of_damage, damage)
        return books, returns

    books, returns = on_logs(command_settings(config, options), examine)
    if as_json:
        report = {"ok": books.ok, **msgspec.structs.asdict(books), "rtp": returns}
        click.echo(msgspec.json.format(msgspec.json.encode(report)))
    else:
        rtp_lines = () if returns is None else _rtp_lines(returns)
        click.echo("\n".join([*_total_lines(books), *rtp_lines, *_verdict_lines(books)]))
    raise SystemExit(0 if books.ok else 1 if books.findings else UNDECIDED)


def _total_lines(books: Books) -> Iterator[str]:
    yield f"Accounts: {books.accounts:,}. Tables: {books.tables:,}.\n"
    if (totals := books.totals) is None:
        cause = "for an undecided audit" if books.undecided else "while a document can't be read"
        yield f"There are no totals {cause}.\n"
        return
    held = {
        "In accounts": totals.accounts,
        "Balances at tables": totals.balances,
        "Wagers in play": totals.wagers_in_play,
        "Transfers under way": totals.transfers_under_way,
    }
    due = {
        "Issued": totals.issued,
        "Deposited": totals.deposited,
        "Less withdrawn": -totals.withdrawn,
        "Less the house's result": -totals.house_result,
        "Less deleted accounts": -totals.forfeited,
    }
    for column, name in ((held, "Held by players"), (due, "Due to players")):
        for label, amount in (column | {f"= {name}": sum(column.values())}).items():
            yield f"{label:<24}{credits(amount):>20}"
        yield ""


def _rtp_lines(returns: list[Rtp]) -> Iterator[str]:
    if not returns:
        yield "There is no RTP: no round was logged in that period.\n"
        return
    row = "{:<20}{:>12}{:>12}{:>22}{:>13}".format
    yield row("Rule set", "Rounds", "Actual RTP", "95% interval", "Theoretical")
    for game in returns:
        rows: list[tuple[str, Rtp | SideBetRtp]] = [(game.rules.name, game)]
        for name, it in rows + [(f"  {side.bet}", side) for side in game.side_bets]:
            yield row(
                name,
                f"{it.rounds:,}",
                f"{it.actual_percent:.2f}%",
                "{:.2f}% to {:.2f}%".format(*it.interval_percent)
                if it.interval_percent
                else "too few rounds",
                f"{it.theoretical_percent:.2f}%",
            )
    yield "The theoretical RTP is for basic strategy and flat bets, from a fresh shoe.\n"


def _verdict_lines(books: Books) -> Iterator[str]:
    yield from map(str, books.findings)
    if books.undecided:
        yield books.undecided
    yield books.verdict
