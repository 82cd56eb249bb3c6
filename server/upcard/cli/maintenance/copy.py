"""`upcard copy`: move a stopped casino to another store."""

import asyncio
from pathlib import Path

import click
from msgspec.structs import replace

from upcard.cli.operator import opened
from upcard.cli.store_options import store_options
from upcard.errors import BadInput
from upcard.history.archive.link import disown, hand_over, has_archive
from upcard.money.audit import audit
from upcard.money.books import Books
from upcard.settings.model import Settings
from upcard.settings.reading import command_settings
from upcard.store.connect import data_folder
from upcard.store.copying import copy_store, finish_copy
from upcard.store.interface import Store, Use


@click.command()
@store_options
@click.option(
    "--to",
    required=True,
    envvar="UPCARD_COPY_TO",
    show_envvar=True,
    metavar="DIR|URL",
    help="The target: a folder for the embedded store, or a Redis URL.",
)
@click.option(
    "--allow-lossy-redis", is_flag=True, default=None, help="Accept a target that may lose writes."
)
def command(config: Path | None, to: str, **options: object) -> None:
    """Move a stopped casino to an empty store, with its open hands, and audit both.

    If it is interrupted, run it again: no server accepts the target until the copy is whole.
    """
    source = command_settings(config, options)
    if not to.strip():
        raise BadInput("`--to` is empty. Give a folder or a Redis URL.")
    # Whatever has a colon is meant as a URL. A mistyped one must not become a folder.
    target = (
        replace(source, redis=to, data=None) if ":" in to else replace(source, redis=None, data=to)
    )
    if _place(source) == _place(target):
        raise BadInput("The source and the target are the same store.")
    asyncio.run(_copy(source, target))


def _place(settings: Settings) -> str | Path:
    return settings.redis or data_folder(settings).resolve()


async def _copy(source_settings: Settings, target_settings: Settings) -> None:
    async with opened(source_settings, Use.MAINTAIN) as source:
        before = await _audited(source, "source")
        async with opened(target_settings, Use.FILL) as target:
            counts = await copy_store(source, target)
            click.echo(
                f"Copied {counts['documents']:,} documents, {counts['entries']:,} log entries "
                f"and {counts['members']:,} index members."
            )
            if (await _audited(target, "target")).totals != before.totals:
                raise BadInput("The target's totals differ from the source's. Run this again.")
            await hand_over(source, target)
            await finish_copy(source, target)
            if await has_archive(target):
                click.echo(
                    "Archived rounds stay in PostgreSQL. The target needs the same `archive`."
                )
        await disown(source)
        await source.raise_epoch()  # Play on the target will reveal the seeds that both now hold.
    click.echo("The copy is whole. Serve the target from now on.")


async def _audited(store: Store, name: str) -> Books:
    books = await audit(store)
    if not books.ok:
        lines = map(str, books.findings)
        raise BadInput("\n".join([f"The {name}'s books do NOT add up, so nothing moved.", *lines]))
    click.echo(
        f"The {name}'s books add up. Accounts: {books.accounts:,}. Tables: {books.tables:,}."
    )
    return books
