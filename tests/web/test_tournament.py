"""A room plays a tournament. For a full room: TOURNAMENT_BOTS=300 pytest --timeout=900 ..."""

import asyncio
import csv
import io
import json
import os
import re
import subprocess
import sys

import pytest
import zxingcpp
from PIL import Image
from playwright.async_api import expect

from tests.web.chromium import LOOPBACK_ONLY, program
from tests.web.player import PHONE
from upcard_protocol.model import CREDIT, Stake

pytestmark = pytest.mark.asyncio(loop_scope="session")

BOTS = int(os.environ.get("TOURNAMENT_BOTS", "3"))
PROJECTOR = {"viewport": {"width": 1024, "height": 768}}
ROUNDS = [*(f"Round {number} of 5" for number in range(1, 5)), "Last round"]
FORMULA = "=1+1 さくら"

# A thumb in the page costs far less than one that asks the browser for each button in turn.
PLAY_ROUND = """async (round) => {
    const bar = () => document.querySelector(".table-bar b")?.textContent;
    const wanted = /^(Stand|No|Rebet)$/;
    while (bar() === round) {
        const buttons = [...document.querySelectorAll("main button:enabled")];
        buttons.find((it) => wanted.test(it.ariaLabel ?? it.textContent.trim()))?.click();
        await new Promise((later) => setTimeout(later, 100));
    }
}"""


def bar_of(player):
    return player.page.locator(".table-bar")


def chips_of(player):
    return player.page.get_by_role("group", name="Tournament chips").locator("b")


def main_of(player):
    return player.page.get_by_role("main")


async def scan(playwright, url):
    """What a phone's camera reads off the big screen. The tests' usual browser paints nothing."""
    shell = program("chromium-headless-shell")
    browser = await playwright.chromium.launch(executable_path=shell, args=LOOPBACK_ONLY)
    page = await browser.new_page(**PROJECTOR, reduced_motion="reduce")
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda it: sent.append(it)))
    await page.goto(url)
    await expect(page.get_by_role("img", name="QR code")).to_be_visible()
    [found] = zxingcpp.read_barcodes(Image.open(io.BytesIO(await page.screenshot())))
    assert {json.loads(frame)["type"] for frame in sent} - {"ping"} == {"watch_tournament"}
    assert await page.context.cookies() == []
    await expect(page.locator("a, button, input")).to_have_count(0)
    await browser.close()
    return found.text


async def enter(player, name, button="Enter the tournament"):
    await player.field("Your name").fill(name)
    await player.press(button)
    await expect(main_of(player)).to_contain_text(f"You're in, {name}")


async def first_bet(player):
    """The least there is, so that nobody here can go out."""
    await expect(chips_of(player)).to_have_text("1,000")
    await player.press("Chip 5")
    box = player.page.get_by_role("button", name="Bet on box")
    await box.click()
    await box.click()
    await player.press("Deal")


async def play(players, round):
    """Each plays until that round is over. A dealer's blackjack may have ended it already."""
    await asyncio.gather(*(player.page.evaluate(PLAY_ROUND, round) for player in players))


async def seat_of(player):
    return await player.page.get_by_role("button", name="Bet on box").get_attribute("aria-label")


@pytest.fixture
def start_bots():
    started = []

    def start(code, server):
        command = [sys.executable, "-m", "upcard_loadtest", "run", "--enter", code]
        command += ["--players", str(BOTS), "--url", server.url]
        if BOTS >= 5:  # A final of bots alone has to last long enough to be watched.
            command += ["--think", "0.5"]
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        started.append(subprocess.Popen(command, **output))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.mark.timing
async def test_a_room_plays_from_the_qr_code_to_the_podium_through_kills(
    visit, playwright, redis_casino, company, start_bots
):
    async def crash(process):
        process.kill()
        await asyncio.to_thread(process.start)

    clocks = {"bet_seconds": 300, "offer_seconds": 300, "decision_seconds": 300}
    one, two = redis_casino.serve(**clocks), redis_casino.serve(**clocks)
    entrants = BOTS + 3

    ann = await visit("/", one.http, **PHONE)
    await ann.press("Organise a tournament")
    await ann.field("Title").fill("Club night")
    await ann.page.get_by_text("League, start time and clocks").click()
    await ann.field("League").fill("Winter")
    await ann.field("Rounds").fill("4")
    await ann.press("Get the code")
    await expect(ann.page.get_by_role("alert")).to_contain_text("whole number from 5 to 30")
    await ann.field("Rounds").fill("5")
    await ann.press("Get the code")
    await expect(ann.page.get_by_role("note")).to_contain_text("upcard serve --host 0.0.0.0")
    code = ann.page.url.rpartition("/")[2]
    await enter(ann, "Ann", "Play in it too")

    screen = await visit(f"/t/{code}/screen", two.http, **PROJECTOR)
    link = await scan(playwright, screen.page.url)
    assert link == f"{two.http}/t/{code}"
    bo = await visit(link, two.http, **PHONE)
    await enter(bo, "Bo")
    cy = await visit("/", one.http, **PHONE)
    await cy.field("Tournament code").fill(f"{code[:3]} {code[3:]}".lower())
    await cy.field("Tournament code").press("Enter")
    await enter(cy, FORMULA)
    phones = [ann, bo, cy]

    heckler = await company("Heckler", two)
    await heckler.enter_tournament(code)
    await expect(main_of(screen)).to_contain_text("Heckler")
    await ann.press("Remove Heckler")
    await ann.dialog("Remove Heckler").get_by_role("button", name="Remove").click()
    await expect(main_of(screen)).not_to_contain_text("Heckler")
    await ann.passes_axe()
    bots = start_bots(code, two)
    await expect(main_of(screen)).to_contain_text(f"{entrants} players")

    await ann.press("Start the tournament")
    await asyncio.gather(*map(first_bet, phones))
    await expect(screen.page.get_by_role("list", name="Standings")).to_be_visible()
    await crash(one)
    await play(phones, ROUNDS[0])
    await expect(bar_of(bo).locator("p")).to_contain_text(f" of {entrants}")
    seat = await seat_of(bo)
    await ann.press("Standings", "Pause")
    await ann.press("Resume", "OK")
    await crash(two)
    await play(phones, ROUNDS[1])
    await bo.page.reload()
    assert await seat_of(bo) == seat  # The boxes have moved on, and the players have not.
    await crash(redis_casino.redis)
    await play(phones, ROUNDS[2])
    await play(phones, ROUNDS[3])
    await play(phones, ROUNDS[4])

    await heckler.until_tournament(lambda it: it.phase != "heat")
    seated = {it.name for it in (await heckler.standings(code)).standings if it.finalist}
    named = dict(zip(("Ann", "Bo", FORMULA), phones, strict=True))
    finalists = [phone for name, phone in named.items() if name in seated]
    for phone in finalists:
        await expect(phone.messages).to_contain_text("You are in the final")
    for watcher in [screen, *(phone for phone in phones if phone not in finalists)]:
        await expect(watcher.page.locator(".watched-table")).to_be_visible()
    await asyncio.gather(*map(first_bet, finalists))
    await expect(screen.page.locator(".card").first).to_be_attached()
    for round in ROUNDS:
        await play(finalists, f"Final · {round}")

    await heckler.until_tournament(lambda it: it.phase == "finished")
    results = (await heckler.standings(code, limit=1000)).standings
    assert len(results) == entrants
    podium = screen.page.get_by_role("list", name="Podium")
    await expect(podium.get_by_role("listitem").first).to_contain_text(results[0].name)
    await screen.passes_axe()
    await bo.page.reload()
    places = {it.name: it.place for it in results}
    for name, phone in named.items():
        own = phone.page.locator(".own-figures")
        await expect(own).to_contain_text(re.compile(rf"Place{places[name]}\D\D of {entrants}$"))
    await bo.passes_axe()
    rows = list(csv.reader(io.StringIO(await ann.download("Download as CSV"))))
    assert len(rows) == 1 + entrants
    assert any(f"'{FORMULA}" in row for row in rows)
    await bo.tab("League")
    points = 1 + sum(place > results[0].place for place in places.values())
    await expect(bo.page.locator("tbody td:last-child").first).to_have_text(str(points))
    await cy.press("Go to the lobby")
    history = cy.page.get_by_role("list", name="Your tournaments")
    await expect(history).to_contain_text(re.compile(rf"Club night\s*{places[FORMULA]}\D\D of"))

    report, _ = await asyncio.to_thread(bots.communicate, timeout=120)
    print(report)
    assert bots.returncode == 0, report
    audit = await asyncio.to_thread(redis_casino.run, "audit")
    assert audit.returncode == 0, audit.stdout


async def test_a_hosts_tournament_keeps_its_result_past_the_next_hand_and_has_a_rematch(
    visit, house, company
):
    ann = await visit("/", **PHONE)
    await ann.button("Host a table").first.click()
    await ann.press("Open the table")
    await ann.dialog("Invite").get_by_role("button", name="Close").click()
    await ann.sit(1)
    table = ann.page.url.rpartition("/")[2]
    bo = await company("Bo")
    await bo.join(table)
    await bo.sit(1)
    await ann.press("Tournament", "Start the tournament")
    await expect(ann.messages).to_contain_text("with 1,000 chips. They aren't credits")

    # The dealer's blackjack ends a round with no moves, and two of them put Bo out.
    for played in range(2):
        house.stack("9S 9S KH 9D 9D AC", table)
        await bo.until(lambda it, n=played: it.view.tournament and it.view.tournament.played == n)
        await bo.bet([Stake(bo.my_boxes[0], 500 * CREDIT)])
        await (ann.press("Rebet") if played else first_bet(ann))
    await expect(ann.dialog("Results").locator("tr.mine")).to_have_text(re.compile("^1st.*980$"))
    await ann.press("OK")
    await ann.has_balance("1,000")

    await bo.leave()
    house.stack("9S KH 9D AC", table)
    await ann.press("Chip 25")
    await ann.page.get_by_role("button", name="Bet on box").click()
    await ann.press("Deal")
    await ann.has_balance("975")
    await ann.page.reload()
    await ann.press("Results")
    await expect(ann.dialog("Results").get_by_role("list", name="Podium")).to_contain_text("Bo")

    (anns,) = (await bo.join(table)).view.seats  # She has kept the box that she drew.
    await bo.sit(0 if anns.boxes != [0] else 1)
    await ann.press("Rematch")
    await expect(ann.dialog("Results")).to_be_hidden()
    await expect(bar_of(ann)).to_contain_text("Round 1 of")
    await expect(chips_of(ann)).to_have_text("1,000")
    await ann.press("Rules")
    for tab in ("How to play", "Terms"):
        await ann.tab(tab)
        await expect(ann.page.get_by_role("tabpanel")).to_contain_text("Under 10 chips is out")
    await ann.press("OK")

    house.stack("TS TS 9H KD KD 8C", table)
    await bo.until(lambda it: it.view.tournament and not it.view.tournament.finished)
    await bo.bet([Stake(bo.my_boxes[0], 10 * CREDIT)])
    await first_bet(ann)
    await expect(chips_of(ann)).to_have_text("990")
    await expect(ann.page.get_by_role("log", name="Commentary")).to_contain_text("9 of hearts")
    await ann.press("Exit")
    warning = ann.dialog("Leave the table?")
    await expect(warning).to_contain_text("Unless you are back before this round ends")
    await ann.press("Stay")
    await bo.leave()
    await ann.press("Stand")
    await expect(ann.dialog("Results").locator("tr.mine")).to_contain_text("1st")
