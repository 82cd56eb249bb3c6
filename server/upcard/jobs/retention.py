"""Dropping the old end of a log."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from upcard.errors import Unreadable
from upcard.history.announcements import unpack_announcement
from upcard.history.log_entry import unpack_entry
from upcard.history.logs import RoundLogs
from upcard.identity.account import unpack_visit
from upcard.jobs.lease import REST_SECONDS
from upcard.store.interface import Store, Unavailable

PAGE = 20

TimeOf = Callable[[bytes, str], int]


def round_time(entry: bytes, key: str) -> int:
    return unpack_entry(entry, key).time_ms


def visit_time(entry: bytes, key: str) -> int:
    return unpack_visit(entry, key).ended_ms


def announcement_time(entry: bytes, key: str) -> int:
    return int(1000 * unpack_announcement(entry, key).at)


async def trim(store: Store, key: str, time_of: TimeOf, oldest_ms: int) -> bool:
    """Drop what is older than `oldest_ms`, and say whether anything is left in the store.

    A damaged entry has no time. It goes only when a later one does.
    """
    read = dropped = 0
    limit = 1  # Most logs have nothing to drop.
    while page := await store.read_log(key, limit=limit, after=read):
        expired, rest_is_kept = dropped, False
        for read, entry in page:
            with suppress(Unreadable):
                if rest_is_kept := time_of(entry, key) >= oldest_ms:
                    break
                expired = read
        if expired > dropped:
            await store.trim_log(key, expired)
            dropped = expired
        if rest_is_kept:
            break
        limit = PAGE
        await asyncio.sleep(REST_SECONDS)
    return read > dropped


async def expire_archive(logs: RoundLogs, oldest_ms: int) -> None:
    """Expire the archive's old rounds. Its outage must not stop a sweep of the store."""
    if logs.archive:
        with suppress(Unavailable):  # The archive has logged the cause.
            await logs.archive.expire(oldest_ms)
