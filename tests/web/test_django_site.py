"""examples/django-site, started as its README says."""

import re
import sys

import pytest
from playwright.async_api import expect

from tests.support import ROOT
from tests.support.casino import Casino
from tests.web.chromium import HURRY
from tests.web.frames import FramedPlayer
from upcard_loadtest.servers.processes import LOOPBACK, Process, free_port

pytestmark = pytest.mark.asyncio(loop_scope="session")

EXAMPLE = ROOT / "examples/django-site"
PASSWORD = "a long password"
SMALL_PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True, "is_mobile": True}
STACKED_UVICORN = "import tests.support.stacked_server, uvicorn; uvicorn.main()"


@pytest.fixture
def site(tmp_path):
    port = free_port()
    [recipe] = re.findall(r"```sh\n(.*?)```", (EXAMPLE / "README.md").read_text(), re.DOTALL)
    recipe = recipe.replace("uv run uvicorn", f"uv run python -c '{STACKED_UVICORN}'")
    recipe = recipe.replace("uv run python", sys.executable).replace("8000", str(port))
    recipe = recipe.replace(
        "superuser", "superuser --noinput --username Inés --email i@example.com"
    )
    env = {
        "CLUB_DATA": str(tmp_path / "site"),
        "DJANGO_SUPERUSER_PASSWORD": PASSWORD,
        "STACKED_SHOES": str(tmp_path / "shoes"),
        "PYTHONPATH": str(ROOT),
    }
    casino = Casino(tmp_path)
    with Process(["sh", "-ec", f"cd {EXAMPLE}\n{recipe}"], port, tmp_path / "log", env) as process:
        yield f"http://{LOOPBACK}:{port}", casino
    assert "Traceback" not in process.output()


async def test_a_user_plays_in_spanish_on_a_small_phone_and_the_site_shows_her_win(browser, site):
    (origin, casino), complaints = site, []
    options = {"locale": "es-ES", "reduced_motion": "reduce", **SMALL_PHONE}
    async with await browser.new_context(**options) as context:
        await context.add_init_script(HURRY)
        ines = FramedPlayer(page := await context.new_page(), complaints)
        await page.goto(origin)
        await page.get_by_label("Nombre de usuario").fill("Inés")
        await page.get_by_label("Contraseña").fill(PASSWORD)
        await page.get_by_role("button", name="Sign in").tap()

        await expect(ines.page.locator("html")).to_have_attribute("lang", "es")
        await expect(ines.page.get_by_text("Inés")).to_be_visible()
        await ines.page.get_by_role("button", name=re.compile("^Jugar")).first.tap()
        await ines.page.locator("dialog footer .primary").tap()
        casino.stack("TS 9H KD 8C")
        for _ in range(4):
            await ines.page.get_by_role("button", name=re.compile("^Apostar.* 3")).first.tap()
        await ines.button("Repartir").tap()
        await expect(ines.button("Plantarse")).to_be_in_viewport(ratio=1)
        wins = page.get_by_role("list", name="Big wins")
        await expect(wins).to_be_empty()
        await ines.button("Plantarse").tap()
        await expect(wins).to_have_text("Inés won 100 credits!")
        assert await page.evaluate("document.documentElement.scrollWidth") == 320

        other_tab = await context.new_page()
        await other_tab.goto(f"{origin}/")
        await other_tab.get_by_role("button", name="Sign out").tap()
        await expect(ines.page.get_by_role("alert")).to_contain_text("Inicia sesión")
    assert complaints == []
