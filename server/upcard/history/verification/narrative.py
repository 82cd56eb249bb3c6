"""A replayed round, told for a person."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from upcard.game.stakes import credits
from upcard.history.verification.replay import Replay
from upcard_protocol import events
from upcard_protocol.cards import score
from upcard_protocol.model import Move, Outcome

_MOVES: dict[Move, str] = {
    "hit": "hits",
    "stand": "stands",
    "double": "doubles",
    "split": "splits",
    "surrender": "surrenders",
    "even_money": "takes even money",
    "no_even_money": "declines even money",
    "insurance": "insures",
    "no_insurance": "declines insurance",
}
_OUTCOMES: dict[Outcome, str] = {
    "blackjack": "wins with a blackjack",
    "win": "wins",
    "push": "pushes",
    "lose": "loses",
    "bust": "is bust",
    "surrender": "gives up half",
    "even_money": "is paid 1:1",
}


@dataclass
class _ToldHand:
    name: str
    box: int = -1
    cards: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        total, soft = score(self.cards)
        return f"{' '.join(self.cards)} ({'soft ' if soft and total < 21 else ''}{total})"


def narrative(replay: Replay) -> Iterator[str]:
    yield replay.title
    for who, what in _steps(replay):
        yield f"  {who:<15} {what}"
    if replay.refusal:
        yield f"  {'Refused':<15} {replay.refusal} ({replay.refusal.code})"
        return
    if replay.void:
        cause = "the store went back" if replay.withheld else "a malfunction"
        yield f"  {'Void':<15} after {cause}: all wagers and payouts were undone"
    net = replay.balance - replay.balance_before - replay.bought_in
    change = f"{'+' if net > 0 else ''}{credits(net)}"
    change += f", and {credits(replay.bought_in)} bought in" if replay.bought_in else ""
    before, after = credits(replay.balance_before), credits(replay.balance)
    yield f"  {'Balance':<15} {before} to {after} ({change})"


def _steps(replay: Replay) -> Iterator[tuple[str, str]]:
    hands: list[_ToldHand] = []
    dealer, dealt = _ToldHand("Dealer"), False
    for event in [*replay.events, None]:  # A round may stop straight after the deal.
        if dealer.cards and not dealt and len(hands[-1].cards) == 2:
            dealt = True
            yield from ((hand.name, f"is dealt {hand}") for hand in hands)
            yield dealer.name, f"shows {dealer.cards[0]}"
        match event:
            case events.Staked(box, player, amount, side):
                hands.append(_ToldHand(f"Box {box}", box))
                bets = "".join(f", {credits(it)} on {name}" for name, it in (side or {}).items())
                whose = "" if player == replay.player else f" (player {player})"
                yield hands[-1].name, f"stakes {credits(amount)}{bets}{whose}"
            case events.CardDrawn(index, str(card)):
                hand = dealer if index is None else hands[index]
                hand.cards.append(card)
                if dealt:
                    yield hand.name, f"draws {card}: {hand}"
            case events.SideBetSettled(index, bet, result, returned):
                won = f"wins its {bet} bet ({result}): {credits(returned)} back"
                yield hands[index].name, won if result else f"loses its {bet} bet"
            case events.Decided(index, move, amount, by_server):
                cost = f" for {credits(amount)}" if amount else ""
                who = " (the server decided)" if by_server else ""
                yield hands[index].name, f"{_MOVES[move]}{cost}{who}"
                if move == "split":
                    _split(hands, index)
            case events.Peeked():
                yield dealer.name, "peeks"
            case events.Revealed(card):
                dealer.cards.append(card)
                yield dealer.name, f"turns over {card}: {dealer}"
            case events.InsuranceSettled(index, returned):
                won = f"wins its insurance: {credits(returned)} back"
                yield hands[index].name, won if returned else "loses its insurance"
            case events.HandSettled(index, outcome, returned):
                back = f": {credits(returned)} back" if returned else ""
                yield hands[index].name, _OUTCOMES[outcome] + back


def _split(hands: list[_ToldHand], index: int) -> None:
    box = hands[index].box
    hands.insert(index + 1, _ToldHand("", box, [hands[index].cards.pop()]))
    for number, hand in enumerate((hand for hand in hands if hand.box == box), 1):
        hand.name = f"Box {box}, hand {number}"


def printable(line: str) -> str:
    """Escape control characters, so that someone else's file can't steer the terminal."""
    return "".join(it if it.isprintable() else repr(it)[1:-1] for it in line)
