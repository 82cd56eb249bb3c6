"""What the embedded store keeps in order to tell that older data has been put back.

The database counts its transactions, and the lock file beside it keeps a copy of the count, written
after each commit. No crash can leave that copy ahead of the database, so only an older file does.
A whole older folder has an older lock file too, and shows only by the time since a server ran.
"""

import os
import time
from contextlib import suppress
from sqlite3 import Connection

from upcard.store.interface import COLD_SECONDS, SILENT_SECONDS
from upcard.store.numbering import next_epoch

TABLES = """
CREATE TABLE IF NOT EXISTS history (
    id INTEGER PRIMARY KEY, epoch INTEGER DEFAULT 0, transactions INTEGER DEFAULT 0,
    numbering INTEGER DEFAULT (random())
);
CREATE TABLE IF NOT EXISTS runs (
    id INTEGER PRIMARY KEY, cold_start INTEGER DEFAULT 0, server TEXT, seen REAL DEFAULT 0
);
INSERT OR IGNORE INTO history (id) VALUES (1);
INSERT OR IGNORE INTO runs (id) VALUES (1);
"""
COUNT_BYTES = 8


class TransactionCount:
    """`lock` is the lock file's descriptor. A process without the lock counts nothing."""

    def __init__(self, lock: int | None) -> None:
        self._lock = lock
        self._count = 0

    def went_back(self, database: Connection) -> bool:
        """Whether the file is older than this folder has seen, or is a backup."""
        assert self._lock is not None
        (mode,) = database.execute("PRAGMA journal_mode").fetchone()
        (self._count,) = database.execute("SELECT transactions FROM history").fetchone()
        # A file that has been served is in WAL mode. A backup, made by VACUUM INTO, is not.
        is_backup: bool = self._count > 0 and mode != "wal"
        return is_backup or self._count < int.from_bytes(os.pread(self._lock, COUNT_BYTES, 0))

    def add(self, database: Connection) -> None:
        """Call this inside each transaction that writes."""
        if self._lock is not None:
            self._count += 1
            database.execute("UPDATE history SET transactions = ?", [self._count])
            database.execute("UPDATE runs SET seen = ?", [time.time()])

    def committed(self) -> None:
        if self._lock is not None:
            with suppress(OSError):  # It does no harm if the lock file's count is behind.
                os.pwrite(self._lock, self._count.to_bytes(COUNT_BYTES), 0)


def start_run(database: Connection, server: str | None) -> None:
    """Note who has the store now, and whether this is a cold start."""
    now = time.time()
    cold_start, seen = database.execute("SELECT cold_start, seen FROM runs").fetchone()
    if abs(now - seen) > COLD_SECONDS:
        cold_start = next_epoch(cold_start, now)
    database.execute("REPLACE INTO runs VALUES (1, ?, ?, ?)", [cold_start, server, now])


def last_run(database: Connection) -> tuple[int, str | None]:
    """The latest cold start, and the server that has lately written, if any."""
    sql = "SELECT cold_start, CASE WHEN abs(? - seen) < ? THEN server END FROM runs"
    return database.execute(sql, [time.time(), SILENT_SECONDS]).fetchone() or (0, None)


def read_epoch(database: Connection) -> int:
    return database.execute("SELECT max(epoch) FROM history").fetchone()[0] or 0


def raise_epoch(database: Connection, to: int | None = None) -> int:
    before = read_epoch(database)
    epoch = next_epoch(before, time.time()) if to is None else max(before, to)
    database.execute("UPDATE history SET epoch = ?", [epoch])
    return epoch
