"""Every transition of a round.

    deal -> offers (only with an ace up) -> peek -> each hand in turn -> the dealer -> settled

`deal` and `answer` each run on until a player is needed or the round is settled, so a round at
rest either has a prompt or is over. All of its state is in `Round`: a new `Dealer`, given a
stored round and the rest of the shoe, carries on where the old one stopped.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Protocol

from upcard.game.options import next_offer, play_options
from upcard.game.round import Hand, Round
from upcard.game.rules import BLACKJACK_ODDS, RuleSet
from upcard_protocol.cards import POINTS, score
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.events import (
    CardDrawn,
    Decided,
    Event,
    HandSettled,
    InsuranceSettled,
    Peeked,
    Revealed,
    Staked,
)
from upcard_protocol.model import BOXES, Choice, Move, Outcome, Prompt, PromptKind


class Purse(Protocol):
    balance: int


class EmptyShoe(Exception):
    pass


class Dealer:
    __slots__ = ("_purses", "_shoe", "events", "round", "rules")

    def __init__(
        self,
        rules: RuleSet,
        round: Round,
        shoe: Iterator[str],
        purses: Mapping[str, Purse],
        events: list[Event],
    ) -> None:
        self.rules = rules
        self.round = round
        self.events = events
        self._shoe = shoe
        self._purses = purses

    def deal(self, bets: Iterable[tuple[int, str, int]]) -> None:
        """Start the round. Each bet is a box, its player and a stake that is already paid."""
        round, events = self.round, self.events
        for box, player, stake in sorted(bets):
            round.hands.append(Hand(box, player, [], stake, stake))
            events.append(Staked(box, player, stake))
        for face_up in (True, False):
            for index in range(len(round.hands)):
                self._give_card(index)
            card = self._draw()
            round.dealer.append(card)
            events.append(CardDrawn(None, card if face_up else None))

        if POINTS[round.dealer[0]] == 1:
            for player in dict.fromkeys(hand.player for hand in round.hands):
                self._offer(player, "even_money", None)
        if not round.prompts:
            self._close_offers()

    def answer(self, player: str, choice: Choice, by_server: bool = False) -> None:
        """Apply a choice to the player's open prompt."""
        prompt = self.round.prompts.get(player)
        if prompt is None or choice not in prompt.options:
            offered = ", ".join(prompt.options) if prompt else "none"
            raise Refusal(
                ErrorCode.ILLEGAL_CHOICE, f"`{choice}` is not offered. The options are: {offered}."
            )
        del self.round.prompts[player]
        if prompt.kind == "play":
            self._play(choice, by_server)
        else:
            self._answer_offer(player, prompt, choice, by_server)

    def answer_for(self, player: str) -> None:
        """The server's answer for a player who gave none: decline an offer, or stand."""
        options = self.round.prompts[player].options
        choice = next(choice for choice in options if choice in ("no_to_all", "no", "stand"))
        self.answer(player, choice, by_server=True)

    # Offers

    def _offer(self, player: str, kind: PromptKind, after_box: int | None) -> None:
        hands = [hand for hand in self.round.hands if hand.player == player]
        if offer := next_offer(self.rules, hands, self._purses[player].balance, kind, after_box):
            self._ask(player, *offer)

    def _answer_offer(self, player: str, prompt: Prompt, choice: Choice, by_server: bool) -> None:
        if choice == "per_hand":
            self._offer(player, prompt.kind, -1)
            return
        accepted = choice in ("yes", "yes_to_all")
        for index, hand in enumerate(self.round.hands):
            if hand.box not in prompt.boxes:
                continue
            if prompt.kind == "insurance":
                hand.insurance = hand.stake // 2 if accepted else 0
                move: Move = "insurance" if accepted else "no_insurance"
                self._decide(index, move, hand.insurance, by_server)
            else:
                self._decide(index, "even_money" if accepted else "no_even_money", 0, by_server)
                if accepted:
                    self._pay(index, "even_money", 2 * hand.stake)
        self._offer(player, prompt.kind, prompt.boxes[0] if choice in ("yes", "no") else BOXES)
        if not self.round.prompts:
            self._close_offers()

    def _close_offers(self) -> None:
        round = self.round
        upcard = POINTS[round.dealer[0]]
        if upcard == 1 and all(hand.outcome for hand in round.hands):
            round.phase = "settled"  # All took even money, so the hole card stays down.
            return
        if upcard in (1, 10):
            self.events.append(Peeked())
            if upcard + POINTS[round.dealer[1]] == 11:
                self._reveal()
                self._settle_insurance(3)
                self._settle(21, dealer_blackjack=True)
                return
            self._settle_insurance(0)
        round.phase = "playing"
        self._next_turn()

    def _settle_insurance(self, times: int) -> None:
        for index, hand in enumerate(self.round.hands):
            if hand.insurance:
                hand.insurance_returned = times * hand.insurance
                self._purses[hand.player].balance += hand.insurance_returned
                self.events.append(InsuranceSettled(index, hand.insurance_returned))

    # The players' hands

    def _play(self, choice: Choice, by_server: bool) -> None:
        round = self.round
        index = round.active
        hand = round.hands[index]
        if choice == "stand":
            self._decide(index, choice, 0, by_server)
            round.active += 1
        elif choice == "hit":
            self._decide(index, choice, 0, by_server)
            self._give_card(index)
        elif choice == "double":
            self._decide(index, choice, hand.stake, by_server)
            hand.stake *= 2
            self._give_card(index)
            round.active += 1
        elif choice == "split":
            self._decide(index, choice, hand.stake, by_server)
            hand.from_split = True
            second = Hand(hand.box, hand.player, [hand.cards.pop()], hand.stake, 0, True)
            round.hands.insert(index + 1, second)
            self._give_card(index)
            self._give_card(index + 1)
            if POINTS[hand.cards[0]] == 1:
                round.active += 2  # Split aces get one card each.
        else:
            self._decide(index, "surrender", 0, by_server)
            self._pay(index, "surrender", hand.stake // 2)
        self._next_turn()

    def _next_turn(self) -> None:
        round = self.round
        hands = round.hands
        while round.active < len(hands):
            hand = hands[round.active]
            if hand.outcome is None and hand.total < 21:
                options = play_options(self.rules, hand, hands, self._purses[hand.player].balance)
                self._ask(hand.player, "play", (hand.box,), options)
                return
            round.active += 1
        self._reveal()
        self._settle(self._play_dealer(), dealer_blackjack=False)

    # The end

    def _reveal(self) -> None:
        self.round.hole_shown = True
        self.events.append(Revealed(self.round.dealer[1]))

    def _play_dealer(self) -> int:
        cards = self.round.dealer
        total, soft = score(cards)
        for hand in self.round.hands:
            if hand.outcome is None and not hand.is_blackjack():
                break
        else:
            return total
        while total < 17 or (total == 17 and soft and self.rules.dealer_hits_soft_17):
            card = self._draw()
            cards.append(card)
            self.events.append(CardDrawn(None, card))
            total, soft = score(cards)
        return total

    def _settle(self, dealer_total: int, dealer_blackjack: bool) -> None:
        for index, hand in enumerate(self.round.hands):
            if hand.outcome is not None:
                continue
            if hand.is_blackjack() and not dealer_blackjack:
                wins, per = BLACKJACK_ODDS[self.rules.blackjack_pays]
                self._pay(index, "blackjack", hand.stake + hand.stake * wins // per)
            elif hand.total == dealer_total:
                self._pay(index, "push", hand.stake)
            elif hand.total > dealer_total or dealer_total > 21:
                self._pay(index, "win", 2 * hand.stake)
            else:
                self._pay(index, "lose", 0)
        self.round.phase = "settled"

    # Single steps

    def _draw(self) -> str:
        card = next(self._shoe, None)
        if card is None:
            raise EmptyShoe
        self.round.cards.append(card)
        return card

    def _give_card(self, index: int) -> None:
        hand = self.round.hands[index]
        card = self._draw()
        hand.cards.append(card)
        hand.total, hand.soft = score(hand.cards)
        self.events.append(CardDrawn(index, card))
        if hand.total > 21:
            self._pay(index, "bust", 0)

    def _ask(
        self, player: str, kind: PromptKind, boxes: tuple[int, ...], options: tuple[Choice, ...]
    ) -> None:
        round = self.round
        round.last_prompt += 1
        round.prompts[player] = Prompt(round.last_prompt, kind, boxes, options)

    def _decide(self, index: int, move: Move, wager: int, by_server: bool) -> None:
        hand = self.round.hands[index]
        self._purses[hand.player].balance -= wager
        self.round.decisions.append((hand.box, move, by_server))
        self.events.append(Decided(index, move, wager, by_server))

    def _pay(self, index: int, outcome: Outcome, returned: int) -> None:
        hand = self.round.hands[index]
        hand.outcome = outcome
        hand.returned = returned
        self._purses[hand.player].balance += returned
        self.events.append(HandSettled(index, outcome, returned))
