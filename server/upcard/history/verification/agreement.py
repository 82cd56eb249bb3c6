"""Checking that the rounds of one file agree with each other, in whatever order they come."""

import hashlib

import msgspec

from upcard.game.reenact import Mismatch
from upcard_protocol.fairness import left_by
from upcard_protocol.history import LoggedRound
from upcard_protocol.model import Rules
from upcard_protocol.shuffle import whole_shoe

# What every player's copy of a round has alike. The cards and results follow from these.
_SHARED = (
    "server_seed",
    "commitment",
    "client_seeds",
    "remaining",
    "rules",
    "hands",
    "decisions",
    "void",
    "tournament",
    "time",
)
_DIGEST_BYTES = 16

_RoundId = tuple[str, int]
_Start = tuple[str, str, bool, int]  # Table, player, whether in chips, and the next round.
_ShoeContents = tuple[Rules, str | None]


class Agreement:
    """Each round comes once a player, has a seed of its own, and carries on from the one before."""

    def __init__(self) -> None:
        self._copies: dict[_RoundId, tuple[list[str], bytes]] = {}  # Players and digests.
        self._seeds: dict[bytes, _RoundId] = {}
        # These two hold a balance until its neighbour is checked.
        self._left: dict[_Start, int] = {}
        self._carried: dict[_Start, int] = {}
        self._shoes: dict[
            _RoundId, tuple[_ShoeContents, _ShoeContents]
        ] = {}  # As it started, and as it was left.

    def check(self, logged: LoggedRound) -> None:
        """Check a verified round against those before it. Raises `Mismatch`."""
        self._check_copies(logged)
        id = (logged.table, logged.round)
        first = self._seeds.setdefault(bytes.fromhex(logged.commitment), id)
        if first != id:
            raise Mismatch(f"`server_seed` is also that of round {first[1]} at {first[0]}.")
        self._check_balance(logged)
        if logged.remaining:
            self._check_shoe(logged)

    def _check_copies(self, logged: LoggedRound) -> None:
        digests = b"".join(_digest(logged, name) for name in _SHARED)
        players, first = self._copies.setdefault((logged.table, logged.round), ([], digests))
        for index, name in enumerate(_SHARED):
            part = slice(index * _DIGEST_BYTES, (index + 1) * _DIGEST_BYTES)
            if digests[part] != first[part]:
                raise Mismatch(f"`{name}` is not as in player {players[0]}'s copy, further up.")
        if logged.player in players:
            raise Mismatch("The file has this round twice for this `player`.")
        players.append(logged.player)

    def _check_shoe(self, logged: LoggedRound) -> None:
        """A round starts with what the one before left, or else with a whole shoe for new rules."""
        table, rules = logged.table, logged.rules
        left = left_by(logged, rules.penetration)
        self._shoes[table, logged.round] = (rules, logged.remaining), (rules, left)
        for number in (logged.round, logged.round + 1):
            before, after = self._shoes.get((table, number - 1)), self._shoes.get((table, number))
            if before and after:
                (old_rules, due), (new_rules, found) = before[1], after[0]
                if found != (due if old_rules == new_rules else whole_shoe(new_rules.decks)):
                    raise Mismatch(
                        f"`remaining` of round {number} is not what round {number - 1} left."
                    )

    def _check_balance(self, logged: LoggedRound) -> None:
        seat = (logged.table, logged.player, logged.tournament)
        this, following = (*seat, logged.round), (*seat, logged.round + 1)
        self._carried[this] = logged.carried
        self._left[following] = logged.balance_after
        for key in (this, following):
            if key in self._left and key in self._carried:
                left, carried, number = self._left.pop(key), self._carried.pop(key), key[-1]
                if carried not in (left, 0):
                    raise Mismatch(
                        f"`balance_after` of round {number - 1} is {left}, "
                        f"but `carried` of round {number} is {carried}."
                    )


def _digest(logged: LoggedRound, name: str) -> bytes:
    value = getattr(logged, name)
    if name == "decisions":  # Not every export has their `hand`.
        value = [(it.box, it.move, it.by_server) for it in value]
    encoded = msgspec.json.encode(value, order="sorted")
    return hashlib.blake2b(encoded, digest_size=_DIGEST_BYTES).digest()
