"""What a store knows of itself: its cold starts, its live servers and its identity."""

import asyncio
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.store.helpers import eventually
from tests.support.redis_topologies import ask
from upcard.store.interface import ABSENT, Unavailable
from upcard.store.redis.nodes.connection import BUSY_SECONDS
from upcard.store.redis.store import RedisStore
from upcard_loadtest.servers.processes import RedisProcess

RECORD = "upcard:node:{0}"


@pytest.fixture(params=["data", "redis"])
def where(request, tmp_path):
    """Settings, and a way to make the store's last note of a server so many seconds older."""
    if request.param == "redis":
        redis = request.getfixturevalue("redis")
        return {"redis": redis.url}, lambda by: ask(redis, "HINCRBY", RECORD, "seen", -1000 * by)

    def age(by):
        with closing(sqlite3.connect(tmp_path / "upcard.sqlite3")) as database, database:
            database.execute("UPDATE runs SET seen = seen - ?", [by])

    return {"data": str(tmp_path)}, age


async def test_a_start_is_cold_after_a_minute_with_no_server_or_a_clock_set_back(connect, where):
    settings, age = where
    store = await connect(**settings)
    for seconds, is_cold in (0, False), (30, False), (61, True), (0, False), (-3600, True):
        await store.close()
        before = store.cold_start
        age(seconds)
        await connect(**settings, serving=False)  # Looking is not running.
        store = await connect(**settings)
        assert (store.cold_start > before, store.epoch) == (is_cold, 0)


async def test_a_jump_of_the_clock_under_a_running_server_is_no_cold_start(connect, where):
    settings, age = where
    store = await connect(**settings)
    before = store.cold_start
    age(3600)
    await store.probe()
    await store.close()
    assert store.cold_start == (await connect(**settings)).cold_start == before


async def test_a_server_starts_though_another_beats_it_to_a_new_store(connect, redis, monkeypatch):
    async def overtaken(store, version):
        monkeypatch.setattr(RedisStore, "mark_format", mark_format)
        first.append(await connect(redis=redis.url))
        await mark_format(store, version)

    first, mark_format = [], RedisStore.mark_format
    monkeypatch.setattr(RedisStore, "mark_format", overtaken)
    assert (await connect(redis=redis.url)).cold_start == first[0].cold_start > 0


async def test_servers_that_start_together_agree_on_it(connect, each_redis):
    stores = await asyncio.gather(*(connect(redis=each_redis) for _ in range(3)))
    for store in stores * 2:
        await eventually(store.probe)
    assert len({store.cold_start for store in stores}) == 1


async def test_a_server_that_slept_through_a_swap_knows_before_it_reads_or_writes(connect, redis):
    store = await connect(redis=redis.url)
    before = store.cold_start
    store._watermarks._probed_at -= 61
    ask(redis, "HINCRBY", RECORD, "seen", -61_000)
    await asyncio.to_thread(ask, redis, "CLIENT", "KILL", "TYPE", "normal")
    await asyncio.sleep(2 * BUSY_SECONDS)  # A link that has just answered is taken to be open.
    with pytest.raises(Unavailable):
        await store.commit("{a}", ABSENT, b"dealt from a revealed seed")
    assert store.cold_start > before
    assert await eventually(store.load, "{a}") is None


async def test_a_server_is_live_until_it_ends(connect, where):
    settings, _ = where
    server, operator = await connect(**settings), await connect(**settings, serving=False)
    assert await server.servers() == await operator.servers() == {server.process_id}
    await server.close()
    while await operator.servers():
        await asyncio.sleep(0.01)


async def test_a_frozen_server_is_not_live_until_it_goes_on(connect, redis):
    frozen, other = await connect(redis=redis.url), await connect(redis=redis.url)
    ask(redis, "HINCRBY", RECORD, f"seen:{frozen.process_id}", -7000)
    assert await other.servers() == {other.process_id}
    await frozen.probe()
    assert await other.servers() == {other.process_id, frozen.process_id}


async def test_a_folder_keeps_its_identity_when_moved_and_a_copy_has_another(connect, tmp_path):
    async def identity(folder):
        store = await connect(data=str(folder))
        await store.close()
        return await (await connect(data=str(folder), serving=False)).identity()

    original = await identity(tmp_path / "a")
    assert await identity(shutil.copytree(tmp_path / "a", tmp_path / "copy")) != original
    assert await identity((tmp_path / "a").rename(tmp_path / "moved")) == original


async def test_a_redis_keeps_its_identity_when_restarted_and_a_copy_has_another(
    connect, redis, tmp_path
):
    async def identities(url):
        return {await (await connect(redis=url, serving=it)).identity() for it in (0, 1, 1, 0)}

    original = await (await connect(redis=redis.url)).identity()
    redis.kill()
    shutil.copytree(tmp_path / "redis/appendonlydir", tmp_path / "copy/appendonlydir")
    redis.start()
    ask(redis, "ACL", "SETUSER", "reader", "on", ">secret", "~*", "&*", "+@all", "-config")
    reader = await connect(redis=redis.url.replace("//", "//reader:secret@"), serving=False)
    assert await identities(redis.url) == {original} == {await reader.identity()}
    with RedisProcess(tmp_path / "copy") as copy:
        (copied,) = await identities(copy.url)
    assert len({original, copied, await (await connect(redis=f"{redis.url}/1")).identity()}) == 3


async def test_a_promoted_replica_keeps_the_identity(connect, failover):
    store = await connect(redis=failover.url)
    original = await store.identity()
    await failover.attach()
    for _ in range(2):
        await eventually(store.probe)
    failover.promote()
    await eventually(store.probe)
    assert await store.identity() == original
    assert await (await connect(redis=failover.url)).identity() == original


async def test_a_cluster_has_one_identity_through_any_node(connect, cluster):
    stores = [await connect(redis=node.url) for node in cluster.nodes[:2]]
    cluster.migrate("node:{identity}")
    stores.append(await connect(redis=cluster.url))
    assert len({await eventually(store.identity) for store in stores}) == 1
    assert await stores[0].servers() >= {stores[-1].process_id}
