from itertools import chain, repeat

import pytest

from upcard.table import rounds


@pytest.fixture(autouse=True)
def shoes(monkeypatch):
    """The cards on top of each round's shoe, by its number. All other cards are tens."""
    stacks = {}

    def shoe(decks, server_seed, table, round, client_seeds):
        return chain(stacks.get(round, "").split(), repeat("TS"))

    monkeypatch.setattr(rounds, "shuffled", shoe)
    return stacks
