"""What settings must satisfy, beyond each one's own type."""

import ipaddress
import re

from upcard.errors import BadInput
from upcard.settings.archive_url import connection_options
from upcard.settings.branding import colour_sheet, read_logo, read_stylesheet
from upcard.settings.framing import check_invite_url
from upcard.settings.languages import default_tag, read_languages
from upcard.settings.model import Settings
from upcard.settings.webhooks import check_webhook


def check_store_and_tables(settings: Settings) -> None:
    for name, table in settings.tables.items():
        if table.rules not in settings.rules:
            offered = ", ".join(settings.rules)
            raise BadInput(f"tables.{name}: `rules` must be one of the games offered: {offered}.")
        if (table.min_stake or settings.min_stake) > (table.max_stake or settings.max_stake):
            raise BadInput(f"tables.{name}: `min_stake` is above `max_stake`.")
    if len({name.lower() for name in settings.tables}) < len(settings.tables):
        raise BadInput(
            "tables: two names differ only in letter case, so a link can't tell them apart."
        )
    if settings.archive:
        connection_options(settings.archive)
    if settings.min_stake > settings.max_stake:
        raise BadInput("`min_stake` is above `max_stake`.")


def check_serving(settings: Settings) -> None:
    """The checks that only a server needs. An operator's command may lack the server's secrets."""
    _check_sign_in(settings)
    if settings.admin_port:
        check_admin_key(settings, "admin_port")
    _check_page(settings)
    check_webhook(settings)
    if not settings.chips:
        raise BadInput("`chips` needs at least one value.")
    if settings.workers > 1 and settings.redis is None:
        raise BadInput("The embedded store serves one process. More `workers` need `redis`.")
    if not re.fullmatch(r"(/[\w~-][\w.~-]*)*/?", settings.base_path, re.ASCII):
        raise BadInput(f"`base_path`: write {settings.base_path!r} like /blackjack.")
    for origin in settings.allowed_origins:
        if not re.fullmatch(r"\*|[a-zA-Z][\w+.-]*://[^/*\s]+/?", origin):
            raise BadInput(f"`allowed_origins`: write {origin!r} like https://example.com.")
    for proxy in settings.trusted_proxies:
        try:
            ipaddress.ip_network(proxy)
        except ValueError as error:
            raise BadInput(f"`trusted_proxies`: {error}.") from None


def _check_page(settings: Settings) -> None:
    if not settings.title.strip():
        raise BadInput("`title` is blank.")
    if settings.invite_url:
        check_invite_url(settings.invite_url)
    if settings.top_up_url and not re.fullmatch(
        r"(https?://[^/\s]|/(?![/\\]))\S*", settings.top_up_url
    ):
        raise BadInput("`top_up_url`: write it like https://example.com/wallet, or /wallet.")
    colour_sheet(settings.accent_colour, settings.background_colour, settings.cloth_colour)
    if settings.logo:
        read_logo(settings.logo)
    if settings.stylesheet:
        read_stylesheet(settings.stylesheet)
    default_tag(settings.language, read_languages(settings.translations))


def _check_sign_in(settings: Settings) -> None:
    secret, url = settings.jwt_secret, settings.jwt_jwks_url
    if secret and url:
        raise BadInput("Give one of `jwt_secret` and `jwt_jwks_url`, not both.")
    if not (secret or url):
        if settings.jwt_audience or settings.jwt_issuer or not settings.guests:
            raise BadInput(
                "`jwt_audience`, `jwt_issuer` and `guests = false` need a way to sign in: "
                "`jwt_secret` or `jwt_jwks_url`."
            )
    elif not settings.jwt_audience:
        raise BadInput("`jwt_audience` is required, so that no other service's JWT is accepted.")
    if secret and len(secret.encode()) < 32:
        raise BadInput("`jwt_secret` needs 32 characters or more: try `openssl rand -hex 32`.")
    if secret and "-----BEGIN" in secret:
        raise BadInput("`jwt_secret` is a shared secret. For public keys, use `jwt_jwks_url`.")
    if url and not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d+)?(/\S*)?", url):
        raise BadInput("`jwt_jwks_url`: write it like https://example.com/.well-known/jwks.json.")
    if url and not settings.jwt_issuer:
        raise BadInput(
            "`jwt_jwks_url` needs `jwt_issuer`, the `iss` of your site's JWTs, since a provider's "
            "keys may sign for its other customers too."
        )


def check_admin_key(settings: Settings, use: str) -> None:
    if not re.fullmatch("[!-~][ -~]{30,}[!-~]", settings.admin_key or ""):
        raise BadInput(
            f"`{use}` needs an `admin_key` of 32 ASCII characters or more, with no space at "
            "either end: try `openssl rand -hex 32`."
        )
