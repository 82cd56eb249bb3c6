"""Opening a backup file of either format as a store, in a temporary folder."""

import asyncio
import shutil
import sqlite3
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from upcard.errors import BadInput
from upcard.store.backups import rdb
from upcard.store.backups.redis_values import write_value
from upcard.store.copying import KEYS_AT_ONCE
from upcard.store.interface import Use, WholeStore
from upcard.store.numbering import check_format
from upcard.store.redis.commands.operations import PREFIX
from upcard.store.redis.store import FORMAT_KEY
from upcard.store.sqlite.folder import APPLICATION_ID, DATABASE
from upcard.store.sqlite.store import SqliteStore

SQLITE_MAGIC = b"SQLite format 3\0"


@asynccontextmanager
async def in_folder(folder: Path) -> AsyncIterator[WholeStore]:
    store = SqliteStore(folder, Use.FILL)
    try:
        yield store
    finally:
        await store.close()


@asynccontextmanager
async def open_backup(
    file: Path, database: int | None = None, *, unfinished: bool = False
) -> AsyncIterator[WholeStore]:
    """Raises `BadInput` unless it is a whole backup. The file itself is only read.

    `database` chooses among the casinos in an RDB file. `unfinished` accepts the backup of a store
    that was half copied or half restored.
    """
    with file.open("rb") as opened:
        start = opened.read(len(SQLITE_MAGIC))
    with TemporaryDirectory(prefix="upcard-restore-") as scratch:
        folder = Path(scratch)
        if start == SQLITE_MAGIC:
            _copy_database(file, folder / DATABASE)
        elif rdb.MAGIC.match(start):
            folder = await _unpack_rdb(file, folder, database)
        else:
            raise BadInput(f"{file} is not a backup: it is neither an SQLite nor an RDB file.")
        async with in_folder(folder) as store:
            check_format(await store.format() or 0, file, Use.FILL if unfinished else Use.INSPECT)
            shutil.rmtree(scratch)  # The open files stay readable, and a kill leaves no copy.
            yield store


def is_damaged(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(database)) as connection:
            checked = connection.execute("PRAGMA integrity_check").fetchall()
            ((page,),) = connection.execute("PRAGMA page_size")
    except sqlite3.OperationalError as error:  # The fault is not in the file's contents.
        raise BadInput(f"Can't read {database}: {error}.") from None
    except sqlite3.DatabaseError:
        return True
    return bool(checked != [("ok",)] or database.stat().st_size % page)


def _copy_database(file: Path, copy: Path) -> None:
    """A file that was taken straight from a data folder may have its last commits beside it."""
    for suffix in ("", "-wal"):
        if (part := Path(f"{file}{suffix}")).exists():
            shutil.copyfile(part, f"{copy}{suffix}")
    if is_damaged(copy):
        raise BadInput(f"{file} is damaged or cut short.")
    with closing(sqlite3.connect(copy)) as connection:
        if connection.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise BadInput(f"{file} is an SQLite file, but not Upcard's.")
        ((version,),) = connection.execute("PRAGMA user_version")
    check_format(version, file, Use.FILL)


async def _unpack_rdb(file: Path, scratch: Path, wanted: int | None) -> Path:
    """Each of Redis's databases goes into a folder. Gives the one that has the casino."""
    stores: dict[int, WholeStore] = {}
    casinos: list[int] = []
    records = (it for it in rdb.read_rdb(file) if it[1].startswith(PREFIX))
    async with AsyncExitStack() as opened:
        while batch := list(islice(records, KEYS_AT_ONCE)):
            for database in {database for database, _, _ in batch} - stores.keys():
                folder = in_folder(scratch / str(database))
                stores[database] = await opened.enter_async_context(folder)
            await asyncio.gather(*(write_value(stores[it[0]], *it[1:]) for it in batch))
            casinos += [database for database, key, _ in batch if key == FORMAT_KEY]
        formats = {it: await stores[it].format() or 0 for it in casinos}
    chosen = [it for it in casinos if wanted in (None, it)]
    if not casinos:
        raise BadInput(f"{file} is an RDB file, but holds no Upcard store.")
    if len(chosen) != 1:
        found = ", ".join(map(str, casinos))
        raise BadInput(f"{file} has casinos in these databases: {found}. Choose with `--database`.")
    check_format(formats[chosen[0]], file, Use.FILL)
    return scratch / str(chosen[0])
