"""Logged rounds as the text of a file: JSON Lines, or CSV with a row for each round.

A spreadsheet silently rewrites whatever looks like a number, a date or a truth value, so no text
cell may. Seeds and `remaining` start with `0x`, amounts are whole hundredths, and `3:2` never
stands alone. Two more columns are for people: `summary` tells the round as the table showed it,
and `units` explains the rest.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import Literal

import msgspec

from upcard.game.stakes import credits
from upcard_protocol.history import Decision, LoggedRound
from upcard_protocol.model import Hand

Format = Literal["csv", "jsonl"]

FACE_DOWN = "??"
BY_SERVER = "server"
AMOUNTS = (
    *("carried", "bought_in_before", "balance_before"),
    *("bought_in", "staked", "returned", "balance_after"),
)
COLUMNS = (
    *("time", "table", "round", "player", "void", "tournament", "summary", "units"),
    *AMOUNTS,
    *("dealer", "hands", "decisions", "cards", "rules"),
    *("decks", "commitment", "server_seed", "client_seeds", "remaining"),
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
        "tournament": _word(round.tournament),
        "summary": summary(round),
        "units": f"From here on 2500 is 25 {_unit(round)} and box=0 is Box 1",
        "dealer": _cards(round.dealer),
        "hands": " | ".join(map(_fields, round.hands)),
        "decisions": " ".join(map(_decision, round.decisions)),
        "cards": _cards(round.cards),
        "rules": _fields(round.rules),
        "commitment": f"0x{round.commitment}",
        "server_seed": round.server_seed and f"0x{round.server_seed}",
        "client_seeds": " ".join(f"0x{seed}" for seed in round.client_seeds),
        "remaining": f"0x{round.remaining}" if round.remaining else "",
    }
    return _csv_row(cells[column] for column in COLUMNS)


def summary(round: LoggedRound) -> str:
    """The player's own hands, in whole credits and with boxes from 1. `verify` checks it too."""
    parts = ["Void: nothing was won or lost"] if round.void else []
    parts += [_told(hand) for hand in round.hands if hand.player == round.player]
    if round.dealer:
        parts.append(f"Dealer: {_cards(round.dealer)}")
    net = round.returned - round.staked
    parts.append(f"Net {'+' if net > 0 else ''}{credits(net)} {_unit(round)}")
    return ". ".join([*parts, f"Balance {credits(round.balance_after)}"])


def _told(hand: Hand) -> str:
    wagers = {"stake": (hand.stake, hand.returned)}
    if hand.insurance:
        wagers["insurance"] = (hand.insurance, hand.insurance_returned)
    wagers |= {name: (bet.amount, bet.returned) for name, bet in sorted((hand.side or {}).items())}
    paid = (f"{name} {credits(bet)} paid {credits(back)}" for name, (bet, back) in wagers.items())
    result = f"{' '.join(hand.cards)} ({hand.total}) {hand.outcome or 'unfinished'}"
    return f"Box {hand.box + 1}: {result} - {' - '.join(paid)}".replace("_", " ")


def _unit(round: LoggedRound) -> str:
    return "chips" if round.tournament else "credits"


def _csv_row(cells: Iterable[object]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue()


def _id(text: str) -> str:
    """An id as a cell. A random one can spell a number, and then an apostrophe keeps it text."""
    return f"'{text}" if re.fullmatch(r"\d+(e\d+)?", text) else text


def _cards(cards: list[str | None]) -> str:
    return " ".join(card or FACE_DOWN for card in cards)


def _decision(decision: Decision) -> str:
    return f"{decision.box}:{decision.move}" + (f":{BY_SERVER}" if decision.by_server else "")


def _fields(struct: msgspec.Struct) -> str:
    return " ".join(_pairs(msgspec.to_builtins(struct), ""))


def _pairs(fields: dict[str, object], prefix: str) -> Iterator[str]:
    """A field within another is named with a dot, as in `side.pairs.amount=100`."""
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _pairs(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}={_word(value)}"


def _word(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return "/".join(value)
    return "" if value is None else str(value)
