"""What an operator can set. Options win over `UPCARD_*` variables, and those over the file."""

import ipaddress
import os
import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, get_origin

import msgspec
from msgspec import Meta, Struct

from upcard.branding import colour_sheet, read_logo, read_stylesheet
from upcard.errors import BadInput
from upcard.files import folded_keys, read_toml
from upcard.framing import check_invite_url, frame_ancestor
from upcard.game.rules import RuleSet
from upcard.rule_files import built_in_rules, own_rules

Port = Annotated[int, Meta(ge=0, le=65535)]
Positive = Annotated[int, Meta(ge=1, le=10**9)]
Text = Annotated[str, Meta(min_length=1)]
Percent = Annotated[float, Meta(ge=0.1, le=100)]
Span = Annotated[float, Meta(gt=0, le=10**6)]


class StandingTable(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A shared table that is always in the lobby. What is left out comes from the settings."""

    title: Annotated[str, Meta(min_length=1, max_length=64)]
    rules: str = "american"
    min_stake: Positive | None = None
    max_stake: Positive | None = None
    chips: Annotated[list[Positive], Meta(min_length=1)] | None = None
    bet_seconds: Span | None = None
    offer_seconds: Span | None = None
    decision_seconds: Span | None = None


class Settings(Struct, frozen=True, kw_only=True):
    """Money here is in whole credits. docs/operations.md describes each setting."""

    host: str = "127.0.0.1"
    port: Port = 8000
    base_path: str = ""
    workers: Annotated[int, Meta(ge=1, le=256)] = 1
    metrics_host: str = "127.0.0.1"
    metrics_port: Port | None = None
    admin_host: str = "127.0.0.1"
    admin_port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    admin_key: Text | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    contact: str = ""

    data: Text | None = None
    redis: Text | None = None
    archive: Text | None = None
    allow_lossy_redis: bool = False
    replicas: Annotated[int, Meta(ge=0, le=16)] | None = None

    rules: dict[str, RuleSet] = msgspec.field(default_factory=built_in_rules)
    games: list[str] = []
    tables: dict[str, StandingTable] = {}
    chips: list[Positive] = msgspec.field(default_factory=lambda: [1, 5, 25, 100, 500])
    min_stake: Positive = 1
    max_stake: Positive = 500
    starting_credits: Annotated[int, Meta(ge=0, le=10**9)] = 10_000
    refill_credits: Annotated[int, Meta(ge=0, le=10**9)] = 10_000

    guests: bool = True
    jwt_secret: Text | None = None
    jwt_jwks_url: Text | None = None
    jwt_audience: Text | None = None
    jwt_issuer: Text | None = None
    resume_hours: Span = 12

    frame_ancestors: list[str] = []
    invite_url: Text | None = None
    title: Annotated[str, Meta(max_length=64)] = "Upcard"
    logo: Text | None = None
    stylesheet: Text | None = None
    accent_colour: Text | None = None
    background_colour: Text | None = None
    cloth_colour: Text | None = None

    bet_seconds: Span = 15
    offer_seconds: Span = 10
    decision_seconds: Span = 20
    idle_seconds: Span = 300
    missed_rounds: Positive = 3

    chat: bool = True
    hints: bool = True
    autoplay: bool = True

    log_days: Span = 100
    guest_days: Span = 7
    empty_table_days: Span = 1
    clock_trust_hours: Span = 24
    seat_sweep_seconds: Span = 60
    expiry_sweep_seconds: Span = 3600

    rate_limits: bool = True
    messages_per_second: Positive = 50
    chat_lines_per_minute: Positive = 20
    connections_per_address: Positive = 500
    connections_per_player: Positive = 20
    work_percent_per_address: Percent = 15
    work_percent_per_player: Percent = 10
    guests_per_address_per_hour: Positive = 1000
    logins_per_address_per_minute: Positive = 120
    failed_logins_per_hour: Positive = 10
    hello_seconds: Span = 10
    ping_seconds: Span = 10
    tables_per_player: Annotated[int, Meta(ge=1, le=100)] = 50  # A log cursor names them all.
    visits_per_player_per_minute: Positive = 60
    watchers_per_table: Positive = 100
    allowed_origins: list[str] = []
    trusted_proxies: list[str] = []


_TYPES = {field.name: field.type for field in msgspec.structs.fields(Settings)}
MOST_STANDING_TABLES = 50
_STORES = ("data", "redis")
_PATHS = ("data", "logo", "stylesheet")
# Kubernetes sets these in every pod for each service, such as `upcard` or `upcard-redis`.
_SERVICE_LINK = re.compile(
    r"\w+_SERVICE_(HOST|PORT\w*)=.*|\w+_PORT=(tcp|udp|sctp)://.*|\w+_PORT_\d+_(TCP|UDP|SCTP)\w*=.*"
)


def load_settings(
    config: Path | None = None, environ: Mapping[str, str] = os.environ, **options: object
) -> Settings:
    """An option that is None was not given."""
    given = {
        name: _convert(name, value, f"--{name.replace('_', '-')}")
        for name, value in options.items()
        if value is not None
    }
    return _layered(config, environ, given)


def settings_from_keywords(config: Path | None, keywords: Mapping[str, object]) -> Settings:
    """For `upcard.create_app`, whose keywords are written as in the file, and win over it."""
    table = {
        name: os.fspath(value) if isinstance(value, Path) else value
        for name, value in keywords.items()
        if value is not None
    }
    return _layered(config, os.environ, _from_table(table, "create_app", Path()))


def _layered(config: Path | None, environ: Mapping[str, str], given: dict[str, Any]) -> Settings:
    if config is None and environ.get("UPCARD_CONFIG"):
        config = Path(environ["UPCARD_CONFIG"])
    values: dict[str, Any] = {}
    for layer in (_from_file(config) if config else {}, _from_environment(environ), given):
        if all(store in layer for store in _STORES):
            raise BadInput("Give one store: `data` or `redis`, not both.")
        if any(store in layer for store in _STORES):
            values = {name: value for name, value in values.items() if name not in _STORES}
        values |= layer
    return _checked(_with_chosen_games(Settings(**values)))


def _from_file(path: Path) -> dict[str, Any]:
    return _from_table(folded_keys(read_toml(path), str(path)), str(path), path.parent)


def _from_table(table: dict[str, Any], source: str, folder: Path) -> dict[str, Any]:
    """Paths in it are relative to `folder`."""
    values: dict[str, Any] = {}
    if "rules" in table:
        values["rules"] = built_in_rules() | own_rules(table.pop("rules"), source, folder)
    if "tables" in table:
        values["tables"] = _standing_tables(table.pop("tables"), source)
    for name, value in table.items():
        if name not in _TYPES:
            guess = "".join(f" Did you mean `{it}`?" for it in get_close_matches(name, _TYPES, 1))
            raise BadInput(f"{source}: `{name}` is not a setting.{guess}")
        values[name] = _convert(name, value, f"{source}: `{name}`")
    for name in values.keys() & _PATHS:
        values[name] = str(folder / values[name])
    return values


def _standing_tables(entries: object, source: str) -> dict[str, StandingTable]:
    if not (isinstance(entries, dict) and all(isinstance(it, dict) for it in entries.values())):
        raise BadInput(f"{source}: add a standing table as [tables.NAME].")
    if len(entries) > MOST_STANDING_TABLES:
        raise BadInput(f"{source}: there can be {MOST_STANDING_TABLES} standing tables at most.")
    tables = {}
    for name, entry in entries.items():
        where = f"{source}: tables.{name}"
        try:
            table = msgspec.convert({"title": name} | folded_keys(entry, where), StandingTable)
        except msgspec.ValidationError as error:
            raise BadInput(f"{where}: {error}.") from None
        tables[name] = msgspec.structs.replace(table, rules=table.rules.lower())
    return tables


def _from_environment(environ: Mapping[str, str]) -> dict[str, Any]:
    environ = {k: v for k, v in environ.items() if not _SERVICE_LINK.fullmatch(f"{k}={v}")}
    for variable in environ:
        name = variable.removeprefix("UPCARD_").lower()
        if variable.startswith("UPCARD_") and name not in _TYPES:
            for meant in get_close_matches(name, _TYPES, 1, cutoff=0.7):
                raise BadInput(f"{variable} is not a setting. Did you mean UPCARD_{meant.upper()}?")
    values = {}
    for name, kind in _TYPES.items():
        variable = f"UPCARD_{name.upper()}"
        text = environ.get(variable, "").strip()
        if text and name not in ("rules", "tables"):
            value = text.replace(",", " ").split() if get_origin(kind) is list else text
            values[name] = _convert(name, value, variable, from_text=True)
    return values


def _convert(name: str, value: object, where: str, from_text: bool = False) -> Any:
    if re.search("[\0\ud800-\udfff]", "".join(_texts(value))):
        raise BadInput(f"{where} has a NUL, or bytes that are not UTF-8.")
    try:
        converted = msgspec.convert(value, _TYPES[name], strict=not from_text)
    except msgspec.ValidationError as error:
        raise BadInput(f"{where}: {error}.") from None
    if name.endswith("host"):
        try:
            converted.encode("idna")
        except UnicodeError:
            raise BadInput(f"{where}: {converted!r} is not a host name or an address.") from None
    if name == "frame_ancestors":
        return [frame_ancestor(it, where) for it in converted]
    if name in _PATHS:
        try:
            return str(Path(converted).expanduser())
        except RuntimeError:
            raise BadInput(f"{where}: {converted!r} names no user's home folder.") from None
    return converted


def _check_page(settings: Settings) -> None:
    if not settings.title.strip():
        raise BadInput("`title` is blank.")
    if settings.invite_url:
        check_invite_url(settings.invite_url)
    colour_sheet(settings.accent_colour, settings.background_colour, settings.cloth_colour)
    if settings.logo:
        read_logo(settings.logo)
    if settings.stylesheet:
        read_stylesheet(settings.stylesheet)


def _texts(value: object) -> list[str]:
    return [it for it in (value if isinstance(value, list) else [value]) if isinstance(it, str)]


def _check_archive(url: str) -> None:
    """No message quotes it: in a URL that is spelled wrong, any part may be the password."""
    server = r"([\w.%-]*|\[[\da-fA-F:]+\])(:\d{1,5})?"
    if not re.fullmatch(
        rf"postgres(ql)?://([^/?#@\[\]\s]*@)?{server}(,{server})*([/?][^#@\s]*)?", url
    ):
        raise BadInput(
            "`archive`: write it like postgresql://USER:PASSWORD@HOST:5432/DATABASE, and "
            "percent-encode any of / ? # @ [ ] % in the password."
        )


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


def _check_admin(settings: Settings) -> None:
    if settings.admin_port and not re.fullmatch("[!-~][ -~]{30,}[!-~]", settings.admin_key or ""):
        raise BadInput(
            "`admin_port` needs an `admin_key` of 32 ASCII characters or more, with no space at "
            "either end: try `openssl rand -hex 32`."
        )


def _with_chosen_games(settings: Settings) -> Settings:
    """`rules` then holds what is offered, in the order of `games`."""
    for name in settings.games:
        if name.lower() not in settings.rules:
            raise BadInput(f"`games`: there is no {name!r}. There are {', '.join(settings.rules)}.")
    chosen = {name.lower(): settings.rules[name.lower()] for name in settings.games}
    return msgspec.structs.replace(settings, rules=chosen or settings.rules)


def _checked(settings: Settings) -> Settings:
    for name, table in settings.tables.items():
        if table.rules not in settings.rules:
            offered = ", ".join(settings.rules)
            raise BadInput(f"tables.{name}: `rules` must be one of the games offered: {offered}.")
        if (table.min_stake or settings.min_stake) > (table.max_stake or settings.max_stake):
            raise BadInput(f"tables.{name}: `min_stake` is above `max_stake`.")
    _check_sign_in(settings)
    _check_admin(settings)
    _check_page(settings)
    if settings.archive:
        _check_archive(settings.archive)
    if settings.min_stake > settings.max_stake:
        raise BadInput("`min_stake` is above `max_stake`.")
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
    return settings
