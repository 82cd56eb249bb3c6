import pytest

from tests.store.helpers import new_tag
from tests.support.redis_topologies import Cluster
from upcard.settings import Settings
from upcard.store.connect import open_store
from upcard_loadtest.processes import RedisProcess


@pytest.fixture
def tag():
    return new_tag()


@pytest.fixture
async def connect():
    """`await connect(redis=URL)` opens a store that is closed after the test."""
    stores = []

    async def connect(serving=True, **settings):
        stores.append(await open_store(Settings(**settings), serving=serving))
        return stores[-1]

    yield connect
    for store in stores:
        await store.close()


@pytest.fixture
def redis(tmp_path):
    """A Redis of the test's own, to break."""
    with RedisProcess(tmp_path / "redis") as process:
        yield process


@pytest.fixture(scope="session")
def standalone(tmp_path_factory):
    with RedisProcess(tmp_path_factory.mktemp("redis")) as process:
        yield process


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as nodes:
        yield nodes


@pytest.fixture(params=["standalone", "cluster"])
def each_redis(request):
    """The URL of a Redis that other tests use too."""
    return request.getfixturevalue(request.param).url
