"""Checking logged rounds with nothing but the log."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import msgspec

from upcard.errors import BadInput
from upcard.game.rules import checked_rules
from upcard.game.stakes import check_stakes
from upcard.history.reenact import Mismatch, Reenactment
from upcard_protocol.codes import Refusal
from upcard_protocol.history import LoggedRound
from upcard_protocol.model import CREDIT, Stake
from upcard_protocol.shuffle import commitment, shuffled

_NO_LIMIT = 2**62  # The limits on a stake are settings, which a log doesn't hold.


def verify(logged: LoggedRound) -> None:
    """Raises `Mismatch` at the first thing that is wrong."""
    _check_seeds(logged)
    seed = bytes.fromhex(logged.server_seed)
    shoe = shuffled(logged.decks, seed, logged.table, logged.round, logged.client_seeds)
    _same("decks", logged.decks, logged.rules.decks, "`rules` has")
    played = prepared(logged, shoe)

    fair = shuffled(logged.decks, seed, logged.table, logged.round, logged.client_seeds)
    for index, (card, dealt) in enumerate(zip(logged.cards, fair, strict=False)):
        _same(f"cards[{index}]", card or dealt, dealt, "the seeds, table and round give")
    played.run()
    _check_play(logged, played)
    _check_balances(logged, played)


class Continuity:
    """Checks that a player starts a round with what their round before it left, in any order."""

    def __init__(self) -> None:
        # By table, player and the round that is about to start. A pair that has met is dropped.
        self._left: dict[tuple[str, str, int], int] = {}
        self._carried: dict[tuple[str, str, int], int] = {}

    def check(self, logged: LoggedRound) -> None:
        this, following = ((logged.table, logged.player, logged.round + step) for step in (0, 1))
        self._carried[this] = logged.carried
        self._left[following] = logged.balance_after
        for key in (this, following):
            if key in self._left and key in self._carried:
                left, carried, number = self._left.pop(key), self._carried.pop(key), key[2]
                if carried not in (left, 0):
                    raise Mismatch(
                        f"`balance_after` of round {number - 1} is {left}, "
                        f"but `carried` of round {number} is {carried}."
                    )


def prepared(logged: LoggedRound, shoe: Iterator[str]) -> Reenactment:
    """Ready to run, once its rules and bets are known to be ones that a table would take."""
    try:
        rules = checked_rules(logged.rules, "`rules`")
    except BadInput as error:
        raise Mismatch(str(error)) from None
    played = Reenactment(logged, rules, shoe)
    players = {player for _, player, _ in played.bets}
    if logged.player not in players and (players or not logged.void):
        raise Mismatch("`hands` has no hand with an `initial_stake` for this `player`.")
    if len({box for box, _, _ in played.bets}) < len(played.bets):
        raise Mismatch("`hands` has an `initial_stake` twice in one box.")
    for player in players:
        stakes = [Stake(box, stake) for box, who, stake in played.bets if who == player]
        balance = logged.balance_before if player == logged.player else _NO_LIMIT
        try:
            check_stakes(rules, stakes, balance, CREDIT, _NO_LIMIT)
        except Refusal as refusal:
            raise Mismatch(f"`initial_stake` and `balance_before` are no bet. {refusal}") from None
    return played


def _check_seeds(logged: LoggedRound) -> None:
    if not re.fullmatch("[0-9a-f]{64}", logged.server_seed):
        raise Mismatch("`server_seed` is not 64 hex digits.")
    if commitment(bytes.fromhex(logged.server_seed)) != logged.commitment:
        raise Mismatch("`commitment` is not the SHA-256 of `server_seed`.")
    for index, seed in enumerate(logged.client_seeds):
        if not re.fullmatch("[0-9a-f]{2,64}", seed):
            raise Mismatch(f"`client_seeds[{index}]` is not 2 to 64 hex digits.")
    players = {hand.player for hand in logged.hands}
    if players and len(players) != len(logged.client_seeds):
        raise Mismatch("`client_seeds` doesn't have one seed for each `player` in `hands`.")


def _check_play(logged: LoggedRound, played: Reenactment) -> None:
    round = played.round
    cards: list[str | None] = [*round.cards]
    if cards and not round.hole_shown:
        cards[2 * len(played.bets) + 1] = None
    _same_cards("cards", logged.cards, cards)
    _same_cards("dealer", logged.dealer, round.visible_dealer())
    if len(logged.hands) != len(round.hands):
        raise Mismatch(f"`hands` has {len(logged.hands)}, but the game gives {len(round.hands)}.")
    for index, (hand, right) in enumerate(zip(logged.hands, round.hands, strict=True)):
        _same_cards(f"hands[{index}].cards", hand.cards, right.cards)
        for name, value in msgspec.structs.asdict(right.public()).items():
            _same(f"hands[{index}].{name}", getattr(hand, name), value)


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


def _same_cards(name: str, found: Sequence[str | None], right: Sequence[str | None]) -> None:
    for index, (card, dealt) in enumerate(zip_longest(found, right, fillvalue="no card")):
        _same(f"{name}[{index}]", card, dealt)


def _same(name: str, found: object, right: object, source: str = "the game gives") -> None:
    if found != right:
        found, right = (msgspec.json.encode(value).decode() for value in (found, right))
        raise Mismatch(f"`{name}` is {found}, but {source} {right}.")
