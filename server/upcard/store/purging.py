"""Removing erased data from the store's own files, where a journal still holds it.

A request stays in the store until a purge that began after it has ended, so a crash loses none.
"""

import asyncio
import logging

from upcard.store.ids import new_id
from upcard.store.interface import Store, Unavailable
from upcard.store.scan import index_members

REQUESTS = "purges:{all}"  # An index, with a random member for each request.
POLL_SECONDS = 5
SHORTEST_REST_SECONDS = 60
REST_FACTOR = 20  # The rest after a purge is this many times as long as the purge took.

log = logging.getLogger(__name__)


async def request_purge(store: Store) -> None:
    """Call this after an erasure's last write."""
    await store.reserve.index_add(REQUESTS, new_id(16))


async def keep_purging(store: Store) -> None:
    """Every server runs this, but only the live one with the lowest id purges."""
    time, failure = asyncio.get_running_loop().time, None
    while True:
        await asyncio.sleep(POLL_SECONDS)
        requests = [it async for it in index_members(store, REQUESTS)]
        if not requests or min(await store.servers(), default=None) != store.process_id:
            continue
        for request in requests[1:]:  # One request can stand for them all.
            await store.index_remove(REQUESTS, request)
        started = time()
        try:
            await store.purge()
        except Unavailable as error:
            if str(error) != failure:
                log.warning("erased data stays in the store's files", extra={"cause": str(error)})
            failure = str(error)
        else:
            await store.index_remove(REQUESTS, requests[0])
            log.info("erased data has left the store's files")
            failure = None
        await asyncio.sleep(max(SHORTEST_REST_SECONDS, REST_FACTOR * (time() - started)))
