"""The process that runs `odds.advice` for a server: a line of JSON in, a line of JSON out."""

import os
import sys
from queue import SimpleQueue
from threading import Thread

import msgspec
from msgspec import Struct

from upcard.game.rules import RuleSet
from upcard.odds import advice
from upcard_protocol.model import PromptKind

NICENESS = 5  # Tables come first.


class BasicStrategy(Struct, frozen=True, tag=True):
    rules: RuleSet


class OptionValues(Struct, frozen=True, tag=True):
    rules: RuleSet
    kind: PromptKind
    cards: list[str]
    upcard: str
    others: list[str]
    options: tuple[str, ...]
    hands_in_box: int


def main() -> None:
    os.nice(NICENESS)
    lines: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(lines,), daemon=True).start()
    decode = msgspec.json.Decoder(BasicStrategy | OptionValues).decode
    while True:
        job = decode(lines.get())
        work = advice.basic_strategy if isinstance(job, BasicStrategy) else advice.option_values
        sys.stdout.buffer.write(msgspec.json.encode(work(*msgspec.structs.astuple(job))) + b"\n")
        sys.stdout.buffer.flush()


def _listen(lines: SimpleQueue[bytes]) -> None:
    """However the server ends, the socket closes, and this process goes too, even in mid-job."""
    try:
        with open(sys.stdin.fileno(), "rb", closefd=False) as server:
            for line in server:
                lines.put(line)
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
