"""The JavaScript client in other people's pages. tests/protocol has the rest of it."""

import re

import pytest

from tests.support import ROOT
from tests.web.player import LAN_NAME

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_the_javascript_in_the_manual_plays_a_round(visit, house):
    manual = (ROOT / "docs/clients.md").read_text()
    page = (await visit("/client/client.js")).page
    house.stack("TS AH TD 8C")
    async with page.expect_console_message(lambda it: it.text.startswith("Credits")) as printed:
        await page.add_script_tag(
            content=re.search("```js\n(.*?)```", manual, re.S)[1], type="module"
        )
    assert (await printed.value).text == "Credits: 10005"


async def test_a_page_of_another_origin_can_probe_the_server(visit, house):
    server = house.servers[0]
    player = await visit("/client/client.js", f"http://{LAN_NAME}:{server.port}")
    script = "async url => (await fetch(url)).status"
    assert await player.page.evaluate(script, f"{server.http}/healthz") == 200
