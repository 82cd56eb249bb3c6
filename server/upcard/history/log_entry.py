"""One player's log entry for one round. Logs live in Redis's memory, so it is packed tightly.

Its key names the table and the player, and its position is the round's number.
"""

from typing import Any

from msgspec import Struct

from upcard.formats import Unpacker, pack
from upcard.game.operations import CARD, HOLE
from upcard.game.rules import RuleSet
from upcard.game.wagers import WagerKind
from upcard.identity.account import log_key
from upcard.store.interface import Append
from upcard.table.deal import FinishedRound

OWN = ""  # Stands for the log's own player.
UNSEEN_HOLE_CARD = "2C"  # Any card will do that gives the dealer no blackjack.

# The indexes into these two are stored, so a new name goes at the end.
KINDS: tuple[WagerKind, ...] = ("main", "split", "insurance", "pairs", "three_card")
OUTCOMES: tuple[Any, ...] = (
    *(None, "blackjack", "win", "push", "lose", "bust", "surrender", "even_money"),
    *("perfect", "coloured", "mixed"),
    *("suited_trips", "straight_flush", "trips", "straight", "flush"),
)

_KINDS = {kind: index for index, kind in enumerate(KINDS)}
_OUTCOMES = {outcome: index for index, outcome in enumerate(OUTCOMES)}

LoggedWager = tuple[int, int, int, int, int, int]
"""The fields of a `Wager`, with indexes for its player, kind and outcome."""


class LogEntry(Struct, array_like=True, tag=2, gc=False):
    """In a void round the wagers are as they stood, and all that they staked or won was undone."""

    time_ms: int
    rules: RuleSet
    server_seed: bytes  # Empty if it is withheld.
    packed_seeds: list[bytes]
    players: list[str]
    wagers: list[LoggedWager]  # The hands in playing order, and then the side wagers.
    log: bytes  # See game/operations.py. It has the hole card, even one that was never shown.
    void: bool
    tournament: bool  # The amounts are chips.
    balance_before: int
    bought_in: int
    balance_after: int
    carried: int  # What the player's round before this one left, since they last arrived.
    # Another copy of the store may still be dealing a round that a restore has voided. So its seed
    # and its hole card are withheld, and this is the seed's SHA-256.
    withheld: bytes = b""
    remaining: bytes = b""  # Of a lasting shoe, at two digits a byte.

    def client_seeds(self) -> list[str]:
        padded = (seed.hex() for seed in self.packed_seeds)
        return [seed[1:] if seed[0] == "1" else seed[2:] for seed in padded]


def log_appends(table: str, rounds: list[FinishedRound]) -> list[Append]:
    """What a table's commit adds to its players' logs."""
    appends = []
    for finished in rounds:
        for player, entry in log_entries(finished):
            key = log_key(table, player, finished.visits[player])
            appends.append((key, finished.deal.number, pack(entry)))
    return appends


def log_entries(finished: FinishedRound) -> list[tuple[str, LogEntry]]:
    """An entry for each player of a round. What the entries share is worked out once."""
    deal, round = finished.deal, finished.deal.round
    seeds, players, wagers, entries = [], [], [], []
    for seed in deal.client_seeds:  # The first digit of the padding says whether its length is odd.
        seeds.append(bytes.fromhex(("1" if len(seed) % 2 else "00") + seed))
    for it in round.wagers():
        if it.player not in players:
            players.append(it.player)
        who = players.index(it.player)
        wagers.append((who, it.box, _KINDS[it.kind], it.amount, it.returned, _OUTCOMES[it.outcome]))
    log = _without_hole_card(round.log) if deal.withheld and round.hole_down else round.log
    for player, (before, bought_in, after, carried) in finished.balances.items():
        named = players.copy()
        if player in named:
            named[named.index(player)] = OWN
        entry = LogEntry(
            finished.time_ms,
            deal.rules,
            deal.server_seed,
            seeds,
            named,
            wagers,
            log,
            deal.void,
            finished.tournament,
            before,
            bought_in,
            after,
            carried,
            deal.withheld,
            bytes.fromhex(deal.remaining) if deal.remaining else b"",
        )
        entries.append((player, entry))
    return entries


def _without_hole_card(log: bytes) -> bytes:
    at = 2 * log[::2].index(HOLE)  # The card is dealt before it is peeked at.
    return log[:at] + CARD[HOLE][UNSEEN_HOLE_CARD] + log[at + 2 :]


unpack_entry = Unpacker(LogEntry, "log")
