"""`upcard restore`: put a backup in a store's place, and undo no decision.

All that can refuse comes before the store is changed. store/backups/replacing.py says why a kill
at any later step is safe.
"""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir

import click
from msgspec.structs import replace

from upcard.cli.maintenance.restore_report import RestoreReport
from upcard.cli.operator import opened
from upcard.cli.store_options import store_options
from upcard.errors import BadInput
from upcard.history.archive.link import disown, has_archive
from upcard.history.logs import open_logs
from upcard.jobs.audit import audit_store
from upcard.jobs.expiry import DAY_SECONDS
from upcard.jobs.restore.records import PREFIXES, SurvivingRecords, are_one_casino
from upcard.jobs.restore.replay import replay
from upcard.jobs.restore.tables import renew_tables
from upcard.migrations.store import upgrade
from upcard.runtime.context import Context
from upcard.settings.model import Settings
from upcard.settings.reading import command_settings
from upcard.store.backups import replacing
from upcard.store.backups.opening import open_backup
from upcard.store.backups.replacing import RestoreProgress
from upcard.store.backups.saving import save_backup
from upcard.store.connect import data_folder
from upcard.store.copying import any_key, copy_store
from upcard.store.interface import Store, Unavailable, Use, WholeStore
from upcard.store.numbering import HALF_COPIED, Unfinished

UNRELATED = (
    "The store and the backup have no player in common, so one of them may be the wrong one. "
    "Nothing was changed. To replace the store all the same, say what to do with its payments, "
    "bans and erasures: `--unrelated apply` or `--unrelated ignore`."
)
WITHOUT_ARCHIVE = (
    "Nothing was changed. To try the backup out, or to restore it with none of the archive's "
    "decisions, add `--without-archive`."
)


@click.command()
@store_options
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--without-archive", is_flag=True, help="Leave the archive alone, as for a trial.")
@click.option(
    "--keep-in",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where to keep what is replaced. [default: the data folder, or on Redis beside FILE]",
)
@click.option("--database", type=int, metavar="N", help="Which of an RDB file's casinos to take.")
@click.option(
    "--unrelated",
    type=click.Choice(["apply", "ignore"]),
    help="Replace a store that shares no player with FILE, and do this with its decisions.",
)
@click.option(
    "--allow-lossy-redis", is_flag=True, default=None, help="Accept a Redis that may lose writes."
)
def command(
    config: Path | None,
    file: Path | None,
    without_archive: bool,
    keep_in: Path | None,
    database: int | None,
    unrelated: str | None,
    **options: object,
) -> None:
    """Replace a stopped casino's store with the backup FILE, and keep what it held.

    Open rounds are voided. Later payments, bans, mutes, erasures and password changes are applied
    again, from the store that is replaced and from the archive, which this store takes over.

    With no FILE, it does that to a backup that has been put back by other means. If it is
    interrupted, run it again: no server accepts the store until it has finished.
    """
    settings = command_settings(config, options)
    if without_archive:
        settings = replace(settings, archive=None)
    run_restore(settings, file, database, keep_in, unrelated)


def run_restore(
    settings: Settings,
    file: Path | None = None,
    database: int | None = None,
    keep_in: Path | None = None,
    unrelated: str | None = None,
) -> None:
    restore = _Restore(settings, RestoreReport(file), keep_in, unrelated)
    try:
        asyncio.run(restore.from_file(file, database) if file else restore.in_place())
    except Unavailable as error:  # The backup's working copy is a store too.
        raise BadInput(f"Can't unpack the backup in {gettempdir()}. {error}") from None
    restore.report.show()


@dataclass
class _Restore:
    settings: Settings
    report: RestoreReport
    keep_in: Path | None
    unrelated: str | None

    async def from_file(self, file: Path, database: int | None) -> None:
        settings = self.settings
        async with open_backup(file, database) as backup:
            records = await self._begin(backup)
            if settings.redis is None:
                await replacing.set_aside_if_damaged(data_folder(settings))
            async with opened(settings, Use.FILL) as store:
                progress = await replacing.progress_of(store) or RestoreProgress()
                if progress.kept:
                    await self._read_kept(progress, records)
                elif await any_key(store) and await _is_whole(store, progress):
                    await self._read_replaced(store, records)
                    progress.kept = await self._keep(store, file)
                progress.copied = False
                await replacing.note_progress(store, progress)
                await copy_store(backup, store)
                await store.raise_epoch(backup.epoch)
                await self._finish(store, progress, records)

    async def in_place(self) -> None:
        async with AsyncExitStack() as stack:
            try:
                store = await stack.enter_async_context(opened(self.settings, Use.MAINTAIN))
                progress = RestoreProgress()
            except Unfinished:
                store = await stack.enter_async_context(opened(self.settings, Use.FILL))
                if not (progress := await replacing.progress_of(store) or RestoreProgress()).copied:
                    raise
            records = await self._begin(store)
            if progress.kept:
                await self._read_kept(progress, records)
            await self._finish(store, progress, records)

    async def _begin(self, backup: WholeStore) -> SurvivingRecords:
        records = SurvivingRecords(backup)
        await records.add_store(backup)
        self.report.backup_at = records.known_until
        if self.settings.archive:
            async with open_logs(backup, self.settings.archive) as logs:
                assert logs.archive
                try:
                    heard_at = await logs.archive.ownership.check_take_over()
                except BadInput as error:
                    raise BadInput(f"{error}\n{WITHOUT_ARCHIVE}") from None
            records.known_until = max(records.known_until, heard_at or 0)
        return records

    async def _keep(self, store: WholeStore, file: Path) -> str:
        folder = file.parent if self.settings.redis else data_folder(self.settings)
        kept = replacing.unused_name(self.keep_in or folder)
        try:
            await save_backup(self.settings, store, kept, alone=True)
        except OSError as error:
            raise BadInput(
                f"Can't keep what the store holds in {kept.parent}: {error.strerror}. "
                "Nothing was changed. Give another folder as `--keep-in`."
            ) from None
        return str(kept)

    async def _read_kept(self, progress: RestoreProgress, records: SurvivingRecords) -> None:
        if not (kept := Path(progress.kept or "")).exists():
            raise BadInput(
                f"An interrupted restore kept this store's later decisions in {kept}, which is not "
                "there. Put it back, or empty the store to go on without them."
            )
        if progress.damaged:
            for prefix in PREFIXES:
                await records.add(replacing.salvage(kept, prefix))
        else:
            async with open_backup(kept, unfinished=True) as replaced:
                await self._read_replaced(replaced, records)

    async def _read_replaced(self, replaced: Store, records: SurvivingRecords) -> None:
        is_related = await are_one_casino(records.backup, replaced)
        if not is_related and self.unrelated is None:
            raise BadInput(UNRELATED)
        if is_related or self.unrelated == "apply":
            await records.add_store(replaced)

    async def _finish(
        self, store: WholeStore, progress: RestoreProgress, records: SurvivingRecords
    ) -> None:
        """Make the store, which now holds the backup, safe to serve."""
        settings, report = self.settings, self.report
        await store.raise_epoch()
        progress.copied = True
        await replacing.note_progress(store, progress)
        await upgrade(store)
        async with open_logs(store, settings.archive) as logs:
            if logs.archive and settings.archive:
                await logs.archive.ownership.take_over()
                await records.add_archive(logs.archive)
                long_ago = store.now() - settings.guest_days * DAY_SECONDS
                await records.add_erasures(await logs.archive.erased_players(), long_ago)
                report.archive = "taken"
            elif await has_archive(store):
                await disown(store)
                report.archive = "left"
            report.tables = await renew_tables(logs, settings)
            context = Context(settings, store, archive=logs.archive if settings.archive else None)
            report.replayed = await replay(context, records)
        report.books = await audit_store(store)
        await replacing.finish_restore(store)
        report.progress, report.records = progress, records


async def _is_whole(store: WholeStore, progress: RestoreProgress) -> bool:
    """False for what an interrupted copy has left, which is not worth keeping."""
    return progress.copied or await store.format() != HALF_COPIED
