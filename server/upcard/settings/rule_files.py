"""Reading rule sets from TOML. The built-in ones are the files in `rule_sets/`."""

import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from upcard.errors import BadInput
from upcard.files import folded_keys, read_toml
from upcard.game.rules import BLACKJACK_ODDS, DOUBLING_TOTALS, RuleSet, checked_rules
from upcard_protocol.model import PairsPays, Rules, ThreeCardPays

MOST_EXTENDED = 20

_KEYS = (*(key for key in Rules.__struct_fields__ if key != "name"), "extends")
_WORDS = {"blackjack_pays": tuple(BLACKJACK_ODDS), "double_on": ("any", *DOUBLING_TOTALS)}
_RESULTS = {"pairs": PairsPays.__struct_fields__, "three_card": ThreeCardPays.__struct_fields__}


class _RuleText(NamedTuple):
    table: dict[str, Any]
    where: str
    file_name: str = ""


def parse_rules(name: str, table: dict[str, Any], where: str, base: Rules = Rules()) -> RuleSet:  # noqa: B008
    """A checked rule set: `base`, changed by the keys of a TOML table. `where` leads each error."""
    inherited = msgspec.to_builtins(base)
    values = _known_keys(table, _KEYS, where)
    if "extends" in values:
        raise BadInput(f"{where}: `extends` is for a file of rules. Here, name that rule set.")
    for key in _WORDS.keys() & values.keys():
        value = values[key]
        values[key] = value.strip().lower() if isinstance(value, str) else value
        if values[key] not in _WORDS[key]:
            allowed = ", ".join(f'"{word}"' for word in _WORDS[key])
            raise BadInput(f"{where}: `{key}` must be one of {allowed}, not {value!r}.")
    if "side_bets" in values:
        values["side_bets"] = _side_bets(values["side_bets"], inherited["side_bets"], where)
    try:
        rules = msgspec.convert({**inherited, **values, "name": name}, Rules)
    except msgspec.ValidationError as error:
        raise BadInput(f"{where}: {error}.") from None
    return checked_rules(rules, where)


def is_rules_name(name: str) -> bool:
    """Whether a server can offer a rule set by this name, which goes into URLs and store keys."""
    return re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name) is not None


def read_rules(path: Path) -> RuleSet:
    return _resolved({path.stem: _RuleText(read_toml(path), str(path), path.stem)})[path.stem]


@cache
def built_in_rules() -> dict[str, RuleSet]:
    folder = Path(__file__).parent / "rule_sets"
    paths = sorted(folder.glob("*.toml"))
    return {path.stem: parse_rules(path.stem, read_toml(path), str(path)) for path in paths}


def own_rules(entries: object, source: str, folder: Path) -> dict[str, RuleSet]:
    """The rule sets under `rules` in a server's settings. Paths are relative to `folder`."""
    if not isinstance(entries, dict):
        raise BadInput(f'{source}: add a rule set as [rules.NAME], or NAME = "FILE" under [rules].')
    sources = {}
    for name, entry in entries.items():
        where = f"{source}: rules.{name}"
        if not is_rules_name(name.lower()):
            raise BadInput(f"{where}: a name is up to 40 letters, digits, - and _.")
        if name.lower() in sources:
            raise BadInput(f"{where} is given twice.")
        if isinstance(entry, str):
            path = folder / entry
            sources[name.lower()] = _RuleText(read_toml(path), str(path), path.stem)
        elif isinstance(entry, dict):
            sources[name.lower()] = _RuleText(entry, where)
        else:
            raise BadInput(f"{where} must be a table of rules, or the path of a file.")
    return _resolved(sources)


def find_rules(name_or_path: str, config: Path | None = None) -> RuleSet:
    """A rule set by its name, built in or in the settings at `config`; or one from a TOML file."""
    named = built_in_rules() | (_own_rules_in(config) if config else {})
    if rules := named.get(name_or_path.lower()):
        return rules
    path = Path(name_or_path)
    if not path.suffix and len(path.parts) <= 1:
        names = ", ".join(named)
        raise BadInput(f"No rule set is named {name_or_path!r}. Give {names} or a TOML file.")
    is_config = "rules" in folded_keys(read_toml(path), str(path))
    return only_rules_in(path) if is_config else read_rules(path)


def only_rules_in(config: Path) -> RuleSet:
    own = _own_rules_in(config)
    if len(own) != 1:
        has = ", ".join(own) or "no rule set of its own"
        raise BadInput(f"{config} has {has}. Name one, as in `NAME --config {config}`.")
    return own.popitem()[1]


def _own_rules_in(config: Path) -> dict[str, RuleSet]:
    entries = folded_keys(read_toml(config), str(config)).get("rules", {})
    return own_rules(entries, str(config), config.parent)


def _resolved(sources: dict[str, _RuleText]) -> dict[str, RuleSet]:
    """Parse rule sets.

    Each starts from the one that it `extends`, its built-in namesake or American.
    """
    built_in = built_in_rules()

    def resolve(name: str, waiting: tuple[str, ...] = ()) -> RuleSet:
        table, where, file_name = sources[name]
        keys = folded_keys(table, where)
        if len(waiting) > MOST_EXTENDED:
            raise BadInput(f"{where}: `extends` goes through more than {MOST_EXTENDED} rule sets.")
        namesakes = (it for it in (name.lower(), file_name.lower()) if it in built_in)
        if "extends" not in keys:
            return parse_rules(name, keys, where, built_in[next(namesakes, "american")].public())
        extends = str(keys.pop("extends")).strip().lower()
        if extends in waiting:
            raise BadInput(f"{where}: `extends` goes in a circle, through {', '.join(waiting)}.")
        if extends in sources and extends != name:
            return parse_rules(name, keys, where, resolve(extends, (*waiting, name)).public())
        if extends not in built_in:
            names = ", ".join(it for it in built_in | sources if it != name or it in built_in)
            raise BadInput(f"{where}: `extends` must be one of {names}, not {extends[:40]!r}.")
        return parse_rules(name, keys, where, built_in[extends].public())

    return {name: resolve(name) for name in sources}


def _side_bets(table: object, inherited: dict[str, Any], where: str) -> dict[str, Any]:
    """A bet that is named changes its pays, or is taken away by `false`. An empty table is none."""
    bets = _known_keys(table, tuple(_RESULTS), f"{where}: side_bets")
    offered = dict(inherited) if bets else {}
    for bet, pays in bets.items():
        if pays is False:
            offered.pop(bet, None)
        else:
            given = _known_keys(pays, _RESULTS[bet], f"{where}: side_bets.{bet}")
            offered[bet] = offered.get(bet, {}) | given
    return offered


def _known_keys(table: object, keys: tuple[str, ...], where: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise BadInput(f"{where} must be a table. Its keys are {', '.join(keys)}.")
    values = folded_keys(table, where)
    for key in values:
        if key not in keys:
            raise BadInput(f"{where}: unknown key `{key}`. The keys are {', '.join(keys)}.")
    return values
