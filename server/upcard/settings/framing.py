"""The settings that name the host site: who may frame the page, and where invitations lead."""

import re

from upcard.errors import BadInput

_ORIGIN = re.compile(r"(https?)://([a-z0-9-]+(?:\.[a-z0-9-]+)*)(?::([1-9][0-9]{0,4}))?/?")


def frame_ancestor(text: str, where: str) -> str:
    """An origin, spelled as a browser spells it, since the page compares origins as text."""
    if text.lower() in ("self", "'self'"):
        return "self"
    if "*" in text:
        raise BadInput(f"{where}: name each site in full, not {text!r}: it can act for players.")
    origin = _ORIGIN.fullmatch(text.lower())
    if not origin or int(origin[3] or 0) > 65535:
        hint = "" if text.isascii() else ", with its name in the xn-- form"
        raise BadInput(f"{where}: write {text!r} like https://example.com{hint}.")
    scheme, host, port = origin.groups()
    is_usual = port in (None, "443" if scheme == "https" else "80")
    return f"{scheme}://{host}" if is_usual else f"{scheme}://{host}:{port}"


def check_invite_url(url: str) -> None:
    if not re.fullmatch(r"https?://[^\s/?#{}]+[/?#]\S*\{table\}\S*", url):
        raise BadInput("`invite_url`: write it like https://example.com/play?table={table}.")
