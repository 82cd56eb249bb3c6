"""The embedded store's tables in earlier formats."""

from sqlite3 import Connection

# Format 1 did not number the entries of all logs in the order that they were added.
_ADD_SERIALS = """
BEGIN IMMEDIATE;
ALTER TABLE logs ADD COLUMN serial INTEGER;
REPLACE INTO logs SELECT key, position, entry, row_number() OVER (ORDER BY key, position) FROM logs;
CREATE INDEX logs_in_order ON logs (serial);
COMMIT;
"""

# Format 2 added `history`, and format 3 `runs`.
_LATER_TABLES = {
    "history": "SELECT 0 AS epoch, NULL AS numbering",
    "runs": "SELECT 0 AS cold_start, NULL AS server, 0 AS seen",
}


def add_serials(database: Connection) -> None:
    """A file that is still marked as format 1 gets none, or 0.1.0 would open it and not write."""
    (format,) = database.execute("PRAGMA user_version").fetchone()
    if format != 1 and "serial" not in _columns(database, "logs"):
        database.executescript(_ADD_SERIALS)


def read_without_upgrading(reader: Connection) -> None:
    """Give this connection a view for each table that the file lacks. The file is not changed."""
    for table, select in _LATER_TABLES.items():
        if not _columns(reader, table):
            reader.execute(f"CREATE TEMP VIEW {table} AS {select}")


def _columns(database: Connection, table: str) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])}
