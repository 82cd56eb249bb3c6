"""The JavaScript client in Chromium, behind the Python client's interface.

Each test is written once and runs on both, which also holds the two to one API.
"""

import asyncio
import hashlib
import hmac
import itertools
import re
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec
from playwright.async_api import async_playwright

import upcard_protocol
from upcard_protocol.codec import JSON
from upcard_protocol.codes import Refusal
from upcard_protocol.fairness import ShuffleCheck, Witness
from upcard_protocol.model import TableInfo
from upcard_protocol.reading import read_reply
from upcard_protocol.signals import Signal

ORIGIN = "http://upcard.test"  # Plain HTTP and not localhost. Its requests never leave Chromium.
MODULES = Path(upcard_protocol.__file__).parent / "js"
BRIDGE = Path(__file__).with_name("bridge.js")
FIELD_TYPES = {"witness": Witness, "info": TableInfo}


def camel(name):
    return re.sub("_(.)", lambda match: match[1].upper(), name)


def typed(value, kind=None):
    if not isinstance(value, dict):
        return value
    return msgspec.convert(value, kind) if kind else read_reply(JSON, JSON.encode(value))


class Remote:
    """An object in the page. A copy of its fields comes with each event and each result."""

    def __init__(self, browser, kind, arguments, options):
        self._browser = browser
        self._id = next(browser.ids)
        self._fields = {}
        self._signals = {}
        self._hook = options.get("before_action")
        self._jwt = options.get("jwt")
        browser.remotes[self._id] = self
        options = {camel(name): value for name, value in options.items()}
        options["beforeAction"] = self._hook is not None
        options["jwt"] = self._jwt is not None
        self._made = browser.start("make", self._id, kind, [*arguments, options])

    def __getattr__(self, name):
        if name.startswith("on_"):
            return self._signals.setdefault(camel(name), Signal())
        if camel(name) in self._fields:
            return typed(self._fields[camel(name)], FIELD_TYPES.get(name))

        def method(*arguments, **options):
            arguments = [*arguments, options] if options else arguments
            call = self._browser.start("call", self._id, camel(name), arguments)
            return asyncio.create_task(self._outcome(call))

        return method

    async def _outcome(self, call):
        await self._made
        outcome = await call
        if "refusal" in outcome:
            raise Refusal(*outcome["refusal"]).copy(outcome["request"])
        return typed(outcome.get("value"))


class Browser:
    name = "javascript"

    def __init__(self, page):
        self.page = page
        self.ids = itertools.count()
        self.remotes = {}

    def start(self, function, *arguments):
        """Calls reach the page in the order that they were started."""
        arguments = msgspec.to_builtins(arguments, enc_hook=lambda remote: remote._id)
        return asyncio.create_task(self.page.evaluate(f"it => {function}(...it)", list(arguments)))

    def client(self, url, **options):
        return Remote(self, "Client", [url], options)

    def autoplay(self, *arguments, **options):
        return Remote(self, "AutoPlay", arguments, options)

    async def check_shuffle(self, record, witness=None):
        check = await self.start("checkShuffle", record, witness)
        result = ShuffleCheck(check["commitment"], check["seed"], check["cards"])
        assert check["ok"] == result.ok
        return result

    async def skip(self, seconds, wake=False):
        await self.start("skip", seconds * 1000, wake)

    def _report(self, id, fields, signal, value):
        remote = self.remotes[id]
        remote._fields = fields
        if signal in remote._signals:
            remote._signals[signal].emit(typed(value))

    async def _before_action(self, id, action):
        await self.remotes[id]._hook(action)

    async def _jwt(self, id):
        return await self.remotes[id]._jwt()


def _hash(data, key):
    data = bytes(data)
    return list(hmac.digest(bytes(key), data, "sha256") if key else hashlib.sha256(data).digest())


async def _serve(route):
    name = route.request.url.rpartition("/")[2]
    if name.endswith(".js"):
        await route.fulfill(path=BRIDGE if name == BRIDGE.name else MODULES / name)
    else:
        await route.fulfill(content_type="text/html", body="<!doctype html>")


@asynccontextmanager
async def chromium():
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH"
    async with async_playwright() as playwright:
        # The page is no real site, so Chromium can't tell that it is as local as the server.
        options = ["--no-proxy-server", "--disable-features=LocalNetworkAccessChecks"]
        page = await (
            await playwright.chromium.launch(executable_path=program, args=options)
        ).new_page()
        browser = Browser(page)
        await page.route(f"{ORIGIN}/**", _serve)
        await page.expose_function("report", browser._report)
        await page.expose_function("beforeAction", browser._before_action)
        await page.expose_function("jwt", browser._jwt)
        await page.expose_function("hash", _hash)
        await page.goto(ORIGIN)
        await page.evaluate("import('/bridge.js').then(it => void Object.assign(window, it))")
        assert await page.evaluate("crypto.subtle === undefined")
        yield browser
