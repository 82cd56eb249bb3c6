"""Rule sets: reading and checking them."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from upcard.errors import BadInput
from upcard.files import folded_keys, read_toml
from upcard_protocol.model import BOXES, Rules

BLACKJACK_ODDS = {"3:2": (3, 2), "6:5": (6, 5), "1:1": (1, 1)}
DOUBLING_TOTALS = {"9-11": range(9, 12), "10-11": range(10, 12)}

_RANGES = {"decks": 8, "max_split_hands": 4, "boxes_per_player": BOXES}
_WORDS = {"blackjack_pays": tuple(BLACKJACK_ODDS), "double_on": ("any", *DOUBLING_TOTALS)}
_KEYS = tuple(key for key in Rules.__struct_fields__ if key != "name")


class RuleSet(Rules, frozen=True, array_like=True):
    """Rules as the server holds and stores them: a row, with no keys to repeat in every write."""

    def public(self) -> Rules:
        return Rules(*msgspec.structs.astuple(self))


def parse_rules(name: str, table: dict[str, Any], where: str) -> RuleSet:
    """A checked rule set from the keys of a TOML table. `where` leads each error message."""
    values = folded_keys(table, where)
    for key, value in values.items():
        if key not in _KEYS:
            raise BadInput(f"{where}: unknown key `{key}`. The keys are {', '.join(_KEYS)}.")
        if key in _WORDS:
            values[key] = value.strip().lower() if isinstance(value, str) else value
            if values[key] not in _WORDS[key]:
                allowed = ", ".join(f'"{word}"' for word in _WORDS[key])
                raise BadInput(f"{where}: `{key}` must be one of {allowed}, not {value!r}.")
    try:
        rules = msgspec.convert({**values, "name": name}, Rules)
    except msgspec.ValidationError as error:
        raise BadInput(f"{where}: {error}.") from None
    return checked_rules(rules, where)


def checked_rules(rules: Rules, where: str) -> RuleSet:
    for key, most in _RANGES.items():
        if not 1 <= getattr(rules, key) <= most:
            raise BadInput(f"{where}: `{key}` must be 1 to {most}, not {getattr(rules, key)}.")
    if rules.even_money and rules.blackjack_pays != "3:2":
        raise BadInput(f'{where}: `even_money` needs `blackjack_pays` "3:2". Set it to false.')
    if rules.decks == 1 and rules.max_split_hands > 2:
        raise BadInput(f"{where}: one deck allows `max_split_hands` of 2 at most.")
    return RuleSet(*msgspec.structs.astuple(rules))


def is_rules_name(name: str) -> bool:
    """Whether a server can offer a rule set by this name, which goes into URLs and store keys."""
    return re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name) is not None


def read_rules(path: Path) -> RuleSet:
    return parse_rules(path.stem, read_toml(path), str(path))


@cache
def built_in_rules() -> dict[str, RuleSet]:
    folder = Path(__file__).parent / "rule_sets"
    return {path.stem: read_rules(path) for path in sorted(folder.glob("*.toml"))}


def find_rules(name_or_path: str) -> RuleSet:
    """A built-in rule set by its name, or one from a TOML file."""
    if rules := built_in_rules().get(name_or_path.lower()):
        return rules
    path = Path(name_or_path)
    if not path.suffix and len(path.parts) <= 1:
        names = ", ".join(built_in_rules())
        raise BadInput(f"No rule set is named {name_or_path!r}. Give {names} or a TOML file.")
    return read_rules(path)
