"""Playing a logged round again, from its stakes, cards and decisions.

A log has what each choice came to for a hand, so the prompts and answers are worked out from that.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import get_args

from upcard.game.dealer import Dealer, EmptyShoe
from upcard.game.options import MODAL
from upcard.game.round import Round
from upcard.game.rules import RuleSet
from upcard_protocol.events import Dealt, Ended, Event
from upcard_protocol.history import Decision, LoggedRound
from upcard_protocol.model import Choice, Move, PlayChoice, Prompt, PromptKind

UNSEEN_HOLE_CARD = "2C"  # Any card will do that gives the dealer no blackjack.
AMPLE = 2**62

_PLAY: dict[Move, Choice] = {move: move for move in get_args(PlayChoice)}
_ANSWERS: dict[PromptKind, dict[Move, Choice]] = {
    "play": _PLAY,
    "insurance": {"insurance": "yes", "no_insurance": "no"},
    "even_money": {"even_money": "yes", "no_even_money": "no"},
}


class Mismatch(Exception):
    """A logged round is not what the game would have made of it. The message says where."""


class Reenactment:
    def __init__(self, logged: LoggedRound, rules: RuleSet, shoe: Iterator[str]) -> None:
        self.logged = logged
        self.round = Round()
        self.events: list[Event] = []
        self.prompts: list[Prompt] = []  # Those that the log's own player answered.
        self.bets = [
            (it.box, it.player, it.initial_stake) for it in logged.hands if it.initial_stake
        ]
        purses = {player: _Purse(self, player) for _, player, _ in self.bets}
        self._dealer = Dealer(rules, self.round, shoe, purses, self.events)

    def run(self) -> None:
        """A void round stops where it stood. Any other runs to its end."""
        try:
            if self.bets:
                self._dealer.deal(self.bets)
            while self.decisions_left():
                self._decide()
        except EmptyShoe:
            raise Mismatch("`cards` runs out before the round ends.") from None
        if self.logged.void and self.round.phase == "settled":
            raise Mismatch("`void` is set, but the round was played to its end.")
        if not self.logged.void and self.round.phase != "settled":
            raise Mismatch("`decisions` runs out before the round ends.")

    def decisions_left(self) -> list[Decision]:
        return self.logged.decisions[len(self.round.decisions) :]

    def _decide(self) -> None:
        left = self.decisions_left()
        box, move, by_server = left[0].box, left[0].move, left[0].by_server
        where = f"`decisions[{len(self.round.decisions)}]` is {move} for box {box}"
        asked = [item for item in self.round.prompts.items() if box in item[1].boxes]
        if not asked:
            raise Mismatch(f"{where}, which had nothing to decide then.")
        player, prompt = asked[0]
        choice = _ANSWERS[prompt.kind].get(move)
        if by_server and choice not in ("no", "stand"):
            raise Mismatch(f"{where} by the server, which only ever declines or stands.")
        if choice and prompt.options == MODAL:
            alike = [Decision(box, move, by_server) for box in prompt.boxes]
            to_all: Choice = "yes_to_all" if choice == "yes" else "no_to_all"
            choice = to_all if left[: len(alike)] == alike else "per_hand"
        if choice is None or choice not in prompt.options:
            raise Mismatch(f"{where}, which was not offered then.")
        if player == self.logged.player:
            self.prompts.append(prompt)
        self._dealer.answer(player, choice, by_server)


class _Purse:
    """A player's balance, as far as the log tells it.

    It doesn't tell other players' balances, or when in the round a buy-in came, and insurance that
    a balance couldn't cover was never offered. So while offers are open, a balance that is not
    known shows just enough for the next insurance decision that the log has for its player.
    """

    def __init__(self, reenactment: Reenactment, player: str) -> None:
        logged = reenactment.logged
        self._reenactment = reenactment
        self._costs = {box: stake // 2 for box, who, stake in reenactment.bets if who == player}
        self._known = player == logged.player and not logged.bought_in
        self._most = logged.balance_before + logged.bought_in if player == logged.player else AMPLE
        self._most -= sum(stake for _, who, stake in reenactment.bets if who == player)

    @property
    def balance(self) -> int:
        reenactment = self._reenactment
        if self._known or reenactment.round.phase != "offers":
            return self._most
        left = reenactment.decisions_left()
        for decision in left:
            if decision.box in self._costs and decision.move in _ANSWERS["insurance"]:
                return min(self._most, self._costs[decision.box])
        voided_during_offers = reenactment.logged.void and all(it.move not in _PLAY for it in left)
        return self._most if voided_during_offers else 0

    @balance.setter
    def balance(self, balance: int) -> None:
        self._most += balance - self.balance


def logged_shoe(logged: LoggedRound) -> Iterator[str]:
    return (card or UNSEEN_HOLE_CARD for card in logged.cards)


def events_of(logged: LoggedRound, rules: RuleSet) -> list[Event]:
    """The round as its table told it, or as much of it as the log bears out."""
    reenactment = Reenactment(logged, rules, logged_shoe(logged))
    with suppress(Mismatch):
        reenactment.run()
    return [Dealt(logged.round), *reenactment.events, Ended(logged.round, logged.void)]
