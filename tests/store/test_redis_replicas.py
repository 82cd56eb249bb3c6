import asyncio

import pytest

from tests.store.helpers import assert_counted, count_once, eventually, listen, until
from tests.support.redis_topologies import Replicated, ask
from upcard.errors import BadInput
from upcard.store.interface import ABSENT, Unavailable
from upcard_loadtest.processes import LOOPBACK
from upcard_loadtest.relay import Relay


@pytest.fixture
def pair(tmp_path):
    with Replicated(tmp_path) as pair:
        yield pair


async def test_nothing_that_the_primary_alone_has_is_acknowledged_or_shown(connect, pair, tag):
    reckless = await connect(redis=pair.url, replicas=0)
    careful = await connect(redis=pair.url)
    etag = await careful.commit(f"deleted:{tag}", ABSENT, b"")
    pair.replica.pause()
    await count_once(reckless, tag)
    await reckless.commit(f"deleted:{tag}", etag, None)
    outcomes = await asyncio.gather(
        careful.commit(f"new:{tag}", ABSENT, b""),
        careful.load(f"table:{tag}"),
        careful.load(f"deleted:{tag}"),
        careful.read_log(f"log:{tag}", limit=1),
        careful.probe(),
        return_exceptions=True,
    )
    assert {type(outcome) for outcome in outcomes} == {Unavailable}
    pair.replica.resume()
    await assert_counted(careful, tag, 1)

    ask(pair.primary, "SCRIPT", "FLUSH")
    ask(pair.primary, "CONFIG", "SET", "maxmemory", 1)
    assert await careful.read_log(f"log:{tag}", limit=1) == [(1, b"1")]
    assert await careful.load(f"deleted:{tag}") is None


async def test_a_store_follows_its_address_to_a_promoted_replica(connect, pair, tag):
    with pytest.raises(BadInput, match="is a replica"):
        await connect(redis=pair.replica.url)
    async with Relay(pair.primary.port) as address:
        url = f"redis://{LOOPBACK}:{address.port}"
        store = await connect(redis=url, replicas=0)
        await count_once(await connect(redis=pair.url), tag)
        heard = await listen(store, f"table:{tag}")
        pair.promote()
        ask(pair.primary, "REPLICAOF", LOOPBACK, pair.replica.port)
        address.targets = [pair.replica.port]
        await eventually(store.probe)
        await until(lambda: heard)
        assert await count_once(await connect(redis=pair.replica.url, replicas=0), tag) == 2
        await until(lambda: heard == [None, b"2"])
        assert await count_once(store, tag) == 3


async def test_asking_for_more_replicas_than_there_are_is_refused(connect, standalone):
    with pytest.raises(BadInput, match=r"`replicas` is 1, but Redis at .* has 0"):
        await connect(redis=standalone.url, replicas=1)
