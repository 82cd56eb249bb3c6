"""Any server serves a page that another began. tests/web/test_upgrade.py has a browser."""

import asyncio
import re
from urllib.parse import urljoin

import httpx
import pytest

from tests.support.admin import Operator
from upcard.admin import console_files
from upcard.api.site import assets
from upcard.api.site.versions import BUNDLE_LISTS, BUNDLES, KEPT_SECONDS, MOST_KEPT, RENEW_SECONDS
from upcard.formats import pack


async def sheet_of(server):
    """The URL of the one file in which servers of two colours differ."""
    return re.search(r'"([^"]+colours\.css)"', (await server.get("/")).text)[1]


def of_colour(number):
    return {"accent_colour": f"#7fd6{number:02x}"}


@pytest.fixture
async def pair(memory):
    return await memory.serve(**of_colour(1)), await memory.serve(**of_colour(2))


async def test_each_version_is_served_whole_even_when_its_server_has_gone(pair):
    old, new = pair
    sheet = await sheet_of(old)
    assert sheet != await sheet_of(new)
    await old.kill()
    response = await new.get(sheet)
    assert "#7fd601" in response.text
    assert "immutable" in response.headers["Cache-Control"]
    assert (await new.get(urljoin(sheet, "../web/dialogs/logs/logs.js"))).status_code == 200
    assert (await new.get(urljoin(sheet, "none.css"))).status_code == 404


@pytest.mark.parametrize("page", ["console", "client"])
async def test_so_are_the_console_and_the_client_of_another_release(memory, monkeypatch, page):
    async def get(index, path):
        async with httpx.AsyncClient(verify=False, trust_env=False) as http:
            origin = operators[index].origin if page == "console" else servers[index].http
            return (await http.get(urljoin(origin, path))).text

    operators = [Operator(), Operator()]
    servers = [await memory.serve(**operators[0].settings)]
    upgraded = assets.casino_files() | {"client/codes.js": b"// Upgraded."}
    for module in (assets, console_files):
        monkeypatch.setattr(module, "casino_files", lambda: upgraded)
    servers.append(await memory.serve(**operators[1].settings))
    entry = "/" if page == "console" else "/client/client.js"
    roots = [re.search(r"/assets/\w+", await get(it, entry))[0] for it in (0, 1)]
    assert await get(0, f"{roots[1]}/client/codes.js") == "// Upgraded."
    assert "class Refusal" in await get(1, f"{roots[0]}/client/codes.js")


async def test_a_page_sent_in_an_outage_is_served_by_others_after_it(memory, pair):
    old, new = pair
    memory.disk.down = True
    sheet = await sheet_of(old)
    assert (await old.get(sheet)).status_code == 200
    response = await new.get(sheet)
    assert (response.status_code, response.headers["Cache-Control"]) == (503, "no-store")
    memory.disk.down = False
    await asyncio.sleep(5)
    assert (await new.get(sheet)).status_code == 200


@pytest.mark.parametrize("damage", ["list", "bundle", "forged"])
async def test_damage_is_never_served_and_is_mended_by_the_next_page(memory, pair, damage):
    old, new = pair
    sheet = await sheet_of(old)
    key = BUNDLES.key("casino", sheet.split("/")[2])
    key = BUNDLE_LISTS.key("casino") if damage == "list" else key
    body = pack([3, {"brand/colours.css": b"forged"}]) if damage == "forged" else b"\xc1"
    await memory.store.commit(key, (await memory.store.load(key)).etag, body)
    assert (await new.get(sheet)).status_code == 404
    await asyncio.sleep(RENEW_SECONDS)
    await sheet_of(old)
    assert "#7fd601" in (await new.get(sheet)).text


async def test_only_recent_versions_are_kept(memory):
    async def kept():
        return len([key async for key in memory.store.document_keys(BUNDLES.prefix)])

    server = await memory.serve()
    assert await kept() == 0
    for number in range(MOST_KEPT + 1):
        await sheet_of(other := await memory.serve(**of_colour(number)))
        await other.kill()
    assert await kept() == MOST_KEPT
    memory.disk.clock_offset += KEPT_SECONDS + 1
    await server.get("/")
    assert await kept() == 1
