"""The page under a path: mounted in a host's application, and behind real proxies."""

import re
import shutil
from contextlib import asynccontextmanager

import httpx
import pytest
from playwright.async_api import expect
from starlette.applications import Starlette
from starlette.routing import Mount

import upcard
from tests.support import ROOT
from tests.support.casino import Casino
from tests.support.host import hosted, served
from tests.support.wire import Player
from upcard_loadtest.servers.processes import LOOPBACK, Process, free_port

pytestmark = pytest.mark.asyncio(loop_scope="session")

MANUAL = (ROOT / "docs/embedding.md").read_text()


async def play_under(visit, origin, base):
    """From the lobby to a hand, through a reload, and back. Every request keeps to the prefix."""
    player = await visit(base, origin)
    await player.press("Play American Blackjack")
    await player.buy_in()
    await expect(player.page).to_have_url(f"{origin}{base}/play/american")
    await player.page.reload()
    await player.has_balance("1,000")
    loads = await player.page.evaluate(
        "performance.getEntriesByType('resource').map(it => it.name)"
    )
    assert loads and all(url.startswith(f"{origin}{base}/") for url in loads)
    await player.page.go_back()
    await expect(player.button("Play American Blackjack")).to_be_visible()
    await player.page.goto("about:blank")


async def test_mounted_two_levels_deep_in_fastapi(visit, tmp_path):
    with hosted("fastapi", "/games/cards/blackjack", data=tmp_path) as host:
        await play_under(visit, host.origin, "/games/cards/blackjack")


async def test_each_casino_mounted_in_starlette_has_its_own_brand_and_cookie(visit, tmp_path):
    title = "<b>Fish</b> & Chips"
    casinos = {
        "/games/21": upcard.create_app(data=tmp_path / "a", title=title, cloth_colour="#123"),
        "/games": upcard.create_app(data=tmp_path / "b"),
    }

    @asynccontextmanager
    async def lifespan(app):
        async with casinos["/games/21"].lifespan(), casinos["/games"].lifespan():
            yield

    app = Starlette(routes=[Mount(*it) for it in casinos.items()], lifespan=lifespan)
    with served(app) as port:
        player = await visit("/games/21/play/american", f"http://{LOOPBACK}:{port}")
        page = player.page
        await player.buy_in()
        await expect(page).to_have_title(f"American Blackjack · {title}")
        cloth = "getComputedStyle(document.documentElement).getPropertyValue('--cloth')"
        assert await page.evaluate(cloth) == "#112233"
        await player.go("/games/")
        await expect(page.get_by_text("10,000 credits")).to_be_visible()
        await page.wait_for_function("() => !localStorage['upcard.token/games']")
        cookies = {(it["path"], it["httpOnly"]) for it in await page.context.cookies()}
        assert cookies == {("/games/21", True), ("/games", True)}

        await page.evaluate("localStorage.clear()")
        await player.go("/games/21/")
        await expect(page.get_by_role("heading", level=1)).to_have_text(title)
        await expect(page.get_by_text("9,000 credits")).to_be_visible()
        await page.goto("about:blank")


@pytest.fixture(scope="module")
def prefixed(tmp_path_factory):
    with Casino(tmp_path_factory.mktemp("prefixed")) as casino:
        yield casino.serve("--base-path", "/blackjack", trusted_proxies=LOOPBACK)


def recipe(language, server):
    [text] = re.findall(f"```{language}\n(.*?)```", MANUAL, re.DOTALL)
    return text.replace("127.0.0.1:8000", f"{LOOPBACK}:{server.port}")


def program(name):
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    assert path, f"{name} is not on PATH. On Debian: apt install {name}"
    return path


def nginx(folder, server, strips):
    port, location = free_port(), recipe("nginx", server)
    if strips:
        location = location.replace(f":{server.port};", f":{server.port}/;")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder / kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} "
        f"http {{ access_log off; {temporary} server {{ listen {LOOPBACK}:{port}; {location} }} }}"
    )
    command = [program("nginx"), "-e", "stderr", "-c", str(folder / "nginx.conf")]
    return Process(command, port, folder / "log")


def caddy(folder, server, strips):
    port, site = free_port(), recipe("caddyfile", server)
    if strips:
        site = site.replace("handle ", "handle_path ")
    site = site.replace("example.com {", f"http://{LOOPBACK}:{port} {{\nbind {LOOPBACK}")
    (folder / "Caddyfile").write_text("{\nadmin off\n}\n" + site)
    command = [program("caddy"), "run", "--config", str(folder / "Caddyfile")]
    home = {"XDG_CONFIG_HOME": str(folder), "XDG_DATA_HOME": str(folder)}
    return Process(command, port, folder / "log", home)


@pytest.mark.parametrize("proxy", [nginx, caddy])
async def test_base_path_behind_a_proxy(visit, prefixed, tmp_path, proxy):
    with proxy(tmp_path, prefixed, strips=False) as running:
        await play_under(visit, f"http://{LOOPBACK}:{running.port}", "/blackjack")


@pytest.mark.parametrize("proxy", [nginx, caddy])
async def test_a_proxy_that_strips_the_path_changes_nothing(prefixed, tmp_path, proxy):
    with (
        proxy(tmp_path, prefixed, strips=True) as running,
        httpx.Client(verify=False, trust_env=False, timeout=60) as http,
    ):
        origin = f"http://{LOOPBACK}:{running.port}"
        page = http.get(f"{origin}/blackjack/").text
        script = re.search(r'"module" src="(/blackjack/.+?)"', page)[1]
        for path in ("/blackjack/", "/blackjack/play/american", script):
            direct = http.get(prefixed.http + path).raise_for_status()
            assert http.get(origin + path).content == direct.content
        player = await Player(f"ws://{LOOPBACK}:{running.port}/blackjack/ws").hello(origin=origin)
        await player.open()
        await player.socket.close()
