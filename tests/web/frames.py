"""Another site that frames the casino, and a browser that blocks third-party storage."""

import json
from contextlib import asynccontextmanager, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from tests.web.chromium import CHEAP, HURRY, LOOPBACK_ONLY, program
from tests.web.player import DESKTOP, Player

# It frames the URL in its query, lists what it hears, and answers `need_jwt` with `window.jwt`.
PARENT = b"""<!doctype html><link rel="icon" href="data:,"><body style="margin: 0">
<iframe style="border: 0; width: 100vw; height: 99vh"></iframe><script>
  const frame = document.querySelector("iframe");
  const heard = [];
  const send = (jwt) => frame.contentWindow.postMessage({ type: "upcard:jwt", jwt }, "*");
  addEventListener("message", ({ data }) => {
    heard.push(data);
    if (data.type === "upcard:need_jwt" && window.jwt !== undefined) send(window.jwt);
  });
  frame.src = new URLSearchParams(location.search).get("src");
</script>"""


@contextmanager
def parent_site(pages):
    """Its port. A path that is not in `pages` gives `PARENT`."""

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(pages.get(self.path, PARENT))

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Page) as server:
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server.server_port
        server.shutdown()


@asynccontextmanager
async def blocking_browser(playwright, profile):
    """Chromium with "Block third-party cookies" chosen, which only a saved profile can hold."""
    (profile / "Default").mkdir()
    preferences = {"profile": {"cookie_controls_mode": 1, "block_third_party_cookies": True}}
    (profile / "Default/Preferences").write_text(json.dumps(preferences))
    context = await playwright.chromium.launch_persistent_context(
        profile,
        executable_path=program("chromium"),
        args=LOOPBACK_ONLY + CHEAP,
        reduced_motion="reduce",
        **DESKTOP,
    )
    try:
        await context.add_init_script(HURRY)
        yield context
    finally:
        await context.close()


class FramedPlayer(Player):
    """`page` is the frame, and `parent` the page around it."""

    def __init__(self, parent, complaints):
        super().__init__(parent, complaints)
        self.parent = parent

    @property
    def page(self):
        return self.parent.frame_locator("iframe")

    @page.setter
    def page(self, parent):
        pass

    @property
    def frame(self):
        return self.parent.main_frame.child_frames[0]

    def _hear(self, message):
        if not message.text.startswith("Blocked autofocusing"):  # A dialog still gives the focus.
            super()._hear(message)

    async def with_client(self, function):
        url = """document.querySelector('[href$="session/connection.js"]').href"""
        await self.frame.evaluate(f"async () => ({function})((await import({url})).client)")

    async def reload_frame(self):
        async with self.frame.expect_navigation():
            await self.frame.evaluate("setTimeout(() => location.reload())")

    async def heard(self, name):
        messages = await self.parent.evaluate("heard")
        return [it for it in messages if it.pop("type") == f"upcard:{name}"]

    async def hears(self, name, **details):
        """Waits until the newest message of that name has these details."""
        await self.parent.wait_for_function(
            """([type, details]) => {
                const last = heard.findLast((it) => it.type === type);
                return last && Object.keys(details).every((key) => last[key] === details[key]);
            }""",
            arg=[f"upcard:{name}", details],
        )
