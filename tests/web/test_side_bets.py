"""Side bets, and the games that have them: European, with no hole card, and Vegas Strip."""

import asyncio
import json
import re
from itertools import product

import pytest
from playwright.async_api import expect

from tests.web.player import PHONE, share_a_table
from tests.web.test_phones import IS_IN_SIGHT, at_each_size
from upcard.game.side_bets import best_result, house_edges
from upcard.settings.rule_files import built_in_rules
from upcard_protocol.cards import POINTS

pytestmark = pytest.mark.asyncio(loop_scope="session")

NOT_YET = "\N{EN DASH}"
# `Player.call` finds only the modules of the first load.
BEST_RESULTS = """async (deals) => {
    const main = document.querySelector('[href$="/router.js"]').href;
    const { bestResult } = await import(new URL("dialogs/logs/side-bet-check.js", main));
    return JSON.stringify(deals.split(",").map((deal) => deal.split(" "))
        .flatMap((cards) => [bestResult("pairs", cards), bestResult("three_card", cards)]));
}"""


def wins(player, box):
    return player.page.get_by_role("img", name=f"Box {box}. ")


async def has_figures(player, bet, paid):
    for name, figure in {"Total bet": bet, "Paid": paid}.items():
        await expect(player.hand(name).locator("b")).to_have_text(figure)


async def test_both_games_are_played_through_a_reload_and_a_kill(visit, casino):
    async def reload_and_kill(waiting):
        await expect(player.button(waiting)).to_be_enabled()
        await player.page.reload()
        await expect(player.button(waiting)).to_be_enabled()
        server.kill()
        await expect(player.button(waiting)).to_be_disabled()
        await asyncio.to_thread(server.start)
        await expect(player.button(waiting)).to_be_enabled()

    server = casino.serve()
    player = await visit("/play/european", server.http)
    page, commentary = player.page, player.page.get_by_role("log")
    await player.buy_in()
    await expect(page.locator(".print")).to_contain_text("No hole card")
    await expect(player.box(1)).to_be_enabled()
    for key in "1qw2-q":
        await page.keyboard.press(key)
    await expect(player.button("Pairs on box 2, 5 staked")).to_be_visible()
    await has_figures(player, "105", NOT_YET)

    casino.stack("8H 5S AH 8H 6D  TD TC  TS  KS")
    await player.press("Deal", "Yes to All")
    await expect(commentary).to_contain_text("Your box 1: Pairs wins 625. Perfect pair.")
    await expect(commentary).to_contain_text("Your box 2: Pairs loses.")
    await player.press("Split")
    await expect(commentary).not_to_contain_text("checks for blackjack")
    await reload_and_kill("Stand")
    await expect(wins(player, 1)).to_have_accessible_name(
        "Box 1. Pairs: Perfect pair, wins 625. Three Card: Flush, wins 125."
    )
    await expect(page.locator(".card.down")).to_have_count(0)
    await expect(page.locator(".wager.insurance:not(.cleared)")).to_have_count(2)
    await player.press("Stand", "Stand", "Double")
    await player.sees("Dealer", "Blackjack")
    await player.sees("Hand 2", "21", "Lose")
    await player.has_balance("1,695")
    await has_figures(player, "180", "875")

    await player.press("Game logs")
    await expect(player.dialog("Game logs")).to_contain_text("Pairs 25, paid 650 (Perfect pair)")
    await player.press("Replay")
    await expect(wins(player, 1)).to_contain_text("+")
    await expect(page.get_by_text("You win 695")).to_be_attached()
    await expect(commentary).to_contain_text(re.compile(r"(Balance 1,695.*){2}"))
    await player.press("End replay", "OK")

    casino.stack("TS TH 9D 9C 9S  TD")
    await player.press("Double Stakes", "Stand", "Stand")
    await has_figures(player, "210", "100")

    await player.go("/play/vegas-strip")
    await player.buy_in()
    await player.press("Chip 25", "Bet on box 3", "Pairs on box 3")
    casino.stack("AS 6H AD TC  AC 9S  AH 8S  TD")
    await player.press("Deal", "Split")
    await reload_and_kill("Split")
    await player.is_offered("Stand", "Split")
    await player.press("Split", "Stand")
    await player.sees("Hand 3A", "12", "Win")
    await player.has_balance("1,225")


async def test_limits_rules_autoplay_statistics_and_verify(visit):
    player = await visit("/play/vegas-strip")
    await player.buy_in()
    await player.press("Pairs on box 3")
    await expect(player.notices).to_contain_text("Put a stake on box 3 first")
    await player.press("Chip 5", "Bet on box 3")
    await player.box(3).click()
    await player.press("Chip 25", "Pairs on box 3")
    await expect(player.notices).to_contain_text("at most its box's stake: 10")
    await player.box(3).click(button="right")
    await expect(player.notices).to_contain_text("came down to 5")
    await expect(player.button("Pairs on box 3, 5 staked")).to_be_visible()
    await player.press("Three Card on box 3")
    await player.passes_axe()

    await player.press("AutoPlay")
    await expect(player.dialog("AutoPlay")).to_contain_text("15 on 1 box, side bets included")
    await player.field("Rounds").fill("2")
    await player.press("Start")
    await expect(player.messages).to_contain_text("all rounds are played")
    await player.press("Stats")
    for name in ("Pairs", "Three Card"):
        cells = player.dialog("Statistics").get_by_role("row", name=name).get_by_role("cell")
        await expect(cells.nth(0)).to_have_text("2")
        await expect(cells.nth(2)).to_have_text("10")
    await player.press("OK", "Game logs")
    await player.button("Verify").first.click()
    await expect(player.dialog("Game logs")).to_contain_text("Verified in your browser")
    await expect(player.dialog("Game logs")).to_contain_text("Each side bet paid what")

    await player.press("OK", "Rules")
    rules = player.dialog("Rules: Vegas Strip Blackjack")
    await expect(rules).to_contain_text("If it draws another ace, it may split again")
    await player.tab("Side bets")
    for edge in house_edges(built_in_rules()["vegas-strip"]).values():
        await expect(rules).to_contain_text(f"The house edge is {float(edge):.2%}")

    # By symmetry, a first card of one suit meets every kind of deal.
    deals = list(product([card for card in POINTS if card[1] == "H"], POINTS, POINTS))
    results = await player.page.evaluate(BEST_RESULTS, ",".join(map(" ".join, deals)))
    assert json.loads(results) == [
        best_result(bet, deal[:2], deal[2]) for deal in deals for bet in ("pairs", "three_card")
    ]


async def test_five_boxes_of_side_bets_fit_a_phone(visit, house):
    player = await visit("/play/european", **PHONE)
    await player.buy_in()
    for box, bet in product(range(1, 6), ("Bet", "Pairs", "Three Card")):
        await player.button(f"{bet} on box {box}").tap()
    async for size in at_each_size(player):
        for spot in await player.page.locator("button.side-spot").all():
            place = await spot.bounding_box()
            assert place["width"] >= 44 and place["height"] >= 24, size
        pays = player.page.get_by_role("table", name="Three Card")
        await expect(pays).to_be_in_viewport(ratio=0.99)

    house.stack("8H 8H 9H 7H 8D  8H  8H 8H TH 9H 8C")
    await player.press("Deal")
    await expect(player.button("Stand")).to_be_enabled()
    await expect(player.page.locator(".side-wins p")).to_have_count(8)
    async for size in at_each_size(player):
        for win in await player.page.locator(".side-wins p").all():
            await win.evaluate("(it) => it.style.pointerEvents = 'auto'")
            assert await win.evaluate(IS_IN_SIGHT), (size, await win.text_content())


async def test_a_shared_table_shows_side_bets_to_everyone(visit, house):
    host, guest = await share_a_table(visit, game="Vegas Strip Blackjack")
    house.stack("KS 9H 7D KC 9C TC")
    await host.press("Bet on box 1", "Pairs on box 1", "Deal")
    await expect(guest.page.locator(".wager.side")).to_have_count(1)
    await guest.bet(2)
    await expect(wins(guest, 1)).to_contain_text("Coloured pair +300")
    await has_figures(host, "50", "325")
    await has_figures(guest, "25", NOT_YET)
