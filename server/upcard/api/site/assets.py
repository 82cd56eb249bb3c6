"""The routes of the browser client: its pages, and the files that they load."""

import json
import posixpath
import re
from collections.abc import Mapping
from functools import lru_cache, partial
from pathlib import Path
from string import Template
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.types import Scope

import upcard_protocol
from upcard.api.site.bundle import Bundle, file_response, read_folder
from upcard.api.site.install import install_routes
from upcard.api.site.page import Page, brand_files, catalogue_files, page_html, security_headers
from upcard.api.site.versions import PageVersions
from upcard.runtime.context import Context
from upcard.settings.languages import read_languages

_WEB = Path(__file__).parents[2] / "web"
_CLIENT = Path(upcard_protocol.__file__).parent / "js"
_CASINO = Page(("web/main.js",))
_PAGES = {
    "/": _CASINO,
    "/play/{rules}": _CASINO,
    "/table/{table}": _CASINO,
    "/t/{code}": Page(("web/main.js", "web/tournament/page.js")),
    "/t/{code}/screen": Page(
        ("web/tournament/screen/main.js",), ("web/css/tournament/screen.css",)
    ),
}

MODULES = {
    "preact": "web/vendor/preact/preact.module.js",
    "preact/hooks": "web/vendor/preact/hooks.module.js",
    "@preact/signals": "web/vendor/signals/signals.module.js",
    "@preact/signals-core": "web/vendor/signals-core/signals-core.module.js",
    "htm": "web/vendor/htm/htm.module.js",
    "uqr": "web/vendor/uqr/index.mjs",
    "@noble/hashes/": "web/vendor/noble-hashes/",
    "/client/": "client/",
}
_STATIC_IMPORT = re.compile(r'(?:^|;)(?:import|export)(?:[\w\s{},*$]*?from)? ?"(.+?)"', re.M)

_CHECK_EACH_TIME = {"Cache-Control": "no-cache"}
_ANY_ORIGIN = {"Access-Control-Allow-Origin": "*"}


def casino_files() -> dict[str, bytes]:
    return read_folder(_WEB, "web") | read_folder(_CLIENT, "client")


def site_routes(context: Context) -> list[BaseRoute]:
    """The pages, their assets, and the JavaScript client at `/client/` for other authors."""
    settings = context.settings
    languages = read_languages(settings.translations)
    files = casino_files() | brand_files(settings) | catalogue_files(languages)
    files["web/css/joined/index.css"] = _joined_sheets(files)
    bundle = Bundle(files)
    versions = PageVersions(context, "casino", bundle, _ANY_ORIGIN)

    @lru_cache(maxsize=64)  # A host's mount path may have parameters.
    def page_under(base: str, page: Page) -> tuple[bytes, dict[str, str]]:
        root = f"{base}/assets/{bundle.digest}"
        imports = json.dumps({"imports": {name: f"{root}/{to}" for name, to in MODULES.items()}})
        template = Template((_WEB / "index.html").read_text(encoding="utf-8"))
        modules = _first_modules(files, "web/start.js", *page.modules)
        html = page_html(
            template,
            settings,
            languages,
            files,
            page,
            base=base,
            root=root,
            import_map=imports,
            preloads=modules,
        )
        return html.encode(), _CHECK_EACH_TIME | security_headers(imports, settings.frame_ancestors)

    async def serve(page: Page, request: Request) -> Response:
        await versions.publish()
        html, headers = page_under(base_path_of(request.scope), page)
        return file_response(request, html, "text/html", headers)

    async def client(request: Request) -> Response:
        """Re-export a module of the current bundle, so that versions are never mixed."""
        name = f"client/{request.path_params['name']}"
        if name not in files:
            return PlainTextResponse("Not Found", 404)
        await versions.publish()
        module = f'export * from "../assets/{bundle.digest}/{name}";\n'.encode()
        return file_response(request, module, "text/javascript", _CHECK_EACH_TIME | _ANY_ORIGIN)

    pages = [Route(path, partial(serve, page)) for path, page in _PAGES.items()]
    pages += install_routes(settings, files)
    return [*pages, versions.route, Route("/client/{name}", client)]


def base_path_of(scope: Scope) -> str:
    """The prefix of the casino's URLs, safe to put in a page or a header. It names no host."""
    return "".join(f"/{quote(part)}" for part in scope.get("root_path", "").split("/") if part)


def _joined_sheets(files: Mapping[str, bytes]) -> bytes:
    """The sheets that `index.css` imports, as one file.

    Its URL is as deep as theirs, for `url()`.
    """
    names = re.findall(r'@import "(.+)";', files["web/css/index.css"].decode())
    return b"".join(files[f"web/css/{name}"] for name in names)


def _first_modules(files: Mapping[str, bytes], *entries: str) -> list[str]:
    """The modules that `entries` need in order to start. Those behind `import()` load later."""
    found = [*entries]
    for name in found:
        for specifier in _STATIC_IMPORT.findall(files[name].decode()):
            if specifier.startswith("."):
                module = posixpath.normpath(posixpath.join(posixpath.dirname(name), specifier))
            else:
                prefix = max((it for it in MODULES if specifier.startswith(it)), key=len)
                module = MODULES[prefix] + specifier.removeprefix(prefix)
            if module not in found:
                found.append(module)
    return found
