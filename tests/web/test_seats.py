"""Whatever happens to a seat or its table is told, before and after."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.support.admin import Operator
from tests.support.operating import store_of
from tests.web.company import bet, stand, take_box

pytestmark = pytest.mark.asyncio(loop_scope="session")

SEQ = "({client}) => client.state.you.seq"
# The warning is due four minutes after the last command.
SHORTEN_LONG_TIMERS = """() => {
    window.wait = setTimeout;
    setTimeout = (act, ms) => wait(act, ms > 200_000 && ms < 250_000 ? 0 : ms);
}"""
SIT_AND_HANG_UP = """async ({client}) => {
    await client.buyIn(5000);
    await client.sit(0);
    client.close();
}"""


async def test_a_box_is_freed_after_a_warning_and_a_rewind_and_a_closing_are_told(
    visit, casino, company
):
    operator = Operator()
    server = casino.serve(
        missed_rounds=2, bet_seconds=300, decision_seconds=300, **operator.settings
    )
    bo = await company("Bo", server)
    await bo.open("american", shared=True, listed=False)
    await take_box(bo, 1)
    player = await visit(f"/table/{bo.table}", server.http)
    await player.sit(2)
    await player.press("Sit out")
    await expect(player.button("I'm back")).to_be_visible()
    for told in ("Box 2 will be freed unless you bet", "Your box 2 was freed after going unplayed"):
        casino.stack("TS 9H KD 8C")
        await bet(bo, 1)
        await stand(bo)
        await expect(player.messages).to_contain_text(told)
    await expect(player.messages).not_to_contain_text("will be freed")
    await player.page.evaluate("localStorage.clear()")  # It is the server that remembers.
    await player.page.reload()
    await player.press("Skip")
    await expect(player.messages).to_contain_text("You are watching, and keep your balance")

    await player.press("Sit at box 2")
    await bo.sit_out()
    casino.stack("TS 9H KD 8C")
    await player.bet(2)
    await expect(player.button("Stand")).to_be_enabled()
    async with store_of(casino) as store:
        await store.raise_epoch()
    async with asyncio.timeout(30):
        while bo.state.view.round < 10**12:  # A table learns of it at its next message.
            await bo.join(bo.table)
            await asyncio.sleep(0.2)
    await expect(player.messages).to_contain_text("restored this table")
    await player.has_balance("1,000")

    casino.stack("TS 9H KD 8C")
    await player.press("Rebet")
    await expect(player.button("Stand")).to_be_enabled()
    closing = asyncio.create_task(operator.do("DELETE", f"/tables/{bo.table}"))
    await expect(player.messages).to_contain_text("This table is closing")
    await player.press("Stand")
    await expect(player.page.get_by_role("alert")).to_have_text("This table has closed")
    await expect(player.page.get_by_text("balance of 1,025 went back")).to_be_visible()
    await closing

    await player.page.set_viewport_size({"width": 320, "height": 568})
    await player.press("Menu", "Game logs")
    entry = player.page.get_by_role("article").first
    assert len((await entry.get_attribute("aria-label")).removeprefix("Round ")) == 13
    assert await entry.evaluate("(it) => it.scrollWidth <= it.clientWidth")
    void = player.page.get_by_role("article").filter(has_text="Called off when the casino")
    await void.get_by_role("button", name="Verify").click()
    await expect(void).to_contain_text("Nothing to verify")


@pytest.mark.timing
async def test_an_idle_player_is_told_then_or_later_on_any_device(visit, casino):
    server = casino.serve(idle_seconds=3, seat_sweep_seconds=0.5)
    player = await visit("/", server.http)
    await player.button("Quick seat").first.click()
    await expect(player.page.get_by_role("alert")).to_have_text("Your seat was freed")
    await expect(player.page.get_by_text("you had done nothing there")).to_be_visible()
    table = player.page.url
    await player.press("Return to the table")
    await expect(player.button("Sit at box 1")).to_be_enabled()
    await player.call("session/connection.js", SIT_AND_HANG_UP)

    watcher = await visit(table, server.http)
    await expect(watcher.button("Sit at box 1")).to_be_enabled()
    cookies = await player.page.context.cookies()
    await watcher.page.context.add_cookies(cookies)  # It is now the player's other device.
    await watcher.go("/")
    await expect(watcher.messages).to_contain_text("Your balance of 50 went back to your account")
    await watcher.page.reload()
    await expect(watcher.page.get_by_text("10,000 credits")).to_be_visible()
    await expect(watcher.messages).to_be_empty()


async def test_a_player_who_is_about_to_be_idle_can_say_that_they_are_here(visit, company):
    bo = await company("Bo")
    await bo.open("american", shared=True, listed=False)
    player = await visit(f"/table/{bo.table}")
    await player.page.evaluate(SHORTEN_LONG_TIMERS)
    await player.press("Sit at box 1")
    await expect(player.dialog("Buy-In")).to_contain_text("Still there?")
    await player.page.evaluate("() => { setTimeout = wait; }")
    seq = await player.call("session/connection.js", SEQ)
    await player.dialog("Buy-In").get_by_role("button", name="I'm here").click()
    await expect(player.messages).to_be_empty()
    assert await player.call("session/connection.js", SEQ) == seq + 1
