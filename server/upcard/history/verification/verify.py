"""Checking a logged round with nothing but the log."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest

import msgspec

from upcard.errors import BadInput
from upcard.game.reenact import NO_LIMIT, Funds, Mismatch, Reenactment
from upcard.game.rules import RuleSet, checked_rules
from upcard.game.stakes import check_stakes
from upcard.history.exports.export import summary
from upcard.history.exports.round_csv import CsvRound
from upcard.history.log_entry import UNSEEN_HOLE_CARD
from upcard_protocol.cards import POINTS
from upcard_protocol.codes import Refusal
from upcard_protocol.history import LoggedRound
from upcard_protocol.model import CREDIT, Hand, Rules, Stake
from upcard_protocol.shuffle import commitment, left_after, shuffled


def verify(logged: LoggedRound) -> None:
    """Raises `Mismatch` at the first thing that is wrong."""
    _check_seeds(logged)
    _same("decks", logged.decks, logged.rules.decks, "`rules` has")
    _same("hole_card", logged.hole_card, logged.rules.hole_card, "`rules` has")
    _checked(logged.rules)  # The rules are checked first, since `decks` sizes the shuffle.
    _check_remaining(logged)
    played = prepared(logged, cards_on_trust(logged) if is_withheld(logged) else _shoe(logged))
    played.run()
    _check_play(logged, played)
    _check_balances(logged, played)
    if isinstance(logged, CsvRound) and _folded(logged.summary) != _folded(summary(logged)):
        _same("summary", logged.summary, summary(logged), "the other columns say")


def is_withheld(logged: LoggedRound) -> bool:
    """A round that was voided because its store went back has no seed to check its cards by."""
    return logged.void and not logged.server_seed


def cards_on_trust(logged: LoggedRound) -> list[str]:
    for index, card in enumerate(logged.cards):
        if card is not None and card not in POINTS:
            raise Mismatch(f"`cards[{index}]` is no card.")
    return [card or UNSEEN_HOLE_CARD for card in logged.cards]


def _shoe(logged: LoggedRound) -> Iterable[str]:
    seed = bytes.fromhex(logged.server_seed)
    shuffle = (
        logged.decks,
        seed,
        logged.table,
        logged.round,
        logged.client_seeds,
        logged.remaining,
    )
    for index, (card, dealt) in enumerate(zip(logged.cards, shuffled(*shuffle), strict=False)):
        _same(f"cards[{index}]", card or dealt, dealt, "the seeds, table and round give")
    return shuffled(*shuffle)


def prepared(logged: LoggedRound, cards: Iterable[str]) -> Reenactment:
    """A reenactment that is ready to run.

    Raises `Mismatch` for rules or bets that no table takes.
    """
    rules = _checked(logged.rules)
    bets = [(hand.player, _stake(hand)) for hand in logged.hands if hand.initial_stake]
    players = {player for player, _ in bets}
    if logged.player not in players and (players or not logged.void):
        raise Mismatch("`hands` has no hand with an `initial_stake` for this `player`.")
    if len({stake.box for _, stake in bets}) < len(bets):
        raise Mismatch("`hands` has an `initial_stake` twice in one box.")
    # The log has no other player's balance, and doesn't say when in the round a buy-in came.
    own = Funds(logged.balance_before + logged.bought_in, exact=not logged.bought_in)
    for player in players:
        stakes = [stake for who, stake in bets if who == player]
        balance = logged.balance_before if player == logged.player else NO_LIMIT
        try:  # The limits on a stake are settings, which a log doesn't hold.
            total = check_stakes(rules, stakes, balance, CREDIT, NO_LIMIT)
        except Refusal as refusal:
            raise Mismatch(f"`hands` and `balance_before` are no bet. {refusal}") from None
        if player == logged.player:
            own.balance -= total
    return Reenactment(rules, bets, cards, logged.decisions, logged.void, {logged.player: own})


@lru_cache(64)  # Checking side bets' edges costs more than verifying a round.
def _checked(rules: Rules) -> RuleSet:
    try:
        return checked_rules(rules, "`rules`")
    except BadInput as error:
        raise Mismatch(str(error)) from None


def _stake(hand: Hand) -> Stake:
    side = {name: bet.amount for name, bet in hand.side.items()} if hand.side else None
    return Stake(hand.box, hand.initial_stake, side)


def _check_seeds(logged: LoggedRound) -> None:
    if is_withheld(logged):
        if not re.fullmatch("[0-9a-f]{64}", logged.commitment):
            raise Mismatch("`commitment` is not 64 hex digits.")
    elif not re.fullmatch("[0-9a-f]{64}", logged.server_seed):
        raise Mismatch("`server_seed` is not 64 hex digits.")
    elif commitment(bytes.fromhex(logged.server_seed)) != logged.commitment:
        raise Mismatch("`commitment` is not the SHA-256 of `server_seed`.")
    for index, seed in enumerate(logged.client_seeds):
        if not re.fullmatch("[0-9a-f]{2,64}", seed):
            raise Mismatch(f"`client_seeds[{index}]` is not 2 to 64 hex digits.")
    players, seeds = len({hand.player for hand in logged.hands}), len(logged.client_seeds)
    # In a tournament the server bets for a player who doesn't, and adds no seed for them.
    if players and (seeds > players or (seeds < players and not logged.tournament)):
        raise Mismatch("`client_seeds` doesn't have one seed for each `player` in `hands`.")


def _check_remaining(logged: LoggedRound) -> None:
    decks, penetration, remaining = logged.decks, logged.rules.penetration, logged.remaining
    if not penetration:
        _same("remaining", remaining, None, "`rules` has no `penetration`, which gives")
    elif not re.fullmatch(f"[0-{decks}]{{52}}", remaining or ""):
        raise Mismatch(f"`remaining` is not 52 digits from 0 to {decks}.")
    elif left_after(decks, penetration, remaining or "", ()) != remaining:
        raise Mismatch("`remaining` is past the cut, so the shoe should have been made whole.")


def _check_play(logged: LoggedRound, played: Reenactment) -> None:
    round = played.round
    _same_cards("cards", logged.cards, round.visible_cards())
    _same_cards("dealer", logged.dealer, round.visible_dealer())
    if len(logged.hands) != len(round.hands):
        raise Mismatch(f"`hands` has {len(logged.hands)}, but the game gives {len(round.hands)}.")
    for index, (hand, right) in enumerate(zip(logged.hands, round.public_hands(), strict=True)):
        _same_cards(f"hands[{index}].cards", hand.cards, right.cards)
        for name, value in msgspec.structs.asdict(right).items():
            _same(f"hands[{index}].{name}", getattr(hand, name), value)
    places = {id(hand): index for index, hand in enumerate(round.hands)}
    for index, (decision, decided) in enumerate(zip(logged.decisions, played.decided, strict=True)):
        if decision.hand is not None:
            _same(f"decisions[{index}].hand", decision.hand, places[id(decided)])


def _check_balances(logged: LoggedRound, played: Reenactment) -> None:
    _same("staked", logged.staked, 0 if logged.void else played.round.staked(logged.player))
    _same("returned", logged.returned, 0 if logged.void else played.round.returned(logged.player))
    for name in ("carried", "bought_in_before", "bought_in"):
        if getattr(logged, name) < 0:
            raise Mismatch(f"`{name}` is negative.")
    before = logged.carried + logged.bought_in_before
    _same("balance_before", logged.balance_before, before, "`carried` + `bought_in_before` is")
    _same(
        "balance_after",
        logged.balance_after,
        logged.balance_before + logged.bought_in - logged.staked + logged.returned,
        "`balance_before` + `bought_in` - `staked` + `returned` is",
    )


def _folded(text: str) -> str:
    return "".join(text.lower().split())


def _same_cards(name: str, found: Sequence[str | None], right: Sequence[str | None]) -> None:
    for index, (card, dealt) in enumerate(zip_longest(found, right, fillvalue="no card")):
        _same(f"{name}[{index}]", card, dealt)


def _same(name: str, found: object, right: object, source: str = "the game gives") -> None:
    if found != right:
        found, right = (msgspec.json.encode(it, order="sorted").decode() for it in (found, right))
        raise Mismatch(f"`{name}` is {found}, but {source} {right}.")
