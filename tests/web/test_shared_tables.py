import pytest
from playwright.async_api import expect

from tests.web.player import share_a_table

pytestmark = pytest.mark.asyncio(loop_scope="session")

MARKUP = "<img src=x onerror=alert(1)>"
STOP_ANIMATION_TIMERS = """() => {
    window.wait = setTimeout;
    setTimeout = (...timer) => new Error().stack.includes("animator.js") ? 0 : wait(...timer);
}"""


async def test_two_browsers_share_a_table_while_a_third_watches(visit, house):
    host = await visit("/", options={"speed": "slow"})
    await host.press("Log in")
    await host.tab("Name")
    await host.field("Name at shared tables").fill(MARKUP)
    await host.press("Save name")
    await host.button("Host a table").first.click()
    await host.field("List it in the lobby").check()
    await host.press("Open the table", "Copy link")
    await expect(host.button("Copied")).to_be_visible()
    link = await host.field("Invite link").input_value()
    await host.press("Close")
    await host.sit(1)
    await host.press("Sit at box 2", "Sit at box 3", "Leave box 3")

    guest = await visit("/")
    listing = guest.page.get_by_role("listitem").filter(has_text=MARKUP)
    await listing.get_by_role("button", name="Join").click()
    await guest.sit(4)
    watcher = await visit(link)
    await expect(host.page.get_by_text("1 watcher")).to_be_visible()
    await expect(watcher.page.locator(".nameplate").first).to_have_text(MARKUP)
    await host.field("Message").fill("<b>good</b> luck")
    await host.press("Send")
    messages = guest.page.get_by_role("log", name="Messages")
    await expect(messages).to_have_text(f"{MARKUP}<b>good</b> luck")
    await expect(guest.page.locator("main img, .chat b")).to_have_count(0)

    house.stack("TS 9S 5D 7H KD 9D 6C TC 9H")
    await guest.bet(4)
    await expect(host.page.get_by_role("timer")).to_contain_text("Bets close")
    # With its timers stopped, only an animation that is skipped can reach the prompt.
    await host.box(1).click()
    await host.box(2).click()
    await host.page.evaluate(STOP_ANIMATION_TIMERS)
    await host.press("Deal")
    await host.is_offered("Hit", "Stand", "Double", "Split", "Surrender")
    await host.page.evaluate("() => { setTimeout = wait; }")
    await guest.is_offered()
    await host.press("Stand", "Stand")
    await expect(guest.page.get_by_role("timer")).to_contain_text("Your move")
    await guest.press("Double")

    await watcher.sees("Hand 4", "20", "Win")
    await guest.has_balance("1,050")
    await guest.page.goto("about:blank")
    await expect(watcher.page.locator(".nameplate").last).to_contain_text("away")
    await guest.page.go_back()
    await guest.has_balance("1,050")
    await expect(watcher.page.locator(".nameplate").last).not_to_contain_text("away")
    await guest.press("Exit")
    await expect(guest.page.get_by_text("10,050 credits")).to_be_visible()
    await expect(watcher.button("Sit at box 4")).to_be_enabled()


async def test_a_dialog_says_that_the_table_is_waiting_and_keeps_what_was_typed(visit, house):
    first, second = await share_a_table(visit)
    house.stack("TS 9S 9H KD TD 8C")
    await second.press("Options")
    await first.bet(1)
    await expect(second.dialog("Options").get_by_role("alert")).to_have_text("Bets are closing")
    await second.press("Back to the table")
    await second.bet(2)

    await second.press("Account")
    await second.field("Password").fill("half a pass")
    await first.press("Stand")
    await expect(second.dialog("Account").get_by_role("alert")).to_have_text("It's your move")
    await expect(second.page).to_have_title("Your move · American Blackjack · Upcard")
    await expect(second.field("Password")).to_have_value("half a pass")
    await second.press("Back to the table", "Stand")
    await second.has_balance("1,025")

    await first.press("Rebet")
    await second.press("Game logs")
    await expect(second.button("Replay")).to_be_disabled()


async def test_quick_seat_gives_one_box_where_the_rules_allow_one(visit):
    player = await visit("/")
    game = player.page.get_by_role("region", name="Atlantic City Blackjack")
    await expect(game).to_contain_text("One box a player")
    await game.get_by_role("button", name="Quick seat").click()
    await player.buy_in()
    await expect(player.page.get_by_role("button", name="Bet on box")).to_be_enabled()
    await expect(player.page.get_by_role("button", name="Sit at box").first).to_be_disabled()
    await player.press("Exit")
    await expect(player.page.get_by_text("10,000 credits")).to_be_visible()
