"""Browsers that Playwright can't drive: Debian's Firefox and WebKit, and a Chromium to freeze."""

import itertools
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from websockets.sync.client import connect

from tests.web.chromium import CHEAP
from upcard_loadtest.servers.processes import free_port

PATIENCE_SECONDS = 90
SMALL_WINDOW = {"width": 400, "height": 600}  # Painting it is most of what these browsers do.
# The middle of an enabled button of that name, if nothing covers it.
PLACE_OF = """((name) => {
    const button = [...document.querySelectorAll("button:enabled")].find(
        (it) => (it.getAttribute("aria-label") ?? it.textContent.trim()) === name);
    if (!button) return null;
    const { x, y, width, height } = button.getBoundingClientRect();
    const middle = [x + width / 2, y + height / 2].map(Math.round);
    return button.contains(document.elementFromPoint(...middle)) ? middle : null;
})"""
# The page can shift between finding a button and clicking. This lets one click on it through.
AIM_AT = """((name) => {
    if (!window.aim) {
        window.aim = {};
        addEventListener("click", (click) => {
            const it = click.target.closest("button");
            const label = it && (it.getAttribute("aria-label") ?? it.textContent.trim());
            if (label === aim.name && !aim.isHit) return void (aim.isHit = true);
            click.preventDefault();
            click.stopImmediatePropagation();
        }, true);
    }
    Object.assign(aim, { name, isHit: false });
    return true;
})"""


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.1)
    return value


@contextmanager
def listening(command, port, home):
    """Runs a program, and all that it starts, with a home folder of its own."""

    def is_up():
        assert process.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    assert shutil.which(command[0]), f"{command[0]} is not on PATH. scripts/test installs it."
    log = home / "browser.log"
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(home), "LANG": "C.UTF-8"}
    with log.open("w") as output:
        process = subprocess.Popen(command, env=env, stdout=output, stderr=output, process_group=0)
    try:
        wait_for(is_up, command[0])
        yield
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


class Driver:
    """What a person does, on top of each browser's `evaluate` and `click`."""

    def press(self, *names):
        for name in names:
            find = f"{PLACE_OF}({json.dumps(name)})"
            wait_for(lambda find=find: self.evaluate(find), name)  # So the page has loaded.
            self.evaluate(f"{AIM_AT}({json.dumps(name)})")
            wait_for(lambda find=find: self._clicks_on(find), f"a click on {name}")

    def _clicks_on(self, find):
        if not self.evaluate("aim.isHit") and (place := self.evaluate(find)):
            self.click(*place)
        return self.evaluate("aim.isHit")

    def sees(self, selector, text):
        read = f"document.querySelector({json.dumps(selector)})?.textContent ?? ''"
        wait_for(lambda: text in self.evaluate(read), text)


def mouse_click(x, y):
    steps = [
        {"type": "pointerMove", "x": x, "y": y},
        {"type": "pointerDown", "button": 0},
        {"type": "pointerUp", "button": 0},
    ]
    return [{"type": "pointer", "id": "mouse", "actions": steps}]


class Firefox(Driver):
    """By WebDriver BiDi, which Firefox serves itself."""

    # Firefox's own services are switched off or sent to a closed port, so it stays on loopback.
    PREFERENCES = """
        user_pref("network.proxy.type", 1);
        user_pref("network.proxy.socks", "127.0.0.1");
        user_pref("network.proxy.socks_port", %d);
        user_pref("network.proxy.failover_direct", false);
        user_pref("dom.ipc.processPrelaunch.enabled", false);
        user_pref("fission.autostart", false);
        user_pref("dom.ipc.processCount", 1);
        user_pref("browser.newtabpage.enabled", false);
        user_pref("browser.newtab.preload", false);
        user_pref("ui.prefersReducedMotion", 1);
    """

    @classmethod
    @contextmanager
    def launch(cls, home):
        port = free_port()
        (home / "user.js").write_text(cls.PREFERENCES % free_port())
        options = ["--headless", "--profile", home, "--remote-debugging-port", str(port)]
        with (
            listening(["firefox-esr", *options, "about:blank"], port, home),
            connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None) as link,
        ):
            yield cls(link)

    def __init__(self, link):
        self._link = link
        self._ids = itertools.count()
        self._call("session.new", capabilities={})
        self._tab = self._call("browsingContext.getTree")["contexts"][0]["context"]
        self._call("browsingContext.setViewport", context=self._tab, viewport=SMALL_WINDOW)

    def _call(self, method, **params):
        self._link.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        reply = json.loads(self._link.recv(PATIENCE_SECONDS))
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def reload(self):
        self._call("browsingContext.reload", context=self._tab, wait="complete")

    def evaluate(self, expression):
        reply = self._call(
            "script.evaluate",
            expression=f"JSON.stringify(({expression}) ?? null)",
            target={"context": self._tab},
            awaitPromise=False,
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def click(self, x, y):
        self._call("input.performActions", context=self._tab, actions=mouse_click(x, y))


class WebKit(Driver):
    """By classic WebDriver. Its browser has no headless mode, so it gets a virtual display."""

    @classmethod
    @contextmanager
    def launch(cls, home):
        port = free_port()
        driver = ["WebKitWebDriver", "--host=127.0.0.1", f"--port={port}"]
        software = ["env", "WEBKIT_DISABLE_COMPOSITING_MODE=1", "NO_AT_BRIDGE=1"]
        settings = home / ".config/gtk-3.0/settings.ini"
        settings.parent.mkdir(parents=True)
        settings.write_text("[Settings]\ngtk-enable-animations = false")  # Reduced motion.
        with listening(["xvfb-run", "--auto-servernum", *software, *driver], port, home):
            yield cls(port)

    def __init__(self, port):
        self._port = port
        self._path = "/session"
        self._path += "/" + self._call("", capabilities={})["sessionId"]
        self._call("/window/rect", **SMALL_WINDOW)

    def _call(self, command, **params):
        link = HTTPConnection("127.0.0.1", self._port, timeout=PATIENCE_SECONDS)
        link.request("POST", self._path + command, json.dumps(params))
        response = link.getresponse()
        reply = json.load(response)
        link.close()
        assert response.status == 200, reply
        return reply["value"]

    def goto(self, url):
        self._call("/url", url=url)

    def reload(self):
        self._call("/refresh")

    def evaluate(self, expression):
        return self._call("/execute/sync", script=f"return ({expression})", args=[])

    def click(self, x, y):
        self._call("/actions", actions=mouse_click(x, y))


class Chromium(Driver):
    """By the DevTools protocol. Playwright holds its tabs in the foreground, where none freezes."""

    @classmethod
    @contextmanager
    def launch(cls, home):
        def tabs():
            link = HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)
            link.request("GET", "/json")
            with closing(link):
                return [it for it in json.load(link.getresponse()) if it["type"] == "page"]

        port = free_port()
        options = [
            *("--headless", "--no-sandbox", "--window-size=1366,768", *CHEAP),
            *("--disable-background-networking", "--force-prefers-reduced-motion"),
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            f"--user-data-dir={home}",
            f"--remote-debugging-port={port}",
        ]
        with (
            listening(["chromium-headless-shell", *options, "about:blank"], port, home),
            connect(wait_for(tabs, "a tab")[0]["webSocketDebuggerUrl"], proxy=None) as link,
        ):
            yield cls(link)

    def __init__(self, link):
        self._link = link
        self._ids = itertools.count()

    def _call(self, method, **params):
        self._link.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        reply = json.loads(self._link.recv(PATIENCE_SECONDS))
        assert "result" in reply, reply
        return reply["result"]

    def goto(self, url):
        self._call("Page.navigate", url=url)

    def evaluate(self, expression):
        reply = self._call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def click(self, x, y):
        for step in ("mousePressed", "mouseReleased"):
            self._call("Input.dispatchMouseEvent", type=step, x=x, y=y, button="left", clickCount=1)

    def freeze(self):
        self._call("Page.setWebLifecycleState", state="frozen")

    def wake(self):
        self._call("Page.setWebLifecycleState", state="active")
        self._call("Emulation.setFocusEmulationEnabled", enabled=True)  # This shows it again.
