"""Writing documents and indexes into fresh pages, a step at a time, while commits go on.

`secure_delete` zeroes a deleted row, but not the copies left where it lay before a page split.
VACUUM would clear those too, but would stop play until it had copied the whole file.

So each table is copied to a spare one, which triggers keep up to date. Then the two change names,
and the old one is emptied. What a crash leaves is harmless, and the next purge clears it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from sqlite3 import Connection

from upcard.store.interface import TIMEOUT_SECONDS, Unavailable

ROWS_PER_STEP = 1000
PRIMARY_KEYS = {"documents": ("key",), "indexes": ("name", "member")}
EVENTS = ("INSERT", "UPDATE", "DELETE")


def purge_steps(database: Connection) -> Iterator[bool]:
    """Yields after each step. No transaction is open then, so commits can go in between."""
    for table, key in PRIMARY_KEYS.items():
        yield from _drop_spare(database, table, key)
        _make_spare(database, table, key)
        yield from _fill_spare(database, table, key)
        with _transaction(database):
            _drop_triggers(database, table)
            database.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
            database.execute(f"ALTER TABLE spare_{table} RENAME TO {table}")
            database.execute(f"ALTER TABLE old_{table} RENAME TO spare_{table}")
        yield from _drop_spare(database, table, key)
    _empty_write_ahead_log(database)


def _make_spare(database: Connection, table: str, key: tuple[str, ...]) -> None:
    (sql,) = database.execute("SELECT sql FROM sqlite_master WHERE name = ?", [table]).fetchone()
    with _transaction(database):
        database.execute(f"CREATE TABLE spare_{table} {sql[sql.index('(') :]}")
        for event in EVENTS:  # No statement changes a row's key.
            row = "old" if event == "DELETE" else "new"
            same = " AND ".join(f"{column} = {row}.{column}" for column in key)
            database.execute(
                f"CREATE TRIGGER {table}_{event} AFTER {event} ON {table} BEGIN"
                f" DELETE FROM spare_{table} WHERE {same};"
                f" INSERT INTO spare_{table} SELECT * FROM {table} WHERE {same}; END"
            )


def _fill_spare(database: Connection, table: str, key: tuple[str, ...]) -> Iterator[bool]:
    columns, last = ", ".join(key), [""] * len(key)
    page = f"FROM {table} WHERE ({columns}) >= ({', '.join('?' * len(key))}) ORDER BY {columns}"
    while last:
        with _transaction(database):
            copy = f"INSERT OR IGNORE INTO spare_{table} SELECT * {page} LIMIT {ROWS_PER_STEP}"
            database.execute(copy, last)
            following = f"SELECT {columns} {page} LIMIT 1 OFFSET {ROWS_PER_STEP}"
            last = database.execute(following, last).fetchone()
        yield True


def _drop_spare(database: Connection, table: str, key: tuple[str, ...]) -> Iterator[bool]:
    spare, columns = f"spare_{table}", ", ".join(key)
    if database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [spare]).fetchall():
        with _transaction(database):
            _drop_triggers(database, table)
        some = f"SELECT {columns} FROM {spare} LIMIT {ROWS_PER_STEP}"
        while database.execute(f"DELETE FROM {spare} WHERE ({columns}) IN ({some})").rowcount:
            yield True
        database.execute(f"DROP TABLE {spare}")


def _drop_triggers(database: Connection, table: str) -> None:
    for event in EVENTS:
        database.execute(f"DROP TRIGGER IF EXISTS {table}_{event}")


def _empty_write_ahead_log(database: Connection) -> None:
    database.execute("PRAGMA busy_timeout = 250")  # No commit runs while this waits for readers.
    try:
        busy, _, _ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    finally:
        database.execute(f"PRAGMA busy_timeout = {1000 * TIMEOUT_SECONDS:.0f}")
    if busy:
        raise Unavailable("Another process, such as a backup, is reading the write-ahead log.")


@contextmanager
def _transaction(database: Connection) -> Iterator[None]:
    with database:
        database.execute("BEGIN IMMEDIATE")
        yield
