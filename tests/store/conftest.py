import pytest

from tests.store.helpers import new_tag, until
from tests.support.memory_store import MemoryStore
from tests.support.redis_topologies import Cluster, ask, detach, is_following, replicas_online
from upcard.settings.model import Settings
from upcard.store.connect import open_store
from upcard_loadtest.servers.processes import LOOPBACK, RedisProcess
from upcard_loadtest.servers.relay import Relay


class Failover:
    """A primary behind an address that can be led to its replica."""

    def __init__(self, primary, replica, relay):
        self.primary, self.replica, self._relay = primary, replica, relay
        self.url = f"redis://{LOOPBACK}:{relay.port}"

    async def attach(self):
        ask(self.primary, "CONFIG", "SET", "repl-diskless-sync-delay", 0)
        ask(self.replica, "REPLICAOF", LOOPBACK, self.primary.port)
        await until(lambda: is_following(self.replica) and replicas_online(self.primary))

    async def detach(self):
        detach(self.replica)
        await until(lambda: not replicas_online(self.primary))

    def promote(self):
        self.primary.kill()
        ask(self.replica, "REPLICAOF", "NO", "ONE")
        self._relay.targets = [self.replica.port]


@pytest.fixture
def tag():
    return new_tag()


@pytest.fixture
async def connect():
    """`await connect(redis=URL)` opens a store that is closed after the test."""
    stores = []

    async def connect(serving=True, disk=None, **settings):
        store = (
            MemoryStore(disk) if disk else await open_store(Settings(**settings), serving=serving)
        )
        stores.append(store)
        return store

    yield connect
    for store in stores:
        await store.close()


@pytest.fixture
def redis(tmp_path, monkeypatch):
    """A Redis of the test's own, to break. However soon it is back, no link is taken on trust."""
    monkeypatch.setattr("upcard.store.redis.nodes.connection.BUSY_SECONDS", 0)
    with RedisProcess(tmp_path / "redis") as process:
        yield process


@pytest.fixture
async def failover(redis, tmp_path):
    with RedisProcess(tmp_path / "replica") as replica:
        async with Relay(redis.port) as relay:
            yield Failover(redis, replica, relay)


@pytest.fixture(scope="package")
def standalone(tmp_path_factory):
    with RedisProcess(tmp_path_factory.mktemp("redis")) as process:
        yield process


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as nodes:
        yield nodes


@pytest.fixture(params=["standalone", "cluster"])
def each_redis(request):
    """The URL of a Redis that other tests use too."""
    return request.getfixturevalue(request.param).url
