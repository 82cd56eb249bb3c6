"""`upcard serve` with a shoe that tests can stack. The product itself has no such option."""

import os
from itertools import chain
from pathlib import Path

from upcard.cli import main
from upcard.table import deal
from upcard_protocol.shuffle import shuffled

FOLDER = Path(os.environ["STACKED_SHOES"])


def stacked(decks, server_seed, table, round, client_seeds):
    """The next waiting stack, then the real shuffle. A round keeps its stack across restarts."""
    claimed = FOLDER / f"{table}-{round}"
    if not claimed.exists() and (waiting := sorted(FOLDER.glob("waiting.*"))):
        waiting[0].rename(claimed)
    cards = claimed.read_text().split() if claimed.exists() else []
    if "END" in cards:
        return iter(cards[: cards.index("END")])
    return chain(cards, shuffled(decks, server_seed, table, round, client_seeds))


deal.shuffled = stacked

if __name__ == "__main__":
    main()
