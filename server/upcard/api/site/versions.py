"""Serving the files of a page that another server began, with another release or brand.

A file's URL holds its bundle's digest, so a browser may keep it for ever and never mixes two
versions. Before a server sends a page, it puts the page's bundle in the store. Any server that is
asked for a digest that is not its own reads it from there, even after the first one has gone.
"""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from msgspec import Struct
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from upcard.api.site.bundle import Bundle
from upcard.formats import Kind, pack
from upcard.runtime.context import Context
from upcard.store import documents
from upcard.store.interface import ABSENT, TIMEOUT_SECONDS, Unavailable

KEPT_SECONDS = 30 * 86_400  # From when its page was last sent. A tab may stay open for weeks.
MOST_KEPT = 16
RENEW_SECONDS = 60  # The store may have been restored, or another server may have made room.

_FOR_EVER = {"Cache-Control": "public, max-age=31536000, immutable"}
_NOT_KEPT = {"Cache-Control": "no-store"}
# An SVG that is opened by itself could otherwise run scripts as this site.
_INERT = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox"}


class StoredBundle(Struct, array_like=True, tag=3):
    files: dict[str, bytes]


class BundleList(Struct, array_like=True, tag=3):
    sent_at: dict[str, float]  # By digest: when its page was last sent.


BUNDLES = Kind("bundle", StoredBundle, hint=True)
BUNDLE_LISTS = Kind("bundles", BundleList, hint=True)


class PageVersions:
    """Every version of one page. `page` names it in the store, and `own` is this server's."""

    def __init__(self, context: Context, page: str, own: Bundle, headers: Mapping[str, str]):
        self.route = Route("/assets/{digest}/{name:path}", self._file)
        self._context, self._page, self._own = context, page, own
        self._headers = {**headers, **_FOR_EVER}
        self._others: dict[str, Bundle] = {}
        self._reading = asyncio.Lock()  # A page asks for a hundred files at once.
        self._published = asyncio.Event()
        self._published.set()
        self._renew_at = float("-inf")

    async def publish(self) -> None:
        """Put this version's files in the store, before its page is sent.

        An outage is not waited out.
        """
        context = self._context
        if self._published.is_set() and self._renew_at <= context.loop.time():
            self._published.clear()
            context.background.supervise(f"{self._page} files", self._store_own)
        if context.health.ready:
            with suppress(TimeoutError):
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    await self._published.wait()

    async def _store_own(self) -> None:
        """The list is written before a bundle and after a deletion, so a crash leaks none."""
        store, own = self._context.store, self._own
        key, now = BUNDLES.key(self._page, own.digest), store.now()

        async def renew(draft: documents.Draft[BundleList]) -> None:
            sent_at = (draft.value.sent_at if draft.value else {}) | {own.digest: now}
            others = sorted(sent_at.keys() - {own.digest}, key=sent_at.__getitem__, reverse=True)
            for place, digest in enumerate(others, 2):
                if place > MOST_KEPT or sent_at[digest] < now - KEPT_SECONDS:
                    await documents.delete(store, BUNDLES.key(self._page, digest))
                    del sent_at[digest]
            draft.value = BundleList(sent_at)

        await documents.update(store, BUNDLE_LISTS, self._page, renew)
        body, stored = pack(StoredBundle(dict(own.files))), await store.load(key)
        if stored is None or stored.body != body:
            await store.commit(key, stored.etag if stored else ABSENT, body)
        self._renew_at = self._context.loop.time() + RENEW_SECONDS
        self._published.set()

    async def _file(self, request: Request) -> Response:
        digest, name = request.path_params["digest"], request.path_params["name"]
        try:
            bundle = self._own if digest == self._own.digest else await self._other(digest)
        except Unavailable:
            return PlainTextResponse("The store is unavailable.\n", 503, _NOT_KEPT)
        if bundle is None or name not in bundle.files:
            return PlainTextResponse("Not Found", 404, _NOT_KEPT)
        inert = _INERT if name.endswith(".svg") or name.startswith("brand/") else {}
        return bundle.respond(request, name, self._headers | inert)

    async def _other(self, digest: str) -> Bundle | None:
        if digest not in self._others and await self._is_listed(digest):
            async with self._reading:
                if digest not in self._others:
                    await self._read(digest)
        return self._others.get(digest)

    async def _is_listed(self, digest: str) -> bool:
        """Whether the store lists a digest.

        This takes no lock, so made-up ones delay no real one.
        """
        listed = await documents.get(self._context.store, BUNDLE_LISTS, self._page)
        return listed is not None and digest in listed.sent_at

    async def _read(self, digest: str) -> None:
        stored = await documents.get(self._context.store, BUNDLES, self._page, digest)
        if stored and (bundle := Bundle(stored.files)).digest == digest:
            if len(self._others) >= MOST_KEPT:
                del self._others[next(iter(self._others))]
            self._others[digest] = bundle
