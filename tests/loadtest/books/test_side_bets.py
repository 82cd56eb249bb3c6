from collections import Counter
from itertools import combinations_with_replacement
from math import comb, prod

import pytest

from upcard_loadtest.books.side_bets import side_bet
from upcard_protocol.model import PairsPays, Rules, SideBets, ThreeCardPays
from upcard_protocol.shuffle import DECK

RULES = Rules(side_bets=SideBets(PairsPays(), ThreeCardPays()))


@pytest.mark.parametrize(("name", "size", "edge"), [("pairs", 2, 6.109), ("three_card", 3, 4.621)])
def test_every_deal_of_six_decks_adds_up_to_the_published_edge(name, size, edge):
    returned = sum(
        prod(comb(6, count) for count in Counter(cards).values())
        * side_bet(name, 1, cards[:2], cards[-1], RULES).returned
        for cards in combinations_with_replacement(DECK, size)
    )
    assert round(100 - 100 * returned / comb(312, size), 3) == edge
