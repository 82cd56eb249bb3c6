"""The operator's logo, colours and stylesheet, as files for the page."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from upcard.errors import BadInput
from upcard.files import read_bytes, read_text

PICTURES = {
    ".avif": "image/avif",
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}
FONTS = {".otf": "font/otf", ".ttf": "font/ttf", ".woff": "font/woff", ".woff2": "font/woff2"}

# As in web/css: the page is dark, and its text is light.
BACKGROUND = "#100d0c"
_TEXT, _MUTED_TEXT, _BLACK, _WHITE = "#f4f1e8", "#b9b8b0", "#000000", "#ffffff"

_CSS_TOKEN = re.compile(
    r"""/\*.*?\*/ | "[^"\n]*" | '[^'\n]*'  # What only looks like a URL in these is left alone.
    | (?P<import>@import\b)
    | url\(\s* (?P<url> "[^"\n]*" | '[^'\n]*' | [^)\s]* ) \s*\)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)


def read_logo(path: str) -> dict[str, bytes]:
    """The logo, by the name that it is served under."""
    if re.search("https?:/", path):
        raise BadInput("`logo` is the path of a file, not a URL.")
    try:
        return {f"logo{Path(path).suffix.lower()}": _read(Path(path), list(PICTURES))}
    except BadInput as error:
        raise BadInput(f"`logo`: {error}") from None


def read_stylesheet(path: str) -> dict[str, bytes]:
    """The sheet as `extra.css`, and beside it the pictures and fonts that it names."""
    files: dict[str, bytes] = {}
    names: dict[Path, str] = {}

    def relocate(token: re.Match[str]) -> str:
        if token["import"]:
            raise BadInput("`@import` is not followed. Put the rules in the one file.")
        if token["url"] is None:
            return token[0]
        address = token["url"].strip("\"'")
        if re.match(r"[\w+.-]+:|//", address):
            raise BadInput(
                f"The page loads only from its own site, and not {address[:60]!r}. "
                "Save that as a file beside the stylesheet."
            )
        url = urlsplit(address)
        if not url.path or url.path.startswith("/"):
            return token[0]
        file = Path(path).parent / unquote(url.path)
        if file not in names:
            names[file] = f"{len(names)}{file.suffix.lower()}"
            files[names[file]] = _read(file, [*PICTURES, *FONTS])
        return f'url("{url._replace(path=names[file], query="").geturl()}")'

    if re.search("https?:/", path):
        raise BadInput("`stylesheet` is the path of a file, not a URL.")
    try:
        sheet = _CSS_TOKEN.sub(relocate, read_text(Path(path)))
    except (BadInput, ValueError) as error:
        raise BadInput(f"`stylesheet`: {error}") from None
    return {"extra.css": sheet.encode(), **files}


def _read(path: Path, suffixes: Sequence[str]) -> bytes:
    if path.suffix.lower() not in suffixes:
        raise BadInput(f"The name of {path} must end in one of {', '.join(suffixes)}.")
    if not (data := read_bytes(path)):
        raise BadInput(f"{path} is empty.")
    return data


def colour_sheet(accent: str | None, background: str | None, cloth: str | None) -> str:
    """CSS for the colours that are given. It refuses those that would hide the page's text."""
    page: dict[str, str] = {}
    rules = ""
    panel = _mix(_colour("background_colour", background or BACKGROUND), _WHITE, 0.05)
    if background:
        _require_contrast(panel, _MUTED_TEXT, 4.5, "`background_colour` is too light for the text")
        page |= {"chrome": _colour("background_colour", background), "panel": panel}
    if accent:
        accent = _colour("accent_colour", accent)
        _require_contrast(accent, panel, 3, "`accent_colour` is too dark for the background")
        on_accent = max(_BLACK, _WHITE, key=lambda it: _contrast(it, accent))
        # A button's gradient moves away from the colour of its text.
        other_end = _mix(accent, _WHITE if on_accent == _BLACK else _BLACK, 0.25)
        top, bottom = sorted([accent, other_end], key=_luminance, reverse=True)
        shine = f"linear-gradient({top}, {bottom})"
        page |= {"accent": accent, "on-accent": on_accent, "shine": shine}
    if page:
        properties = "".join(f"--{name}: {value}; " for name, value in page.items())
        rules += f":root, :root[data-style] {{ {properties}}}\n"
    if cloth:
        cloth = _colour("cloth_colour", cloth)
        _require_contrast(cloth, _TEXT, 3, "`cloth_colour` is too light for the print on it")
        rules += f'[data-colour="automatic"] {{ --chosen-cloth: {cloth}; }}\n'
    return rules


def _colour(setting: str, text: str) -> str:
    """A setting's colour, checked and written as `#rrggbb`."""
    if not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", text):
        raise BadInput(f'`{setting}`: write {text!r} in hex, like "#1a2b3c".')
    return text if len(text) == 7 else "#" + "".join(2 * digit for digit in text[1:])


def _mix(colour: str, other: str, share: float) -> str:
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def _require_contrast(colour: str, other: str, least: float, problem: str) -> None:
    if (contrast := _contrast(colour, other)) < least:
        raise BadInput(f"{problem}: the contrast is {contrast:.2f} to 1, and must be {least}.")


def _contrast(colour: str, other: str) -> float:
    """The contrast ratio of two colours, as WCAG 2 defines it."""
    darker, lighter = sorted([_luminance(colour), _luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: str) -> float:
    red, green, blue = (
        it / 12.92 if it <= 0.04045 else float(((it + 0.055) / 1.055) ** 2.4)
        for it in (byte / 255 for byte in bytes.fromhex(colour[1:]))
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
