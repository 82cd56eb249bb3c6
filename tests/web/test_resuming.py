import asyncio
import sqlite3
from contextlib import closing

import pytest
from playwright.async_api import expect

from tests.web.player import Player

pytestmark = pytest.mark.asyncio(loop_scope="session")

CLIENT_ID = """import(document.querySelector('[href$="session/connection.js"]').href)
    .then(({ client }) => client.clientId)"""
LOSE_BETS = """() => {
    window.send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (frame) {
        if (!frame.includes('"bet"')) send.call(this, frame);
    };
}"""


async def test_a_hand_outlasts_a_sigkill_at_the_insurance_modal_and_mid_split(visit, casino):
    async def kill_and_restart(waiting_button, foreground):
        server.kill()
        await expect(foreground.get_by_role("status")).to_contain_text("Reconnecting")
        await expect(player.button(waiting_button)).to_be_disabled()
        await asyncio.to_thread(server.start)
        await expect(player.button(waiting_button)).to_be_enabled()
        await expect(player.notices).not_to_contain_text("Reconnecting")

    server = casino.serve()
    player = await visit("/play/american", server.http)
    await player.buy_in()
    casino.stack("9S TS AH 9D KD 7C  TH 2C  9H")
    await player.bet(1, 2)
    await expect(player.button("Yes to All")).to_be_enabled()
    await kill_and_restart("Yes to All", player.page)
    await player.press("Yes to All", "Split", "Stand")
    await expect(player.hand("Hand 1B")).to_have_attribute("aria-current", "true")
    await player.press("Rebuy")
    await kill_and_restart("Buy In", player.dialog("Buy-In"))
    await player.press("Close")
    await player.press("Double", "Stand")

    await player.sees("Hand 1B", "20", "Win")
    await player.has_balance("1,075")


async def test_chips_and_a_bet_on_its_way_outlast_an_outage_that_redraws_the_round(visit, casino):
    async def long_outage():
        server.kill()
        [file] = (casino.folder / "data").glob("*.sqlite3")
        with closing(sqlite3.connect(file)) as database, database:
            database.execute("UPDATE runs SET seen = seen - 100")
        await expect(player.notices).to_contain_text("Reconnecting")
        await player.page.evaluate("() => { if (window.send) WebSocket.prototype.send = send; }")
        await asyncio.to_thread(server.start)

    server = casino.serve(bet_seconds=300, decision_seconds=300)
    player = await visit("/", server.http)
    await player.button("Quick seat").first.click()
    await player.buy_in()
    await player.box(3).click()
    await long_outage()
    await expect(player.button("Deal")).to_be_enabled()

    await player.page.evaluate(LOSE_BETS)
    casino.stack("TS 9H KD 8C")
    await player.press("Deal")
    await long_outage()
    await expect(player.page.get_by_role("button", name="Stand")).to_be_enabled()
    await expect(player.page.get_by_role("group", name="Total bet")).to_have_text("Bet25")
    await expect(player.messages).to_be_empty()
    assert await player.call("session/connection.js", "({client}) => client.witness.round") > 100


async def test_a_reload_or_an_exit_returns_to_the_same_prompt(american, house):
    house.stack("TS 9S AH TD 9D 8C")
    await american.bet(1, 2)
    await american.press("Select for each hand", "Yes")
    await expect(american.dialog("Insurance, box 2")).to_be_visible()
    await american.page.reload()
    await expect(american.notices).to_contain_text("unfinished round")
    await expect(american.dialog("Insurance, box 2")).to_be_visible()
    await american.has_balance("937.50")

    await american.press("Exit", "Complete the round", "No", "Stand", "Stand")
    await american.has_balance("987.50")
    await american.press("Exit")
    await expect(american.page.get_by_text("9,987.50 credits")).to_be_visible()
    await expect(american.page.locator(".waiting-table")).to_have_count(0)


async def test_a_tab_takes_its_seat_back_from_a_duplicate_and_resumes_after_a_sleep(
    american, house
):
    house.stack("TS 9H KD 8C")
    await american.bet(3)
    await american.sees("Hand 3", "20")
    async with american.page.context.expect_page() as opened:
        await american.page.evaluate("void open(location.href)")  # This copies session storage.
    second = Player(await opened.value, american.complaints)
    await second.sees("Hand 3", "20")
    assert await second.page.evaluate(CLIENT_ID) != await american.page.evaluate(CLIENT_ID)

    await american.press("Take the seat back")
    await expect(second.page.get_by_role("alert")).to_have_text("This table is open somewhere else")
    await american.press("Stand")
    await american.has_balance("1,025")

    house.stack("TS 9H KD 8C")
    await american.press("Rebet")
    await american.has_balance("1,000")
    await american.sees("Hand 3", "20")
    async with american.page.expect_websocket():
        await american.page.evaluate("""() => {
            const { now } = Date;
            Date.now = () => now() + 3_600_000;
            dispatchEvent(new Event("pageshow"));
        }""")
    await american.press("Stand")
    await american.has_balance("1,050")


async def test_a_login_brings_the_unfinished_round_to_another_device(american, visit, house):
    async def fill_in(player, password):
        await player.field("Login name").fill("ada")
        await player.field("Password").fill(password)
        await player.page.keyboard.press("Enter")

    house.stack("TS 9H KD 8C")
    await american.bet(3)
    await american.press("Account")
    await american.tab("Add a login")
    await fill_in(american, "correct horse")
    await expect(american.dialog("Your recovery code")).to_contain_text("You can now log in as ada")

    other = await visit("/")
    await other.press("Log in")
    await fill_in(other, "wrong horse")
    await expect(other.page.get_by_role("alert")).to_be_visible()
    await fill_in(other, "correct horse")
    await other.press("Complete the round", "Stand")
    await other.has_balance("1,025")

    await other.press("Account", "Log out")
    await expect(other.page.get_by_text("10,000 credits")).to_be_visible()
    await other.page.reload()
    await expect(other.button("Log in")).to_be_enabled()
