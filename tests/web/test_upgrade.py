"""Two releases behind real Caddy, with deploy/Caddyfile, as in a rolling upgrade."""

import asyncio
import shutil
import uuid
from types import SimpleNamespace

import pytest
from playwright.async_api import expect

from tests.support import ROOT
from tests.support.admin import KEY, Operator
from tests.support.casino import Casino
from tests.support.site import BY_SECRET, site_jwt
from tests.web.chromium import program
from upcard_loadtest.servers.processes import LOOPBACK, Process, ServerProcess, free_port

pytestmark = pytest.mark.asyncio(loop_scope="session")

COLOURS = {"old": "#7fd6c2", "new": "#f0b0d0"}
MARKED = ("web/main.js", "web/dialogs/logs/logs.js", "admin/console/main.js")


def release(name, casino):
    """A server whose colour, and three of whose modules, are its own."""
    package = shutil.copytree(ROOT / "server/upcard", casino.folder / name / "upcard")
    for module in MARKED:
        with (package / module).open("a") as file:
            file.write(f'\n(window.releases ??= []).push("{name}");\n')
    operator = Operator()
    settings = {"accent_colour": COLOURS[name], "trusted_proxies": LOOPBACK}
    settings |= operator.settings | BY_SECRET
    env = {f"UPCARD_{name.upper()}": str(value) for name, value in settings.items()}
    env["PYTHONPATH"] = str(package.parent)
    server = ServerProcess(casino.folder, *casino.store_options, env=env)
    casino.servers.append(server)
    server.start()
    return SimpleNamespace(process=server, port=server.port, admin_port=operator.port)


def caddy(folder, ports):
    port = free_port()
    config = (ROOT / "deploy/Caddyfile").read_text()
    path = folder / f"Caddyfile.{port}"
    path.write_text(config.replace("admin off", f"admin off\ndefault_bind {LOOPBACK}"))
    env = {"SITE": f":{port}", "SERVERS": " ".join(f"{LOOPBACK}:{it}" for it in ports)}
    env |= {"XDG_CONFIG_HOME": str(folder), "XDG_DATA_HOME": str(folder)}
    command = [program("caddy"), "run", "--adapter", "caddyfile", "--config", str(path)]
    return Process(command, port, folder / f"caddy-{port}.log", env)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Casino(tmp_path_factory.mktemp("upgrade"), "redis") as casino:
        old, new = release("old", casino), release("new", casino)
        with caddy(casino.folder, [old.port, new.port]) as proxy:
            yield SimpleNamespace(old=old, new=new, origin=f"http://{LOOPBACK}:{proxy.port}")


async def releases_in(player):
    """Of its modules so far, and of its colour."""
    colour = "getComputedStyle(document.documentElement).getPropertyValue('--accent').trim()"
    modules, accent = await player.page.evaluate(f"[window.releases, {colour}]")
    return modules + [name for name, it in COLOURS.items() if it == accent]


async def test_a_jwt_with_200_groups_signs_in_and_a_larger_one_is_explained(visit, site):
    def with_groups(count):
        return site_jwt("ann", name="Ann", groups=[str(uuid.UUID(int=n)) for n in range(count)])

    player = await visit(f"/play/american#jwt={with_groups(200)}", site.origin)
    await player.buy_in()
    await player.page.reload()
    await player.has_balance("1,000")
    refused = await visit(f"/#jwt={with_groups(400)}", site.origin)
    await expect(refused.page.get_by_text("Your sign-in is too large")).to_be_visible()


async def test_a_console_gets_its_files_from_another_release(visit, site):
    async def from_the_new_server(route):
        url = route.request.url.replace(str(site.old.admin_port), str(site.new.admin_port))
        await route.fulfill(response=await route.fetch(url=url))

    operator = await visit("/", site.origin)
    await operator.page.route("**/assets/**", from_the_new_server)
    await operator.page.goto(f"http://{LOOPBACK}:{site.old.admin_port}/")
    await operator.page.locator("input[type=password]").fill(KEY)
    assert await operator.page.evaluate("window.releases") == ["old"]


async def test_a_page_keeps_to_its_own_release_even_after_that_server_has_gone(visit, site):
    player = await visit("/", site.origin)
    for _ in range(50):  # Caddy picks a server at random.
        await expect(player.button("Play American Blackjack")).to_be_visible()
        if (found := await releases_in(player)) == ["old", "old"]:
            break
        assert found == ["new", "new"]
        await player.page.reload()
    assert await asyncio.to_thread(site.old.process.terminate) == 0

    await player.press("Game logs")
    await expect(player.dialog("Game logs")).to_be_visible()
    assert await releases_in(player) == ["old", "old", "old"]
    await player.page.keyboard.press("Escape")
    await player.press("Play American Blackjack")  # Its fonts and pictures load only now.
    await player.buy_in()
    await player.page.reload()
    await player.has_balance("1,000")
    assert await releases_in(player) == ["new", "new"]
