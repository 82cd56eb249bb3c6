"""What lets a phone install the page: its manifest, and icons in the operator's branding."""

import asyncio
from collections.abc import Mapping
from functools import cache, partial
from io import BytesIO

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from upcard.api.site.bundle import file_response
from upcard.api.site.page import OWN_LOGO, logo_name
from upcard.settings.branding import BACKGROUND
from upcard.settings.model import Settings

_SIZES = (180, 192, 512)  # The first is for iOS, which takes it from the page.
_LOGO_SHARE = 0.56  # A launcher may cut an icon to a circle of 80%, and this square fits in that.
_OWN_CLOTH, _OWN_ACCENT = "#0d5c3a", "#f0d089"  # The colours of Upcard's own logo.
_HEADERS = {"Cache-Control": "no-cache"}


def install_routes(settings: Settings, files: Mapping[str, bytes]) -> list[Route]:
    background = settings.background_colour or BACKGROUND
    icons = [
        {"src": f"icon-{it}.png", "sizes": f"{it}x{it}", "type": "image/png", "purpose": purpose}
        for it in _SIZES[1:]
        for purpose in ("any", "maskable")
    ]
    fields = {  # The URLs are relative, so they hold under any base path.
        "name": settings.title,
        "start_url": "./",
        "scope": "./",
        "display": "standalone",
        "background_color": background,
        "theme_color": background,
        "icons": icons,
    }

    async def manifest(request: Request) -> Response:
        body = msgspec.json.encode(fields)
        return file_response(request, body, "application/manifest+json", _HEADERS)

    @cache
    def drawn(size: int) -> bytes:
        name = logo_name(files)
        if name != OWN_LOGO:
            return _icon(files[name], name.endswith(".svg"), background, size, _LOGO_SHARE)
        cloth, accent = settings.cloth_colour or _OWN_CLOTH, settings.accent_colour or _OWN_ACCENT
        svg = files[name].decode().replace(_OWN_CLOTH, cloth).replace(_OWN_ACCENT, accent)
        return _icon(svg.encode(), True, cloth, size, 1)  # It has a margin of its own.

    async def icon(size: int, request: Request) -> Response:
        return file_response(request, await asyncio.to_thread(drawn, size), "image/png", _HEADERS)

    routes = [Route(f"/icon-{size}.png", partial(icon, size)) for size in _SIZES]
    return [Route("/manifest.webmanifest", manifest), *routes]


def _icon(logo: bytes, is_svg: bool, background: str, size: int, share: float) -> bytes:
    """An opaque square PNG, with the logo across `share` of it."""
    from PIL import Image, ImageOps  # Few servers ever draw one.
    from resvg_py import svg_to_bytes

    room = round(size * share)
    if is_svg:
        logo = svg_to_bytes(logo.decode("utf-8-sig"), width=room, height=room, dpi=96)
    picture = ImageOps.contain(Image.open(BytesIO(logo)).convert("RGBA"), (room, room))
    icon = Image.new("RGB", (size, size), background)
    icon.paste(picture, ((size - picture.width) // 2, (size - picture.height) // 2), picture)
    icon.save(png := BytesIO(), "PNG")
    return png.getvalue()
