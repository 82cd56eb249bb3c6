"""Creating and upgrading the archive's schema, and reading its one row about itself."""

from importlib.resources import files
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from upcard.history.archive.errors import ArchiveUnavailable, NotOwner
from upcard.migrations import archive as migration
from upcard.store.numbering import FORMAT

if TYPE_CHECKING:
    from upcard.history.archive.database import Database, Purpose

SETUP_SECONDS = 60.0
SETUP_LOCK = int.from_bytes(b"Upcd")

# The row is read as JSON, so that this also works on an archive that is yet to be upgraded.
_STATUS = """
SELECT to_jsonb(a) || jsonb_build_object(
    'heard_at', extract(epoch FROM (to_jsonb(a) ->> 'heard_at')::timestamptz),
    'now', extract(epoch FROM clock_timestamp()),
    'started_at', extract(epoch FROM pg_postmaster_start_time()),
    'fsync', current_setting('fsync')::boolean)
FROM upcard.archive a
"""


class ArchiveStatus(Struct):
    """The archive's row about itself. Its times are by PostgreSQL's clock, in seconds."""

    id: str
    format: int
    heard_at: float | None
    now: float
    started_at: float
    fsync: bool
    holder: str | None = ""
    epoch: int = 0
    terms: list[int] = []
    beat: int = 0


async def read_status(database: "Database", seconds: float, purpose: "Purpose") -> ArchiveStatus:
    rows = await database.fetch(_STATUS, seconds=seconds, purpose=purpose)
    if len(rows) != 1:
        raise ArchiveUnavailable("The table upcard.archive must have one row. Restore its backup.")
    status = msgspec.convert(rows[0][0], ArchiveStatus)
    if status.format > FORMAT:
        raise ArchiveUnavailable("A newer Upcard has written it. Upgrade Upcard.")
    return status


async def create(database: "Database") -> None:
    absent = (
        "NOT EXISTS (SELECT FROM pg_tables WHERE (schemaname, tablename) = ('upcard', 'archive'))"
    )
    await _set_up(database, absent, _script("schema.sql"))


async def check_no_old_server(database: "Database") -> None:
    if await database.fetch(migration.IF_IN_USE, seconds=SETUP_SECONDS):
        raise NotOwner("A server of an earlier Upcard is using it. Stop them all.")


async def is_ahead_of(database: "Database", noted_at: float) -> bool:
    """Whether an archive that is yet to be upgraded has rounds from long after a link's time."""
    return bool(await database.fetch(migration.IF_AHEAD, noted_at, seconds=SETUP_SECONDS))


async def upgrade(database: "Database") -> None:
    old = f"(SELECT format FROM upcard.archive) < {FORMAT}"
    await _set_up(database, old, migration.tables_script())


async def _set_up(database: "Database", needed: str, tables: str) -> None:
    """Run the scripts in one transaction, and only once, however many processes start together."""
    steps = f"IF {needed} THEN\n{tables}\n{_script('functions.sql')}\nEND IF;"
    block = f"DO $setup$ BEGIN PERFORM pg_advisory_xact_lock({SETUP_LOCK}); {steps} END $setup$"
    await database.fetch(block, seconds=SETUP_SECONDS, purpose="draining")


def _script(name: str) -> str:
    return (files(__package__) / name).read_text()
