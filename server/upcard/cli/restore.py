"""`upcard restore`: make a restored backup safe to serve."""

import os
from pathlib import Path

import click

from upcard.cli.operator import on_store
from upcard.cli.store_options import store_options
from upcard.errors import BadInput
from upcard.jobs.restore import restore
from upcard.settings import load_settings


@click.command()
@store_options
def command(config: Path | None, **options: object) -> None:
    """Make a store that was restored from a backup safe to serve.

    Run it before any server starts. It voids open rounds, draws new seeds, and moves every
    table's counters past all that players saw after the backup. Running it again does no harm.
    """
    settings = load_settings(config, os.environ, **options)
    restored = on_store(settings, lambda store: restore(store, settings), alone=True)
    click.echo(f"Tables with new seeds: {restored.tables:,}. Rounds voided: {restored.voided:,}.")
    if restored.unreadable:
        keys = ", ".join(restored.unreadable)
        raise BadInput(f"These can't be read, and were left as they are: {keys}.")
