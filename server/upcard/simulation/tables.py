"""A game as tables, for the kernel. No rule is written here: each entry is asked of `game/`.

A card is its place in `DECK`. A *state* is a number for all the hands that play alike from there
on, and is found by dealing every card to one example of each.
"""

from collections.abc import Callable, Hashable
from itertools import product
from typing import NamedTuple

import numpy as np

from upcard.game.dealer import Dealer
from upcard.game.options import play_options
from upcard.game.reenact import Funds
from upcard.game.round import Round
from upcard.game.rules import RuleSet
from upcard.game.shoe import Shoe
from upcard.game.side_bets import best_result, pay_tables
from upcard.game.wagers import Hand, Wager
from upcard.odds.counting import HI_LO, MOST_COUNT, TRUE_COUNTS
from upcard.odds.play import MOVES
from upcard.simulation.plan import Simulation
from upcard_protocol.cards import POINTS, score
from upcard_protocol.chart import chart_move
from upcard_protocol.model import BOXES, CREDIT, Choice, Prompt, Stake
from upcard_protocol.shuffle import DECK, cards_before_cut

TENTH = CREDIT // 10  # Gains are in tenths of a stake, which 3:2, 6:5 and a surrender all make.
STATES, DEALER_STATES, CARDS = 192, 64, 64  # These sizes have room to spare.
MOST_IN_A_BOX = 4
MOST_HANDS = BOXES * MOST_IN_A_BOX
NO_CARDS = 0  # The first state, of a player and of the dealer.
EVEN_MONEY = len(MOVES)  # One more way for a hand to end.
WAYS_TO_END = len(MOVES) + 1

# Flags are bytes, since numba takes no array of booleans inside a record.
TABLES = np.dtype(
    [
        ("boxes", "u8"),
        ("cut", "u8"),  # The cards after which the shoe is made whole.
        ("has_hole_card", "u1"),
        ("has_indices", "u1"),
        ("insures_from", "i8"),  # A true count, from 0 for the lowest.
        ("tag", "i1", CARDS),
        ("rank", "u1", CARDS),
        ("after", "u1", (STATES, CARDS)),
        ("after_split", "u1", STATES),  # Each hand's state, before its second card.
        (
            "may_split",
            "u1",
            (MOST_IN_A_BOX + 1, MOST_HANDS + 1),
        ),  # By hands in its box, and all.
        ("move", "u1", (len(TRUE_COUNTS), 10, 2, STATES)),  # By count, upcard and `may_split`.
        ("dealer_after", "u1", (DEALER_STATES, CARDS)),
        ("dealer_draws", "u1", DEALER_STATES),  # While there is a hand to beat.
        ("ends_at_peek", "u1", DEALER_STATES),
        ("is_to_beat", "u1", (WAYS_TO_END, STATES)),  # By how a hand ended, and in which state.
        ("gain", "i1", (WAYS_TO_END, STATES, DEALER_STATES)),
        ("is_offered", "u1", CARDS),  # Insurance, by upcard.
        ("even_money", "u1", STATES),
        ("insurable", "u1", STATES),
        ("insurance_gain", "i1", DEALER_STATES),
        ("side_bets", "u8"),
        ("side_return", "u2", (2, len(DECK), len(DECK), len(DECK))),  # In stakes, by the 3 cards.
    ],
    align=True,
)

_RANKS = sorted({POINTS[card]: card for card in DECK}.values(), key=POINTS.__getitem__)
_RANK_OF = [POINTS[card] - 1 for card in DECK]
_LAST_MOVES: tuple[Choice, ...] = ("stand", "double", "surrender")
_PLAYER, _PLENTY = "player", 100 * CREDIT
_ACE, _TWO, _NINE, _TEN = (_RANKS[points - 1] for points in (1, 2, 9, 10))


class _Example(NamedTuple):
    cards: tuple[str, ...] = ()
    was_split: bool = False

    def hand(self, box: int = 0) -> Hand:
        total, soft = score(self.cards)
        hand = Hand(_PLAYER, box, "split" if self.was_split else "main", CREDIT)
        hand.cards, hand.total, hand.soft = [*self.cards], total, soft
        return hand


class _States:
    """Examples are numbered as they are found. Those with the same key share a number."""

    def __init__(self, key: Callable[[_Example], Hashable]) -> None:
        self.examples: list[_Example] = []
        self._key = key
        self._numbers: dict[Hashable, int] = {}
        self.number(_Example())

    def number(self, example: _Example) -> int:
        number = self._numbers.setdefault(self._key(example), len(self.examples))
        if number == len(self.examples):
            self.examples.append(example)
        return number

    def after_each_card(self, example: _Example) -> list[int]:
        after = [self.number(example._replace(cards=(*example.cards, it))) for it in _RANKS]
        return [after[rank] for rank in _RANK_OF]


def tables_of(simulation: Simulation) -> np.void:
    rules, indices = simulation.rules, simulation.indices
    tables: np.void = np.zeros(1, TABLES)[0]
    tables["boxes"], tables["has_hole_card"] = simulation.boxes, rules.hole_card
    tables["cut"] = cards_before_cut(rules.decks, rules.penetration)
    tables["has_indices"] = bool(indices and indices.plays)
    insured = [it for it in TRUE_COUNTS if indices and indices.insures(it)]
    tables["insures_from"] = MOST_COUNT + min(insured, default=MOST_COUNT + 1)
    tables["tag"][: len(DECK)] = [HI_LO[card] if indices else 0 for card in DECK]
    tables["rank"][: len(DECK)] = _RANK_OF
    hands, dealers = _fill_hands(tables, simulation), _fill_dealer(tables, rules)
    _fill_endings(tables, rules, hands, dealers)
    _fill_offers(tables, rules, hands, dealers)
    _fill_side_bets(tables, rules)
    return tables


def _fill_hands(tables: np.void, simulation: Simulation) -> list[_Example]:
    rules = simulation.rules

    def options(example: _Example, in_box: int = 1, in_all: int = 1) -> tuple[Choice, ...]:
        hand = example.hand()
        hands = [hand] * in_box + [example.hand(box=1)] * (in_all - in_box)
        return play_options(rules, hand, hands, _PLENTY) if hand.total < 21 else ()

    def key(example: _Example) -> Hashable:
        hand = example.hand()
        if len(hand.cards) < 2:
            return example
        return min(hand.total, 22), hand.soft, hand.is_blackjack(), options(example)

    states = _States(key)
    charts = simulation.charts.values() if tables["has_indices"] else [simulation.chart]
    for state, example in enumerate(states.examples):
        if score(example.cards)[0] <= 21:
            tables["after"][state, : len(DECK)] = states.after_each_card(example)
        offered = options(example) if len(example.cards) > 1 else ()
        if "split" in offered:
            tables["after_split"][state] = states.number(_Example(example.cards[:1], True))
        for may_split in (0, 1) if offered else ():
            its = offered if may_split else options(example, MOST_IN_A_BOX, MOST_IN_A_BOX)
            moves = [[chart_move(it, example.cards, up, its) for up in _RANKS] for it in charts]
            tables["move"][:, :, may_split, state] = [[*map(MOVES.index, it)] for it in moves]
    for in_box, in_all in product(range(1, MOST_IN_A_BOX + 1), range(1, MOST_HANDS + 1)):
        offered = options(_Example((_NINE, _NINE)), in_box, in_all)
        tables["may_split"][in_box, in_all] = "split" in offered
    return states.examples


def _fill_dealer(tables: np.void, rules: RuleSet) -> dict[int, tuple[str, ...]]:
    """Gives the cards of each state in which a round can end."""

    def key(example: _Example) -> Hashable:
        hand = example.hand()
        return min(hand.total, 22), hand.soft, hand.is_blackjack(), min(len(hand.cards), 2)

    states, endings = _States(key), {}
    for state, example in enumerate(states.examples):
        cards = example.cards
        if len(cards) > 1:
            endings[state] = cards
            finished = _finished(rules, _Example((_TEN, _NINE)), "stand", cards)
            tables["dealer_draws"][state] = len(finished.dealer) > len(cards)
        if len(cards) == 2:
            round = _dealt(rules, (_TEN, _NINE), cards).round
            tables["ends_at_peek"][state] = round.phase == "settled"
        if len(cards) < 2 or tables["dealer_draws"][state]:
            tables["dealer_after"][state, : len(DECK)] = states.after_each_card(example)
    return endings


def _fill_endings(
    tables: np.void, rules: RuleSet, hands: list[_Example], dealers: dict[int, tuple[str, ...]]
) -> None:
    asked: dict[Hashable, tuple[bool, list[int]]] = {}
    for (state, example), move in product(enumerate(hands), _LAST_MOVES):
        hand = example.hand()
        if len(hand.cards) < (3 if move == "double" else 2):
            continue
        key = move, min(hand.total, 22), hand.is_blackjack()
        if key not in asked:
            is_to_beat = len(_finished(rules, example, move, (_TEN, _TWO)).dealer) > 2
            rounds = (_finished(rules, example, move, cards) for cards in dealers.values())
            asked[key] = is_to_beat, [_gain(round.hands[0]) for round in rounds]
        ending = MOVES.index(move), state
        tables["is_to_beat"][ending], tables["gain"][ending][[*dealers]] = asked[key]


def _fill_offers(
    tables: np.void, rules: RuleSet, hands: list[_Example], dealers: dict[int, tuple[str, ...]]
) -> None:
    for card, upcard in enumerate(DECK):
        prompts = _deal(rules, (_TEN, _NINE), (upcard, _NINE)).round.prompts
        tables["is_offered"][card] = prompts[_PLAYER].kind == "insurance"
    for state, example in enumerate(hands):
        if len(example.cards) == 2 and not example.was_split:
            round = _dealt(rules, example.cards, (_ACE, _NINE), "yes").round
            tables["insurable"][state] = bool(round.side_wagers)
            if round.hands[0].outcome == "even_money":
                tables["even_money"][state] = True
                tables["gain"][EVEN_MONEY, state] = _gain(round.hands[0])
    for state, cards in dealers.items():
        round = _finished(rules, _Example((_TEN, _NINE)), "stand", cards, insured=True)
        tables["insurance_gain"][state] = _gain(round.side_wagers[0])


def _fill_side_bets(tables: np.void, rules: RuleSet) -> None:
    tables["side_bets"] = len(pay_tables(rules))
    for returns, (name, pays) in zip(
        tables["side_return"], pay_tables(rules).items(), strict=False
    ):
        results = (best_result(name, cards, up) for *cards, up in product(DECK, repeat=3))
        returns.flat = [pays[result] + 1 if result else 0 for result in results]


def _deal(rules: RuleSet, cards: tuple[str, ...], dealer: tuple[str, ...]) -> Dealer:
    shoe = Shoe([cards[0], dealer[0], cards[1], dealer[1], *[_TEN] * 3])
    dealing = Dealer(rules, Round(), shoe, {_PLAYER: Funds(_PLENTY)}, [])
    dealing.deal([(_PLAYER, Stake(0, CREDIT))])
    return dealing


def _dealt(
    rules: RuleSet, cards: tuple[str, ...], dealer: tuple[str, ...], answer: Choice = "no"
) -> Dealer:
    """A round, once any offer has had this answer."""
    dealing = _deal(rules, cards, dealer)
    if dealing.round.phase == "offers":
        dealing.answer(_PLAYER, answer)
    return dealing


def _finished(
    rules: RuleSet, example: _Example, move: Choice, dealer: tuple[str, ...], insured: bool = False
) -> Round:
    """The round in which a move ends a hand with these cards, and the dealer is dealt those."""
    if move == "stand" and score(example.cards)[0] > 21:
        move = "hit"
    held = len(example.cards) - (move in ("hit", "double"))
    hand = example._replace(cards=example.cards[:held]).hand()
    round = Round(phase="playing", hands=[hand], dealer=[dealer[0]])
    round.prompts[_PLAYER] = Prompt(1, "play", (0,), (move,))
    round.side_wagers += [Wager(_PLAYER, 0, "insurance", CREDIT // 2)] * insured
    shoe = Shoe([*example.cards[held:], *dealer[1:], *[_TEN] * 2])
    Dealer(rules, round, shoe, {_PLAYER: Funds(_PLENTY)}, []).answer(_PLAYER, move)
    return round


def _gain(wager: Wager) -> int:
    tenths, rest = divmod(wager.returned - wager.amount, TENTH)
    assert rest == 0
    return tenths
