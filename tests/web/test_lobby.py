import re

import pytest
from playwright.async_api import expect

pytestmark = pytest.mark.asyncio(loop_scope="session")

CONFIG = """
starting_credits = 3
refill_credits = 500

[rules.single-deck]
decks = 1

[tables.high]
title = "High rollers"
rules = "atlantic-city"
min_stake = 100
max_stake = 5000
chips = [100, 1000]
"""
SCATTER_CREDITS = """async ({client}) => {
    for (let table = 0; table < 4; table++) {
        await client.open("american");
        await client.buyIn(75);
    }
}"""


@pytest.fixture
def server(casino, tmp_path):
    (tmp_path / "upcard.toml").write_text(CONFIG)
    return casino.serve("--config", str(tmp_path / "upcard.toml"))


async def test_tables_with_company_and_room_come_first_and_a_standing_one_has_its_own_chips(
    visit, server, company
):
    full, live = await company("Full", server), await company("Live", server)
    await full.open("american", shared=True)
    for box in range(5):
        await full.sit(box)
    await live.quick_seat("european")
    player = await visit("/", server.http)
    tables = player.page.get_by_role("region", name="Shared tables").get_by_role("listitem")
    rows = ["European.*Live.*Join", "High rollers.*Stakes 100 . 5,000.*Join", "Full.*Watch"]
    await expect(tables).to_have_text([re.compile(row) for row in rows])

    await expect(player.button("Quick seat")).to_have_count(6)
    await expect(player.button("Play Single Deck Blackjack")).to_be_visible()

    await tables.nth(1).get_by_role("button").click()
    await expect(player.page).to_have_title("High rollers · Upcard")
    chips = player.page.get_by_role("button", name=re.compile("^Chip "))
    await expect(chips).to_have_count(2)
    await expect(player.button("Chip 1,000")).to_be_visible()


async def test_less_than_a_stake_at_each_of_four_tables_is_refilled_and_collected(visit, server):
    player = await visit("/", server.http)
    await expect(player.page.get_by_text("3 credits")).to_be_visible()
    await player.call("router.js", "({enter}) => enter()")  # Or the lobby may yet leave a table.
    await player.call("session/connection.js", SCATTER_CREDITS)
    await player.go("/play/atlantic-city")
    buy_in = player.dialog("Buy-In")
    await expect(buy_in).to_contain_text("topped up with 500 credits")
    await expect(buy_in).to_contain_text("You have 3 at 4 other tables")
    await player.press("Collect")
    await expect(buy_in).to_contain_text("Your account503")
    await expect(player.button("Collect")).to_have_count(0)
