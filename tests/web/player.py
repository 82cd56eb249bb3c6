"""A person at a browser, who finds things by their roles and names."""

import json
import re
import shutil
from pathlib import Path

from playwright.async_api import expect

DESKTOP = {"viewport": {"width": 1366, "height": 768}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
MOVES = ("Hit", "Stand", "Double", "Split", "Surrender")
LAN_NAME = "casino.test"
PATIENCE_MS = 30_000
# Painting every pixel, an emulated GPU and an address bar would double the tests' time.
CHEAP_CHROMIUM = [
    "--force-device-scale-factor=0.5",
    "--disable-gpu",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI",
]

AXE = (Path(__file__).parent / "vendor/axe-core/axe.min.js").read_text()

expect.set_options(timeout=PATIENCE_MS)


def chromium_program():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "chromium is not on PATH. On Debian: apt install chromium"
    return program


async def launch(playwright):
    arguments = [
        f"--host-resolver-rules=MAP {LAN_NAME} 127.0.0.1",
        "--no-proxy-server",
        *CHEAP_CHROMIUM,
    ]
    return await playwright.chromium.launch(executable_path=chromium_program(), args=arguments)


async def share_a_table(visit, origin=None, game="American Blackjack", **device):
    """Two players at boxes 1 and 2 of an unlisted table, with 1,000 credits each."""
    host = await visit("/", origin, **device)
    panel = host.page.get_by_role("region", name=game)
    await panel.get_by_role("button", name="Host a table").click()
    await host.field("List it in the lobby").uncheck()
    await host.press("Open the table")
    await host.dialog("Invite").get_by_role("button", name="Close").click()
    await host.sit(1)
    guest = await visit(host.page.url, origin)
    await guest.sit(2)
    return host, guest


class Player:
    def __init__(self, page, complaints):
        self.page = page
        self.complaints = complaints
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: complaints.append(str(error.stack or error)))
        page.on("console", self._hear)

    @classmethod
    async def arrive(cls, browser, origin, path, options=None, **device):
        """`options` are as if chosen on an earlier visit."""
        stored = [
            {"name": f"upcard.{name}", "value": json.dumps(value)}
            for name, value in (options or {}).items()
        ]
        context = await browser.new_context(
            base_url=origin,
            storage_state={"origins": [{"origin": origin, "localStorage": stored}]},
            **DESKTOP | device,
        )
        player = cls(await context.new_page(), [])
        await player.page.goto(path)
        return player

    def _hear(self, message):
        # The browser itself reports each try at a server that is down.
        is_retry = message.text.startswith("WebSocket connection to")
        is_retry |= message.location["url"].endswith("/healthz")
        if message.type in ("error", "warning") and not is_retry:
            self.complaints.append(message.text)

    # Finding

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def dialog(self, name):
        return self.page.get_by_role("dialog", name=name, exact=True)

    def box(self, number):
        return self.page.get_by_role("button", name=f"Bet on box {number}")

    def hand(self, name):
        return self.page.get_by_role("group", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    @property
    def balance(self):
        return self.page.get_by_role("group", name="Balance").locator("b")

    @property
    def notices(self):
        return self.page.locator(".notices")

    @property
    def messages(self):
        return self.page.locator(".app > .messages")

    # Doing

    async def press(self, *names):
        for name in names:
            await self.button(name).click()

    async def tab(self, name):
        await self.page.get_by_role("tab", name=name, exact=True).click()

    async def buy_in(self, credits=1000):
        await self.field("Credits to bring to the table").fill(str(credits))
        await self.press("Buy In")
        await expect(self.dialog("Buy-In")).to_be_hidden()

    async def bet(self, *boxes):
        """A chip, of 25 unless another is picked, on each box, and Deal."""
        for number in boxes:
            await self.box(number).click()
        await self.press("Deal")

    async def sit(self, number):
        await self.press(f"Sit at box {number}")
        await self.buy_in()

    async def call(self, module, function, argument=None):
        """Runs `function(exports, argument)` on one of the page's own modules."""
        url = f"""document.querySelector('[href$="/{module}"]').href"""
        script = f"async (argument) => ({function})(await import({url}), argument)"
        return await self.page.evaluate(script, argument)

    async def download(self, name):
        async with self.page.expect_download() as started:
            await self.press(name)
        return (await (await started.value).path()).read_text()

    # Checking

    async def has_balance(self, text):
        await expect(self.balance).to_have_text(text)

    async def sees(self, hand, *label):
        """A hand's label holds just these words: `sees("Hand 3", "20", "Win")`."""
        words = r"\s*".join(map(re.escape, label))
        await expect(self.hand(hand).locator(".label")).to_have_text(re.compile(f"^{words}$"))

    async def is_offered(self, *moves):
        for move in moves:
            await expect(self.button(move)).to_be_enabled()
        for move in MOVES:
            await expect(self.button(move)).to_be_enabled(enabled=move in moves)

    async def serious_violations(self):
        if not await self.page.evaluate("'axe' in window"):
            await self.page.evaluate(AXE)
        results = await self.page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")
        return [
            (rule["id"], node["target"], node["failureSummary"])
            for rule in results["violations"]
            for node in rule["nodes"]
            if rule["impact"] in ("serious", "critical")
        ]
