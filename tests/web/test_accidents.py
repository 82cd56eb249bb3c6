"""One press is one decision, and nothing that a player typed or built is lost."""

import pytest
from playwright.async_api import expect

from tests.web.player import share_a_table

pytestmark = pytest.mark.asyncio(loop_scope="session")

SAY = "({client}, lines) => lines.forEach((line) => client.chat(line))"
STAND = "({client}) => client.answer(client.state.you.prompt, 'stand')"
FLOOD_AND_SEND = """({client}) => {
    for (let line = 0; line < 25; line++) client.chat("again");
    document.querySelector(".chat form").requestSubmit();
}"""
# In the page, so that a busy machine can't stretch the time between the two.
DOUBLE_CLICK = """async (stand) => {
    const click = (detail) => stand.dispatchEvent(new MouseEvent("click", {bubbles: true, detail}));
    click(1);
    await new Promise((next) => setTimeout(next, 150));
    if (!stand.disabled) click(2);
}"""


async def test_a_held_key_or_a_double_click_is_one_move_and_quick_clicks_all_count(american, house):
    async def is_playing(hand):
        await expect(american.hand(hand)).to_have_attribute("aria-current", "true")
        await expect(american.button("Stand")).to_be_enabled()

    keyboard, mouse = american.page.keyboard, american.page.mouse
    await american.page.evaluate("window.rests = true")
    house.stack("6S 6H TS TH TD 9C  5S 5H KS KH KD 8C  9S")
    await american.bet(1, 2, 3, 4, 5)
    await is_playing("Hand 1")
    await american.button("Stand").focus()
    await keyboard.press("Tab")
    await keyboard.down("Enter")
    await is_playing("Hand 2")
    await expect(american.button("Double")).to_be_focused()
    await keyboard.down("Enter")  # As the key is still down, this is a repeat.
    await keyboard.up("Enter")
    await american.button("Stand").evaluate(DOUBLE_CLICK)

    await american.button("Stand").hover()
    for count, hand in enumerate(("Hand 3", "Hand 4", "Hand 5"), 1):
        await is_playing(hand)
        await mouse.down(click_count=count)
        await mouse.up(click_count=count)
    await american.sees("Hand 2", "11", "Lose")
    await american.has_balance("1,100")


async def test_a_buy_in_is_never_misread_and_waits_for_an_open_dialog(visit, house):
    async def is_refused(typed, reason):
        await player.field("Credits to bring to the table").fill(typed)
        await player.press("Buy In")
        await expect(player.page.get_by_role("alert")).to_contain_text(reason)

    player = await visit("/play/american", locale="en-DE")  # English words, German figures.
    readings = {
        **dict.fromkeys(["10,50", "10.50", "10,5", " 10.5 "], 10_50),
        **dict.fromkeys(["1000", "1.000", "1 000", "1.000,00", "1,000.00"], 1000_00),
        **dict.fromkeys(["1,000", "0.500", "1.000.00", "1,2,3", "1e3", "-5", "", "."]),
    }
    read = "({amountOrNull}, texts) => texts.map(amountOrNull)"
    assert await player.call("ui/amounts.js", read, list(readings)) == list(readings.values())
    await is_refused("1,000", "can be read in two ways")
    await is_refused("0,99", "Bring at least 1")
    await is_refused("10.000,01", "holds only 10.000")
    await player.buy_in("25,50")
    await player.has_balance("25,50")

    house.stack("TS TH 8D TC")
    await player.bet(3)
    await expect(player.button("Stand")).to_be_enabled()
    await player.press("Account")
    await player.field("Login name").fill("half a na")
    await player.call("session/connection.js", STAND)
    await expect(player.page.locator(".label[data-result=lose]")).to_be_attached()
    await player.page.wait_for_timeout(500)  # Longer than Buy-In waits, at this speed.
    await expect(player.field("Login name")).to_have_value("half a na")
    await player.press("Close")
    await player.buy_in("1.000")
    await player.has_balance("1.000,50")


async def test_a_rebuy_in_mid_hand_offers_double_and_split(visit, house):
    player = await visit("/play/american")
    await player.buy_in(25)
    house.stack("8S 6H 8D TC")
    await player.bet(3)
    await player.is_offered("Hit", "Stand", "Surrender")
    await player.press("Rebuy")
    await player.buy_in(25)
    await player.is_offered("Hit", "Stand", "Double", "Split", "Surrender")


async def test_chat_plays_no_hand_loses_no_line_and_can_be_muted(visit, house):
    async def hears(*lines):
        await talker.call("session/connection.js", SAY, lines)

    player, talker = await share_a_table(visit, viewport={"width": 1280, "height": 500})
    log, message = player.page.get_by_role("log", name="Messages"), player.field("Message")
    house.stack("TS 9S 9H KD 7D 8C")
    await player.bet(1)
    await talker.bet(2)
    await expect(player.button("Hit")).to_be_enabled()
    await message.fill("good \u202aluck")
    await player.press("Send")
    await player.page.keyboard.type("hi")
    await expect(talker.page.get_by_role("log", name="Messages")).to_contain_text("good luck")
    await player.press("Chat", "Chat")
    await player.page.keyboard.type(" h")
    await expect(message).to_have_value("hi h")
    await player.sees("Hand 1", "20")

    await hears(*(f"line {number}" for number in range(12)))
    await expect(log.get_by_text("line 11")).to_be_in_viewport()
    await log.evaluate("(it) => it.scrollTo(0, 0)")
    await hears("the newest")
    await expect(player.button("New messages")).to_be_visible()
    await expect(log.get_by_text("good luck")).to_be_in_viewport()

    await log.get_by_role("button", name="Mute").first.click()
    await expect(log).not_to_contain_text("line")
    await hears("unheard")
    await expect(talker.page.get_by_text("unheard")).to_be_visible()
    await message.fill("one too many")
    await player.call("session/connection.js", FLOOD_AND_SEND)
    await expect(player.page.get_by_role("alert")).to_contain_text("chatting too fast")
    await expect(message).to_have_value("one too many")
    await player.page.get_by_role("button", name="Unmute").click()
    await expect(log).to_contain_text("the newest")
    await expect(log).not_to_contain_text("unheard")
