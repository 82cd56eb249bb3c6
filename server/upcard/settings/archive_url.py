"""The archive's URL, which libpq reads, as it does for psql.

No message quotes the URL: in one that is spelled wrong, any part may be the password.
"""

import re
import ssl

from upcard.errors import BadInput

CONNECT_SECONDS = 5

_SERVER = r"([\w.%-]*|\[[\da-fA-F:]+\])(:\d{1,5})?"
_URL = (
    rf"postgres(ql)?://([^/?#@\[\]\s]*@)?{_SERVER}(,{_SERVER})*([/?][^#@\s]*|/[^?#@\s]*\?[^#\s]*)?"
)
_NUMBERS = ("connect_timeout", "keepalives", "tcp_user_timeout")  # Prefixes of options' names.
_MISSPELLED = (
    "`archive`: write it like postgresql://USER:PASSWORD@HOST:5432/DATABASE?NAME=VALUE, and "
    "percent-encode any of / ? # @ [ ] % & in the password."
)


def connection_options(url: str) -> dict[str, str]:
    """libpq's options. Raises `BadInput` for a URL with which no connection could be made."""
    options = {"connect_timeout": str(CONNECT_SECONDS), "fallback_application_name": "Upcard"}
    options |= _parsed(url)
    for name, value in options.items():
        if name.startswith(_NUMBERS) and not re.fullmatch(r"-?\d{1,9}", value):
            raise BadInput(f"`archive`: `{name}` must be a whole number.")
    _check_values(options)
    if options.get("sslrootcert") == "system" and (roots := ssl.get_default_verify_paths().cafile):
        # The OpenSSL in psycopg's wheel looks for the system's roots in a folder that is not there.
        options |= {"sslrootcert": roots, "sslmode": "verify-full"}
    return options | {"client_encoding": "UTF8"}


def _parsed(url: str) -> dict[str, str]:
    from psycopg import ProgrammingError, conninfo  # It is slow to import.

    if not re.fullmatch(_URL, url):
        raise BadInput(_MISSPELLED)
    try:
        return {name: str(value) for name, value in conninfo.conninfo_to_dict(url).items()}
    except (ProgrammingError, UnicodeError) as error:
        unknown = re.search(r'invalid URI query parameter: "(\w+)"', str(error))
    # What follows a password in the query may be the rest of that password.
    if unknown and "password=" not in url[: url.rfind(f"{unknown[1]}=")]:
        raise BadInput(f"`archive`: libpq has no parameter `{unknown[1]}`.")
    raise BadInput(_MISSPELLED)


def _check_values(options: dict[str, str]) -> None:
    """Have libpq check the values. It does so only as it connects, so it is given a dead host."""
    from psycopg import conninfo, pq

    nowhere = {"host": "/dev/null", "hostaddr": "", "port": "5432", "password": "none"}
    attempt = pq.PGconn.connect_start(conninfo.make_conninfo("", **options | nowhere).encode())
    cause = attempt.error_message.decode(errors="replace").strip()
    attempt.finish()
    if cause and "/dev/null" not in cause:
        raise BadInput(f"`archive`: {cause}.")
