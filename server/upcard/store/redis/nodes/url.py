"""A Redis URL: where to connect first, and how to connect to any node."""

from pathlib import Path
from ssl import SSLContext
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlsplit

from redis.asyncio.connection import Connection, SSLConnection, parse_url
from redis.exceptions import RedisError

from upcard.errors import BadInput

FORM = "redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS"
FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
TLS_OPTIONS = (*FILES, "ssl_password", "ssl_cert_reqs", "ssl_check_hostname")
OPTIONS = ("db", "username", "password", *TLS_OPTIONS)


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


class RedisUrl:
    """No message quotes the URL: in a malformed one, any part could be the password."""

    def __init__(self, url: str) -> None:
        try:
            _check(url.strip())
            self._options: dict[str, Any] = dict(parse_url(url.strip()))
            self._kind = self._options.pop("connection_class", Connection)
            self.address = Address(self._options.pop("host"), self._options.pop("port", 6379))
            self.database = int(self._options.get("db", 0))
            self.is_tls = self._kind is not Connection
            self.connection(self.address)
        except (ValueError, RedisError):
            raise BadInput(f"The Redis URL is malformed. Write it as {FORM}.") from None

    def connection(self, address: Address) -> Connection:
        """A new connection, not yet open, with no timeouts or retries of its own."""
        connection: Connection = self._kind(
            **address._asdict(),
            **self._options,
            protocol=2,
            socket_timeout=None,
            socket_connect_timeout=None,
            socket_keepalive=True,
        )
        return connection

    @property
    def credentials(self) -> list[str]:
        """The arguments of AUTH, if it is needed."""
        user, password = self._options.get("username"), self._options.get("password", "")
        return [user or "default", password] if user or password else []

    def tls_context(self) -> SSLContext | None:
        connection = self.connection(self.address)
        return connection.ssl_context.get() if isinstance(connection, SSLConnection) else None

    def without_password(self, text: str) -> str:
        password = self._options.get("password")
        return text.replace(password, "***") if password else text


def _check(url: str) -> None:
    parts = urlsplit(url)
    if "@" in parts.path + parts.query or parts.fragment:
        raise BadInput(
            "The Redis URL is ambiguous. In a password, write / as %2F, ? as %3F, # as %23 "
            "and @ as %40."
        )
    database = parts.path.strip("/") or "0"
    if parts.scheme not in ("redis", "rediss") or not parts.hostname or not database.isdecimal():
        raise ValueError
    for name, (value, *_) in parse_qs(parts.query).items():
        if name not in OPTIONS:
            raise BadInput(f"The Redis URL has an unknown option. It takes {', '.join(OPTIONS)}.")
        if name in TLS_OPTIONS and parts.scheme == "redis":
            raise BadInput(f"The Redis URL has `{name}`, but TLS needs it to start with rediss://.")
        if name in FILES and not Path(value).is_file():
            raise BadInput(f"The Redis URL's `{name}` is {value}, and there is no such file.")
