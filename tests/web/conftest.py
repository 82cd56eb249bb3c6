from unittest.mock import patch

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright

from tests.support.casino import Casino
from tests.support.forking import SPAWN, fork_hurried_casinos
from tests.web.chromium import Tabs, launch
from tests.web.player import DESKTOP
from upcard_loadtest.servers.processes import free_port
from upcard_protocol.client import Client

OPTIONS = {"speed": "fastest", "askedName": True, "silenced": ["all"]}
HOUSES = []  # The `house`, if it is running. To ask for that fixture would start it.


@pytest.fixture(scope="module", autouse=True)
def hurried_servers():
    with patch(SPAWN, fork_hurried_casinos):
        yield


@pytest.fixture(scope="package")
def house(tmp_path_factory):
    """One casino for all these tests. Each visitor is a new guest, with tables of their own."""
    with Casino(tmp_path_factory.mktemp("house")) as casino:
        clocks = {"bet_seconds": 300, "offer_seconds": 300, "decision_seconds": 300}
        with patch(SPAWN, fork_hurried_casinos):  # It may start before `hurried_servers`.
            casino.serve(contact="pitboss@example.com", **clocks)
        HOUSES.append(casino)
        yield casino
        HOUSES.remove(casino)


@pytest.fixture(scope="session")
def usual_port():
    """For a test's own server. Tabs have cached the page from there, which halves its cost."""
    return free_port()


@pytest.fixture
def casino(tmp_path, usual_port):
    with Casino(tmp_path, port=usual_port) as casino:
        yield casino


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def playwright():
    async with async_playwright() as playwright:
        yield playwright


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser(playwright):
    return await launch(playwright)


@pytest.fixture(scope="session")
def tabs(browser):
    return Tabs(browser)


@pytest_asyncio.fixture(loop_scope="session")
async def visit(tabs, request):
    """Opens a page in an empty browser profile. An error or a CSP report there fails the test."""
    players = []

    async def visit(path, origin=None, options=None, **device):
        origin = origin or request.getfixturevalue("house").servers[0].http
        device = DESKTOP | {"reduced_motion": "reduce"} | device
        players.append(await tabs.take(origin, path, OPTIONS | (options or {}), **device))
        return players[-1]

    yield visit
    complaints = [complaint for player in players for complaint in player.complaints]
    for player in players:
        await tabs.give_back(player)
    for it in HOUSES:
        it.abandon_tables()
    assert complaints == []


@pytest_asyncio.fixture(loop_scope="session")
async def company(request):
    """Connects another player, by name, with no browser."""
    clients = []

    async def connect(name, server=None):
        server = server or request.getfixturevalue("house").servers[0]
        clients.append(Client(server.url, name=name))
        await clients[-1].connect()
        return clients[-1]

    yield connect
    for client in clients:
        await client.close()


@pytest_asyncio.fixture(loop_scope="session")
async def american(visit):
    """A player at their own American table, with 1,000 credits."""
    player = await visit("/play/american")
    await player.buy_in()
    return player


@pytest_asyncio.fixture(loop_scope="session")
async def atlantic(visit):
    player = await visit("/play/atlantic-city")
    await player.buy_in()
    return player
