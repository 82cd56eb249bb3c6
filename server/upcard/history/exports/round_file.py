"""Reading a file of rounds a line at a time: JSON Lines, or an export in CSV."""

import io
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from upcard.errors import BadInput
from upcard.history.exports.round_csv import csv_rounds
from upcard_protocol.codec import UNREADABLE
from upcard_protocol.history import LoggedRound

MAX_LINE = 100_000  # In characters. The longest round takes under a fifth of this.

T = TypeVar("T")


def read_rounds(path: Path) -> Iterator[tuple[str, dict[str, Any] | LoggedRound]]:
    """Each round, after its file and line for messages. The path `-` is standard input."""
    name = "standard input" if str(path) == "-" else str(path)
    lines = _lines(path, name)
    for blank_lines, first in enumerate(lines):
        if first.strip():
            whole = chain(["\n"] * blank_lines, [first], lines)
            read = _json_rounds if first.lstrip().startswith(("{", "[")) else csv_rounds
            rounds = read(whole, name)
            if (found := next(rounds, None)) is not None:
                yield found
                yield from rounds
                return
    raise BadInput(f"{name} holds no rounds.")


def convert(fields: object, kind: type[T], where: str) -> T:
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise BadInput(f"{where}: {error}.") from None


def _lines(path: Path, name: str) -> Iterator[str]:
    try:
        source = sys.stdin.buffer if str(path) == "-" else path.open("rb")
        with io.TextIOWrapper(source, encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
                if len(line) > MAX_LINE:
                    raise BadInput(f"{name}, line {number} is over {MAX_LINE:,} characters long.")
                yield line.lstrip("\ufeff")  # Files that were joined have a mark in the middle.
    except OSError as error:
        raise BadInput(f"Can't read {name}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{name} is not UTF-8 text. Save it as UTF-8.") from None


def _json_rounds(
    lines: Iterator[str], name: str
) -> Iterator[tuple[str, dict[str, Any] | LoggedRound]]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        where = f"{name}, line {number}"
        try:
            fields = msgspec.json.decode(line, type=dict[str, Any])
        except UNREADABLE as error:
            raise BadInput(f"{where} is not one whole round in JSON: {error}.") from None
        is_logged = "server_seed" in fields or "decisions" in fields
        yield where, convert(fields, LoggedRound, where) if is_logged else fields
