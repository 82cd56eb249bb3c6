"""`upcard restore`: make a restored backup safe to serve."""

from pathlib import Path

import click

from upcard.cli.operator import on_store
from upcard.cli.store_options import store_options
from upcard.config import command_settings
from upcard.errors import BadInput
from upcard.history.archive.attach import archive_of
from upcard.jobs.restore import Restored, restore, restore_archive
from upcard.store.interface import Unavailable, Use, WholeStore
from upcard.store.numbering import FORMAT

REPEAT = "Payments, bans and erasures made since the backup are undone. Repeat them."
ARCHIVE_IS_AHEAD = (
    "The archive still has the rounds played since the backup. Run this again before serving."
)


@click.command()
@store_options
def command(config: Path | None, **options: object) -> None:
    """Make a store that was restored from a backup safe to serve.

    Run it before any server starts. It voids open rounds, draws new seeds, and moves every
    table's counters past all that players saw after the backup. An archive's later rounds are set
    aside. Running it again does no harm.
    """
    settings = command_settings(config, options)

    async def make_safe(store: WholeStore) -> Restored:
        await store.raise_epoch()  # First: a table that this run misses then mends itself.
        await store.mark_format(FORMAT)
        restored = await restore(store, settings)
        counts = f"Tables with new seeds: {restored.tables:,}. Rounds voided: {restored.voided:,}."
        click.echo(f"{counts}\n{REPEAT}")
        try:
            if archive := archive_of(store):
                await restore_archive(store, settings, archive)
        except (BadInput, Unavailable) as error:
            raise BadInput(f"{ARCHIVE_IS_AHEAD} {error}") from None
        return restored

    restored = on_store(settings, make_safe, Use.MAINTAIN)
    if restored.unreadable:
        keys = ", ".join(restored.unreadable)
        raise BadInput(f"These can't be read, and were left as they are: {keys}.")
