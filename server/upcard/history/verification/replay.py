"""Playing a round from given cards and choices, or from a log."""

from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from upcard.errors import BadInput
from upcard.game.dealer import Dealer
from upcard.game.reenact import Mismatch
from upcard.game.round import Round
from upcard.game.rules import RuleSet
from upcard.game.shoe import EmptyShoe, Shoe
from upcard.game.stakes import check_stakes
from upcard.history.exports.round_file import convert
from upcard.history.verification.verify import cards_on_trust, is_withheld, prepared
from upcard.settings.rule_files import find_rules
from upcard_protocol.cards import POINTS
from upcard_protocol.codes import Refusal
from upcard_protocol.events import Event
from upcard_protocol.history import LoggedRound
from upcard_protocol.model import CREDIT, Choice, Prompt, Stake

PLAYER = "player"


class ScriptedRound(Struct):
    """One line of a file for `upcard replay`. Its `expect`, if it has one, is never read."""

    rules: str
    balance: Annotated[int, Meta(ge=0, lt=2**53)]
    stakes: list[Stake]
    cards: list[str]
    choices: list[str]
    name: str | None = None


class Replay(Struct):
    """What came of a round. With a `refusal` it stopped there, as it would at a table."""

    title: str
    player: str
    balance_before: int
    balance: int
    round: Round
    events: list[Event] = []
    prompts: list[Prompt] = []
    bought_in: int = 0
    void: bool = False
    withheld: bool = False  # It was void because the store went back.
    refusal: Refusal | None = None

    def summary(self) -> dict[str, object]:
        if self.refusal:
            return {"error": self.refusal.code}
        return {
            "prompts": [_some(it, "kind", "boxes", "options") for it in self.prompts],
            "dealer": self.round.visible_dealer(),
            "hands": [
                _some(hand, "box", "cards", "stake", "outcome")
                | ({"side": hand.side} if hand.side else {})
                for hand in self.round.public_hands()
            ],
            "balance": self.balance,
        } | ({"void": True} if self.void else {})


def replay_script(fields: dict[str, Any], where: str, folder: Path, max_stake: int) -> Replay:
    """A rule set's file is looked for in `folder`, then in the current one."""
    script = convert(fields, ScriptedRound, where)
    rules = _rules(script.rules, folder, where)
    cards = [_card(card, where) for card in script.cards]
    title = f"{script.name} ({rules.name})" if script.name else rules.name
    replay = Replay(title, PLAYER, script.balance, script.balance, Round())
    dealer = Dealer(rules, replay.round, Shoe(cards), {PLAYER: replay}, replay.events)
    try:
        replay.balance -= check_stakes(rules, script.stakes, script.balance, CREDIT, max_stake)
        dealer.deal([(PLAYER, stake) for stake in script.stakes])
        for made, text in enumerate(script.choices):
            if PLAYER not in replay.round.prompts:
                left = ", ".join(script.choices[made:])
                raise BadInput(
                    f"{where}: the round is over, and `choices` has more: {left[:80]!r}."
                )
            replay.prompts.append(replay.round.prompts[PLAYER])
            choice: Choice = text.strip().lower()  # type: ignore[assignment]  # The dealer checks.
            dealer.answer(PLAYER, choice)
    except Refusal as refusal:
        replay.refusal = refusal
        return replay
    except EmptyShoe:
        raise BadInput(f"{where}: the round needs more `cards` than {len(cards)}.") from None
    if prompt := replay.round.prompts.get(PLAYER):
        raise BadInput(
            f"{where}: the round needs more `choices`. "
            f"Next, box {prompt.boxes[0]} may choose {', '.join(prompt.options)}."
        )
    return replay


def replay_logged(logged: LoggedRound, where: str) -> Replay:
    """Replay a logged round from its cards and decisions. Only `verify` checks those."""
    logged.cards = [card and _card(card, where) for card in logged.cards]
    try:
        played = prepared(logged, cards_on_trust(logged))
        played.run()
    except Mismatch as mismatch:
        raise BadInput(f"{where}: {mismatch}") from None
    round, player = played.round, logged.player
    if any(
        shown and not card for card, shown in zip(logged.cards, round.visible_cards(), strict=False)
    ):
        raise BadInput(f"{where}: `cards` has a card face down that the round shows.")
    net = 0 if logged.void else round.returned(player) - round.staked(player)
    game = logged.rules.name + (", in a tournament's chips" if logged.tournament else "")
    return Replay(
        f"Round {logged.round} at table {logged.table}, {logged.time} ({game})",
        player,
        logged.balance_before,
        logged.balance_before + logged.bought_in + net,
        round,
        played.events,
        [prompt for who, prompt in played.answered if who == player],
        logged.bought_in,
        logged.void,
        is_withheld(logged),
    )


def _rules(name: str, folder: Path, where: str) -> RuleSet:
    try:
        beside = folder / name
        return find_rules(str(beside) if beside.suffix and beside.is_file() else name)
    except (BadInput, OSError, ValueError) as error:
        raise BadInput(f"{where}: {error}") from None


def _card(text: str, where: str) -> str:
    card = text.strip().upper().replace("10", "T")
    if card not in POINTS:
        raise BadInput(f"{where}: {text[:20]!r} is no card. Write rank then suit: AS, TD, 9H.")
    return card


def _some(struct: Struct, *names: str) -> dict[str, object]:
    return {name: getattr(struct, name) for name in names}
