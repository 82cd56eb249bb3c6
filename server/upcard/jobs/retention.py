"""Dropping the old end of a log."""

import asyncio
from contextlib import suppress

from upcard.history.announcements import unpack_announcement
from upcard.history.log_entry import unpack_entry
from upcard.history.logs import RoundLogs
from upcard.identity.account import unpack_visit
from upcard.jobs.lease import REST_SECONDS
from upcard.store.interface import Store, Unavailable
from upcard.store.log_scan import Scan, Unpack, ignore_damage

PAGE = 20

TimeOf = Unpack[int]


def round_time(entry: bytes, key: str) -> int:
    return unpack_entry(entry, key).time_ms


def visit_time(entry: bytes, key: str) -> int:
    return unpack_visit(entry, key).ended_ms


def announcement_time(entry: bytes, key: str) -> int:
    return int(1000 * unpack_announcement(entry, key).at)


async def trim(store: Store, key: str, time_of: TimeOf, oldest_ms: int) -> None:
    """Drop what is older than `oldest_ms`.

    A damaged entry has no time. It goes only when a later one does.
    """
    scan = Scan(store.read_log, key, time_of, ignore_damage)
    expired = count = 0
    async for position, time_ms in scan.paged(PAGE, first=1):  # Most logs have nothing to drop.
        if time_ms >= oldest_ms:
            break
        expired, count = position, count + 1
        if count % PAGE == 0:
            await store.trim_log(key, expired)
            await asyncio.sleep(REST_SECONDS)
    if count % PAGE:
        await store.trim_log(key, expired)


async def expire_archive(logs: RoundLogs, oldest_ms: int) -> None:
    """Expire the archive's old rounds. Its outage must not stop a sweep of the store."""
    if logs.archive:
        with suppress(Unavailable):  # The archive has logged the cause.
            await logs.archive.expire(oldest_ms)
