"""The one HTML page: what the settings put in it, and the headers that confine it."""

import hashlib
import html
import json
from base64 import b64encode
from collections.abc import Collection, Iterable
from functools import cache
from string import Template
from typing import NamedTuple

import msgspec

from upcard.settings.branding import BACKGROUND, colour_sheet, read_logo, read_stylesheet
from upcard.settings.languages import Languages, default_tag
from upcard.settings.model import Settings

OWN_LOGO = "web/images/icon.svg"
_BRAND_SHEETS = ("brand/colours.css", "brand/extra.css")


class Page(NamedTuple):
    """What the page loads at one kind of address."""

    modules: tuple[str, ...]  # The modules that it will `import()` at once.
    sheets: tuple[str, ...] = ()  # The style sheets that it needs besides the casino's.


def brand_files(settings: Settings) -> dict[str, bytes]:
    files = {}
    colours = settings.accent_colour, settings.background_colour, settings.cloth_colour
    if any(colours):
        files["colours.css"] = colour_sheet(*colours).encode()
    if settings.logo:
        files |= read_logo(settings.logo)
    if settings.stylesheet:
        files |= read_stylesheet(settings.stylesheet)
    return {f"brand/{name}": body for name, body in files.items()}


def logo_name(files: Collection[str]) -> str:
    return next((it for it in files if it.startswith("brand/logo")), OWN_LOGO)


def catalogue_files(languages: Languages) -> dict[str, bytes]:
    return {
        _catalogue_name(tag): msgspec.json.encode(
            {short_key(key): text for key, text in language.phrases.items()}
        )
        for tag, language in languages.items()
    }


@cache
def short_key(key: str) -> str:
    """A phrase's FNV-1a hash, as in web/language/phrases.js, which saves sending its English."""
    digest = 0x811C9DC5
    for byte in key.encode():
        digest = (digest ^ byte) * 0x01000193 & 0xFFFFFFFF
    return f"{digest:x}"


def _catalogue_name(tag: str) -> str:
    return f"languages/{tag}.json"


def _listed(languages: Languages, root: str) -> list[dict[str, object]]:
    return [
        {
            "tag": tag,
            "name": (name := language.locale.display_name or tag)[0].upper() + name[1:],
            "catalogue": f"{root}/{_catalogue_name(tag)}" if language.phrases else None,
            "isModelTranslated": language.is_model_translated,
        }
        for tag, language in languages.items()
    ]


def page_html(
    template: Template,
    settings: Settings,
    languages: Languages,
    files: Collection[str],
    page: Page,
    *,
    base: str,
    root: str,
    import_map: str,
    preloads: Iterable[str],
) -> str:
    """`files` names every asset, and `root` is their URL."""
    logo = logo_name(files)
    for_scripts = {  # web/site.js reads these.
        "title": settings.title,
        "language": default_tag(settings.language, languages),
        "languages": _listed(languages, root),
        "logo": f"{root}/{logo}",
        "frameAncestors": settings.frame_ancestors,
        "inviteUrl": settings.invite_url,
        "topUpUrl": settings.top_up_url,
        "hasGuests": settings.guests,
        "takesJwt": settings.jwt_audience is not None,
    }
    names = ("web/css/joined/index.css", *page.sheets, *_BRAND_SHEETS)
    sheets = [f'<link rel="stylesheet" href="{root}/{it}">' for it in names if it in files]
    # With no bundler, preloading saves a round trip for each level of imports.
    modules = [f'<link rel="modulepreload" href="{root}/{name}">' for name in preloads]
    return template.substitute(
        base=base,
        site=html.escape(json.dumps(for_scripts)),
        title=html.escape(settings.title),
        background=settings.background_colour or BACKGROUND,
        logo=f"{root}/{logo}",
        sheets="\n".join(sheets),
        import_map=import_map,
        web=f"{root}/web",
        preloads="\n".join(modules),
    )


def security_headers(inline_script: str, frame_ancestors: list[str]) -> dict[str, str]:
    script_hash = b64encode(hashlib.sha256(inline_script.encode()).digest()).decode()
    ancestors = " ".join("'self'" if it == "self" else it for it in frame_ancestors) or "'none'"
    policy = (
        "default-src 'none'",
        f"script-src 'self' 'sha256-{script_hash}'",
        "style-src 'self'",
        "img-src 'self'",
        "font-src 'self'",
        "connect-src 'self'",
        "manifest-src 'self'",
        "base-uri 'none'",
        "form-action 'none'",
        f"frame-ancestors {ancestors}",
        "require-trusted-types-for 'script'",
    )
    return {
        "Content-Security-Policy": "; ".join(policy),
        "Cross-Origin-Resource-Policy": "same-origin",
        "Permissions-Policy": "camera=(), geolocation=(), microphone=(), payment=()",
        "Referrer-Policy": "no-referrer",  # An invite link is a secret.
        **({} if frame_ancestors else {"X-Frame-Options": "DENY"}),
    }
