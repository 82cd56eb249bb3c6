"""Betting, moves and offers.

A stack deals a card to each box, the upcard, a second card to each box, then the hole card.
"""

import pytest
from playwright.async_api import expect

from tests.web.player import MOVES

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_newcomer_is_dealt_a_hand_in_four_clicks(visit, house):
    player = await visit("/")
    await expect(player.page.get_by_text("Credits are for play only")).to_be_visible()
    house.stack("TS 9H KD 8C")
    await player.press("Play American Blackjack")
    for name in ("Deal", *MOVES):
        await expect(player.button(name)).to_be_disabled()
    await player.press("Buy In", "Bet on box 3", "Deal")

    await player.sees("Hand 3", "20")
    await player.has_balance("975")
    # Like most of these tests' players, this one has asked for reduced motion.
    await expect(player.page.locator(".card").first).to_have_css("animation-name", "none")
    await player.press("Stand")
    await player.sees("Hand 3", "20", "Win")
    await player.sees("Dealer", "17")
    await player.has_balance("1,025")
    commentary = player.page.get_by_role("log", name="Commentary")
    for line in ("king of diamonds, 20", "Dealer turns 8 of clubs, 17", "You won 25"):
        await expect(commentary).to_contain_text(line)


async def test_chips_go_on_and_come_off_and_a_double_click_presses_nothing_new(american):
    async def is_staked(amount):
        await expect(american.button(f"Bet on box 2, {amount} staked")).to_be_visible()

    await american.press("Chip 100", "Decrease chip", "Decrease chip")
    await expect(american.button("Chip 5")).to_have_attribute("aria-pressed", "true")
    await american.box(2).click(click_count=3)
    await is_staked(15)
    await american.press("Chip 100")  # The pile's top chip comes off, whichever is picked.
    await american.box(2).click(button="right")
    await is_staked(10)
    await american.box(2).click(modifiers=["Shift"])
    await is_staked(5)

    await american.press("Increase chip")
    await expect(american.button("Increase chip")).to_be_disabled()
    await american.box(2).click()
    await is_staked(500)
    await expect(american.notices).to_contain_text("The most that a box takes is 500")
    await american.box(1).click()
    await american.box(3).click()
    await expect(american.notices).to_contain_text("Your balance doesn't cover")

    await american.press("Clear Bets")
    await expect(american.button("Deal")).to_be_disabled()
    await expect(american.page.locator(".wager")).to_have_count(0)

    place = await american.button("Exit").bounding_box()
    await american.page.mouse.click(place["x"] + 9, place["y"] + 9)
    await expect(american.button("Play American Blackjack")).to_be_visible()
    assert (await american.button("Options").bounding_box())["x"] < place["x"]
    await american.page.mouse.down(click_count=2)
    await american.page.mouse.up(click_count=2)
    await american.press("Version")
    await expect(american.dialog("Version")).to_be_visible()


async def test_american_offers_each_move_on_five_boxes(american, house):
    house.stack("AS 6H 8S TD AD 6C  6D 5D 8H 6S KH TS  TC  9C  8D 3S TH  KS")
    await american.bet(1, 2, 3, 4, 5)
    await american.is_offered("Hit", "Stand", "Double", "Surrender")
    await american.sees("Hand 1", "7 / 17")
    await expect(american.hand("Hand 1").locator(".arrow")).to_be_visible()
    await american.press("Hit")
    await american.sees("Hand 1", "17")
    await american.is_offered("Hit", "Stand")
    await american.page.evaluate("window.rests = true")
    await american.button("Stand").dblclick()  # It must not stand on the next hand too.
    await american.page.evaluate("window.rests = false")

    await american.press("Double", "Split")
    await american.is_offered("Hit", "Stand", "Double")  # Eights again, but one split is all.
    await expect(american.hand("Hand 3A")).to_have_attribute("aria-current", "true")
    await american.press("Stand", "Double", "Surrender")

    await american.sees("Dealer", "26", "Bust")
    await american.sees("Hand 2", "20", "Win")
    await american.sees("Hand 3B", "21", "Win")
    await american.sees("Hand 4", "16", "Surrender")
    await american.sees("Hand 5", "Blackjack")
    await american.has_balance("1,175")


async def test_atlantic_city_has_one_box_and_splits_to_four_hands(atlantic, house):
    await expect(atlantic.page.get_by_role("button", name="Bet on box")).to_have_count(1)
    await expect(atlantic.page.locator(".print")).to_contain_text("stand on all 17s")
    house.stack("8S 6H 8D AC  8H 3C  8C TD  8S 9D  KH  7C")
    await atlantic.bet(3)
    await atlantic.is_offered("Hit", "Stand", "Double", "Split", "Surrender")
    await atlantic.press("Split", "Split", "Split")
    await atlantic.sees("Hand 3D", "11")
    await atlantic.is_offered("Hit", "Stand", "Double")
    await atlantic.press("Hit", "Stand", "Stand", "Double")

    await atlantic.sees("Hand 3A", "26", "Bust")
    await atlantic.sees("Hand 3B", "17", "Push")
    await atlantic.sees("Hand 3C", "18", "Win")
    await atlantic.has_balance("1,050")

    house.stack("TS AH 6D 9C")
    await atlantic.press("Rebet", "Yes", "Surrender")
    await atlantic.has_balance("1,025")
    house.stack("AS AH KD 9C")  # A blackjack is offered nothing here.
    await atlantic.press("Double Stakes")
    await atlantic.sees("Hand 3", "Blackjack")
    await atlantic.has_balance("1,100")


async def test_insurance_for_all_none_or_each(american, house):
    house.stack("TS 9S AH TD 9D KC")
    await american.bet(2, 4)
    modal = await american.dialog("Insurance").bounding_box()
    for card in await american.page.locator(".card").all():
        box = await card.bounding_box()
        assert box["y"] + box["height"] <= modal["y"] or box["y"] >= modal["y"] + modal["height"]
    await american.press("Yes to All")
    await american.sees("Dealer", "Blackjack")
    await american.sees("Hand 2", "20", "Lose")
    await american.has_balance("1,000")

    house.stack("TS 9S AH TD 9D KC")
    await american.press("Rebet", "No to All")
    await american.sees("Hand 4", "18", "Lose")
    await american.has_balance("950")

    house.stack("TS 9S AH TD 9D 8C")
    await american.press("Double Stakes", "Select for each hand")
    await american.dialog("Insurance, box 2").get_by_role("button", name="Yes").click()
    await expect(american.page.locator(".wager.insurance")).to_contain_text("Ins. 25")
    await american.dialog("Insurance, box 4").get_by_role("button", name="No").click()
    await american.press("Stand", "Stand")
    await american.sees("Hand 2", "20", "Win")
    await american.has_balance("925")

    await american.press("Clear Bets")
    await expect(american.hand("Dealer")).to_be_hidden()


async def test_even_money_for_all_none_or_each(american, house):
    house.stack("AS AD AH KS QD KC")
    await american.bet(1, 5)
    await expect(american.dialog("Even Money")).to_contain_text("Win 50 now for 2 hands")
    await american.press("Yes to All")
    await american.sees("Hand 5", "Even money")
    await american.has_balance("1,050")
    await expect(american.hand("Dealer")).to_contain_text("a card face down")

    house.stack("AS AD AH KS QD KC")
    await american.press("Rebet", "No to All")
    await american.sees("Hand 1", "Blackjack", "Push")
    await american.has_balance("1,050")

    house.stack("AS AD AH KS QD 5C")
    await american.press("Rebet", "Select for each hand", "Yes")
    await american.dialog("Even Money, box 5").get_by_role("button", name="No").click()
    await american.sees("Hand 1", "Even money")
    await american.sees("Hand 5", "Blackjack")
    await american.has_balance("1,112.50")


async def test_a_short_balance_skips_the_modal_and_then_opens_the_buy_in(visit, house):
    player = await visit("/play/american")
    await player.buy_in(62.5)
    house.stack("8S 9S AH 8D 9D 9C")
    await player.bet(1, 2)
    await expect(player.dialog("Insurance, box 1")).to_be_visible()
    await player.press("Yes")
    await player.is_offered("Hit", "Stand", "Surrender")
    await player.press("Stand", "Stand")

    await expect(player.dialog("Buy-In")).to_contain_text("9,937.50")
    await player.press("Close")
    await expect(player.button("Rebet")).to_be_disabled()
    await player.press("Rebuy", "500", "Buy In")
    await player.has_balance("500")
    await expect(player.button("Rebet")).to_be_enabled()


async def test_the_balance_and_results_wait_for_the_cards(visit, house):
    player = await visit(
        "/play/american", options={"speed": "fast"}, reduced_motion="no-preference"
    )
    await player.buy_in()
    house.stack("TS 6H KD TC 8S")
    await player.bet(3)
    await player.is_offered("Hit", "Stand", "Double", "Split", "Surrender")
    await expect(player.page.locator(".card").first).to_have_css("animation-name", "from-shoe")
    await player.page.evaluate("""() => {
        window.seen = [];
        const looks = {
            hole: '[data-card="TC"]', draw: '[data-card="8S"]', result: '[data-result="win"]',
            winnings: ".winnings", collected: ".winnings.cleared",
        };
        new MutationObserver(() => {
            const now = Object.keys(looks).filter((name) => document.querySelector(looks[name]));
            if (document.querySelector(".balance b").textContent === "1,025") now.push("paid");
            const fresh = now.filter((name) => !seen.flat().includes(name));
            if (fresh.length) seen.push(fresh);
        }).observe(document.body, {
            subtree: true, childList: true, attributes: true, characterData: true,
        });
    }""")
    await player.press("Stand")
    await player.has_balance("1,025")
    order = [["hole"], ["draw"], ["result", "winnings"], ["collected"], ["paid"]]
    assert await player.page.evaluate("seen") == order


async def test_a_malfunction_voids_the_round_and_says_so(american, house):
    house.stack("TS 6H 2D TC END")
    await american.bet(3)
    await american.press("Hit")
    await expect(american.page.get_by_role("alert")).to_contain_text("Round void")
    await american.has_balance("1,000")
    await expect(american.page.get_by_role("group", name="Total bet")).to_have_text("Bet0")
    await expect(american.box(3)).to_be_enabled()
    assert "Prompt" not in await american.notices.inner_text()
