"""`Store` on SQLite."""

import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import cast

from upcard.store.interface import Append, Document, Listener, Unavailable, Use
from upcard.store.numbering import HALF_COPIED, LAST_POSITION, etags, positions_between
from upcard.store.sqlite import statements
from upcard.store.sqlite.continuity import last_run, raise_epoch, read_epoch, start_run
from upcard.store.sqlite.folder import DATABASE, open_folder, set_format
from upcard.store.sqlite.rewriting import purge_steps
from upcard.store.sqlite.statements import KeyedTable, rows
from upcard.store.sqlite.worker import Worker

KEYS_PER_STEP = 500
ENTRIES_PER_STEP = 20_000  # How many serials one query scans, while other reads wait.
ROOM_TO_RECOVER = 1 << 20


class SqliteStore:
    """One server has the folder to itself, so a notification has nobody to go to."""

    def __init__(self, folder: Path, use: Use) -> None:
        self._held = ExitStack()
        writer, reader, count = self._held.enter_context(open_folder(folder, use))
        self.process_id = secrets.token_hex(8)
        self._use = use
        if use is not Use.INSPECT:
            start_run(writer, self.process_id if use is Use.SERVE else None)
        self.epoch, (self.cold_start, _) = read_epoch(reader), last_run(reader)
        self._inode = (folder / DATABASE).stat().st_ino
        self._writer = Worker(writer, count)
        self._reader = Worker(reader)
        self._etags = etags()
        self._failures_overcome = 0

    async def raise_epoch(self, to: int | None = None) -> None:
        self.epoch = await self._writer.run(raise_epoch, to)

    async def identity(self) -> str:
        """A copy of the file has another inode. One that is moved within its disk keeps it."""
        return f"{await self.numbering()}:{self._inode}"

    async def servers(self) -> set[str]:
        if self._use is Use.SERVE:
            return {self.process_id}
        _, server = await self._reader.run(last_run)
        return {server} if server else set()

    @property
    def reserve(self) -> "SqliteStore":
        """SQLite has no reserve: on a full disk, every write fails."""
        return self

    def now(self) -> float:
        return time.time()

    async def load(self, key: str) -> Document | None:
        return await self._reader.run(statements.load, key)

    def commit(
        self,
        key: str,
        expected: bytes,
        body: bytes | None,
        appends: Sequence[Append] = (),
        notification: bytes | None = None,
    ) -> Awaitable[bytes | None]:
        etag = next(self._etags)
        return self._writer.run(statements.commit, key, expected, etag, body, tuple(appends))

    async def read_log(
        self,
        key: str,
        *,
        limit: int,
        after: int = 0,
        before: int | None = None,
        newest_first: bool = False,
    ) -> list[tuple[int, bytes]]:
        positions = positions_between(after, before)
        if not positions or limit < 1:
            return []
        return await self._reader.run(statements.read_log, key, positions, limit, newest_first)

    async def numbering(self) -> int | None:
        """An id for this run of serials.

        A backup keeps it, and a copy or restore gets a new one.
        """
        ((numbering,),) = await self._reader.run(rows, "SELECT max(numbering) FROM history")
        return cast(int | None, numbering)

    async def read_all_logs(
        self, prefix: str, after: int, limit: int, position: int | None = None
    ) -> list[tuple[int, str, int, bytes]]:
        """Entries in the order that they were added, each with its serial, key and position."""
        step = (
            "SELECT max(serial) FROM (SELECT serial FROM logs WHERE serial > ? ORDER BY 1 LIMIT ?)"
        )
        sql = (
            "SELECT serial, key, position, CAST(entry AS BLOB) FROM logs INDEXED BY logs_in_order"
            " WHERE serial > ? AND serial <= ? AND instr(key, ?) = 1"
            " AND position = coalesce(?, position) ORDER BY serial LIMIT ?"
        )
        found: list[tuple[int, str, int, bytes]] = []
        while room := limit - len(found):
            ((last,),) = await self._reader.run(rows, step, after, ENTRIES_PER_STEP)
            if last is None:
                break
            found += await self._reader.run(rows, sql, after, last, prefix, position, room)
            after = last
        return found

    async def log_length(self, key: str) -> int:
        sql = "SELECT count(*) FROM logs WHERE key = ?"
        return int((await self._reader.run(rows, sql, key))[0][0])

    async def trim_log(self, key: str, through: int) -> None:
        sql = "DELETE FROM logs WHERE key = ? AND position <= ?"
        await self._writer.run(rows, sql, key, min(through, LAST_POSITION))

    def document_keys(self, prefix: str) -> AsyncIterator[str]:
        return self._scan("documents", prefix)

    def log_keys(self, prefix: str) -> AsyncIterator[str]:
        return self._scan("logs", prefix)

    def index_keys(self, prefix: str) -> AsyncIterator[str]:
        return self._scan("indexes", prefix)

    async def put(self, key: str, document: Document) -> None:
        sql = "REPLACE INTO documents VALUES (?, ?, ?)"
        await self._writer.run(rows, sql, key, document.etag, document.body)

    async def subscribe(self, key: str, listener: Listener) -> None:
        pass

    def unsubscribe(self, key: str) -> None:
        pass

    async def publish(self, key: str, notification: bytes) -> None:
        pass

    async def index_add(self, index: str, member: str) -> None:
        await self._writer.run(rows, "INSERT OR IGNORE INTO indexes VALUES (?, ?)", index, member)

    async def index_remove(self, index: str, member: str) -> None:
        sql = "DELETE FROM indexes WHERE name = ? AND member = ?"
        await self._writer.run(rows, sql, index, member)

    async def index_page(self, index: str, after: str, limit: int) -> list[str]:
        sql = (
            "SELECT member FROM indexes WHERE name = ? AND member > ? AND typeof(member) = 'text'"
            " ORDER BY member LIMIT ?"
        )
        found = await self._reader.run(rows, sql, index, after, max(limit, 0))
        return [member for (member,) in found]

    async def purge(self) -> None:
        await self._writer.run_in_steps(purge_steps)

    async def probe(self) -> None:
        # A tiny write can fit on a disk where real ones don't. After a failure, ask for room.
        failures = self._writer.failures
        size = ROOM_TO_RECOVER if failures > self._failures_overcome else 8
        await self._writer.run(rows, "REPLACE INTO probe VALUES (1, randomblob(?))", size)
        self._failures_overcome = failures
        self.epoch = max(self.epoch, await self._reader.run(read_epoch))

    async def format(self) -> int:
        version: int = (await self._reader.run(rows, "PRAGMA user_version"))[0][0]
        return version

    async def mark_format(self, version: int) -> None:
        if version == HALF_COPIED:  # Logs that are written again get new serials.
            await self._writer.run(rows, "UPDATE history SET numbering = random()")
        await self._writer.run_alone(lambda database: set_format(database, version))

    async def close(self) -> None:
        if self._use is Use.SERVE:
            with suppress(Unavailable):
                await self._writer.run(rows, "UPDATE runs SET server = NULL")
        await self._writer.close()
        await self._reader.close()
        self._held.close()

    async def _scan(self, table: KeyedTable, prefix: str) -> AsyncIterator[str]:
        first = prefix
        while keys := await self._reader.run(statements.keys_from, table, first, KEYS_PER_STEP):
            for key in keys:
                if not key.startswith(prefix):
                    return
                yield key
            first = keys[-1] + "\0"
