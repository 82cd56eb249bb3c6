"""One bet, as the commands that the server acknowledged have left it."""

from dataclasses import dataclass, field

from upcard_loadtest.books.cards import by_box, check_shuffle
from upcard_loadtest.books.payouts import is_natural, payout, showdown
from upcard_loadtest.books.violation import Violation, expect
from upcard_protocol.history import Decision
from upcard_protocol.model import Choice, Hand, Outcome, Prompt, Record, Rules
from upcard_protocol.requests import Bet


@dataclass(slots=True)
class _Box:
    stake: int
    cards: int = 2
    hands: int = 1
    doubled: set[int] = field(default_factory=set)  # Hands, counted within the box.
    insurance: int = 0
    paid_early: Outcome | None = None

    def stakes(self) -> list[int]:
        return [self.stake * (2 if hand in self.doubled else 1) for hand in range(self.hands)]


class Wager:
    def __init__(self, table: str, commitment: str, bet: Bet, rules: Rules) -> None:
        self.table = table
        self.round = bet.round
        self.staked = sum([stake.amount for stake in bet.stakes])
        self.returned = 0
        self._commitment = commitment
        self._seed = bet.seed
        self._decisions = 0
        self._rules = rules
        self._boxes = {stake.box: _Box(stake.amount) for stake in bet.stakes}

    def answer(self, prompt: Prompt, choice: Choice, hand_in_box: int) -> None:
        accepted = choice in ("yes", "yes_to_all")
        self._decisions += 0 if choice == "per_hand" else len(prompt.boxes)
        for number in prompt.boxes:
            box = self._boxes[number]
            if choice == "hit":
                box.cards += 1
            elif choice == "double":
                box.cards += 1
                box.doubled.add(hand_in_box)
                self.staked += box.stake
            elif choice == "split":
                box.cards += 2
                box.hands += 1
                self.staked += box.stake
            elif choice == "surrender" or (accepted and prompt.kind == "even_money"):
                box.paid_early = "even_money" if accepted else "surrender"
                self.returned += payout(box.paid_early, box.stake, self._rules)
            elif accepted:
                box.insurance = box.stake // 2
                self.staked += box.insurance

    def lacks_a_decision(self, logged: list[Decision]) -> bool:
        made = sum([not it.by_server and it.box in self._boxes for it in logged])
        return made > self._decisions

    def check_hands(self, hands: list[Hand]) -> dict[int, list[Hand]]:
        """A command that was lost or doubled shows as a card or a stake too few or too many."""
        boxes = by_box(hands)
        for number, box in self._boxes.items():
            held = boxes.get(number, [])
            theirs = (
                sum([len(hand.cards) for hand in held]),
                [hand.stake for hand in held],
                sum([hand.insurance for hand in held]),
            )
            ours = (box.cards, box.stakes(), box.insurance)
            expect("command", "a box's card count, stakes and insurance", theirs, ours)
        return boxes

    def settle(self, record: Record) -> None:
        """Check the finished round, and work out from its cards what it returned."""
        if record.void:
            raise Violation("void", f"round {record.round} was voided by a malfunction")
        expect("commitment", "the round's commitment", record.commitment, self._commitment)
        if self._seed not in record.client_seeds:
            raise Violation("shuffle", f"round {record.round} was shuffled without the bet's seed")
        boxes = self.check_hands(record.hands)
        check_shuffle(record, self._rules)
        dealer = [card for card in record.dealer if card]
        self.returned = 0
        for number, box in self._boxes.items():
            for hand in boxes[number]:
                outcome = box.paid_early or showdown(hand.cards, box.hands > 1, dealer)
                returned = payout(outcome, hand.stake, self._rules)
                covered = 3 * hand.insurance if hand.insurance and is_natural(dealer) else 0
                theirs = (hand.outcome, hand.returned, hand.insurance_returned)
                expect("payout", "a hand's result", theirs, (outcome, returned, covered))
                self.returned += returned + covered
