"""The page in another site's frame, with third-party storage blocked."""

import asyncio
import json
import re
from contextlib import AsyncExitStack
from types import SimpleNamespace
from urllib.parse import quote

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.support import ROOT
from tests.support.admin import Operator
from tests.support.casino import Casino
from tests.support.site import BY_SECRET, site_jwt
from tests.support.wire import Player as WirePlayer
from tests.web.frames import PARENT, FramedPlayer, blocking_browser, parent_site
from tests.web.player import LAN_NAME

pytestmark = pytest.mark.asyncio(loop_scope="session")

WIN = "TS 9H KD 8C"
SIGNED_OUT = None
SILENT = ...
TOP_UP = "http://site.test/wallet"


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    pages, operator = {}, Operator()
    with parent_site(pages) as port, Casino(tmp_path_factory.mktemp("framed")) as casino:
        server = casino.serve(
            frame_ancestors=f"https://other.test, HTTP://Site.test:{port}/, http://127.0.0.1:{port}",
            top_up_url=TOP_UP,
            base_path="/21",
            bet_seconds=300,
            decision_seconds=300,
            **BY_SECRET,
            **operator.settings,
        )
        yield SimpleNamespace(
            casino=casino, server=server, port=port, pages=pages, operator=operator
        )


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def context(playwright, tmp_path_factory):
    async with blocking_browser(playwright, tmp_path_factory.mktemp("profile")) as context:
        yield context


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def regular(context, sites):
    """One tab passes from test to test. Another keeps the frames' processes, and their caches."""
    hosts = ("127.0.0.1", LAN_NAME)
    files = [f"http://{host}:{sites.server.port}/21/client/codes.js" for host in hosts]
    sites.pages["/keep"] = "".join(f'<iframe src="{it}"></iframe>' for it in files).encode()
    await context.pages[0].goto(f"http://site.test:{sites.port}/keep")
    return FramedPlayer(await context.new_page(), [])


@pytest_asyncio.fixture(loop_scope="session")
async def frame(context, regular, sites):
    """Opens the parent, which answers with `jwt`. Only 127.0.0.1 counts as secure, as HTTPS."""

    async def frame(path, jwt, host="127.0.0.1", parent="site.test", page=None):
        await scripts.aclose()
        if jwt is not SILENT:
            script = await regular.parent.add_init_script(f"window.jwt = {json.dumps(jwt)}")
            await scripts.enter_async_context(script)
        src = quote(f"http://{host}:{sites.server.port}/21{path}")
        await regular.parent.goto(f"http://{parent}:{sites.port}{page or f'/?src={src}'}")
        return regular

    regular.complaints.clear()
    async with AsyncExitStack() as scripts:
        yield frame
    await regular.parent.goto("about:blank")
    await context.clear_cookies()
    assert regular.complaints == []


async def deal(player, sites, cards=WIN):
    await player.buy_in()
    sites.casino.stack(cards)
    await player.bet(3)
    await expect(player.button("Stand")).to_be_enabled()


async def test_the_parent_hears_of_a_round_only_once_the_player_has_seen_it(frame, regular, sites):
    entries = await regular.parent.evaluate("history.length")
    player = await frame("/", site_jwt("ann"))
    await player.hears("ready", sub="ann")
    await player.hears("balance", account=1_000_000, tables=0)
    await player.press("Play American Blackjack")
    await deal(player, sites, "TS 2H KD 3C  2S 4D 6H")
    await player.reload_frame()
    await expect(player.button("Stand")).to_be_enabled()
    await player.hears("balance", account=900_000, tables=97_500)

    # The dealer's cards wait for the page's timers, and the server's result does not.
    await player.frame.evaluate("""() => {
        const [held, run] = [[], setTimeout];
        window.setTimeout = (act, ms) => (ms > 100 && ms < 700 ? held.push(act) : run(act, ms));
        window.release = () => { window.setTimeout = run; held.forEach((act) => act()); };
    }""")
    await player.press("Stand")
    await player.with_client("""async (client) => {
        await client.until((state) => state.view.last);
        await client.account();
        parent.postMessage({ type: "upcard:test" }, "*");
    }""")
    await player.hears("test")
    assert await player.heard("round_ended") == []
    await player.hears("balance", tables=97_500)
    await player.frame.evaluate("release()")
    await player.hears("round_ended", round=1, staked=2500, returned=5000, void=False)
    assert await player.balance.text_content() == "1,025"

    await player.reload_frame()
    await player.has_balance("1,025")
    await player.press("Exit")
    await player.hears("exit")
    totals = [it["account"] + it["tables"] for it in await player.heard("balance")]
    assert set(totals) == {1_000_000, 997_500, 1_002_500}
    await player.hears("balance", account=1_002_500, tables=0)
    assert len(await player.heard("round_ended")) == len(await player.heard("exit")) == 1
    assert (
        await player.parent.evaluate("history.length") <= entries + 1 < 50
    )  # Chromium keeps no more.


@pytest.mark.parametrize("host", ["127.0.0.1", LAN_NAME])
async def test_a_guest_keeps_their_hand_through_a_reload(frame, sites, host):
    player = await frame("/play/american", SIGNED_OUT, host)
    await deal(player, sites)
    with pytest.raises(Exception, match="SecurityError"):
        await player.frame.evaluate("sessionStorage")
    if host == LAN_NAME:
        await player.reload_frame()
    else:  # The partitioned cookie outlasts the parent too, so the guest gets no warning.
        await expect(player.messages).to_be_empty()
        await player.parent.goto(player.parent.url + "&again")
    await player.press("Stand")
    await player.hears("balance", account=900_000, tables=102_500)


async def test_a_guest_whom_no_cookie_keeps_is_told_and_offered_a_login(frame):
    player = await frame("/", SIGNED_OUT, LAN_NAME)
    await expect(player.messages).to_contain_text("may forget you and your credits")
    await player.press("Keep my credits")
    await player.field("Login name").fill("framed")
    await player.field("Password").fill("a long password")
    await player.press("Save login", "I have kept it")
    await expect(player.messages).to_be_empty()


async def test_a_guest_whom_only_a_frames_local_storage_keeps_is_told_too(visit, sites):
    """As in Safari, which forgets that storage when it quits."""
    src = quote(f"http://{LAN_NAME}:{sites.server.port}/21/")
    parent = await visit(f"/?src={src}", f"http://site.test:{sites.port}")
    player = FramedPlayer(parent.page, parent.complaints)
    parent.is_spoiled = True
    await parent.page.evaluate("window.jwt = null, send(null)")
    await expect(player.messages).to_contain_text("may forget you and your credits")
    assert await player.frame.evaluate("localStorage['upcard.token/21']")


async def test_a_silent_parent_signs_in_by_the_fragment(frame, sites):
    player = await frame(f"/play/american#jwt={site_jwt('bea')}", SILENT)
    await deal(player, sites)
    await player.reload_frame()
    await expect(player.button("Stand")).to_be_enabled()
    assert [it["sub"] for it in await player.heard("ready")] == ["bea", "bea"]


async def test_the_frame_follows_sign_ins_and_asks_for_a_fresh_jwt(frame, sites):
    player = await frame("/", site_jwt("cat", exp=1))
    await expect(player.page.get_by_role("alert")).to_have_text("Sign in to play")
    for sub in ("cat", None, "Zoë"):
        await player.parent.evaluate("it => send(window.jwt = it)", sub and site_jwt(sub))
        await player.hears("ready", sub=sub)

    asked = len(await player.heard("need_jwt"))
    await player.with_client("""async (client) => {
        client.token = `${client.welcome.player}.${"x".repeat(32)}`;
        client.drop();
        await client.account();
    }""")
    assert len(await player.heard("need_jwt")) == asked + 1
    assert [it["sub"] for it in await player.heard("ready")] == ["cat", None, "Zoë"]


async def test_an_erased_user_is_told_and_starts_again_only_by_choice(frame, sites):
    player = await frame("/play/american", site_jwt("erased"))
    await player.buy_in()
    await sites.operator.do("DELETE", "/players/sub:erased")
    await expect(player.page.get_by_role("alert")).to_have_text("Your account here was deleted")
    await expect(player.button("Go to the lobby")).to_have_count(0)
    assert await sites.operator.found("erased") == []
    await player.press("Start again")
    await player.buy_in()
    assert len(await sites.operator.found("erased")) == 1


@pytest.mark.parametrize("is_same_site", [False, True])
async def test_a_frame_far_down_a_page_takes_neither_its_scroll_nor_its_keys(
    frame, sites, is_same_site
):
    sites.pages["/long?src=x"] = PARENT.replace(
        b"<iframe", b'<input aria-label="Search"><div style="height: 2900px"></div><iframe'
    ).replace(b"frame.src =", b"//")
    parent = "127.0.0.1" if is_same_site else "site.test"
    player = await frame("/", site_jwt(f"far {parent}"), parent=parent, page="/long?src=x")
    await player.parent.get_by_label("Search").click()
    await player.parent.evaluate(
        "it => { frame.src = it }", f"{sites.server.http}/21/play/american"
    )
    await expect(player.dialog("Buy-In")).to_be_visible()
    await player.parent.keyboard.type("cards\n")
    await player.with_client("(client) => client.buyIn(1000)")
    await sites.operator.do("PUT", f"/players/sub:far {parent}/ban", {"reason": "Closes it."})
    await expect(player.dialog("Buy-In")).to_be_hidden()
    await player.parent.keyboard.type("!")
    await expect(player.parent.get_by_label("Search")).to_have_value("cards!")
    assert await player.parent.evaluate("scrollY") == 0


async def test_a_hand_outlasts_the_parents_reload_and_an_old_link_and_a_ban_is_reported(
    frame, sites
):
    host = await WirePlayer(sites.server).hello()
    await host.open(shared=True)
    player = await frame("/", site_jwt("hal"))
    await player.press("Play American Blackjack")
    await deal(player, sites)
    await player.parent.goto(player.parent.url + "&again")
    await expect(player.button("Stand")).to_be_enabled()

    await player.parent.goto(player.parent.url.replace("&again", f"table/{host.table}"))
    await expect(player.button("Stand")).to_be_enabled()
    await expect(player.button("Go to that table")).to_be_visible()
    await sites.operator.do("PUT", "/players/sub:hal/ban", {"reason": "Rude."})
    await player.hears("balance", account=1_002_500, tables=0)
    host.cut()


async def test_a_player_with_nothing_left_is_offered_more_until_they_take_a_break(frame, sites):
    player = await frame("/", site_jwt("ida"))
    await player.hears("ready")
    await sites.operator.pay("sub:ida", -1_000_000)
    await player.hears("need_credits")
    more = player.page.get_by_role("link", name="Get more credits")
    await expect(more).to_have_attribute("href", TOP_UP)

    await player.press("Account", "Take a break")
    await expect(player.button("Start my break")).to_be_disabled()
    await player.field("7 days").check()
    await player.press("Start my break")
    bar = player.page.get_by_role("complementary").filter(has_text="break from betting until")
    await expect(bar).to_be_visible()
    await expect(more).to_be_hidden()
    await player.press("Play American Blackjack")
    await expect(player.box(3)).to_be_disabled()
    await sites.operator.do("DELETE", "/players/sub:ida/break")
    await expect(bar).to_be_hidden()
    await expect(player.dialog("Buy-In").get_by_role("link")).to_have_text("Get more credits")


async def test_only_the_parent_is_heard(frame):
    player = await frame("/", site_jwt("dan"))
    await player.hears("ready", sub="dan")
    await player.parent.evaluate(
        """async (jwt) => {
            const sibling = document.body.appendChild(document.createElement("iframe"));
            sibling.contentWindow.eval(
                `parent.frames[0].postMessage({ type: "upcard:jwt", jwt: "${jwt}" }, "*")`);
            await new Promise((done) => setTimeout(done));
            sibling.remove();
            for (const junk of [null, "text", { type: "upcard:jwt", jwt: 7 }])
                frame.contentWindow.postMessage(junk, "*");
        }""",
        site_jwt("eve"),
    )
    await player.press("Play American Blackjack")
    await player.buy_in()
    assert [it["sub"] for it in await player.heard("ready")] == ["dan"]


async def test_the_manuals_page_follows_the_balance_from_a_sandbox(frame, sites):
    manual = (ROOT / "docs/embedding.md").read_text()
    [page] = re.findall("```html\n(.*?)```", manual, re.DOTALL)
    [sandbox] = re.findall("`(allow-scripts .*?)`", manual)
    page = page.replace('casino.example.com/"', f'casino.example.com/21/" sandbox="{sandbox}"')
    page = page.replace("https://casino.example.com", sites.server.http)
    sites.pages["/manual"] = f'<link rel="icon" href="data:,">{page}'.encode()
    sites.pages["/my-casino-jwt"] = json.dumps({"jwt": site_jwt("fay")}).encode()
    player = await frame("/", SILENT, page="/manual")
    await player.press("Play American Blackjack")
    await deal(player, sites)
    await expect(player.parent.locator("output")).to_have_text("9975")


async def test_side_bets_are_reported_and_a_tournaments_chips_are_not(frame, sites):
    player = await frame("/", site_jwt("gus", name="Gus"))
    game = player.page.get_by_role("region", name="European Blackjack")
    await game.get_by_role("button", name="Host a table").click()
    await player.press("Open the table", "Close")
    await player.sit(1)
    sites.casino.stack("TS 9H TS 8C")
    await player.with_client("""async (client) => {
        await client.bet([{ box: 0, amount: 1000, side: { pairs: 100 } }]);
        await client.answer(client.state.you.prompt, "stand");
    }""")
    await player.hears("round_ended", staked=1100, returned=2000 + 2600)

    rival = await WirePlayer(sites.server).hello()
    await rival.join(player.frame.url.rpartition("/")[2])
    await rival.command("sit", box=1)
    sites.casino.stack("AS AH 9H KS KH 8C")
    await player.with_client("""async (client) => {
        await client.startTournament("american", 5);
        const { boxes } = client.state.view.seats.find((it) => it.name === "Gus");
        await client.bet([{ box: boxes[0], amount: 1000 }]);
    }""")
    await rival.until(lambda state: state["view"].get("tournament"))
    [box] = next(it["boxes"] for it in rival.view["seats"] if it["player"] == rival.id)
    await rival.bet((box, 1000))
    await expect(player.page.locator(".balance b")).to_have_text("1,015")
    await player.with_client("""(client) => parent.postMessage({ type: "upcard:test" }, "*")""")
    await player.hears("test")
    await player.hears("balance", account=900_000, tables=103_500)
    assert len(await player.heard("round_ended")) == 1
    rival.cut()


async def test_a_site_that_is_not_named_gets_no_frame(frame):
    player = await frame("/", SIGNED_OUT, parent="stranger.test")
    async with asyncio.timeout(30):
        while not player.complaints:
            await asyncio.sleep(0.05)
    assert "frame-ancestors https://other.test http://site.test:" in player.complaints.pop()
    assert await player.parent.evaluate("heard") == []


async def test_an_invite_link_from_a_frame_opens_the_table(frame, visit):
    host = await frame("/", SIGNED_OUT)
    await host.page.get_by_role("button", name="Host a table").first.click()
    await host.press("Open the table", "Copy link")
    await expect(host.button("Copied")).to_be_visible()
    link = await host.field("Invite link").input_value()
    await host.press("Close", "Sit at box 1")
    friend = await visit(link, link.partition("/21")[0])
    await expect(friend.button("Sit at box 2")).to_be_visible()
    await expect(friend.button("Sit at box 1")).to_be_hidden()
