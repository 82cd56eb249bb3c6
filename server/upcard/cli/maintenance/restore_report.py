"""What `upcard restore` tells the operator: what it did, and what is left for them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import click

from upcard.errors import BadInput
from upcard.identity.actions import Action
from upcard.identity.credentials import CredentialsNote
from upcard.jobs.restore.records import SurvivingRecords
from upcard.jobs.restore.replay import Replayed
from upcard.jobs.restore.tables import Renewed
from upcard.money.balances import credits
from upcard.money.books import Books
from upcard.store.backups.replacing import RestoreProgress

NAMES = {
    "erase": "erasure",
    "close_table": "table closing",
    "cancel_tournament": "cancelled tournament",
    "remove_entrant": "removed entrant",
    "credentials": "sign-in change",
    "end_break": "ended break",
    "sign_out": "sign-out",
}
ARCHIVE = {
    "taken": "This store has taken the archive over. Rounds played since the backup are set aside "
    "there once a server starts.",
    "left": "The archive was left alone, so the decisions in it were not applied. To use it, run "
    "this again with its URL. To serve this store without it, run `upcard forget-archive`.",
}


@dataclass
class RestoreReport:
    file: Path | None
    archive: Literal["taken", "left"] | None = None
    backup_at: float = field(init=False)
    progress: RestoreProgress = field(init=False)
    records: SurvivingRecords = field(init=False)
    tables: Renewed = field(init=False)
    replayed: Replayed = field(init=False)
    books: Books = field(init=False)

    def show(self) -> None:
        for line in (*self._done(), *self._left_to_do()):
            click.echo(line)
        if not self.books.ok:
            lines = map(str, self.books.findings)
            raise BadInput("\n".join([f"The store is restored. {self.books.verdict}", *lines]))
        click.echo("The books add up. The store is ready to serve.")

    def _done(self) -> Iterator[str]:
        when = f", whose last record is from {_time(self.backup_at)}" if self.backup_at else ""
        yield f"Restored {self.file or 'the store'}{when}."
        if self.progress.damaged:
            yield (
                f"The store that it replaced is damaged, and is kept as {self.progress.kept}. "
                "Its decisions were read as far as they could be."
            )
        elif self.progress.kept:
            yield f"What it replaced is kept as the backup {self.progress.kept}."
        if self.archive:
            yield ARCHIVE[self.archive]
        tables, replayed = self.tables, self.replayed
        yield f"Tables with new seeds: {tables.tables:,}. Rounds voided: {tables.voided:,}."
        counts = [_counted(count, kind) for kind, count in sorted((+replayed.applied).items())]
        yield f"Later decisions applied again: {', '.join(counts) or 'none'}."
        yield from _listed(
            "Accounts made again, because they are younger than the backup",
            [
                it.player
                + (" (needs its recovery code)" if it.login and not it.password_hash else "")
                for it in replayed.remade
            ],
        )
        yield from _listed(
            "Credits issued, because a withdrawal took more than the backup holds",
            [f"{credits(amount)} for the {_described(it)}" for it, amount in replayed.issued],
        )

    def _left_to_do(self) -> Iterator[str]:
        replayed, until = self.replayed, self.records.known_until
        for heading, decisions in (
            ("NOT applied, because no way into the account survives", replayed.no_account),
            ("NOT applied, because of a damaged document. Repair it, and repeat", replayed.damaged),
            ("Never confirmed. Send these again, with their keys", replayed.unconfirmed),
        ):
            yield from _listed(heading, [_described(it) for it in decisions])
        yield from _listed("NOT applied, because they can't be read", sorted(self.records.damaged))
        yield (
            f"No record survives of anything after {_time(until) if until else 'the backup'}. If "
            "the casino ran later than that, send its later payments again in order, with their "
            "keys, and repeat its later bans, breaks and other decisions, before you let "
            "players in."
        )


def _listed(heading: str, lines: list[str]) -> list[str]:
    return [f"{heading}:", *(f"  {line}" for line in lines)] if lines else []


def _counted(count: int, kind: str) -> str:
    return f"{count:,} {NAMES.get(kind, kind)}{'' if count == 1 else 's'}"


def _described(decision: Action | CredentialsNote) -> str:
    kind, amount = "credentials", ""
    if isinstance(decision, Action):
        kind = decision.kind
        amount = f" of {credits(abs(decision.amount))}" if decision.amount else ""
    whose = f" for player {decision.player}" if decision.player else ""
    return f"{NAMES.get(kind, kind)}{amount}{whose} at {_time(decision.at)}"


def _time(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S} UTC"
