"""The page says what happened to a player's hand, seat and credits, in a player's words."""

import re

import pytest
from playwright.async_api import expect

from tests.web.player import share_a_table
from upcard_protocol.codes import ErrorCode

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_time_outs_a_missed_bet_and_the_dealers_bet_are_told(visit, casino):
    server = casino.serve(bet_seconds=0.5, offer_seconds=0.5, decision_seconds=0.5)
    first, second = await share_a_table(visit, server.http)
    await second.box(2).click(click_count=2)
    casino.stack("TS AH KD 8C")
    await first.bet(1)

    await expect(first.messages).to_have_text(
        "Time ran out. The dealer declined insurance for you on box 1. "
        "The dealer stood for you on box 1."
    )
    await expect(second.messages).to_contain_text("Your 50 wasn't bet")
    await first.has_balance("1,025")
    await expect(second.box(2)).to_be_enabled()
    await expect(second.page.locator(".wager")).to_have_count(0)
    await expect(second.page.get_by_role("group", name="Total bet")).to_have_text("Bet0")
    await expect(second.page.get_by_role("group", name="Paid")).not_to_contain_text("0")
    await first.press("Game logs")
    await expect(first.page.get_by_role("article")).to_contain_text("Stand (played for you)")

    wording = await first.call(
        "shared/time-outs.js",
        "({playedForYou}, moves) => playedForYou(moves.map(([move, box]) => ({move, box})))",
        [["no_insurance", 2], ["no_insurance", 3], ["hit", 3], ["hit", 3], ["stand", 3]],
    )
    assert wording == (
        "The dealer declined insurance for you on boxes 3 and 4. "
        "The dealer hit for you on box 4. The dealer stood for you on box 4."
    )

    # In a tournament, the dealer bets for the silent. Blackjacks leave no move to be told of.
    await first.press("OK")
    for _ in range(30):
        casino.stack("9S 9S KH 9D 9D AC")
    start = "async ({client}) => void (await client.startTournament('american', 30))"
    await first.call("session/connection.js", start)
    await expect(first.messages).to_contain_text("Bets closed, so the dealer bet 10 chips for you.")


async def test_leaving_a_live_hand_asks_first_and_the_lobby_gives_its_result(visit, house):
    leaver, other = await share_a_table(visit)
    house.stack("TS 9S 9H KD 7D 8C")
    await leaver.bet(1)
    await other.bet(2)
    await expect(leaver.button("Stand")).to_be_enabled()
    table = leaver.page.url

    late = await visit(table)
    await late.sit(3)
    await expect(late.page.get_by_text("You can bet as soon as it ends")).to_be_visible()

    await leaver.press("Exit")
    await expect(leaver.dialog("Leave the table?")).to_contain_text("the dealer plays for you")
    await leaver.press("Stay", "Account")
    account = leaver.dialog("Account")
    await account.get_by_label("Login name").fill("someone")
    await account.get_by_label("Password", exact=True).fill("a long password")
    await account.get_by_role("button", name="Log in", exact=True).click()
    await expect(account).to_contain_text("Finish your hand or tournament first")
    await leaver.page.keyboard.press("Escape")
    await leaver.page.evaluate("history.back()")
    await expect(leaver.dialog("Leave the table?")).to_be_visible()
    assert leaver.page.url == table
    await leaver.press("Leave")
    await expect(leaver.page.get_by_text("Your round is still being played")).to_be_visible()
    await expect(leaver.button("Complete the round")).to_have_count(0)

    await other.page.goto("about:blank")
    await other.page.goto(table)
    await other.press("Stand")
    await expect(leaver.messages).to_contain_text("stood for you on box 1. You won 25.")
    await expect(leaver.page.get_by_text("10,025 credits")).to_be_visible()
    await expect(late.box(3)).to_be_enabled()


async def test_scattered_credits_are_collected_and_a_refill_is_announced(visit, casino):
    server = casino.serve(starting_credits=25, refill_credits=500)
    player = await visit("/play/atlantic-city", server.http)
    await player.buy_in(25)
    await player.go("/play/american")
    buy_in = player.dialog("Buy-In")
    await expect(buy_in).to_contain_text("Your account is empty")
    await expect(buy_in).to_contain_text("You have 25 at 1 other table")
    await expect(player.button("Buy In")).to_be_disabled()
    await player.press("Collect", "Buy In")
    await player.has_balance("25")

    casino.stack("TS TH 8D TC")
    await player.bet(3)
    await player.press("Stand")
    await expect(buy_in).to_contain_text("topped up with 500 credits")
    await player.press("Close")
    await expect(player.messages).to_contain_text("topped up with 500 credits")


async def test_autoplay_hands_back_a_double_that_could_pass_the_loss_limit(atlantic, house):
    house.stack("6S 6H 5D TC  9S  KH")
    await atlantic.press("AutoPlay")
    await atlantic.field("Before losing more than").fill("40")
    await atlantic.press("Start")
    await expect(atlantic.messages).to_contain_text("says Double, but that could pass your loss")
    await atlantic.sees("Hand 3", "11")
    await atlantic.press("Double")
    await atlantic.has_balance("1,050")
    await expect(atlantic.messages).to_contain_text("AutoPlay stopped")
    await atlantic.press("Dismiss")
    await expect(atlantic.messages).to_be_empty()


async def test_no_error_shows_a_player_the_servers_own_message(visit):
    player = await visit("/play/baccarat")
    await expect(player.page.get_by_text("That game isn't offered here.")).to_be_visible()
    await expect(player.page.get_by_role("alert")).to_have_text("That didn't open")
    await player.press("Go to the lobby")
    await expect(player.button("Play American Blackjack")).to_be_visible()
    codes = [*ErrorCode, "closed", "offline", "seat_taken", "from_a_later_version"]
    wording = await player.call(
        "ui/errors.js",
        "({explain}, codes) => codes.map((code) => explain({code, message: 'RAW `x`'}))",
        codes,
    )
    assert [text for text in wording if re.search("RAW|[`_]", text)] == []
    unworded = {code for code, text in zip(codes, wording, strict=True) if text == wording[-1]}
    assert unworded == {"internal", "from_a_later_version"}
