"""Playing a round again, from its bets, cards and decisions.

A decision is what a choice came to for one hand, so the answers to prompts are worked out from it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

from upcard.game.dealer import SERVER_HITS_TO, Dealer
from upcard.game.options import MODAL, STAND_OR_SPLIT
from upcard.game.round import Round
from upcard.game.rules import RuleSet
from upcard.game.shoe import EmptyShoe, Shoe
from upcard.game.wagers import Hand
from upcard_protocol.history import Decision
from upcard_protocol.model import Choice, Move, PlayChoice, Prompt, PromptKind, Stake

NO_LIMIT = 2**62

_ANSWERS: dict[PromptKind, dict[Move, Choice]] = {
    "play": {move: move for move in get_args(PlayChoice)},
    "insurance": {"insurance": "yes", "no_insurance": "no"},
    "even_money": {"even_money": "yes", "no_even_money": "no"},
}


class Mismatch(Exception):
    """A record is not what the game would have made of it. The message says where."""


@dataclass
class Funds:
    """The most that a player had to wager once their stakes were down."""

    balance: int = NO_LIMIT
    exact: bool = False


class Reenactment(Dealer):
    """A dealer who takes each answer from a round's recorded decisions.

    Whether a hand is offered insurance, or a resplit and no hit, depends on a balance. Where
    that is not known exactly, the hand is asked only if the decisions show that it was.

    An `unfinished` round stops after its last decision, and any other must end there.
    """

    def __init__(
        self,
        rules: RuleSet,
        bets: list[tuple[str, Stake]],
        cards: Iterable[str],
        decisions: Sequence[Decision],
        unfinished: bool,
        funds: dict[str, Funds],
    ) -> None:
        self._funds = {player: funds.get(player) or Funds() for player, _ in bets}
        super().__init__(rules, Round(), Shoe(cards), self._funds, [])
        self.answered: list[tuple[str, Prompt]] = []
        self.decided: list[Hand] = []  # The hand of each decision so far.
        self.may_end_in_offers = unfinished and all(
            decision.move not in _ANSWERS["play"] for decision in decisions
        )
        self._bets = bets
        self._decisions = decisions
        self._unfinished = unfinished

    def run(self) -> None:
        try:
            if self._bets:
                self.deal(self._bets)
            while left := self._left():
                self._answer_as_decided(left)
        except EmptyShoe:
            raise Mismatch("`cards` runs out before the round ends.") from None
        if self._unfinished and self.round.phase == "settled":
            raise Mismatch("`void` is set, but the round was played to its end.")
        if not self._unfinished and self.round.phase != "settled":
            raise Mismatch("`decisions` runs out before the round ends.")

    def _left(self) -> Sequence[Decision]:
        return self._decisions[len(self.decided) :]

    def _answer_as_decided(self, left: Sequence[Decision]) -> None:
        round, box, move, by_server = self.round, left[0].box, left[0].move, left[0].by_server
        where = f"`decisions[{len(self.decided)}]` is {move} for box {box}"
        asked = [item for item in round.prompts.items() if box in item[1].boxes]
        if not asked:
            raise Mismatch(f"{where}, which had nothing to decide then.")
        player, prompt = asked[0]
        choice = _ANSWERS[prompt.kind].get(move)
        safe_hit = choice == "hit" and round.hands[round.active].total <= SERVER_HITS_TO
        if by_server and choice not in ("no", "stand") and not safe_hit:
            raise Mismatch(f"{where} by the server, which declines, stands, or hits 11 or less.")
        if choice and prompt.options == MODAL:
            alike = [(box, move, by_server) for box in prompt.boxes]
            next_ones = [(it.box, it.move, it.by_server) for it in left[: len(alike)]]
            to_all: Choice = "yes_to_all" if choice == "yes" else "no_to_all"
            choice = to_all if next_ones == alike else "per_hand"
        if choice is None or choice not in prompt.options:
            raise Mismatch(f"{where}, which was not offered then.")
        self.answered.append((player, prompt))
        self.answer(player, choice, by_server)

    def _decide(self, index: int, move: Move, amount: int, by_server: bool) -> None:
        self.decided.append(self.round.hands[index])
        super()._decide(index, move, amount, by_server)

    def _insurable(self, hand: Hand) -> bool:
        if not super()._insurable(hand):
            return False
        if self._funds[hand.player].exact:
            return True
        boxes = {stake.box for player, stake in self._bets if player == hand.player}
        asked = boxes & {it.box for it in self._decisions if it.move in _ANSWERS["insurance"]}
        return hand.box in asked or (self.may_end_in_offers and hand.box > max(asked, default=-1))

    def _options(self, hand: Hand) -> tuple[Choice, ...]:
        options = super()._options(hand)
        if options != STAND_OR_SPLIT or self._funds[hand.player].exact:
            return options
        left = self._left()
        was_asked = left[0].box == hand.box if left else self._unfinished
        return options if was_asked else ()
