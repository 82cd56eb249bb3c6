"""Replacing a store's contents, so that a kill at any step loses nothing.

What the store held is first kept in a backup file. The store then notes that file's path, and takes
a format that no server accepts until the restore ends. So a second run finds the same file.
"""

import shutil
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from upcard.formats import Kind
from upcard.store import documents
from upcard.store.backups.opening import in_folder, is_damaged
from upcard.store.backups.saving import SQLITE_SUFFIX, sync
from upcard.store.copying import PROGRESS_KEY
from upcard.store.documents import Draft
from upcard.store.interface import Use, WholeStore
from upcard.store.numbering import FORMAT, HALF_COPIED
from upcard.store.scan import tag_of
from upcard.store.sqlite.folder import DATABASE, locked


class RestoreProgress(Struct, array_like=True, tag=3):
    kept: str | None = None  # The file that has what the store held.
    damaged: bool = False  # Whether `kept` is a damaged database, and not a backup.
    copied: bool = False  # The backup is all in the store.


PROGRESS = Kind("restore", RestoreProgress)


async def progress_of(store: WholeStore) -> RestoreProgress | None:
    """How far a restore had got when it was cut short. None if there was none."""
    if await store.format() != HALF_COPIED:
        return None
    return await documents.get(store, PROGRESS, tag_of(PROGRESS_KEY))


async def note_progress(store: WholeStore, progress: RestoreProgress) -> None:
    def change(draft: Draft[RestoreProgress]) -> None:
        draft.value = progress

    await documents.update(store.reserve, PROGRESS, tag_of(PROGRESS_KEY), change)
    await store.mark_format(HALF_COPIED)


async def finish_restore(store: WholeStore) -> None:
    await store.mark_format(FORMAT)
    await documents.delete(store, PROGRESS_KEY)


def unused_name(folder: Path, word: str = "replaced", suffix: str = SQLITE_SUFFIX) -> Path:
    stem = f"{word}-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    names = (folder.absolute() / f"{stem}{f'-{n}' if n else ''}{suffix}" for n in count())
    return next(name for name in names if not name.exists())


async def set_aside_if_damaged(folder: Path) -> None:
    """A damaged database can't be backed up or written. An unfinished store takes its place."""
    database = folder / DATABASE
    if not database.exists():
        return
    with locked(folder, Use.FILL):
        if not is_damaged(database):
            return
        aside, files = unused_name(folder, "damaged", ""), list(folder.glob(f"{DATABASE}*"))
        aside.mkdir(0o700)
        for file in files:
            sync(Path(shutil.copy(file, aside)))
        with TemporaryDirectory(dir=folder) as scratch:
            async with in_folder(Path(scratch)) as store:
                await note_progress(store, RestoreProgress(str(aside / DATABASE), damaged=True))
            for file in set(files) - {database}:
                file.unlink()
            Path(scratch, DATABASE).replace(database)


def salvage(database: Path, prefix: str) -> list[tuple[str, bytes]]:
    """The keys and bodies of a damaged database's documents, as far as they can be read."""
    found = []
    sql = "SELECT key, CAST(body AS BLOB) FROM documents WHERE key >= ?1 AND key < ?1 || '~'"
    with suppress(sqlite3.Error), closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA writable_schema = ON")  # This lets SQLite read a truncated file.
        for row in connection.execute(sql, [prefix]):
            found.append(row)
    return found
