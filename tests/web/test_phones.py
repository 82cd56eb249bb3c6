"""Small screens, upright and sideways."""

import pytest
from playwright.async_api import expect

from tests.web.player import MOVES, PHONE, Player, share_a_table

pytestmark = pytest.mark.asyncio(loop_scope="session")

SIZES = [(320, 568), (360, 740), (568, 320), (740, 360)]
# Whether an element and its text are wholly on the screen, with nothing over its middle.
IS_IN_SIGHT = """(it) => {
    const { left, top, right, bottom } = it.getBoundingClientRect();
    for (const it of document.querySelectorAll(".notices, .wager")) it.style.pointerEvents = "auto";
    return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight
        && it.scrollWidth <= it.clientWidth + 1
        && it.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
}"""


async def at_each_size(player):
    for width, height in SIZES:
        await player.page.set_viewport_size({"width": width, "height": height})
        await player.page.evaluate(
            "new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))"
        )
        yield width, height


async def test_controls_are_in_sight_and_fit_a_finger(visit, house):
    async def are_in_sight(*locators, least=0):
        async for size in at_each_size(player):
            for locator in locators:
                assert await locator.evaluate(IS_IN_SIGHT), (size, locator)
                box = await locator.bounding_box()
                assert min(box["width"], box["height"]) >= least, (size, locator)

    player, other = await share_a_table(visit, **PHONE)
    await player.press("Sit at box 3", "Rebuy")
    await player.call("ui/notices.js", "({notify}) => notify('A long notice. '.repeat(3))")
    await are_in_sight(*map(player.button, ("Close", "Buy In")), player.page.get_by_text("9,000"))
    await player.press("Close")

    house.stack("TS 9S 8S AH  TD 9D 8D 7C")
    await other.bet(2)
    await other.page.close()
    await player.bet(1, 3)
    await expect(player.button("Yes to All")).to_be_enabled()
    await are_in_sight(
        *map(player.button, ("Yes to All", "No to All", "Select for each hand")), least=44
    )
    await are_in_sight(player.page.get_by_text("away", exact=True))


async def test_the_moves_and_a_lobby_row_fit(visit, house):
    player = await visit("/", **PHONE)
    await player.button("Quick seat").first.click()
    await player.buy_in()
    async for size in at_each_size(player):
        for move in MOVES:
            assert await player.button(move).evaluate(IS_IN_SIGHT), (size, move)

    # The first tab keeps the table live, and so in the lobby.
    player = Player(await player.page.context.new_page(), player.complaints)
    await player.page.goto("/")
    row = player.page.locator(".shared-tables li p").first
    async for width, _ in at_each_size(player):
        assert (await row.bounding_box())["width"] > width / 2
    await player.press("Collect")
    await expect(player.page.get_by_text("10,000 credits")).to_be_visible()
