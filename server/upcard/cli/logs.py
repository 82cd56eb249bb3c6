"""`upcard logs`: the operator's export of logged rounds."""

import sys
from pathlib import Path

import click

from upcard.cli.operator import on_logs
from upcard.cli.period import period_ms
from upcard.cli.store_options import store_options
from upcard.errors import BadInput, Unreadable
from upcard.history.exports import export
from upcard.history.logs import RoundLogs
from upcard.history.search import logged_rounds
from upcard.identity.accounts import Accounts
from upcard.identity.login_names import owner_of
from upcard.settings.reading import command_settings
from upcard.store.ids import is_id


@click.command()
@store_options
@click.option("--player", metavar="ID|LOGIN", help="Only this player's rounds.")
@click.option("--table", metavar="ID", help="Only this table's rounds.")
@click.option("--round", type=click.IntRange(1, 2**53 - 1), metavar="N", help="Only this round.")
@click.option("--since", metavar="TIME", help="From this time on.")
@click.option("--until", metavar="TIME", help="Up to, and not including, this time.")
@click.option(
    "--format",
    type=click.Choice(["jsonl", "csv"], case_sensitive=False),
    default="jsonl",
    show_default=True,
)
def command(
    config: Path | None,
    player: str | None,
    table: str | None,
    round: int | None,
    since: str | None,
    until: str | None,
    format: export.Format,
    **store_named: object,
) -> None:
    """Print logged rounds, as a player's own export has them. Safe beside live servers.

    TIME is such as 2026-03-01 or 2026-03-01T18:30+01:00, and is in UTC unless it says otherwise.
    """
    settings = command_settings(config, store_named)
    since_ms, until_ms = period_ms(since, until)
    if table is not None and not is_id(table := table.strip().lower()):
        raise BadInput(f"--table: {table!r} is not a table's id.")

    damage: list[Unreadable] = []

    async def write(logs: RoundLogs) -> int:
        who = None if player is None else await _player_id(logs, player.strip())
        sys.stdout.write(export.header(format))
        count = 0
        async for logged in logged_rounds(
            logs,
            player=who,
            table=table,
            round=round,
            since_ms=since_ms,
            until_ms=until_ms,
            on_damage=damage.append,
        ):
            sys.stdout.write(export.line(format, logged))
            count += 1
        return count

    try:
        count = on_logs(settings, write)
    except Unreadable as error:
        raise BadInput(f"The export is not complete. {error}") from None
    sys.stdout.flush()
    click.echo(f"Rounds found: {count:,}.", err=True)
    if damage:
        lines = "".join(dict.fromkeys(f"\n{error}" for error in damage))
        raise BadInput(f"The export lacks what is damaged:{lines}")


async def _player_id(logs: RoundLogs, name: str) -> str:
    """The player with this id, or else this login. An id may have logs and no account."""
    if is_id(name) and await Accounts(logs.store).find(name):
        return name
    if owner := await owner_of(logs.store, name):
        return owner.player
    if is_id(name):
        async for _ in logged_rounds(logs, player=name):
            return name
    raise BadInput(f"No player has the id or login {name!r}.")
