"""Which sites' pages may open a socket."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers

_DEFAULT_PORTS = {"http": 80, "https": 443}


class Origins:
    def __init__(self, allowed: Iterable[str]) -> None:
        self._any = "*" in allowed
        self._allowed = {_parts(origin) for origin in allowed} - {None}

    def allow(self, headers: Headers) -> bool:
        """No Origin means no browser. A page from this server's own host is always allowed."""
        if "origin" not in headers or self._any:
            return True
        if (origin := _parts(headers["origin"])) is None:
            return False
        # A page can't set a handshake's headers, so only a proxy can have named the host here.
        hosts = [headers.get("host", ""), headers.get("x-forwarded-host", "").partition(",")[0]]
        return origin in self._allowed or any(_is_on(origin, host.strip()) for host in hosts)


def is_on_host(origin: str, host: str) -> bool:
    return (parts := _parts(origin)) is not None and _is_on(parts, host)


def _is_on(origin: tuple[str, str, int | None], host: str) -> bool:
    scheme, name, port = origin
    own = _parts(f"{scheme}://{host}")
    # A proxy behind the one that ends TLS may give its own port, 80, for a page on 443.
    return own == origin or (port == 443 and own == (scheme, name, 80))


def _parts(origin: str) -> tuple[str, str, int | None] | None:
    """The scheme, host and port, the same however they are written. None for no origin."""
    try:
        url = urlsplit(origin)
        name = (url.hostname or "").rstrip(".").encode("idna").decode()
        return (url.scheme, name, url.port or _DEFAULT_PORTS.get(url.scheme)) if name else None
    except ValueError:
        return None
