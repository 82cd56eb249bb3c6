"""Reading the settings. Options win over `UPCARD_*` variables, and those over the file."""

import os
import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_origin

import msgspec

from upcard.errors import BadInput
from upcard.files import folded_keys, read_toml
from upcard.settings.checks import check_serving, check_store_and_tables
from upcard.settings.framing import frame_ancestor
from upcard.settings.model import Settings, StandingTable
from upcard.settings.rule_files import built_in_rules, own_rules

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
    """The settings for a server. An option that is None was not given."""
    settings = command_settings(config, options, environ)
    check_serving(settings)
    return settings


def command_settings(
    config: Path | None, options: Mapping[str, object], environ: Mapping[str, str] = os.environ
) -> Settings:
    """The settings for an operator's command, which skips the checks that only a server needs."""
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
    settings = _layered(config, os.environ, _from_table(table, "create_app", Path()))
    check_serving(settings)
    return settings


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
    settings = _with_chosen_games(Settings(**values))
    check_store_and_tables(settings)
    return settings


def _from_file(path: Path) -> dict[str, Any]:
    return _from_table(folded_keys(read_toml(path), str(path)), str(path), path.parent)


def _from_table(table: dict[str, Any], source: str, folder: Path) -> dict[str, Any]:
    """The settings in a TOML table. Paths in it are relative to `folder`."""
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
    if "translations" in values:
        values["translations"] = [str(folder / it) for it in values["translations"]]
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


def _texts(value: object) -> list[str]:
    return [it for it in (value if isinstance(value, list) else [value]) if isinstance(it, str)]


def _with_chosen_games(settings: Settings) -> Settings:
    """The settings, with `rules` narrowed to what is offered, in the order of `games`."""
    for name in settings.games:
        if name.lower() not in settings.rules:
            raise BadInput(f"`games`: there is no {name!r}. There are {', '.join(settings.rules)}.")
    chosen = {name.lower(): settings.rules[name.lower()] for name in settings.games}
    offered = chosen or dict(settings.rules)
    if not (chosen or settings.refill_credits):  # A counter can beat a lasting shoe.
        for name, rules in built_in_rules().items():
            if rules.penetration and offered[name] is rules:
                del offered[name]
    return msgspec.structs.replace(settings, rules=offered)
