import pytest
import pytest_asyncio

from tests.protocol.browser import ORIGIN, chromium
from tests.protocol.support import Players, Python
from tests.protocol.tap import tapped
from tests.support.admin import Operator
from tests.support.casino import Casino
from tests.support.site import BY_SECRET

NO_HOLE_CARD = """
[rules.no-hole-card]
hole_card = false
surrender = false
double_on = "9-11"
side_bets.pairs = {}
"""


@pytest.fixture(scope="package")
def house(tmp_path_factory):
    """One server for these tests. A test uses up each shoe that it stacks."""
    with Casino(tmp_path_factory.mktemp("house")) as casino:
        config = casino.folder / "upcard.toml"
        config.write_text(NO_HOLE_CARD)
        casino.operator = Operator()
        server = casino.serve(
            "--no-rate-limits",
            config=config,
            allowed_origins=ORIGIN,
            missed_rounds=100,
            resume_hours=1e-9,
            **BY_SECRET,
            **casino.operator.settings,
        )
        casino.url = server.url
        yield casino


@pytest_asyncio.fixture(scope="package", loop_scope="package")
async def browser():
    async with chromium() as browser:
        yield browser


@pytest.fixture(params=["python", "javascript"])
def library(request):
    return Python() if request.param == "python" else request.getfixturevalue("browser")


@pytest_asyncio.fixture(loop_scope="package")
async def players(library):
    players = Players(library)
    yield players
    for client in players.clients:
        await client.close()


@pytest_asyncio.fixture(loop_scope="package")
async def tap(house):
    async with tapped(house.url) as tap:
        yield tap
