"""Counting a session's rounds. The server pays for `add` once a round, so it is kept lean."""

from functools import lru_cache
from typing import get_args

from msgspec import Struct, field

from upcard.history.log_entry import OUTCOMES, LogEntry
from upcard_protocol.cards import POINTS, score
from upcard_protocol.chart import COLUMNS as UPCARDS
from upcard_protocol.history import Grid, OutcomeShare, SessionStatistics
from upcard_protocol.model import Outcome

DEALER_FINALS = ("17", "18", "19", "20", "21", "blackjack", "bust", "did not play")
PLAYER_FINALS = ("16 or less", "17", "18", "19", "20", "21", "blackjack", "bust", "surrender")
STARTS = (
    *(f"hard {total}" for total in range(5, 20)),
    *(f"soft {total}" for total in range(13, 21)),
    *(f"pair {rank}" for rank in UPCARDS),
    "blackjack",
)

_RANKS = "A23456789TJQK"
_UPCARD = {rank: (POINTS[rank + "S"] - 2) % 10 for rank in _RANKS}
_WINS = {OUTCOMES.index(outcome) for outcome in ("blackjack", "win", "even_money")}
_CONTESTED = {OUTCOMES.index(outcome) for outcome in ("win", "push", "lose")}
_SURRENDER = OUTCOMES.index("surrender")
_SURRENDERED = PLAYER_FINALS.index("surrender")
_DEALER_BLACKJACK = DEALER_FINALS.index("blackjack")
_DID_NOT_PLAY = DEALER_FINALS.index("did not play")
_BLACKJACK_START = STARTS.index("blackjack")
_BLACKJACK_FINAL = PLAYER_FINALS.index("blackjack")


def _zeros(rows: tuple[str, ...], columns: tuple[str, ...]) -> list[list[int]]:
    return [[0] * len(columns) for _ in rows]


class Tally(Struct, array_like=True):
    rounds: int = 0
    staked: int = 0
    returned: int = 0
    highest_wins: list[int] = field(default_factory=lambda: [0, 0, 0])
    outcomes: list[int] = field(default_factory=lambda: [0] * len(OUTCOMES))
    dealer_final: list[list[int]] = field(default_factory=lambda: _zeros(UPCARDS, DEALER_FINALS))
    starting_hands: list[list[int]] = field(default_factory=lambda: _zeros(STARTS, UPCARDS))
    final_hands: list[list[int]] = field(
        default_factory=lambda: _zeros(PLAYER_FINALS, DEALER_FINALS)
    )

    def add(self, entry: LogEntry) -> None:
        """A box has one starting hand. Each hand of a split has its own outcome and final hand."""
        if entry.void:
            return
        boxes, contested = 0, False
        for hand in entry.hands:
            boxes += hand.initial_stake > 0
            contested |= hand.outcome in _CONTESTED
        upcard = _UPCARD[entry.dealer[0]]
        dealer = _dealer_final(entry.dealer[::2])
        if not (contested or (dealer == _DEALER_BLACKJACK and entry.hole_shown)):
            dealer = _DID_NOT_PLAY
        self.rounds += 1
        self.dealer_final[upcard][dealer] += 1

        ranks, box, start = entry.cards[::2], -1, 0
        for hand in entry.hands:
            box += hand.initial_stake > 0
            if hand.player:
                continue
            if hand.initial_stake:
                start = _START[ranks[box] + ranks[box + boxes + 1]]
                self.starting_hands[start][upcard] += 1
            if start == _BLACKJACK_START:
                final = _BLACKJACK_FINAL
            else:
                final = _SURRENDERED if hand.outcome == _SURRENDER else _final(hand.cards[::2])
            self.final_hands[final][dealer] += 1
            self.outcomes[hand.outcome] += 1
            self.staked += hand.stake + hand.insurance
            self.returned += hand.returned + hand.insurance_returned
            if hand.returned > self.highest_wins[-1] and hand.outcome in _WINS:
                self.highest_wins = sorted([*self.highest_wins[:-1], hand.returned], reverse=True)

    def report(self, seconds: float) -> SessionStatistics:
        counts = self.outcomes[1:]
        hands = sum(counts)
        return SessionStatistics(
            seconds=seconds,
            rounds=self.rounds,
            hands=hands,
            hands_per_hour=3600 * hands / max(seconds, 1),
            staked=self.staked,
            returned=self.returned,
            outcomes=list(map(OutcomeShare, get_args(Outcome), counts, _percents(counts))),
            highest_wins=[win for win in self.highest_wins if win],
            dealer_final=_grid(UPCARDS, DEALER_FINALS, self.dealer_final),
            starting_hands=_grid(STARTS, UPCARDS, self.starting_hands),
            final_hands=_grid(PLAYER_FINALS, DEALER_FINALS, self.final_hands),
        )


def _score(ranks: str) -> tuple[int, bool]:
    return score(rank + "S" for rank in ranks)


def _start(ranks: str) -> int:
    total, soft = _score(ranks)
    if total == 21:
        return _BLACKJACK_START
    if _UPCARD[ranks[0]] == _UPCARD[ranks[1]]:
        return STARTS.index(f"pair {UPCARDS[_UPCARD[ranks[0]]]}")
    return STARTS.index(f"soft {total}" if soft else f"hard {total}")


_START = {first + second: _start(first + second) for first in _RANKS for second in _RANKS}


@lru_cache(4096)
def _final(ranks: str) -> int:
    total, _ = _score(ranks)
    return PLAYER_FINALS.index("16 or less" if total < 17 else "bust" if total > 21 else str(total))


@lru_cache(4096)
def _dealer_final(ranks: str) -> int:
    total, _ = _score(ranks)
    if total < 17:
        return _DID_NOT_PLAY
    if total == 21 and len(ranks) == 2:
        return _DEALER_BLACKJACK
    return DEALER_FINALS.index("bust" if total > 21 else str(total))


def _grid(rows: tuple[str, ...], columns: tuple[str, ...], counts: list[list[int]]) -> Grid:
    return Grid(list(rows), list(columns), counts, [_percents(row) for row in counts])


def _percents(counts: list[int]) -> list[float]:
    total = sum(counts) or 1
    return [100 * count / total for count in counts]
