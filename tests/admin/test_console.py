"""The console in Chromium, and what its actions do to the casino's own page."""

import json
import re
from urllib.parse import unquote_plus

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.support.admin import KEY
from tests.support.operating import store_of
from tests.support.wire import Player as Bare
from tests.support.wire import at_private_table, at_shared_table
from tests.web.conftest import browser, playwright, tabs, visit  # noqa: F401
from tests.web.player import PHONE
from upcard_protocol.client import Client

pytestmark = pytest.mark.asyncio(loop_scope="session")

HOSTILE = "<img src=x onerror=alert(1)>\"'&amp;${1}"


@pytest_asyncio.fixture(loop_scope="session")
async def console(visit, embedded):  # noqa: F811
    console = await visit("/", embedded.operator.origin)
    asked = []
    console.page.on("request", lambda request: asked.append(request.url))
    await console.field("Admin key").fill(KEY)
    await console.press("Sign in")
    await expect(heading(console)).to_have_text("Live")
    yield console
    assert asked and not [url for url in asked if KEY in unquote_plus(url)]
    assert await console.page.locator("img[src=x]").count() == 0
    # The browser itself reports each refused request.
    console.complaints[:] = [
        it for it in console.complaints if not re.search("status of 40[149]", it)
    ]


def heading(console):
    return console.page.get_by_role("heading", level=1)


def panel(console, name):
    return console.page.get_by_role("region", name=name, exact=True)


async def search(console, text):
    await console.field("Search").fill(text)
    await console.field("Search").press("Enter")


async def act(console, button, fields, verb=None, closes=True):
    dialog = console.page.get_by_role("dialog")
    if button:
        await console.press(button)
    for label, text in fields.items():
        await dialog.get_by_label(label).fill(text)
    await dialog.get_by_role("button", name=verb or button, exact=True).click()
    if closes:
        await expect(dialog).to_be_hidden()


async def test_every_action_on_a_player_with_a_hostile_name(console, embedded):
    player = await at_private_table(embedded.server, name=HOSTILE)
    main = console.page.get_by_role("main")
    await search(console, "<img src")
    await panel(console, "Matches").get_by_role("link", name=HOSTILE).click()
    await expect(heading(console)).to_have_text(HOSTILE)

    await act(console, "Deposit", {"Credits": "12.50", "Reason": HOSTILE})
    await expect(main).to_contain_text("Account9,912.50")
    await act(console, "Withdraw", {"Credits": "99999"}, closes=False)
    await expect(console.page.get_by_role("alert")).to_contain_text("doesn't hold that much")
    await console.passes_axe()
    await act(console, None, {"Credits": "900"}, "Withdraw")
    await expect(main).to_contain_text("Account9,012.50")

    await act(console, "Mute", {"Reason": HOSTILE, "Until": "2999-01-01T12:00"})
    await expect(main).to_contain_text("Muted until Jan 1, 2999")
    await act(console, "Ban", {"Reason": "Enough"})
    assert await player.close_code() == 4410
    await expect(panel(console, "Operator actions").get_by_text(HOSTILE)).to_have_count(2)
    await console.passes_axe()
    await act(console, "Unban", {})
    await act(console, "Unmute", {})
    await expect(heading(console)).to_have_text(HOSTILE)

    async with console.page.expect_download() as started:
        await act(console, "Export", {}, "Download")
    assert json.loads((await (await started.value).path()).read_text())["name"] == HOSTILE

    await act(console, "Erase", {"to confirm": "yes"}, "Erase for ever", closes=False)
    await expect(console.page.get_by_role("alert")).to_have_text("That is not this player's id.")
    await act(console, None, {"to confirm": player.id}, "Erase for ever")
    await expect(panel(console, "Newest first").get_by_role("row").nth(1)).to_contain_text("Erase")
    await expect(main).not_to_contain_text(HOSTILE)
    await console.passes_axe()


async def test_a_deposit_whose_answer_is_lost_is_paid_once(console, embedded):
    player = await Bare(embedded.server).hello()

    async def lose_the_answer(route):
        await route.fetch()
        await route.fulfill(status=200, body="")

    await console.go(f"/#/player/{player.id}")
    await console.page.route("**/credits", lose_the_answer, times=1)
    await act(console, "Deposit", {"Credits": "5"}, closes=False)
    await expect(console.page.get_by_role("alert")).to_contain_text("safe to try again")
    await console.page.get_by_role("button", name="Cancel").click()
    await act(console, "Deposit", {"Credits": "5"})
    assert (await embedded.operator.get(f"/players/{player.id}"))["deposited"] == 500
    main = console.page.get_by_role("main")
    await expect(main).to_contain_text("It has been paid once, not twice.")
    await act(console, "Deposit", {"Credits": "5"})
    await expect(main).to_contain_text("Deposited10")

    await player.open()
    await player.buy_in(10_000)
    embedded.casino.stack("TS 9H 9D 8C")
    await player.bet(2500)
    await expect(main).to_contain_text("In play25")
    await console.press("Erase")
    await expect(console.page.get_by_role("dialog")).to_contain_text("10,010 credits")


async def test_from_what_is_live_to_a_round_the_rtp_and_the_audit(console, embedded):
    (player,) = await at_shared_table(embedded.server)
    main = console.page.get_by_role("main")
    await player.bet(100)
    while player.prompt:
        await player.answer("stand" if player.prompt["kind"] == "play" else "no")
    embedded.casino.stack("8S 6H 8D TC 3H 9S KD 7C")
    await player.bet(100)
    await player.answer("split", "double", "stand")

    await expect(panel(console, "Players and tables").locator("polyline")).to_have_count(2)
    await console.passes_axe()
    await search(console, f"{player.table}-1")
    await expect(main).to_contain_text("Verified")
    await search(console, f"{player.table}-2".upper())
    await expect(main).to_contain_text("Does not verify")  # Its shoe was stacked.
    cards = panel(console, "Replay").get_by_role("img")
    dealer, first, second = (
        ["6 of hearts", "10 of clubs", "7 of clubs"],
        ["8 of spades", "3 of hearts", "king of diamonds"],
        ["8 of diamonds", "9 of spades"],
    )
    await expect(cards).to_have_count(8)
    assert [
        await it.get_attribute("aria-label") for it in await cards.all()
    ] == dealer + first + second
    await console.press("Dealer gets a card face down")
    await expect(cards.nth(1)).to_have_accessible_name("face down")
    await console.press("Play")
    await expect(cards.nth(4)).to_be_visible()
    await console.passes_axe()

    await search(console, player.table)
    await expect(console.button("Close the table")).to_be_visible()
    await console.passes_axe()
    await act(console, "Close the table", {"Reason": "Late"}, "Close it")
    assert (await player.expect("left"))["reason"] == "closed"
    await console.page.set_viewport_size(PHONE["viewport"])
    for link, text in [
        ("Tables", "Tables"),
        ("RTP", "American Blackjack"),
        ("Players", "Player 0"),
        ("Audit", "Run"),
    ]:
        await console.page.get_by_role("link", name=link, exact=True).click()
        await expect(main).to_contain_text("Sign-in" if link == "Players" else text)
        assert await console.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        await console.passes_axe()
    await console.press("Run the audit")
    await expect(main).to_contain_text("The books add up")
    await console.passes_axe()

    await console.press("Sign out")
    await console.page.reload()
    await console.field("Admin key").fill("a guess")
    await console.press("Sign in")
    await expect(console.page.get_by_role("alert")).to_contain_text("not this casino's admin key")
    await console.passes_axe()


async def test_a_round_that_a_restore_voided_shows_no_seed(console, embedded):
    player = await at_private_table(embedded.server)
    embedded.casino.stack("TS 9H KD 8C")
    await player.bet(100)
    async with store_of(embedded.casino) as store:
        await store.raise_epoch()
    while player.view["round"] == 1:
        await player.command("reset_statistics")
    await search(console, f"{player.table}-1")
    await expect(console.page.get_by_role("main")).to_contain_text("Voided by a restore")
    await expect(panel(console, "The shuffle")).to_contain_text("Kept secret")


async def test_the_casinos_page_tells_of_a_deposit_a_mute_and_a_ban(visit, embedded):  # noqa: F811
    operator, (host,) = embedded.operator, await at_shared_table(embedded.server)
    player = await visit("/", embedded.server.http)
    await expect(player.page.locator(".account-button")).to_contain_text("10,000")
    id = await player.call("connection.js", "({me}) => me.value")
    await operator.pay(id, 25_00)
    await expect(player.messages).to_contain_text("25 credits were added to your account.")
    await expect(player.page.locator(".account-button")).to_contain_text("10,025")

    await player.go(f"/table/{host.table}")
    await player.sit(2)
    await operator.do("PUT", f"/players/{id}/mute", {"reason": HOSTILE})
    await expect(player.messages).to_contain_text(f"You can't chat. Reason: {HOSTILE}")
    line = player.page.get_by_role("textbox")
    await line.fill("Hello")
    await line.press("Enter")
    await expect(
        player.page.get_by_text(f"Not sent. You can't chat. Reason: {HOSTILE}")
    ).to_be_visible()

    await operator.do("PUT", f"/players/{id}/ban", {"reason": HOSTILE})
    told = player.page.get_by_text(f"You are banned from this casino. Reason: {HOSTILE}")
    await expect(told).to_be_visible()
    await player.go("/")
    await expect(told).to_be_visible()
    await operator.do("DELETE", f"/players/{id}/ban")
    await player.press("Try again")
    await expect(player.page.locator(".account-button")).to_contain_text("10,025")


async def test_a_tournament_is_made_run_and_ended_from_the_console(console, embedded):
    await console.page.get_by_role("link", name="Tournaments").click()
    await act(console, "New tournament", {"Title": HOSTILE, "League": "Winter"}, "Make it")
    await expect(heading(console)).to_have_text(HOSTILE)
    code = console.page.url.rpartition("/")[2]
    standings = panel(console, "Standings")
    entrants = [Client(embedded.server.url, name=name) for name in ("Ann", "Bo", "Cy")]
    for entrant in entrants:
        await entrant.connect()
        await entrant.enter_tournament(code)

    async def expel(name, verb):
        await standings.get_by_role("row", name=name).get_by_role("button", name=verb).click()
        await act(console, None, {}, verb)

    await expel("Cy", "Remove")
    await act(console, "Start", {}, "Start it")
    await act(console, "Pause", {}, "Pause it")
    await expect(heading(console)).to_contain_text("Paused")
    await act(console, "Resume", {}, "Resume it")
    await expel("Bo", "Disqualify")
    assert re.search(r"Ann.*\n.*Bo", await console.download("Download as CSV"))
    await expect(standings.get_by_role("row", name="Bo")).to_contain_text("Disqualified")
    await expect(panel(console, "League: Winter")).to_contain_text("Ann")
    await console.passes_axe()
    await console.page.get_by_role("link", name="Tournaments").click()
    await expect(console.page.get_by_role("row", name=code)).to_contain_text("Finished2WinterAnn")
    for entrant in entrants:
        await entrant.close()
