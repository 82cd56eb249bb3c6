"""Logged rounds as the text of a file: JSON Lines, or CSV with a row for each round.

A spreadsheet silently rewrites whatever looks like a number, a date or a truth value, so no text
cell may. Seeds start with `0x`, amounts are whole hundredths, and `3:2` never stands alone.
"""

import csv
import io
import re
from collections.abc import Iterable
from typing import Literal

import msgspec

from upcard_protocol.history import Decision, LoggedRound

Format = Literal["csv", "jsonl"]

FACE_DOWN = "??"
BY_SERVER = "server"
AMOUNTS = (
    *("carried", "bought_in_before", "balance_before"),
    *("bought_in", "staked", "returned", "balance_after"),
)
COLUMNS = (
    *("time", "table", "round", "player", "void"),
    *AMOUNTS,
    *("dealer", "hands", "decisions", "cards", "rules"),
    *("decks", "commitment", "server_seed", "client_seeds"),
)


def header(format: Format) -> str:
    return _csv_row(COLUMNS) if format == "csv" else ""


def line(format: Format, round: LoggedRound) -> str:
    if format == "jsonl":
        return msgspec.json.encode(round).decode() + "\n"
    cells = msgspec.structs.asdict(round) | {
        "table": _id(round.table),
        "player": _id(round.player),
        "void": _word(round.void),
        "dealer": _cards(round.dealer),
        "hands": " | ".join(map(_fields, round.hands)),
        "decisions": " ".join(map(_decision, round.decisions)),
        "cards": _cards(round.cards),
        "rules": _fields(round.rules),
        "commitment": f"0x{round.commitment}",
        "server_seed": f"0x{round.server_seed}",
        "client_seeds": " ".join(f"0x{seed}" for seed in round.client_seeds),
    }
    return _csv_row(cells[column] for column in COLUMNS)


def _csv_row(cells: Iterable[object]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue()


def _id(text: str) -> str:
    """Once in a long while, a random id spells a number."""
    return f"'{text}" if re.fullmatch(r"\d+(e\d+)?", text) else text


def _cards(cards: list[str | None]) -> str:
    return " ".join(card or FACE_DOWN for card in cards)


def _decision(decision: Decision) -> str:
    return f"{decision.box}:{decision.move}" + (f":{BY_SERVER}" if decision.by_server else "")


def _fields(struct: msgspec.Struct) -> str:
    fields = msgspec.structs.asdict(struct)
    return " ".join(f"{name}={_word(value)}" for name, value in fields.items())


def _word(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return "/".join(value)
    return "" if value is None else str(value)
