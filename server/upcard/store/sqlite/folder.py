"""The data folder: its lock, and the database file in it."""

import fcntl
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from upcard.errors import BadInput
from upcard.store.interface import TIMEOUT_SECONDS
from upcard.store.numbering import FORMAT, check_format

DATABASE = "upcard.sqlite3"
LOCK = "server.lock"
OWNER_ONLY = 0o600  # Snapshots hold seeds that are not yet revealed.
APPLICATION_ID = int.from_bytes(b"Upcd")

SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE documents (key TEXT PRIMARY KEY, stamp BLOB NOT NULL, body BLOB NOT NULL);
CREATE TABLE logs (
    key TEXT, position INTEGER, entry BLOB NOT NULL, PRIMARY KEY (key, position)
) WITHOUT ROWID;
CREATE TABLE indexes (name TEXT, member TEXT, PRIMARY KEY (name, member)) WITHOUT ROWID;
CREATE TABLE probe (id INTEGER PRIMARY KEY, filler BLOB);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@contextmanager
def open_folder(
    folder: Path, *, serving: bool
) -> Iterator[tuple[sqlite3.Connection, sqlite3.Connection]]:
    """Gives a connection to write with and one to read with."""
    path = folder / DATABASE
    with ExitStack() as held:
        try:
            if serving:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                held.enter_context(_server_lock(folder))
                if not path.exists():
                    path.touch(OWNER_ONLY)
            elif not path.exists():
                raise BadInput(f"{folder} holds no Upcard store. Check `--data`.")
            writer = held.enter_context(closing(_connect(path)))
            _prepare(writer, path, serving)
            reader = held.enter_context(closing(_connect(path)))
        except FileExistsError:
            raise BadInput(f"{folder} is a file. `--data` takes a folder.") from None
        except OSError as error:
            raise BadInput(f"Can't use {folder} for data: {error.strerror}.") from None
        except sqlite3.Error as error:
            raise BadInput(f"Can't open {path}: {error}.") from None
        yield writer, reader


@contextmanager
def _server_lock(folder: Path) -> Iterator[None]:
    """The kernel holds this lock, so it ends with the process, however that ends."""
    (folder / LOCK).touch(OWNER_ONLY)
    with (folder / LOCK).open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput(
                f"Another Upcard server is using {folder}. Stop it, give this one another "
                "`--data` folder, or share a store through `--redis`."
            ) from None
        yield


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(
        f"{path.absolute().as_uri()}?mode=rw",
        uri=True,
        timeout=TIMEOUT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )


def _prepare(database: sqlite3.Connection, path: Path, serving: bool) -> None:
    application, version, tables = database.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    is_new = serving and not tables
    if application != APPLICATION_ID and not is_new:
        raise BadInput(f"{path} is not an Upcard database.")
    check_format(version, path)
    database.execute("PRAGMA synchronous = FULL")
    database.execute("PRAGMA fullfsync = ON")  # On macOS, a plain fsync stops at the drive's cache.
    if serving:
        # A restored copy may have come with wider permissions. New side files take the database's.
        for file in path.parent.glob(f"{DATABASE}*"):
            file.chmod(OWNER_ONLY)
        database.execute("PRAGMA journal_mode = WAL")
    if is_new:
        database.executescript(SCHEMA)
