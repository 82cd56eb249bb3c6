"""Connections to PostgreSQL. They are made when needed, so its outage stops no server."""

import asyncio
from collections.abc import Sequence
from typing import Any, Literal

import psycopg
from psycopg import AsyncConnection, AsyncRawCursor

from upcard.history.archive.errors import ArchiveUnavailable, NoSchema, NotOwner
from upcard.settings.archive_url import connection_options

Purpose = Literal["reading", "draining"]
CONNECTIONS: dict[Purpose, int] = {"reading": 3, "draining": 1}
SESSION_SECONDS = 5.0
SESSION = """
SET default_transaction_isolation = 'read committed';
SET jit = off;
SET lock_timeout = '30s';  -- So that the query of a process that was killed ends too.
SET row_security = off;  -- A policy then fails an erasure, and doesn't hide rows from it.
"""
ERRORS = {"42P01": NoSchema, "UP001": NotOwner}  # By SQLSTATE.
TOO_SLOW = "It did not answer in time."


class Database:
    """A query keeps its connection until PostgreSQL has ended it, even once its caller has left.

    So however long a table is locked, there are never more than `CONNECTIONS`.
    """

    def __init__(self, url: str) -> None:
        self.failing = False  # The latest call failed.
        self._options = connection_options(url)
        self._turns = {purpose: asyncio.Semaphore(most) for purpose, most in CONNECTIONS.items()}
        self._idle: list[AsyncConnection[Any]] = []
        self._queries: set[asyncio.Task[list[Any]]] = set()

    async def fetch(
        self, sql: str, *values: object, seconds: float, purpose: Purpose = "reading"
    ) -> list[Any]:
        """One statement, in a transaction of its own. It must be safe to repeat."""
        deadline = asyncio.get_running_loop().time() + seconds
        query = asyncio.create_task(self._run(sql, values, deadline, self._turns[purpose]))
        self._queries.add(query)
        query.add_done_callback(self._forget)
        await asyncio.wait([query], timeout=seconds)
        error = query.exception() if query.done() else TimeoutError()
        self.failing = error is not None
        if isinstance(error, psycopg.Error):
            cause = self._without_secrets(error.diag.message_primary or str(error))
            raise ERRORS.get(error.sqlstate or "", ArchiveUnavailable)(cause)
        if isinstance(error, TimeoutError):
            raise ArchiveUnavailable(TOO_SLOW)
        return query.result()

    async def close(self) -> None:
        while self._queries:  # psycopg asks PostgreSQL to cancel. A second cancel stops it waiting.
            for query in self._queries:
                query.cancel()
            await asyncio.wait(self._queries, timeout=0.5)
        while self._idle:
            await self._idle.pop().close()

    def _forget(self, query: asyncio.Task[list[Any]]) -> None:
        self._queries.discard(query)
        if not query.cancelled():
            query.exception()  # This keeps asyncio from logging an error that nobody awaits.

    async def _run(
        self, sql: str, values: Sequence[object], deadline: float, turns: asyncio.Semaphore
    ) -> list[Any]:
        async with asyncio.timeout_at(deadline):
            await turns.acquire()
        try:
            while True:
                was_idle = bool(self._idle)
                connection = self._idle.pop() if was_idle else await self._connect()
                try:
                    rows = await _execute(connection, sql, values, deadline)
                except BaseException as error:
                    was_cut = isinstance(error, psycopg.Error) and connection.broken
                    await connection.close()  # It may be hung, or know an older schema.
                    if not (was_cut and was_idle):  # Only a stale idle connection is retried.
                        raise
                else:
                    self._idle.append(connection)
                    if rows is None:
                        raise TimeoutError
                    return rows
        finally:
            turns.release()

    async def _connect(self) -> AsyncConnection[Any]:
        """Connect, for as long as `connect_timeout` allows, which may mean trying several hosts."""
        conninfo = psycopg.conninfo.make_conninfo("", **self._options)
        connection = await AsyncConnection.connect(
            conninfo, autocommit=True, cursor_factory=AsyncRawCursor
        )
        try:
            async with asyncio.timeout(SESSION_SECONDS):
                await connection.execute(SESSION)
        except BaseException:
            await connection.close()
            raise
        return connection

    def _without_secrets(self, text: str) -> str:
        for name in ("password", "sslpassword", "oauth_client_secret"):
            if secret := self._options.get(name):
                text = text.replace(secret, "***")
        return " ".join(text.split())


async def _execute(
    connection: AsyncConnection[Any], sql: str, values: Sequence[object], deadline: float
) -> list[Any] | None:
    """Run a statement, and give its rows. None if the deadline has passed already."""
    if asyncio.get_running_loop().time() >= deadline:
        return None
    sources: list[str | None] = []

    def note(notice: psycopg.errors.Diagnostic) -> None:
        sources.append(notice.source_file)

    connection.add_notice_handler(note)
    async with asyncio.timeout_at(deadline):
        cursor = await connection.execute(sql, values, binary=True)
    connection.remove_notice_handler(note)
    if "syncrep.c" in sources:  # A commit whose wait was cancelled succeeds, with only a warning.
        raise ArchiveUnavailable("Its synchronous standby has not confirmed a write.")
    return [] if cursor.description is None else await cursor.fetchall()
