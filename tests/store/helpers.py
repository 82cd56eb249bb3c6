import asyncio
import re
import secrets
from contextlib import asynccontextmanager

from tests.support import ROOT
from tests.support.redis_topologies import ask
from upcard.store.health import Health
from upcard.store.interface import Unavailable
from upcard_loadtest.servers.processes import LOOPBACK

LIMIT_SECONDS = 30


def new_tag():
    return f"{{{secrets.token_hex(6)}}}"


async def until(condition):
    async with asyncio.timeout(LIMIT_SECONDS):
        while not condition():
            await asyncio.sleep(0.01)


async def eventually(call, *arguments):
    """The result of the first attempt that the store is available for."""
    async with asyncio.timeout(LIMIT_SECONDS):
        while True:
            try:
                return await call(*arguments)
            except Unavailable:
                await asyncio.sleep(0.05)


@asynccontextmanager
async def probing(*stores):
    """Probe each store, as its server would."""
    tasks = [asyncio.create_task(Health(store).watch()) for store in stores]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()


async def listen(store, key):
    """Subscribe, and give the list that notifications are added to."""
    heard = []
    await store.subscribe(key, heard.append)
    return heard


async def collect(keys):
    return sorted([key async for key in keys])


async def count_once(store, tag):
    """Add one to a counter and log it, as a server would: load, then compare and set."""
    document = await store.load(f"table:{tag}")
    count = 1 + (int(document.body) if document else 0)
    body = b"%d" % count
    etag = document.etag if document else b""
    if await store.commit(f"table:{tag}", etag, body, [(f"log:{tag}", count, body)], body):
        return count
    return None


async def assert_counted(store, tag, at_least):
    """The counter is where it was acknowledged to be, or further, and its log agrees."""
    count = int((await eventually(store.load, f"table:{tag}")).body)
    assert count >= at_least
    log = await store.read_log(f"log:{tag}", limit=count + 1)
    assert log == [(n, b"%d" % n) for n in range(1, count + 1)]
    return count


async def contents(store):
    return {
        "documents": {it: await store.load(it) for it in await collect(store.document_keys(""))},
        "logs": {
            it: await store.read_log(it, limit=10**6) for it in await collect(store.log_keys(""))
        },
        "indexes": {
            it: await store.index_page(it, "", 10**6) for it in await collect(store.index_keys(""))
        },
    }


def documented_acl_user(redis):
    rule = re.search(r"^ACL SETUSER .*", (ROOT / "docs/stores.md").read_text(), re.MULTILINE)[0]
    ask(redis, *rule.split())
    return f"redis://upcard:PASSWORD@{LOOPBACK}:{redis.port}"
