"""The data folder: its lock, and the database file in it."""

import fcntl
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from upcard.errors import BadInput
from upcard.migrations import sqlite as migration
from upcard.store.interface import TIMEOUT_SECONDS, InUse, Use
from upcard.store.numbering import FORMAT, check_format
from upcard.store.sqlite.continuity import TABLES, TransactionCount, raise_epoch

log = logging.getLogger(__name__)

DATABASE = "upcard.sqlite3"
LOCK = "server.lock"
OLDEST_SQLITE = (3, 27)  # The first version that has VACUUM INTO.
OWNER_ONLY = 0o600  # Snapshots hold seeds that are not yet revealed.
APPLICATION_ID = int.from_bytes(b"Upcd")

# A `serial` numbers the entries of all logs in the order that they were added.
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE documents (key TEXT PRIMARY KEY, stamp BLOB NOT NULL, body BLOB NOT NULL);
CREATE TABLE logs (
    key TEXT, position INTEGER, entry BLOB NOT NULL, serial INTEGER, PRIMARY KEY (key, position)
) WITHOUT ROWID;
CREATE INDEX logs_in_order ON logs (serial);
CREATE TABLE indexes (name TEXT, member TEXT, PRIMARY KEY (name, member)) WITHOUT ROWID;
CREATE TABLE probe (id INTEGER PRIMARY KEY, filler BLOB);
{TABLES}
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@contextmanager
def open_folder(
    folder: Path, use: Use
) -> Iterator[tuple[sqlite3.Connection, sqlite3.Connection, TransactionCount]]:
    """Gives a connection to write with, one to read with, and the count of transactions."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise BadInput(
            f"This Python has SQLite {sqlite3.sqlite_version}, and the embedded store needs 3.27 "
            "or newer. Use a Python with a newer one, or `--redis`."
        )
    path = folder / DATABASE
    with ExitStack() as held:
        try:
            if use.creates:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            elif not path.exists():
                raise BadInput(f"{folder} holds no Upcard store. Check `--data`.")
            lock = None if use is Use.INSPECT else held.enter_context(locked(folder, use))
            if not path.exists():
                path.touch(OWNER_ONLY)
            writer = held.enter_context(closing(_connect(path)))
            count = TransactionCount(lock)
            _prepare(writer, path, use, count)
            reader = held.enter_context(closing(_connect(path)))
            migration.read_without_upgrading(reader)
        except FileExistsError:
            raise BadInput(f"{folder} is a file. `--data` takes a folder.") from None
        except OSError as error:
            raise BadInput(f"Can't use {folder} for data: {error.strerror}.") from None
        except sqlite3.Error as error:
            raise BadInput(f"Can't open {path}: {error}.") from None
        yield writer, reader, count


def save_folder(folder: Path, file: Path) -> None:
    """Copy the database to `file`, which must be missing or empty. It is safe beside a server."""
    try:
        with closing(_connect(folder / DATABASE)) as database:
            database.execute("VACUUM INTO ?", [str(file.absolute())])
    except sqlite3.Error as error:
        raise BadInput(f"Can't back up {folder}: {error}.") from None


def set_format(database: sqlite3.Connection, version: int) -> None:
    """Mark the format, and then bring the tables up to it. After a kill, opening does that."""
    database.execute(f"PRAGMA user_version = {version:d}")
    migration.add_serials(database)


@contextmanager
def locked(folder: Path, use: Use) -> Iterator[int]:
    """The kernel holds this lock, so it ends with the process, however that ends."""
    (folder / LOCK).touch(OWNER_ONLY)
    with (folder / LOCK).open("r+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            others = ", give this one another `--data` folder, or share a store through `--redis`"
            advice = f"Stop it{others if use is Use.SERVE else ''}."
            raise InUse(f"Another Upcard server is using {folder}. {advice}") from None
        yield file.fileno()


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(
        f"{path.absolute().as_uri()}?mode=rw",
        uri=True,
        timeout=TIMEOUT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )


def _prepare(database: sqlite3.Connection, path: Path, use: Use, count: TransactionCount) -> None:
    application, version, tables = database.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    is_new = use.creates and not tables
    if application != APPLICATION_ID and not is_new:
        raise BadInput(f"{path} is not an Upcard database.")
    check_format(version, path, use)
    database.execute("PRAGMA synchronous = FULL")
    database.execute("PRAGMA fullfsync = ON")  # On macOS, a plain fsync stops at the drive's cache.
    database.execute("PRAGMA secure_delete = ON")  # Some builds leave erased rows in free pages.
    if use is not Use.INSPECT:
        # A restored copy may have come with wider permissions. New side files take the database's.
        for file in path.parent.glob(f"{DATABASE}*"):
            file.chmod(OWNER_ONLY)
        database.executescript(SCHEMA if is_new else TABLES)
        if count.went_back(database) and not is_new:
            epoch = raise_epoch(database)
            if use is Use.SERVE:
                log.warning("the store may have lost commits", extra={"epoch": epoch})
        database.execute("PRAGMA journal_mode = WAL")
        if use is Use.SERVE and version < FORMAT:
            set_format(database, FORMAT)
        else:
            migration.add_serials(database)
