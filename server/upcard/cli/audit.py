"""`upcard audit`: do the books add up?"""

import asyncio
import os
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from upcard.cli.store_options import store_options
from upcard.errors import BadInput
from upcard.settings import Settings, load_settings
from upcard.store.connect import open_store
from upcard.store.interface import Unavailable
from upcard.upkeep.audit import Books, audit
from upcard.upkeep.balances import credits


@click.command()
@store_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON, in hundredths of a credit.")
def command(config: Path | None, as_json: bool, **store: object) -> None:
    """Check that no credit has been made or lost. Safe beside live servers.

    Exits with 1 where the books don't add up.
    """
    books = asyncio.run(_audit(load_settings(config, os.environ, **store)))
    if as_json:
        report = {"ok": not books.findings, **msgspec.structs.asdict(books)}
        click.echo(msgspec.json.format(msgspec.json.encode(report)))
    else:
        click.echo("\n".join(_lines(books)))
    raise SystemExit(1 if books.findings else 0)


async def _audit(settings: Settings) -> Books:
    store = await open_store(settings, serving=False)
    try:
        return await audit(store)
    except Unavailable as error:
        raise BadInput(f"The store is unavailable: {error}") from None
    finally:
        await store.close()


def _lines(books: Books) -> Iterator[str]:
    yield f"Accounts: {books.accounts:,}. Tables: {books.tables:,}.\n"
    if (totals := books.totals) is None:
        yield "There are no totals while a document can't be read."
    else:
        held = {
            "In accounts": totals.accounts,
            "Balances at tables": totals.balances,
            "Wagers in play": totals.wagers_in_play,
            "Transfers under way": totals.transfers_under_way,
        }
        due = {"Issued": totals.issued, "Less the house's result": -totals.house_result}
        for column, name in ((held, "Held by players"), (due, "Due to players")):
            for label, amount in (column | {f"= {name}": sum(column.values())}).items():
                yield f"{label:<24}{credits(amount):>20}"
            yield ""
    if books.moved:
        yield (
            f"{credits(books.moved)} credits were transferred during the audit, so the two sums"
            " were checked to within that.\nEach document and each visit was checked exactly."
        )
    for finding in books.findings:
        yield f"{' and '.join(finding.documents) or 'In all'}: {finding.problem}"
    yield "The books do NOT add up." if books.findings else "The books add up."
