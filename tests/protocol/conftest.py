import pytest

from tests.protocol.node import JavaScript, node_process
from tests.protocol.support import Players, Python
from tests.protocol.tap import tapped
from tests.support.casino import Casino
from tests.support.site import BY_SECRET


@pytest.fixture(scope="package")
def house(tmp_path_factory):
    """A real server, for programs in other processes. A test uses up each shoe that it stacks."""
    with Casino(tmp_path_factory.mktemp("house")) as casino:
        casino.url = casino.serve("--no-rate-limits").url
        yield casino


@pytest.fixture
async def server(memory):
    """A server in memory, whose resume tokens for a site's users expire at once."""
    server = await memory.serve(
        rate_limits=False, missed_rounds=100, resume_hours=1e-12, **BY_SECRET
    )
    server.stack = memory.stack
    return server


@pytest.fixture(scope="package")
def node():
    with node_process() as process:
        yield process


@pytest.fixture
async def javascript(node):
    javascript = JavaScript(node)
    yield javascript
    javascript.close()


@pytest.fixture(params=["python", "javascript"])
def library(request, javascript):
    return Python() if request.param == "python" else javascript


@pytest.fixture
async def players(library):
    players = Players(library)
    yield players
    for client in players.clients:
        await client.close()


@pytest.fixture
async def tap(server):
    async with tapped(server.url) as tap:
        yield tap
