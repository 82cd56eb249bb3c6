"""`upcard restore`: make a restored backup safe to serve."""

import os
from pathlib import Path

import click

from upcard.cli.operator import on_store
from upcard.cli.store_options import store_options
from upcard.config import load_settings
from upcard.errors import BadInput
from upcard.jobs.restore import Restored, restore
from upcard.store.interface import Use, WholeStore
from upcard.store.numbering import FORMAT


@click.command()
@store_options
def command(config: Path | None, **options: object) -> None:
    """Make a store that was restored from a backup safe to serve.

    Run it before any server starts. It voids open rounds, draws new seeds, and moves every
    table's counters past all that players saw after the backup. Running it again does no harm.
    """
    settings = load_settings(config, os.environ, **options)

    async def make_safe(store: WholeStore) -> Restored:
        await store.raise_epoch()  # First: a table that this run misses then mends itself.
        await store.mark_format(FORMAT)
        return await restore(store, settings)

    restored = on_store(settings, make_safe, Use.MAINTAIN)
    click.echo(f"Tables with new seeds: {restored.tables:,}. Rounds voided: {restored.voided:,}.")
    if restored.unreadable:
        keys = ", ".join(restored.unreadable)
        raise BadInput(f"These can't be read, and were left as they are: {keys}.")
