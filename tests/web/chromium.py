"""Chromium, run as cheaply as it can be, and tabs that pass from one test to the next."""

import json
import shutil

from tests.web.player import Player

# This list replaces Playwright's, so it repeats those of Playwright's that matter here.
UNUSED_FEATURES = (
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "AvoidCorsURLLoaderRestartOnRedirect"),
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "PaintHolding"),
    *("AimEnabled", "LensOverlay", "MediaRouter", "OptimizationHints"),
    *("NetworkTimeServiceQuerying", "PreconnectToSearch"),
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI", "PreloadTopChromeWebUI"),
    "RenderDocument",  # It builds a new frame for each page that a tab loads.
    "ThirdPartyStoragePartitioning",  # A blocked frame then has no storage, the harder case.
)
CHEAP = [
    f"--disable-features={','.join(UNUSED_FEATURES)}",
    # Layout and hit-testing are real, but with no memory for tiles nothing is painted.
    *("--disable-gpu", "--force-gpu-mem-available-mb=0", "--force-device-scale-factor=0.5"),
    *("--in-process-gpu", "--enable-features=NetworkServiceInProcess2"),
    "--process-per-site",  # A second tab finds the page's modules loaded and compiled.
    "--js-flags=--no-opt --no-maglev --min-semi-space-size=32",  # No page lives long enough.
]
LOOPBACK_ONLY = ["--host-resolver-rules=MAP *.test 127.0.0.1", "--no-proxy-server"]

# With reduced motion, each step of an animation comes at once, and a countdown is seldom redrawn.
# The controls don't rest after a decision either, until a test of double clicks sets `rests`.
HURRY = """if (matchMedia("(prefers-reduced-motion)").matches) {
    const [once, repeat] = [setTimeout, setInterval];
    const isHurried = (stack) =>
        /animator.js|spectacle.js/.test(stack)
        || (!window.rests && /rest .*\\n.*decide /.test(stack));
    setTimeout = (act, ms, ...rest) =>
        once(act, isHurried(new Error().stack) ? 0 : ms, ...rest);
    setInterval = (act, ms) => repeat(act, Math.max(ms, 2000));
}"""
FIRST_VISIT = """if (window === top && location.protocol === "http:") {
    localStorage.clear();
    sessionStorage.clear();
    for (const [name, value] of Object.entries(%s))
        localStorage.setItem(`upcard.${name}`, JSON.stringify(value));
}"""


def program(name):
    path = shutil.which(name)
    assert path, f"{name} is not on PATH. On Debian: apt install {name}"
    return path


async def launch(playwright):
    """The headless shell, which has the same engine as Chromium and none of its user interface."""
    shell = program("chromium-headless-shell")
    return await playwright.chromium.launch(executable_path=shell, args=LOOPBACK_ONLY + CHEAP)


class Tabs:
    """Each has a profile to itself. Loading the page in a used tab takes a third of the CPU."""

    def __init__(self, browser):
        self._browser = browser
        self._idle = []

    async def take(self, origin, path, options, viewport, reduced_motion, **device):
        """A first visit, except that `options` are as if chosen on an earlier one."""
        if alike := [it for it in reversed(self._idle) if it.device == device]:
            self._idle.remove(player := max(alike, key=lambda it: origin in it.origins))
        else:
            context = await self._browser.new_context(**device)
            await context.add_init_script(HURRY)
            player = Player(await context.new_page(), [])
            player.device, player.origins = device, set()
        player.origin = origin
        player.origins.add(origin)
        await player.page.set_viewport_size(viewport)
        await player.page.emulate_media(reduced_motion=reduced_motion)
        async with await player.page.add_init_script(FIRST_VISIT % json.dumps(options)):
            await player.go(path)
        return player

    async def give_back(self, player):
        page, context = player.page, player.page.context
        if page.is_closed() or player.is_spoiled:
            await context.close()
            return
        for other in context.pages:
            if other is not page:
                await other.close()
        await page.goto("about:blank")
        await page.unroute_all()
        await context.clear_cookies()
        player.complaints.clear()
        self._idle.append(player)
