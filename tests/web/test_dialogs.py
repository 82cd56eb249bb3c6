import json
from importlib.metadata import version

import pytest
from playwright.async_api import expect

from tests.web.player import DESKTOP

pytestmark = pytest.mark.asyncio(loop_scope="session")

WIN, LOSS = "TS 9H KD 8C", "TS TH 8D TC"
LIMITS = ("Before losing more than", "After winning in all", "After one round's net win above")
COUNT_SOUNDS = """() => {
    window.sounds = 0;
    for (const { prototype } of [AudioScheduledSourceNode, AudioBufferSourceNode]) {
        const { start } = prototype;
        prototype.start = function (when) { sounds++; start.call(this, when); };
    }
}"""


async def autoplay(player, rounds, limits=()):
    await player.press("AutoPlay")
    await player.field("Rounds").fill(str(rounds))
    for label in LIMITS:
        await player.field(label).fill(str(dict(limits).get(label, "")))
    await player.press("Start")


async def test_options_are_remembered_and_rules_give_the_pay_table_rtp_and_contact(american):
    async def looks():
        return await american.page.evaluate("""() => [".rail", ".shoe .card-back", ".felt"].map(
            (part) => getComputedStyle(document.querySelector(part)).background)""")

    await american.press("Options")
    await american.field("Slow").check()
    for tab, choice, part in [
        ("Style", "Metal", 0),
        ("Style", "Beach", 0),
        ("Cards", "Deco", 1),
        ("Colour", "Purple", 2),
    ]:
        before = await looks()
        await american.tab(tab)
        await american.field(choice).check()
        assert (await looks())[part] != before[part]
    chosen = await looks()
    await american.tab("AutoPlay")
    await expect(american.button("Start")).to_be_enabled()

    await american.page.reload()
    await american.has_balance("1,000")
    await american.press("Options")
    await expect(american.field("Slow")).to_be_checked()
    assert await looks() == chosen

    rules = american.dialog("Rules: American Blackjack")
    await american.press("OK", "Rules")
    for tab, text in {
        "How to play": "draws to a soft 17",
        "Pay table": "99.42%",
        "Terms": "Hole card",
        "Fair play": "pitboss@example.com",
        "Keys": "Hit, Stand",
    }.items():
        await american.tab(tab)
        await expect(rules).to_contain_text(text)
    await american.press("OK", "Version")
    await expect(american.dialog("Version")).to_contain_text(version("upcard"))


async def test_switching_off_all_sounds_disables_the_rest_and_silences_the_game(visit):
    async def sounds_of_a_bet():
        await american.page.evaluate("sounds = 0")
        await american.box(1).click()
        return await american.page.evaluate("sounds")

    american = await visit("/play/american", options={"silenced": ["background"]})
    await american.buy_in()
    await american.page.evaluate(COUNT_SOUNDS)
    assert await sounds_of_a_bet() > 0
    await american.press("Options")
    await american.field("Switch off Game sounds").check()
    await american.press("OK")
    assert await sounds_of_a_bet() == 0

    await american.press("Options")
    await american.field("Switch off Game sounds").uncheck()
    await american.field("Switch off Background sounds").uncheck()
    assert await american.page.evaluate("sounds") > 0
    await american.field("Switch off All sounds").check()
    for kind in ("Game", "Win", "Background", "Advanced"):
        await expect(american.field(f"Switch off {kind} sounds")).to_be_disabled()
    await american.press("OK")
    assert await sounds_of_a_bet() == 0


async def test_autoplay_stops_at_each_limit_and_on_request(atlantic, house):
    for stacks, limits, reason, balance in [
        ([WIN, "TS AH KD 8C"], {}, "all rounds are played", "1,050"),
        ([LOSS], {"Before losing more than": 30}, "loss limit", "1,025"),
        ([WIN], {"After winning in all": 25}, "win limit", "1,050"),
        ([WIN], {"After one round's net win above": 20}, "net win was above", "1,075"),
    ]:
        for cards in stacks:
            house.stack(cards)
        await autoplay(atlantic, 2, limits)
        await expect(atlantic.messages).to_contain_text(reason)
        await atlantic.has_balance(balance)

    await autoplay(atlantic, 1000)
    await expect(atlantic.page.get_by_text("rounds left")).to_be_visible()
    await atlantic.is_offered()
    await atlantic.press("Stop")
    await expect(atlantic.messages).to_contain_text("you asked it to")
    await expect(atlantic.box(3)).to_be_enabled()


async def test_autoplay_follows_an_edited_or_imported_strategy_table(atlantic, house):
    async def upload(content):
        file = {"name": "chart.csv", "mimeType": "text/csv", "buffer": content}
        await atlantic.field("Import").set_input_files(file)

    cell = atlantic.field("Hard 20 against 9")
    await atlantic.press("AutoPlay", "Strategy table")
    await cell.select_option("Rs")
    edited = await atlantic.download("Export")
    assert "hard 20,S,S,S,S,S,S,S,Rs,S,S" in edited
    await atlantic.press("Reset")
    await expect(cell).to_have_value("S")
    await atlantic.press("Undo")
    await expect(cell).to_have_value("Rs")
    await atlantic.press("Reset")
    await expect(cell).to_have_value("S")

    await upload(b"Dear diary,\n" * 30_000)
    await expect(atlantic.page.get_by_role("alert")).to_contain_text("the limit is 256 KB")
    await upload(b"PK\x03\x04\x14\x00" * 300_000)  # As an .xlsx begins.
    await expect(atlantic.page.get_by_role("alert")).to_contain_text("Save it as CSV")
    await upload(edited.replace("Rs,S,S", "Q,S,S").encode())
    await expect(atlantic.page.get_by_role("alert")).to_contain_text("Hard 20")
    await expect(cell).to_have_value("S")
    as_a_spreadsheet_saves_it = "".join(
        row.replace(",", ";") + ";" * 300 + "\r\n" for row in edited.splitlines() + [""] * 100
    )
    await upload(as_a_spreadsheet_saves_it.replace("hard ", "").encode("utf-16"))
    await expect(cell).to_have_value("Rs")
    await expect(atlantic.page.get_by_role("note", name="Assumed")).to_contain_text("hard totals")
    await upload(b"Dear diary,")
    await expect(atlantic.page.get_by_role("alert")).to_contain_text("Nothing was changed.")
    await expect(atlantic.page.get_by_role("note", name="Assumed")).to_have_count(0)
    await expect(atlantic.dialog("Strategy table")).not_to_contain_text("Imported.")
    await expect(atlantic.button("Undo the earlier change")).to_be_visible()
    await atlantic.tab("Pairs")
    await atlantic.field("Pair 10 against 9").select_option("Rs")

    house.stack(WIN)
    await atlantic.press("OK")
    await atlantic.field("Rounds").fill("1")
    await atlantic.press("Start")
    await atlantic.sees("Hand 3", "20", "Surrender")


async def test_statistics_outlast_a_reload_until_they_are_reset(atlantic, house):
    def figure(name):
        return atlantic.page.locator("dl div").filter(has_text=name).locator("dd")

    house.stack(WIN)
    await atlantic.bet(3)
    await atlantic.press("Stand")
    await atlantic.has_balance("1,025")
    await atlantic.page.reload()
    await atlantic.has_balance("1,025")
    await atlantic.press("Stats")
    await expect(figure("Hands played")).to_have_text("1")
    await expect(figure("First")).to_have_text("50")
    for tab in ("Dealer Final Hand", "Starting Hand Comparisons", "Final Hand Comparisons"):
        await atlantic.tab(tab)
        await expect(atlantic.page.get_by_role("cell", name="100%")).to_have_count(1)

    await atlantic.tab("General")
    await atlantic.press("Reset")
    await expect(figure("Hands played")).to_have_text("0")
    await atlantic.press("OK")
    await expect(atlantic.dialog("Statistics")).to_be_hidden()


async def test_logs_page_replay_export_and_expose_a_stacked_shoe(atlantic, house):
    house.stack("9S 6H 9D TC  TH 2C  9C  4S")
    await atlantic.bet(3)
    await atlantic.press("Split", "Stand", "Double")
    for _ in range(10):
        house.stack("TS AH AD KC")
    # In a hidden tab, AutoPlay goes on with no animation.
    await atlantic.page.evaluate("void Object.defineProperty(document, 'hidden', {value: true})")
    await autoplay(atlantic, 10)
    await expect(atlantic.messages).to_contain_text("all rounds are played")

    await atlantic.press("Game logs")
    await expect(atlantic.page.get_by_role("article")).to_have_count(10)
    lines = (await atlantic.download("Export JSONL")).splitlines()
    assert sorted(json.loads(line)["round"] for line in lines) == list(range(1, 12))
    assert "server_seed" in (await atlantic.download("Export CSV")).splitlines()[0]
    await expect(atlantic.page.get_by_role("article").first).to_contain_text("Blackjack · Push")
    logged = json.loads(lines[0])
    await expect(atlantic.field("Player id")).to_have_value(logged["player"])
    await expect(atlantic.field("Reference").first).to_have_value(f"{logged['table']}-11")
    await atlantic.page.get_by_role("article").last.get_by_role("button", name="Copy").click()
    await expect(atlantic.button("Copied")).to_be_visible()
    await atlantic.press("Older")
    await expect(atlantic.page.get_by_role("article").get_by_role("listitem")).to_contain_text(
        ["Dealer", "19 · LoseSplit, StandStake 25, paid 0", "Split, DoubleStake 50, paid 50"]
    )
    await expect(atlantic.button("Older")).to_be_disabled()
    await atlantic.page.set_viewport_size({"width": 360, "height": 480})
    await atlantic.press("Verify")
    await expect(atlantic.dialog("Game logs")).to_contain_text("The cards are not those")
    await expect(atlantic.page.get_by_text("Verification failed")).to_be_in_viewport(ratio=0.99)
    await expect(atlantic.page.get_by_text("The cards are not those")).to_be_in_viewport()
    await atlantic.page.set_viewport_size(DESKTOP["viewport"])

    await atlantic.press("Replay")
    await expect(atlantic.page.locator(".replay-bar")).to_contain_text("Result \N{MINUS SIGN}25")
    await atlantic.sees("Hand 3A", "19", "Lose")
    await atlantic.sees("Hand 3B", "20", "Push")
    await atlantic.press("Replay again", "End replay")
    await expect(atlantic.dialog("Game logs")).to_contain_text("Page 2")
    await expect(atlantic.button("Replay")).to_be_focused()
    await atlantic.press("OK")
    await atlantic.sees("Dealer", "Blackjack")
    await atlantic.has_balance("975")

    await atlantic.press("Game logs")
    await atlantic.button("Replay").first.click()
    house.stack("TS 9H KD 8C")
    await autoplay(atlantic, 1)
    await atlantic.has_balance("1,000")  # It shows only once AutoPlay has ended the replay.

    await atlantic.press("Exit", "Play American Blackjack", "Close", "Game logs")
    await atlantic.page.get_by_role("article").last.scroll_into_view_if_needed()
    await atlantic.press("Older")
    await expect(atlantic.page.get_by_role("article")).to_have_count(2)
    assert await atlantic.page.locator(".content").evaluate("(it) => it.scrollTop") == 0
    await atlantic.button("Replay").first.click()
    await atlantic.press("Rules")
    await expect(atlantic.dialog("Rules: Atlantic City Blackjack")).to_contain_text("8 decks")


async def test_an_operators_rule_set_limits_and_switches_shape_the_table(visit, casino, tmp_path):
    config = tmp_path / "upcard.toml"
    config.write_text(
        f"chips = {[*range(1, 26), 500]}\n"
        "min_stake = 50\nautoplay = false\nhints = false\nchat = false\n[rules.high-street]\n"
        'decks = 2\nblackjack_pays = "6:5"\neven_money = false\nboxes_per_player = 3\n'
        'max_split_hands = 1\ndouble_on = "10-11"\n'
    )
    server = casino.serve("--config", str(config))
    player = await visit("/play/high-street", server.http)
    await expect(player.field("Credits to bring to the table")).to_have_value("5000")
    await player.buy_in()
    await expect(player.button("Chip 25")).to_be_in_viewport()
    await expect(player.page.locator(".print")).to_contain_text("Blackjack pays 6 to 5")
    await expect(player.page.get_by_role("button", name="Bet on box")).to_have_count(3)
    await player.box(2).click()
    await expect(player.button("Deal")).to_be_disabled()
    await player.box(2).click()
    await expect(player.button("Deal")).to_be_enabled()

    await player.press("Rules")
    rules = player.dialog("Rules: High Street Blackjack")
    await expect(rules).to_contain_text("2 decks")
    await expect(rules).to_contain_text("On two cards that make a hard 10 or 11: match")
    for tab, text in {"Terms": "Hole card", "Keys": "Rebuy"}.items():
        await player.tab(tab)
        await expect(rules).to_contain_text(text)
        await expect(rules).not_to_contain_text("AutoPlay")
    await player.press("OK", "Options")
    await expect(player.dialog("Options")).not_to_contain_text("Coach")
    await expect(player.page.get_by_text("AutoPlay")).to_have_count(0)
    await expect(player.page.get_by_text("Trainer")).to_have_count(0)
    await player.press("OK", "Exit")
    await expect(player.button("Play High Street Blackjack")).to_be_visible()
    await player.button("Quick seat").first.click()
    await expect(player.button("Invite")).to_be_visible()
    await expect(player.button("Chat")).to_have_count(0)
