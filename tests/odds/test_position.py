import pytest

from upcard.errors import BadInput
from upcard.game.rules import RuleSet
from upcard.odds.position import check_position
from upcard_protocol.requests import Position
from upcard_protocol.shuffle import DECK

ALL_BUT_TENS = [card for card in DECK if card[0] not in "TJQK" and card not in ("8S", "8H", "AD")]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"others": ["8C", "8D", "8D"]}, "more cards of one value"),
        ({"others": ALL_BUT_TENS}, "no card for the dealer"),
        ({"cards": ["8S", "8H", "5D"]}, "A hand of 21"),
        ({"cards": ["8S", "8H", "2D"]}, "can only hit or stand"),
        ({"cards": ["8S", "7H"]}, "Only a pair"),
        ({"hands_in_box": 2}, "2 hands can't split"),
        ({"options": ("hit",)}, "always include stand"),
        ({"options": ("stand", "yes")}, "are some of hit, stand"),
        ({"kind": "insurance", "options": ("yes",)}, "always include no"),
        ({"kind": "insurance", "options": ("yes", "no"), "upcard": "TS"}, "only under an ace"),
    ],
)
def test_position_that_could_not_come_up_is_refused(changes, message):
    fields = {"rules": "", "cards": ["8S", "8H"], "upcard": "AD", "options": ("stand", "split")}
    check_position(RuleSet(decks=1), Position(**fields))
    with pytest.raises(BadInput, match=message):
        check_position(RuleSet(decks=1), Position(**fields | changes))
