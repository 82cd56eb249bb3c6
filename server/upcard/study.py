"""The server's own dealer, shuffle and analysis, with no server. docs/study.md is its manual."""

import hashlib
import random
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any, cast

import numpy as np
from msgspec import Struct

from upcard.errors import BadInput
from upcard.game.dealer import Dealer
from upcard.game.reenact import Funds
from upcard.game.round import Round
from upcard.game.rules import RuleSet
from upcard.game.shoe import Shoe
from upcard.game.stakes import check_stakes
from upcard.odds.advice import option_values
from upcard.odds.charts.file import checked_chart, read_chart
from upcard.odds.report import Report, analyse
from upcard.settings.rule_files import find_rules, parse_rules
from upcard_protocol import model
from upcard_protocol.chart import Chart, chart_move
from upcard_protocol.codes import Refusal
from upcard_protocol.model import CREDIT, Choice, PromptKind, Stake
from upcard_protocol.requests import Position
from upcard_protocol.shuffle import DECK, left_after, shuffled, whole_shoe

__all__ = ["BadInput", "Game", "Report", "Turn", "chart_move", "odds"]

_PLAYER = "player"
_BALANCE = 100 * CREDIT  # More than a round can stake.


class Turn(Struct, frozen=True, gc=False):
    """A decision to make."""

    kind: PromptKind
    cards: tuple[str, ...]
    total: int
    soft: bool
    upcard: str
    options: tuple[Choice, ...]


class Game:
    """One box, with a stake of 1 in each round. Keywords change the keys of `rules`.

    Round `n` of a seed always has the same cards, however the rounds before it were played, unless
    the shoe is a lasting one.
    Insurance and even money are declined, unless `offers` makes them turns.
    """

    def __init__(
        self,
        rules: str | PathLike[str] = "american",
        *,
        seed: int | str | None = None,
        offers: bool = False,
        **keys: Any,
    ) -> None:
        self.rules = _rule_set(rules, keys)
        self.seed = secrets.token_hex(4) if seed is None else _plain(seed)
        self.rounds = 0
        self.turn: Turn | None = None
        self._server_seed = hashlib.sha256(str(self.seed).encode()).digest()
        self._offers = offers
        self._purse = Funds(_BALANCE)
        self._dealer = self._new_dealer(())
        self._remaining = whole_shoe(self.rules.decks)  # The shoe as the latest round began.

    def deal(self, cards: Iterable[str] = (), side_bets: Iterable[str] = ()) -> Turn | None:
        """Start a round, and give its first turn. `cards` go on top of the shoe."""
        top, side_bets = [str(card) for card in cards], [str(name) for name in side_bets]
        stake = Stake(0, CREDIT, dict.fromkeys(side_bets, CREDIT) or None)
        if stake.side:
            try:
                check_stakes(self.rules, [stake], _BALANCE, CREDIT, CREDIT)
            except Refusal as refusal:
                raise BadInput(refusal.message) from None
        rules, number, remaining = self.rules, self.rounds + 1, self._remaining
        if rules.penetration:
            drawn = self._dealer.round.cards()
            remaining = left_after(rules.decks, rules.penetration, remaining, drawn)
        shoe = shuffled(rules.decks, self._server_seed, "simulation", number, (), remaining)
        if top:
            shoe = _stacked(top, list(shoe), sum(map(int, remaining)), f"{self.seed} {number}")
        self._dealer, self.rounds, self._remaining = self._new_dealer(shoe), number, remaining
        self._purse.balance = _BALANCE - stake.total()
        self._dealer.deal([(_PLAYER, stake)])
        while self._dealer.round.phase == "offers" and not self._offers:
            self._dealer.answer_for(_PLAYER)
        return self._next_turn()

    def play(self, choice: Choice) -> Turn | None:
        """Make one of the turn's options. Gives the next turn, or None once the round is over."""
        try:
            self._dealer.answer(_PLAYER, cast(Choice, str(choice)))
        except Refusal as refusal:
            raise BadInput(refusal.message) from None
        return self._next_turn()

    @property
    def gain(self) -> float:
        """What the round has paid, less what it has staked."""
        return (self._purse.balance - _BALANCE) / CREDIT

    @property
    def hands(self) -> list[model.Hand]:
        return self._dealer.round.public_hands()

    @property
    def dealer(self) -> list[str | None]:
        """The dealer's cards, with None for one that is face down."""
        return self._dealer.round.visible_dealer()

    @property
    def seen(self) -> Counter[str]:
        """The cards that are known to have left the shoe since it was last whole."""
        visible, decks = self._dealer.round.visible_cards(), self.rules.decks
        seen = Counter(card for card in visible if card)
        if len(visible) <= sum(map(int, self._remaining)):  # More means that the shoe ran out.
            gone = zip(DECK, self._remaining, strict=True)
            seen += Counter({card: decks - int(left) for card, left in gone})
        return seen

    def values(self) -> dict[str, float]:
        """The expected gain of each of the turn's options, from the cards that can be seen."""
        round, turn = self._dealer.round, self.turn
        if turn is None:
            return {}
        held = round.hands[round.active]
        others = [card for hand in round.hands if hand is not held for card in hand.cards]
        seen = (held.cards, turn.upcard, turn.options, turn.kind, others, len(round.hands))
        return option_values(self.rules, Position(self.rules.name, *seen, self._remaining))

    def _new_dealer(self, cards: Iterable[str]) -> Dealer:
        return Dealer(self.rules, Round(), Shoe(cards), {_PLAYER: self._purse}, [])

    def _next_turn(self) -> Turn | None:
        round = self._dealer.round
        self.turn = None
        if prompt := round.prompts.get(_PLAYER):
            hand = round.hands[round.active]
            self.turn = Turn(
                prompt.kind, (*hand.cards,), hand.total, hand.soft, round.dealer[0], prompt.options
            )
        return self.turn


def odds(
    rules: str | PathLike[str] = "american",
    chart: Chart | str | PathLike[str] | None = None,
    *,
    removed: Iterable[str] = (),
    **keys: Any,
) -> Report:
    """The exact odds under `chart`, which may be a file, or else under basic strategy."""
    rule_set = _rule_set(rules, keys)
    if isinstance(removed, str):
        removed = removed.replace(",", " ").split()
    elif isinstance(removed, Mapping):  # `Game.seen` is a mapping of cards to counts.
        removed = Counter(removed).elements()
    if chart is None:
        return analyse(rule_set, None, (), removed)
    if isinstance(chart, dict):
        rows = {str(row): [str(cell) for cell in cells] for row, cells in chart.items()}
        return analyse(rule_set, checked_chart(cast(Chart, rows)), (), removed)
    reading = read_chart(Path(chart), rule_set)
    return analyse(rule_set, reading.chart, reading.assumed, removed)


def _rule_set(rules: str | PathLike[str], keys: dict[str, Any]) -> RuleSet:
    base = find_rules(fspath(rules)).public()
    return parse_rules(base.name, _plain(keys), base.name, base)


def _plain(value: Any) -> Any:
    """The same value, with Python's own numbers and text in place of NumPy's."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _stacked(top: list[str], shoe: list[str], remaining: int, seed: str) -> Iterator[str]:
    """`top`, and then the rest of the shoe's `remaining` cards, shuffled again."""
    rest = shoe[:remaining]
    for card in top:
        if card not in rest:
            raise BadInput(f"The shoe has no {card!r} to deal. Write cards like AS, TH or 7D.")
        rest.remove(card)
    random.Random(seed).shuffle(rest)
    return iter([*top, *rest, *shoe[remaining:]])
