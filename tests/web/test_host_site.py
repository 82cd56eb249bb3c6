"""examples/host-site, played through."""

import asyncio
import re
import sys
import uuid
from pathlib import Path

import httpx
import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.support import ROOT
from tests.support.casino import Casino
from tests.support.operating import eventually
from tests.support.wire import Player as WirePlayer
from tests.support.wire import refusal
from tests.web.chromium import HURRY
from tests.web.frames import FramedPlayer
from tests.web.player import DESKTOP
from upcard_loadtest.servers.processes import LOOPBACK, Process, free_port

pytestmark = pytest.mark.asyncio(loop_scope="session")

PASSWORD = "a long password"
EXAMPLE = ROOT / "examples/host-site"


class Site(Process):
    def __init__(self, folder):
        port, self.casino, self.order = free_port(), Casino(folder), folder / "die"
        self.origin = f"http://{LOOPBACK}:{port}"
        options = ["--port", port, "--admin-port", free_port(), "--data", folder / "site"]
        env = {"STACKED_SHOES": folder / "shoes", "DIE": self.order, "PYTHONPATH": ROOT}
        command = [sys.executable, "-m", "tests.support.dying_site", *map(str, options)]
        super().__init__(command, port, folder / "log", {k: str(v) for k, v in env.items()})

    async def restart_once_dead(self):
        async with asyncio.timeout(30):
            while self.running:
                await asyncio.sleep(0.02)
        await asyncio.to_thread(self.start)


class Member(FramedPlayer):
    def _hear(self, message):
        if not message.text.startswith("Failed to load resource"):  # Signed out, or a dead site.
            super()._hear(message)

    async def sign_in(self, name):
        await self.parent.get_by_label("Name").fill(name)
        await self.parent.get_by_label("Password").fill(PASSWORD)
        await self.parent.get_by_role("button", name="Sign in or join").click()

    async def move(self, way, credits):
        await self.parent.get_by_label("Credits").fill(str(credits))
        await self.parent.get_by_role("button", name=f"Move {way}").click()

    async def host_a_table(self):
        """Gives its invite link."""
        await self.page.get_by_role("button", name="Host a table").first.click()
        await self.press("Open the table")
        return await self.field("Invite link").input_value()

    async def holds(self, wallet, casino):
        await expect(self.parent.get_by_label("Wallet")).to_have_text(wallet)
        await expect(self.parent.get_by_label("In the casino")).to_have_text(casino)

    async def is_told(self, text):
        await expect(self.parent.locator("#status")).to_contain_text(text)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def profiles():
    """Idle browser profiles, which have the page in their caches."""
    yield (profiles := [])
    for profile in profiles:
        await profile.close()


@pytest_asyncio.fixture(loop_scope="session")
async def join(profiles, browser, site):
    used, complaints = [], []

    async def join(name, url=site.origin):
        if not profiles:
            profiles.append(await browser.new_context(reduced_motion="reduce", **DESKTOP))
            await profiles[0].add_init_script(HURRY)
        used.append(profiles.pop())
        member = Member(await used[-1].new_page(), complaints)
        await member.parent.goto(url)
        await member.sign_in(name)
        await member.holds("1,000", "0")
        return member

    yield join
    for profile in used:
        for page in profile.pages:
            await page.close()
        await profile.clear_cookies()
    profiles += used
    assert complaints == []


async def test_a_member_brings_credits_plays_and_takes_them_home(join, site):
    ann = await join("Ann")
    await expect(ann.page.get_by_role("heading", level=1)).to_have_text("Harbour Blackjack")
    await ann.move("in", 1001)
    await ann.is_told("Your wallet doesn't hold that much")
    await ann.parent.get_by_label("Credits").fill("300")
    await ann.parent.get_by_role("button", name="Move in").click()
    await ann.holds("700", "300")
    await expect(ann.parent.get_by_role("button", name="Move in")).to_be_disabled()  # A double tap.

    await ann.press("Play American Blackjack")
    await ann.buy_in(200)
    site.casino.stack("TS 9H KD 8C")
    await ann.bet(3)
    await ann.holds("700", "275")
    await ann.move("out", 101)
    await ann.is_told("Your casino account doesn't hold that much")
    await ann.press("Stand")
    await ann.is_told("You staked 25, and got back 50.")
    await ann.holds("700", "325")

    await ann.press("Exit")
    await ann.is_told("You have left the table")
    await ann.move("out", 325)
    await ann.holds("1,025", "0")

    link = await ann.host_a_table()
    assert link.startswith(f"{site.origin}/?table=")
    await ann.parent.get_by_role("button", name="Sign out").click()
    await expect(ann.parent.get_by_label("Password")).to_be_visible()
    ben = await join("Ben", link)
    await expect(ben.button("Sit at box 1")).to_be_visible()


async def test_a_second_tab_follows_the_wallet_and_the_member(join, site):
    jose = await join("José")
    other = Member(await jose.parent.context.new_page(), jose.complaints)
    await other.parent.set_viewport_size({"width": 320, "height": 568})
    await other.parent.goto(site.origin)
    await other.is_told("Move some credits in")
    await jose.move("in", 200)
    await other.holds("800", "200")

    await other.press("Play American Blackjack")
    await other.buy_in(200)
    site.casino.stack("TS 9H KD 8C")
    await other.bet(3)
    await expect(other.button("Stand")).to_be_enabled()
    await other.parent.reload()
    await expect(other.button("Stand")).to_be_enabled()
    for part in (other.button("Stand"), other.hand("Dealer"), other.parent.get_by_label("Wallet")):
        await expect(part).to_be_in_viewport(ratio=1)

    token = await other.frame.evaluate("Object.values(history.state).find((it) => it?.[12] == '.')")
    await jose.parent.get_by_role("button", name="Sign out").click()
    await expect(other.parent.get_by_label("Password")).to_be_visible()
    wire = WirePlayer(f"ws://{LOOPBACK}:{site.port}/blackjack/ws", token=token)
    assert (await refusal(wire.hello())).message == "Your sign-in has ended."
    await expect(jose.parent.get_by_label("Password")).to_be_visible()
    await jose.sign_in("O'Neil")
    await other.holds("1,000", "0")
    await expect(other.button("Play American Blackjack")).to_be_visible()


async def test_credits_move_once_though_the_site_dies_in_between(join, site):
    cat = await join("Cat")
    site.order.write_text("after")
    await cat.move("in", 400)
    await site.restart_once_dead()
    await cat.holds("600", "400")

    site.order.write_text("after")
    await cat.move("out", 150)
    await site.restart_once_dead()
    await cat.holds("750", "250")

    # With the browser gone too, the site finishes it alone.
    site.order.write_text("before")
    async with cat.parent.expect_event("requestfailed", lambda it: it.url.endswith("/transfer")):
        await cat.move("in", 50)
    await cat.parent.goto("about:blank")
    await site.restart_once_dead()
    await cat.parent.goto(site.origin)
    await cat.holds("700", "300")


async def test_the_readme_runs_the_casino_apart(join, tmp_path):
    recipe = re.findall(r"```sh\n(.*?)```", (EXAMPLE / "README.md").read_text(), re.DOTALL)[-1]
    port, admin_port, casino_port = free_port(), free_port(), free_port()
    ports = {"8000": port, "8001": admin_port, "8002": casino_port}
    recipe = re.sub(r"\b800\d\b", lambda it: str(ports[it[0]]), recipe).strip()
    recipe = recipe.replace("uv run upcard", f"{sys.executable} -m upcard")
    recipe = recipe.replace("uv run", sys.executable).replace("examples/host-site/data", "data")
    recipe = recipe.replace("examples/host-site", str(EXAMPLE))
    recipe = f"cd {tmp_path}\n{recipe} --port {port} --admin-port {admin_port} --data data"
    with Process(["sh", "-c", recipe], port, tmp_path / "log") as both:
        await eventually(lambda: "Upcard is at" in both.output())
        eve = await join("Eve", f"http://{LOOPBACK}:{port}")
        assert eve.frame.url == f"http://{LOOPBACK}:{casino_port}/"
        await eve.move("in", 200)
        await eve.holds("800", "200")
        link = await eve.host_a_table()
        assert link.startswith(f"http://{LOOPBACK}:{port}/?table=")
        await eve.parent.goto("about:blank")


async def test_the_site_refuses_bad_requests_and_repeats(site):
    async with httpx.AsyncClient(
        base_url=f"{site.origin}/api", trust_env=False, verify=False, timeout=30
    ) as http:

        async def status(path, **body):
            return (await http.post(path, json=body)).status_code

        transfer = {"id": str(uuid.uuid4()), "amount": 600_00}
        assert await status("/jwt") == await status("/transfer", **transfer) == 401
        assert await status("/sign-in", name="Dan", password=PASSWORD) == 200
        assert await status("/sign-in", name="dan", password="not the password") == 403
        assert await status("/sign-in", name="Zoë", password=PASSWORD) == 200
        assert await status("/sign-in", name=" ZOE\u0308", password="not the password") == 403
        assert await status("/sign-in", name="\n", password=PASSWORD) == 400
        stale = await http.post("/transfer", json=transfer, headers={"X-Member": "someone else"})
        assert stale.status_code == 401
        assert (await http.post("/transfer", data=transfer)).status_code == 415
        for amount in (0, 1.5, "1", 10**30):
            assert await status("/transfer", **transfer | {"amount": amount}) == 400

        for amount, wallet in [(600_00, 400_00), (-100_00, 500_00)]:
            transfer = {"id": str(uuid.uuid4()), "amount": amount}
            answers = await asyncio.gather(*(http.post("/transfer", json=transfer) for _ in "1234"))
            assert [it.json()["state"] for it in answers] == ["done"] * 4
            assert (await http.get("/me")).json()["wallet"] == wallet
        assert await status("/sign-out") == 200
        assert await status("/jwt") == 401

        console, key = re.search(
            r"console is at (\S+)\. Its key is in (\S+)\.", site.output()
        ).groups()
        headers = {"Authorization": f"Bearer {Path(key).read_text()}"}
        assert (await http.get(f"{console}/api/live", headers=headers)).status_code == 200
