"""A real PostgreSQL, and stores that are drained into it within a test's own process."""

import secrets
from contextlib import AsyncExitStack, asynccontextmanager

import pytest
from psycopg import AsyncConnection, AsyncRawCursor
from psycopg.rows import namedtuple_row

from tests.support.operating import eventually, keys
from upcard.history.archive import ownership
from upcard.history.keys import ARCHIVED
from upcard.history.logs import open_logs
from upcard.jobs import drain, lost_tables
from upcard.runtime.context import Context
from upcard.settings.model import Settings
from upcard.store.connect import open_store
from upcard_loadtest.servers.postgres import PostgresProcess


@pytest.fixture(scope="session")
def postgres():
    with PostgresProcess(fsync="off") as process:  # Tests kill it, but never cut the power.
        yield process


@pytest.fixture
async def archive_url(postgres):
    """A new database. The test may stop its server, which the next one then starts again."""
    if not postgres.running:
        postgres.start()
    return await new_database(postgres)


@pytest.fixture
async def open_archived(archive_url, monkeypatch):
    """`await open_archived(redis=URL)` gives a store's `RoundLogs`, with the test's archive.

    Drains in this process are then quick, and an owner counts as stopped after a moment.
    """
    monkeypatch.setattr(drain, "TICK_SECONDS", 0.05)
    monkeypatch.setattr(lost_tables, "LOOK_SECONDS", 0.05)
    monkeypatch.setattr(ownership, "BEAT_SECONDS", 0.05)
    monkeypatch.setattr(ownership, "SILENT_SECONDS", 0.1)
    async with AsyncExitStack() as stores:

        def open_archived(archive=archive_url, serving=True, **where):
            return stores.enter_async_context(logs_of(archive, serving, **where))

        yield open_archived


@asynccontextmanager
async def logs_of(archive, serving=True, **where):
    store = await open_store(Settings(**{k: str(v) for k, v in where.items()}), serving=serving)
    try:
        async with open_logs(store, archive) as logs:
            yield logs
    finally:
        await store.close()


async def new_database(postgres):
    name = f"test_{secrets.token_hex(6)}"
    await sql(postgres.url, f"CREATE DATABASE {name}")
    return postgres.url_of(name)


def connect(url):
    return AsyncConnection.connect(
        url, autocommit=True, cursor_factory=AsyncRawCursor, row_factory=namedtuple_row
    )


async def sql(url, query, *values):
    async with await connect(url) as connection:
        cursor = await connection.execute(query, values)
        return [] if cursor.description is None else await cursor.fetchall()


@asynccontextmanager
async def draining(logs):
    context = Context(Settings(), logs.store, archive=logs.archive)
    drain.Drain(context, logs.archive).start()
    try:
        yield context.metrics
    finally:
        await context.background.cancel()


async def until_drained(store):
    async def is_drained():
        return not any([await keys(store.log_keys(prefix)) for prefix in ARCHIVED])

    await eventually(is_drained)


async def drain_all(logs):
    async with draining(logs) as metrics:
        await eventually(lambda: metrics.archive_up)
        await until_drained(logs.store)
