"""People keep their accounts: in two tabs, without site data, and through a host site."""

import re

import pytest
from playwright.async_api import expect

from tests.support.site import BY_SECRET, site_jwt
from tests.support.wire import Player as WirePlayer
from tests.web.player import DESKTOP, LAN_NAME

pytestmark = pytest.mark.asyncio(loop_scope="session")

WIN = "TS 9H KD 8C"
# What Chromium does where its settings block site data.
BLOCK_SITE_DATA = """for (const name of ["localStorage", "sessionStorage"]) {
    Object.defineProperty(window, name, { get() { throw new DOMException("", "SecurityError"); } });
}"""


@pytest.fixture
def members_only(casino):
    return casino.serve(guests=False, base_path="/games/21", **BY_SECRET).http


async def player_id(player):
    await player.page.get_by_role("button", name=re.compile("^(Account|Log in)$")).click()
    id = await player.field("Player id").input_value()
    await player.press("Close")
    return id


async def submit(player, fields):
    for label, text in fields.items():
        await player.field(label).fill(text)
    await player.page.keyboard.press("Enter")


async def shown_code(player):
    field = player.dialog("Your recovery code").get_by_role("textbox")
    code = await field.input_value()
    assert await field.evaluate("it => it.scrollWidth <= it.clientWidth")
    await player.press("I have kept it")
    return code


async def add_login(player, login):
    await player.press("Log in")
    await player.tab("Add a login")
    await submit(player, {"Login name": login, "Password": "first password"})
    return await shown_code(player)


async def test_a_guest_from_local_storage_moves_to_a_cookie_and_outlasts_it(visit, house):
    guest = await WirePlayer(house.servers[0]).hello()
    player = await visit("/healthz")
    await player.page.route("**/old", lambda route: route.fulfill(body="The page of 0.1.0"))
    await player.go("/old")
    await player.page.unroute_all()  # A route turns the cache off.
    await player.page.evaluate("it => localStorage.setItem('upcard.token', it)", guest.token)
    await player.go("/")
    await player.page.wait_for_function("() => !localStorage['upcard.token']")
    assert await player.page.evaluate("document.cookie") == ""
    await player.page.evaluate("localStorage.clear(), sessionStorage.clear()")
    await player.page.reload()
    assert await player_id(player) == guest.id


async def test_a_round_is_played_with_site_data_blocked(visit, house):
    player = await visit("/healthz")
    await player.page.route("**/session", lambda route: route.fulfill(json={"token": None}))
    async with await player.page.add_init_script(BLOCK_SITE_DATA):
        await player.go("/play/american")
    await expect(player.messages).to_contain_text("blocks site data")
    await player.buy_in()
    house.stack(WIN)
    await player.bet(3)
    await player.press("Stand")
    await player.has_balance("1,025")


# Without Web Locks, the second tab gives the first a second or two.
@pytest.mark.parametrize("host", ["127.0.0.1", pytest.param(LAN_NAME, marks=pytest.mark.timing)])
async def test_two_tabs_that_log_out_become_one_guest(visit, house, host):
    first = await visit("/", house.servers[0].http.replace("127.0.0.1", host))
    await add_login(first, f"two tabs on {host}")
    second = await first.another_tab("/")
    before = await player_id(second)
    await first.press("Account", "Log out")
    for tab in (first, second):
        await expect(tab.button("Log in")).to_be_enabled()
        await expect(tab.page.get_by_text("10,000 credits")).to_be_visible()
    guest = await player_id(first)
    assert before != guest == await player_id(second)
    await second.page.reload()
    assert await player_id(second) == guest


async def test_two_tabs_keep_each_others_bet_receipts(american, house):
    second = await american.another_tab("/play/atlantic-city")
    await second.buy_in()
    for tab in (american, second):
        house.stack(WIN)
        await tab.bet(3)
        await tab.press("Stand")
        await tab.has_balance("1,025")
    await second.page.wait_for_function("() => JSON.parse(localStorage['upcard.witnesses'])[1]")


async def test_a_password_is_shown_changed_and_recovered(visit):
    phone, laptop = await visit("/"), await visit("/")
    await add_login(phone, "Marta")
    await phone.press("Account")
    await expect(phone.dialog("Account")).not_to_contain_text("Guest")
    await phone.tab("Password")
    await phone.field("New password").fill("second password")
    await expect(phone.field("New password")).to_have_attribute("type", "password")
    await phone.press("Show new password")
    await expect(phone.field("New password")).to_have_attribute("type", "text")
    await phone.passes_axe()
    await submit(phone, {"Current password": "a wrong one"})
    await expect(phone.page.get_by_role("alert")).to_contain_text("not this account's password")
    await submit(phone, {"Current password": "first password"})
    await phone.page.set_viewport_size({"width": 320, "height": 640})
    code = await shown_code(phone)
    await phone.page.set_viewport_size(DESKTOP["viewport"])

    other_tab = await laptop.another_tab("/")
    await expect(other_tab.button("Log in")).to_be_enabled()
    await laptop.press("Log in", "Forgot your password?")
    await submit(
        laptop, {"Login name": "marta", "Recovery code": code, "New password": "the third"}
    )
    assert await shown_code(laptop) != code
    await expect(other_tab.button("Account")).to_be_enabled()
    await expect(phone.button("Log in")).to_be_enabled()


async def test_a_sites_user_signs_in_by_the_fragment_and_sees_nothing_of_guests(
    visit, members_only
):
    player = await visit("/games/21/", members_only)
    page = player.page
    await expect(page.get_by_role("alert")).to_have_text("Sign in to play")
    await expect(player.button("Log in")).to_be_hidden()

    await player.go(f"/games/21/play/american#jwt={site_jwt('ann', name='Ann')}")
    await player.buy_in()
    assert "#" not in page.url
    await page.reload()
    await player.has_balance("1,000")
    await player.press("Account")
    await expect(player.dialog("Account")).to_contain_text("Ann")
    await expect(page.locator("body")).not_to_contain_text(
        re.compile("guest|password|log ?in", re.I)
    )

    await player.go(f"/games/21/play/american#jwt={site_jwt('bea', name='Bea')}")
    await expect(player.dialog("Buy-In")).to_be_visible()
    await player.go(f"/games/21/#jwt={site_jwt('ann', exp=1)}")
    await expect(page.get_by_role("alert")).to_have_text("Sign in to play")


async def test_the_cookie_belongs_to_the_base_path(visit, casino):
    player = await visit("/games/21/table/none", casino.serve(base_path="/games/21").http)
    await player.press("Go to the lobby")
    await expect(player.page.get_by_text("10,000 credits")).to_be_visible()
    await player.page.wait_for_function("() => !localStorage['upcard.token/games/21']")
    [cookie] = await player.page.context.cookies()
    assert (cookie["path"], cookie["httpOnly"]) == ("/games/21", True)
    await player.go("/games/21")
    assert cookie["value"].startswith(await player_id(player))
