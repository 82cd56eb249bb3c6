"""`upcard serve` with a shoe that tests can stack. The product itself has no such option.

On SIGUSR1 it prints how many tasks, blocks of memory and old objects in dead cycles it has.
"""

import asyncio
import gc
import os
import signal
import sys
from functools import partial
from itertools import chain
from pathlib import Path

from tests.support import QUICK_HASHER
from upcard.api.session import PlayerSession
from upcard.cli import main
from upcard.identity import passwords
from upcard.process import application
from upcard_protocol.shuffle import shuffled

FOLDER = Path(os.environ["STACKED_SHOES"])


def stacked(decks, server_seed, table, round, client_seeds, remaining):
    """The next waiting stack, then the real shuffle. A round keeps its stack across restarts."""
    claimed = FOLDER / f"{table}-{round}"
    waiting = sorted(FOLDER.glob(f"waiting.{table}.*")) or sorted(FOLDER.glob("waiting.any.*"))
    if waiting and not claimed.exists() and not (FOLDER / f"abandoned.{table}").exists():
        waiting[0].rename(claimed)
    cards = claimed.read_text().split() if claimed.exists() else []
    if "END" in cards:
        return iter(cards[: cards.index("END")])
    return chain(cards, shuffled(decks, server_seed, table, round, client_seeds, remaining))


def entered(session, table, name, enter=PlayerSession.entered):
    """Note each table that is in use, for `Casino.abandon_tables`."""
    (FOLDER / f"entered.{table}").touch()
    (FOLDER / f"abandoned.{table}").unlink(missing_ok=True)
    enter(session, table, name)


def take_census(*_):
    gc.collect(1)
    old_cycles = gc.collect()
    print("census", len(asyncio.all_tasks()), sys.getallocatedblocks(), old_cycles, flush=True)


application.Context = partial(application.Context, shuffle=stacked)
PlayerSession.entered = entered
passwords._hasher = QUICK_HASHER
signal.signal(signal.SIGUSR1, take_census)

if __name__ == "__main__":
    main()
