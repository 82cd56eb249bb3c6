import gzip
import re
from http.client import HTTPConnection
from urllib.parse import urljoin

import pytest
from playwright.async_api import expect

FIRST_LOAD_BYTES = 300_000


def get(server, path, **headers):
    link = HTTPConnection("127.0.0.1", server.port, timeout=30)
    link.request("GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()})
    response = link.getresponse()
    body = response.read()
    link.close()
    return response, body


@pytest.mark.asyncio(loop_scope="session")
async def test_the_first_load_is_small_and_from_one_origin(visit, house):
    # This style has the largest font and pictures. No other test has the locale, or has its cache.
    player = await visit("/", options={"style": "beach"}, locale="en-NZ")
    player.is_spoiled = True
    house.stack("TS 9H KD 8C")
    await player.press("Play American Blackjack", "Buy In", "Bet on box 3", "Deal")
    await expect(player.button("Stand")).to_be_enabled()
    loads = await player.page.evaluate("""async () => {
        await document.fonts.ready;
        return performance.getEntries().filter((it) => "transferSize" in it)
            .map((it) => [it.name, it.transferSize]);
    }""")
    assert all(url.startswith(house.servers[0].http) for url, _ in loads)
    assert 100_000 < sum(size for _, size in loads) < FIRST_LOAD_BYTES
    preloaded = await player.page.evaluate(
        "[...document.querySelectorAll('[rel=modulepreload]')].map((it) => it.href)"
    )
    assert {url for url, _ in loads if url.endswith(".js")} == set(preloaded)
    assert not any(url.endswith("dialogs/logs/logs.js") for url in preloaded)


@pytest.mark.asyncio(loop_scope="session")
async def test_a_dialog_whose_code_is_gone_offers_a_reload(visit):
    player = await visit("/")
    await player.page.route(
        "**/dialogs/logs/logs.js", lambda route: route.fulfill(status=404), times=1
    )
    await player.press("Game logs")
    async with player.page.expect_navigation():
        await player.press("Reload the page")
    await player.press("Game logs")
    await expect(player.dialog("Game logs")).to_be_visible()
    assert "404" in player.complaints.pop()


@pytest.mark.parametrize("path", ["/", "/play/american", "/table/abc", "/t/ABC", "/t/ABC/screen"])
def test_a_page_is_checked_on_each_visit_and_has_a_strict_policy(house, path):
    response, _ = get(house.servers[0], path)
    policy = response.getheader("Content-Security-Policy")
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert "frame-ancestors 'none'" in policy and response.getheader("X-Frame-Options") == "DENY"
    assert response.getheader("Cache-Control") == "no-cache"
    assert get(house.servers[0], path, If_None_Match=response.getheader("ETag"))[0].status == 304


def test_assets_are_kept_for_ever_and_only_under_the_current_digest(house):
    server = house.servers[0]
    root = re.search(r"/assets/\w+", get(server, "/")[1].decode())[0]
    response, body = get(server, f"{root}/web/main.js", Accept_Encoding="gzip")
    assert "immutable" in response.getheader("Cache-Control")
    assert gzip.decompress(body) == get(server, f"{root}/web/main.js")[1]
    for path in ("/assets/0123/web/main.js", f"{root}/web/../../errors.py", "/client/none.js"):
        assert get(server, path)[0].status == 404


def test_the_style_sheets_come_as_one_whose_pictures_and_fonts_are_found(house):
    server = house.servers[0]
    path = re.search(r'"stylesheet" href="(.+?)"', get(server, "/")[1].decode())[1]
    sheet = get(server, path)[1].decode()
    assert "@import" not in sheet
    urls = set(re.findall(r'url\("(\.\..+?)"\)', sheet))
    assert {get(server, urljoin(path, url))[0].status for url in urls} == {200}


def test_other_pages_can_import_the_client(house):
    response, body = get(house.servers[0], "/client/client.js")
    module = urljoin("/client/", re.fullmatch(r'export \* from "(.+)";\n', body.decode())[1])
    pinned, source = get(house.servers[0], module)
    assert b"export class Client" in source
    assert pinned.getheader("Access-Control-Allow-Origin") == "*"
    assert response.getheader("Access-Control-Allow-Origin") == "*"
    assert response.getheader("Cache-Control") == "no-cache"
