"""The limit on wrong passwords for one login name. It is in the store, so all processes share it.

An attempt is counted before its password is checked, or many at once would all get through.
"""

import math
import time

from msgspec import Struct

from upcard.formats import Unpacker, pack
from upcard.store.interface import ABSENT, Store
from upcard_protocol.codes import ErrorCode, Refusal

WINDOW_SECONDS = 3600
PREFIX = "attempts:"


class _Attempts(Struct, array_like=True, tag=1):
    times: list[float]


_unpack = Unpacker(_Attempts)


async def count_attempt(store: Store, name_hash: str, most: int) -> float:
    """Gives the attempt's time, for `forgive_attempt`."""
    key = _key(name_hash)
    while True:
        times, etag = await _recent(store, key)
        now = time.time()
        if len(times) >= most:
            minutes = math.ceil((sorted(times)[-most] + WINDOW_SECONDS - now) / 60)
            raise Refusal(
                ErrorCode.RATE_LIMITED,
                f"Too many wrong passwords for this login: the limit is {most} in an hour "
                f"(`failed_logins_per_hour`). Try again in {minutes} min.",
            )
        if await _keep(store, key, etag, [*times, now]):
            return now


async def forgive_attempt(store: Store, name_hash: str, attempt: float) -> None:
    """Only this one: the owner's logging in must not give someone else more guesses."""
    key = _key(name_hash)
    while True:
        times, etag = await _recent(store, key)
        if await _keep(store, key, etag, [other for other in times if other != attempt]):
            return


async def forget_if_old(store: Store, key: str) -> None:
    """For a sweep of the documents under `PREFIX`: names that nobody has get them too."""
    times, etag = await _recent(store, key)
    if not times:
        await _keep(store, key, etag, times)


def _key(name_hash: str) -> str:
    return f"{PREFIX}{{{name_hash}}}"


async def _recent(store: Store, key: str) -> tuple[list[float], bytes]:
    document = await store.load(key)
    if document is None:
        return [], ABSENT
    since = time.time() - WINDOW_SECONDS
    return [at for at in _unpack(document.body, key).times if at > since], document.etag


async def _keep(store: Store, key: str, etag: bytes, times: list[float]) -> bool:
    return await store.commit(key, etag, pack(_Attempts(times)) if times else None) is not None
