"""The lasting shoe on the page, and the counting trainer."""

import re

import pytest
from playwright.async_api import expect

from tests.web.player import PHONE
from upcard.odds.counting import running_count, true_count

pytestmark = pytest.mark.asyncio(loop_scope="session")

SHORT_SHOE = "[rules.short]\ndecks = 1\npenetration = 0.3\nsurrender = false\n"
UNTIL_COACHED = """({tableSession}) => new Promise((resolve) =>
    tableSession.value.coach.counting.subscribe((it) => it && resolve()))"""
FORGE_THE_LOGS = """({client}) => {
    const logs = client.logs.bind(client);
    client.logs = async (...asked) => {
        const page = await logs(...asked);
        page.rounds[0].remaining = "1".repeat(52);
        return page;
    };
}"""


@pytest.fixture
def short(casino, tmp_path):
    """One deck, with the cut card after 16 cards."""
    (tmp_path / "short.toml").write_text(SHORT_SHOE)
    casino.serve("--config", str(tmp_path / "short.toml"))
    return casino


def signed(count):
    return f"{count:+}".replace("-", "\N{MINUS SIGN}") if count else "0"


async def answer(player, label, number):
    await player.page.get_by_role("spinbutton", name=label).fill(str(number))
    await player.press("Answer")


async def test_the_coach_follows_a_shoe_to_its_shuffle(visit, short):
    options = {"coaching": True, "coachesCount": True, "asking": "always"}
    player = await visit("/play/short", short.servers[0].http, options, **PHONE)
    page, tray = player.page, player.page.locator(".discard-tray")
    await player.buy_in()
    await player.call("play/current-session.js", UNTIL_COACHED)
    await expect(page.get_by_role("img", name="Decks left: 1.0")).to_be_visible()

    short.stack("2S 3S 4S 5S 6S 2H 3H")  # 6 against 8, and the dealer draws to 19.
    await player.bet(3)
    await player.press("Stand")
    await answer(player, "Running count", 5)
    await expect(player.notices).to_contain_text("The running count is +7, not +5.")

    short.stack("TS TH 6H 9H")
    await player.press("Rebet")
    await expect(player.notices).to_contain_text("count of +8, your spread bets 300, not 25.")
    await expect(page.get_by_role("note", name="Coach")).to_contain_text("The count says Stand")
    assert float(await tray.evaluate("(it) => it.style.getPropertyValue('--depth')")) == 7 / 52
    await player.press("Stand")
    await expect(player.button("Answer")).to_be_visible()
    assert "The running count is" not in await player.notices.inner_text()
    await player.passes_axe()
    await answer(player, "Running count", 6)
    await expect(player.notices).to_contain_text("Right: the running count is +6.")

    await player.press("Game logs")
    logs, verify = player.dialog("Game logs"), player.button("Verify").first
    await verify.click()
    await expect(logs).to_contain_text("The shoe held the cards that you were shown")
    await expect(logs).to_contain_text("The shoe follows from the round before.")
    await player.press("OK")
    await player.call("session/connection.js", FORGE_THE_LOGS)
    await player.press("Game logs")
    await verify.click()
    await expect(logs).to_contain_text("The shoe did not hold the cards")
    await expect(logs).to_contain_text("The shoe does not follow from the round before.")
    await player.press("OK")

    short.stack("TD 2D 2C 7D 8C QD")
    await player.press("Rebet", "Hit")
    await expect(page.get_by_text("Cut card")).to_be_visible()
    await player.press("Stand")
    await expect(page.get_by_text("Shuffled", exact=True)).to_be_visible()
    await expect(page.get_by_role("img", name="Decks left: 1.0")).to_be_visible()
    await expect(player.button("Answer")).to_be_hidden()

    short.stack("TS 9H 9D END")
    await player.press("Rebet")
    await expect(player.messages).to_contain_text("shuffled early, because the round was void")

    await player.press("Trainer")
    await player.tab("Progress")
    await expect(page.locator(".lapse")).to_have_text(
        re.compile(r"\+7, not \+5.*Round 1.*\+7$", re.S)
    )
    await player.passes_axe()


async def test_the_drills_are_fetched_late_and_are_off_at_a_shared_table(visit):
    player = await visit("/", options={"flashSeconds": 0.01})
    page, verdict = player.page, player.page.locator(".drill [role=status]")
    await player.press("Trainer")
    await player.tab("Counting")
    await player.press("Start")
    await answer(player, "Running count", 99)
    names = await page.locator(".recount [role=img]").all_inner_texts()
    count = running_count(f"{name.strip().replace('10', 'T')}S" for name in names)
    await expect(verdict).to_have_text(f"The running count is {signed(count)}, not +99.")
    await player.passes_axe()

    await player.field("Drill").select_option("decks")
    tray = page.get_by_role("img", name="in the discard tray")
    unseen = 312 - int((await tray.get_attribute("aria-label")).split()[0])
    depth = await tray.locator("i").evaluate("(it) => it.offsetHeight / it.parentNode.clientHeight")
    assert depth == pytest.approx(1 - unseen / 312, abs=0.02)
    running = int((await page.locator(".drill-felt b").inner_text()).replace(signed(-1)[0], "-"))
    await answer(player, "Decks left", round(unseen / 26) / 2)
    await expect(verdict).to_contain_text("Right.")
    await player.passes_axe()
    await answer(player, "True count", true_count(running, unseen))
    await expect(verdict).to_have_text(re.compile("^Right.*rounded down"))

    await player.field("Drill").select_option("index")
    await page.get_by_role("group", name="Your answer").get_by_role("button").first.click()
    await expect(verdict).to_contain_text("The index says")
    await player.field("Drill").select_option("coach")
    await player.field("Coach my count").check()
    await player.passes_axe()

    await player.press("Close")
    game = page.get_by_role("region", name="Casino Shoe Blackjack")
    await game.get_by_role("button", name="Quick seat").click()
    await player.buy_in()
    await player.press("Trainer")
    await player.tab("Counting")
    await expect(player.dialog("Trainer")).to_contain_text("is off at shared tables")
    assert not await page.evaluate(
        "performance.getEntries().some((it) => /table-coach/.test(it.name))"
    )
