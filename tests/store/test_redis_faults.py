import asyncio
import re

import pytest

from tests.store.helpers import assert_counted, collect, count_once, eventually, listen, until
from tests.support.redis_topologies import ask, info
from upcard.store.health import Health
from upcard.store.interface import ABSENT, Document, Full, Unavailable
from upcard_loadtest.servers.processes import LOOPBACK
from upcard_loadtest.servers.relay import Relay


@pytest.fixture
async def relay(redis):
    async with Relay(redis.port) as relay:
        relay.url = f"redis://{LOOPBACK}:{relay.port}"
        yield relay


async def assert_unavailable(*calls):
    outcomes = await asyncio.gather(*calls, return_exceptions=True)
    assert all(isinstance(outcome, Unavailable) for outcome in outcomes), outcomes


async def test_commits_and_notifications_carry_on_after_redis_is_killed(connect, redis, tag):
    here, there = await connect(redis=redis.url), await connect(redis=redis.url)
    await count_once(here, tag)
    heard = await listen(there, f"table:{tag}")
    redis.kill()
    await assert_unavailable(here.probe(), here.load(tag), listen(here, tag))
    redis.start()
    await until(lambda: heard)
    assert await count_once(there, tag) == 2  # Its idle links died, and that costs it no call.
    assert await count_once(here, tag) == 3
    await until(lambda: len(heard) == 2)
    assert heard == [None, b"3"]


async def test_a_redis_that_is_loading_is_unavailable_not_empty(connect, redis, tag):
    store = await connect(redis=redis.url)
    await count_once(store, tag)
    ask(redis, "EVAL", "for i = 1, 5000 do redis.call('SET', i, string.rep('x', 99)) end", 0)
    await store.purge()  # Redis answers often while it loads a rewritten file.
    redis.kill()
    redis.command += ["--key-load-delay", "4000", "--loading-process-events-interval-bytes", "1024"]
    restart = asyncio.create_task(asyncio.to_thread(redis.start))
    was_loading = False
    while not restart.done():
        try:
            assert await store.load(f"table:{tag}") is not None
        except Unavailable as error:
            if "loading" in str(error):
                was_loading = True
                ask(redis, "CONFIG", "SET", "key-load-delay", 0)
        await asyncio.sleep(0.01)
    assert was_loading
    assert await count_once(store, tag) == 2


async def test_flushed_scripts_are_loaded_again_unnoticed(connect, redis, tag):
    store = await connect(redis=redis.url)
    await count_once(store, tag)
    ask(redis, "SCRIPT", "FLUSH")
    assert await count_once(store, tag) == 2


async def test_a_stall_fails_every_call_and_then_passes(connect, redis, tag):
    store = await connect(redis=redis.url)
    await count_once(store, tag)
    redis.pause()
    in_flight = store.commit(f"first:{tag}", ABSENT, b"")
    await asyncio.sleep(0.01)
    await assert_unavailable(
        in_flight,
        store.commit(f"queued:{tag}", ABSENT, b""),
        store.load(tag),
        store.probe(),
        store.index_page(tag, "", 1),
        listen(store, tag),
        collect(store.log_keys("")),
    )
    redis.resume()
    await eventually(store.probe)
    assert await eventually(count_once, store, tag) == 2
    assert await store.load(f"queued:{tag}") is None


async def test_a_commit_whose_reply_is_lost_is_unavailable_and_ran_once(connect, redis, relay, tag):
    store = await connect(redis=relay.url)
    await store.probe()
    ask(redis, "CONFIG", "RESETSTAT")
    for link in relay.links:
        link.lose_reply()
    await assert_unavailable(store.commit(f"table:{tag}", ABSENT, b"1", [(f"log:{tag}", 1, b"1")]))
    assert info(redis, "commandstats")["cmdstat_mget"].startswith("calls=1,")
    assert await assert_counted(store, tag, 1) == 1


async def test_a_silently_dead_link_for_notifications_is_replaced(connect, redis, relay):
    here, there = await connect(redis=redis.url), await connect(redis=relay.url)
    listeners = [await listen(there, f"{{{n}}}") for n in range(3)]
    for link in relay.links:
        link.silence()
    await here.publish("{0}", b"missed")
    await until(lambda: all(listeners))
    await here.commit("{0}", ABSENT, b"", notification=b"heard")
    await until(lambda: b"heard" in listeners[0])
    assert listeners == [[None, b"heard"], [None], [None]]


async def test_out_of_memory_stops_commits_and_probes_but_not_reads(connect, redis, tag):
    store = await connect(redis=redis.url)
    await count_once(store, tag)
    ask(redis, "CONFIG", "SET", "maxmemory", 1)
    await assert_unavailable(count_once(store, tag), store.probe())
    assert await assert_counted(await connect(redis=redis.url), tag, 1) == 1
    ask(redis, "CONFIG", "SET", "maxmemory", 0)
    await store.probe()
    assert await count_once(store, tag) == 2


async def test_a_full_redis_can_be_swept(connect, redis, tag):
    store, log = await connect(redis=redis.url), f"log:{tag}"
    etag = await store.commit(tag, ABSENT, b"old", [(log, 1, b"old")])
    await store.index_add("{index}", "member")
    health = Health(store)
    ask(redis, "CONFIG", "SET", "maxmemory", 1)
    watching = asyncio.create_task(health.watch())
    await until(lambda: not health.ready and health.answering_for(0.1))
    assert not health.steady_for(0)
    with pytest.raises(Full):
        await store.commit(tag, etag, b"play")
    etag = await store.reserve.commit(tag, etag, b"retired")
    await store.trim_log(log, 1)
    await store.index_remove("{index}", "member")
    await store.publish(tag, b"gone")
    assert await store.commit(tag, etag, None) == ABSENT
    for keys in (store.document_keys, store.log_keys, store.index_keys):
        assert await collect(keys("")) == []
    redis.kill()
    await until(lambda: not health.answering_for(0.1))
    watching.cancel()


async def test_a_redis_that_comes_back_lossy_is_unavailable_until_the_advice_is_taken(
    connect, redis, tag
):
    store = await connect(redis=redis.url)
    await count_once(store, tag)
    redis.kill()
    redis.command += ["--appendfsync", "everysec"]
    await asyncio.to_thread(redis.start)
    for call in (store.probe(), store.load(tag)):
        with pytest.raises(Unavailable, match="could lose acknowledged writes") as refusal:
            await call
    ask(redis, *re.search("`(CONFIG SET .*?)`", str(refusal.value))[1].split())
    assert await count_once(store, tag) == 2
    assert store.epoch == 0


async def test_a_redis_that_comes_back_in_another_format_is_unavailable(connect, redis):
    store = await connect(redis=redis.url)
    ask(redis, "SET", "upcard:format", 4)
    ask(redis, "CLIENT", "KILL", "TYPE", "normal")
    await asyncio.gather(store.probe(), return_exceptions=True)
    with pytest.raises(Unavailable, match="another format"):
        await store.probe()


async def test_memory_running_out_within_a_commit_leaves_no_half(connect, redis, tag):
    store = await connect(redis=redis.url)
    ask(redis, "CONFIG", "SET", "maxmemory", int(info(redis, "memory")["used_memory"]) + 2_000_000)
    etag, position = ABSENT, 0
    with pytest.raises(Unavailable, match="maxmemory"):
        for position in range(1, 100):
            appends = [(f"log:{tag}:{n}", position, bytes(30_000)) for n in range(5)]
            etag = await store.commit(tag, etag, b"%d" % position, appends)
    assert await store.load(tag) == Document(etag, b"%d" % (position - 1))
    assert {await store.log_length(f"log:{tag}:{n}") for n in range(5)} == {position - 1}


@pytest.mark.parametrize("damage", [("SET", ""), ("SET", "x" * 40), ("RPUSH", "item")], ids=str)
async def test_a_damaged_document_is_found_and_kept_and_affects_no_other(
    connect, standalone, tag, damage
):
    store = await connect(redis=standalone.url)
    bad, good = f"table:{tag}:bad", f"table:{tag}:good"
    ask(standalone, damage[0], f"upcard:{bad}", damage[1])
    before = ask(standalone, "DUMP", f"upcard:{bad}")
    refused, etag = await asyncio.gather(*(store.commit(it, ABSENT, b"x") for it in (bad, good)))
    damaged, sound = await asyncio.gather(store.load(bad), store.load(good))
    assert (refused, sound) == (None, Document(etag, b"x"))
    assert await collect(store.document_keys(f"table:{tag}")) == [bad, good]
    assert ask(standalone, "DUMP", f"upcard:{bad}") == before
    assert await store.commit(bad, damaged.etag, b"repaired")


@pytest.mark.parametrize("logs", [["bad"], ["good", "bad"]], ids=str)
async def test_a_log_of_the_wrong_type_fails_its_whole_commit_and_no_other(
    connect, standalone, tag, logs
):
    store = await connect(redis=standalone.url)
    ask(standalone, "SET", f"upcard:bad:{tag}", "not a stream")
    refused = store.commit(tag, ABSENT, b"", [(f"{log}:{tag}", 1, b"") for log in logs])
    neighbour = store.commit(f"other:{tag}", ABSENT, b"")
    await assert_unavailable(refused, store.read_log(f"bad:{tag}", limit=1))
    assert await neighbour
    assert await store.load(tag) is None
    assert await store.read_log(f"good:{tag}", limit=1) == []


@pytest.mark.parametrize("damage", [("SET", "text"), ("ZADD", 0, b"\xff")], ids=str)
@pytest.mark.parametrize("read_first", [False, True])
async def test_a_damaged_index_is_logged_and_can_be_filled_again(
    connect, standalone, tag, caplog, damage, read_first
):
    store = await connect(redis=standalone.url)
    ask(standalone, damage[0], f"upcard:{tag}", *damage[1:])
    if read_first:
        assert await store.index_page(tag, "", 5) == []
    await store.index_add(tag, "member")
    assert await store.index_page(tag, "", 5) == ["member"]
    assert caplog.messages == ["a damaged index is being rebuilt"]
