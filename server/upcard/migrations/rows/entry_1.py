"""A log entry, and a checkpoint of statistics, in format 1."""

from typing import cast

from msgspec import Raw, Struct

from upcard.errors import Unreadable
from upcard.game.round import Round
from upcard.game.rules import RuleSet
from upcard.migrations.rows import round_1
from upcard_protocol.cards import score
from upcard_protocol.model import Move, Outcome

_OUTCOMES: dict[int, Outcome | None] = dict(
    enumerate((None, "blackjack", "win", "push", "lose", "bust", "surrender", "even_money"))
)
_MOVES: dict[str, Move] = {
    "h": "hit",
    "s": "stand",
    "d": "double",
    "p": "split",
    "r": "surrender",
    "e": "even_money",
    "f": "no_even_money",
    "i": "insurance",
    "n": "no_insurance",
}


class LoggedHand(Struct, array_like=True, gc=False):
    box: int
    player: str  # Empty for the log's own player.
    cards: str  # Two letters each.
    stake: int
    initial_stake: int
    outcome: int
    returned: int
    insurance: int
    insurance_returned: int


class LogEntry(Struct, array_like=True, tag=1, gc=False):
    time_ms: int
    rules: RuleSet
    server_seed: bytes
    client_seeds: list[str]
    cards: str
    dealer: str
    hole_shown: bool
    hands: list[LoggedHand]
    decisions: str  # A box and a letter each; a capital if the server decided.
    void: bool
    balance_before: int
    bought_in: int
    balance_after: int
    carried: int

    def round(self) -> Round:
        try:
            hands = list(map(self._hand, self.hands))
            decisions = [
                (int(box), _MOVES[letter.lower()], letter.isupper())
                for box, letter in map(tuple, _pairs(self.decisions))
            ]
        except (KeyError, ValueError) as error:
            raise Unreadable(f"{error} is no card, move or outcome") from None
        old = round_1.Round(
            last_prompt=0,
            phase="settled",
            hands=hands,
            dealer=_pairs(self.dealer),
            hole_shown=self.hole_shown,
            cards=_pairs(self.cards),
            active=0,
            prompts={},
            decisions=decisions,
        )
        if self.void:
            old.phase = "playing" if {*self.decisions.lower()} & {*"hsdpr"} else "offers"
        return round_1.migrated_round(old, self.rules)

    def _hand(self, hand: LoggedHand) -> round_1.Hand:
        cards = _pairs(hand.cards)
        return round_1.Hand(
            hand.box,
            hand.player,
            cards,
            hand.stake,
            hand.initial_stake,
            sum(other.box == hand.box for other in self.hands) > 1,
            *score(cards),
            _OUTCOMES[hand.outcome],
            hand.returned,
            hand.insurance,
            hand.insurance_returned,
        )


class Checkpoint(Struct, array_like=True, tag=1):
    session: Raw
    through: int
    tally: Raw  # Format 2 only added fields at the end.


def migrate(old: LogEntry) -> list[object]:
    wagers = (round := old.round()).wagers()
    seeds = [bytes.fromhex(("1" if len(it) % 2 else "00") + it) for it in old.client_seeds]
    players = list(dict.fromkeys(wager.player for wager in wagers))
    kinds, outcomes = ("main", "split", "insurance"), list(_OUTCOMES.values())
    rows = [
        (
            *(players.index(it.player), it.box, kinds.index(it.kind), it.amount, it.returned),
            outcomes.index(cast(Outcome | None, it.outcome)),
        )
        for it in wagers
    ]
    shoe = (old.rules, old.server_seed, seeds)
    balances = (old.balance_before, old.bought_in, old.balance_after, old.carried)
    return [2, old.time_ms, *shoe, players, rows, round.log, old.void, False, *balances]


def migrate_checkpoint(old: Checkpoint) -> list[object]:
    return [2, old.session, old.through, old.tally]


def _pairs(text: str) -> list[str]:
    return [text[start : start + 2] for start in range(0, len(text), 2)]
