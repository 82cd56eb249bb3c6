"""A whole game: its best chart, and the house edge of any way to play it.

Edges are per initial stake, off the top of the shoe, with insurance and even money declined.
"""

import numpy as np

from upcard.game.rules import BLACKJACK_ODDS, RuleSet
from upcard.odds.hands import hands_holding
from upcard.odds.play import HIT, MOVES, SPLIT, STAND, Play
from upcard.odds.shoe import (
    ACE,
    NO_CARDS,
    ONE_CARD,
    RANKS,
    TEN,
    Floats,
    Ints,
    draw_chances,
    full_shoe,
)
from upcard.odds.split import Split
from upcard_protocol.chart import PREFERENCES, ROWS, Cell, CellValues, Chart

# Simpler cells come first, and win a tie with one whose first move is never offered.
_CELLS: tuple[Cell, ...] = ("H", "S", "P", "Dh", "Ds", "Rh", "Rs", "Rp")
_FIRST, _OTHERWISE = np.array([[*map(MOVES.index, PREFERENCES[cell])] for cell in _CELLS]).T
_HARD_ROWS, _SOFT_ROWS = ROWS.index("hard 4") - 4, ROWS.index("soft 12") - 12
_PAIR_ROWS = ROWS.index("pair 2")
_TIE_BREAK = 1e-9
"""The weight of a hand or a fallback that never comes up, so that every cell makes sense."""


class Analysis:
    """One game's analysis.

    It holds a chart as `cells`: indexes into `_CELLS`, by row and upcard.
    """

    def __init__(self, rules: RuleSet, shoe: Ints | None = None) -> None:
        shoe = full_shoe(rules.decks) if shoe is None else shoe
        hands = hands_holding(NO_CARDS)
        self._play = play = Play(rules, hands, shoe)
        self._splits = {
            int(hands.index(2 * ONE_CARD[rank])): Split(rules, shoe, rank, rules.max_split_hands)
            for rank in RANKS
            if rules.max_split_hands > 1
        }
        self._starts = np.zeros((len(hands), 1))
        for card, chance in zip(ONE_CARD, draw_chances(shoe), strict=True):
            self._starts[hands.index(card + ONE_CARD), 0] += chance * draw_chances(shoe - card)

        self._blackjack = hands.index(ONE_CARD[ACE] + ONE_CARD[TEN])
        wins, per = BLACKJACK_ODDS[rules.blackjack_pays]
        play.gains[STAND, self._blackjack] = play.no_blackjack[self._blackjack] * wins / per

    def edge_percent(self, chart: Chart) -> float:
        return self._edge_percent(self._follow(_cells_of(chart)))

    def cell_values(self, chart: Chart) -> CellValues:
        """What each first move gains, averaged over a row's two-card hands, if `chart` follows."""
        self._follow(_cells_of(chart))
        play, hands = self._play, self._play.hands
        dealt = (hands.size == 2) & (hands.total < 21)
        by_total = _total_rows(play)
        values: CellValues = {}
        for index, row in enumerate(ROWS):
            if index >= _PAIR_ROWS:
                held = hands.is_pair & (hands.counts[:, index - _PAIR_ROWS] == 2)
            else:
                held = dealt & (by_total == index) & ~play.offered[SPLIT]
            moves = np.flatnonzero(play.offered[:, held].all(axis=1)).tolist()
            if not held.any():  # Only a pair makes this total, so it is never a first decision.
                held, moves = dealt & (by_total == index), [STAND, HIT]
            chances = self._starts[held, 0]
            with np.errstate(invalid="ignore"):  # A cell that the shoe can't deal has no value.
                gains = chances @ play.gains[:, held] / (chances @ play.live[held])
            values[row] = {MOVES[move]: gains[move].round(5).tolist() for move in moves}
        return values

    def composition_edge_percent(self) -> float:
        """The edge against the best move for each set of cards, chosen afresh after a split."""
        for pair, split in self._splits.items():
            self._play.gains[SPLIT, pair] = split.gain(split.first.solve())
        return self._edge_percent(self._play.follow(self._play.solve()))

    def best_chart(self, otherwise: Chart | None = None) -> Chart:
        """Total-dependent basic strategy. A cell that the shoe can't deal is as in `otherwise`.

        A cell's best move depends on the other cells, both for what follows it and for which
        hands lead to it. So improve them all, again and again, until nothing changes.
        """
        cells = np.full((len(ROWS), len(RANKS)), _CELLS.index("H"))
        cells = _cells_of(otherwise) if otherwise else cells
        self.composition_edge_percent()  # Leaves gains that make a close first guess.
        seen = set()
        while (cells := self._improved(cells)).tobytes() not in seen:
            seen.add(cells.tobytes())
            self._follow(cells)
        return {row: [_CELLS[cell] for cell in cells[index]] for index, row in enumerate(ROWS)}

    def _follow(self, cells: Ints) -> Floats:
        for pair, split in self._splits.items():
            self._play.gains[SPLIT, pair] = split.gain(_moves(split.first, cells))
        return self._play.follow(_moves(self._play, cells))

    def _edge_percent(self, gains: Floats) -> float:
        lost_to_blackjack = 1 - self._play.live.sum(axis=1)
        lost_to_blackjack[self._blackjack] = 0
        return 100 * float(self._starts[:, 0] @ (lost_to_blackjack - gains.sum(axis=1)))

    def _improved(self, cells: Ints) -> Ints:
        """The best cell for each row and upcard, weighting hands as `cells` leads to them."""
        play = self._play
        moves = _moves(play, cells)
        always_hit = _moves(play, np.zeros_like(cells))
        visits = play.visits(self._starts, moves)
        scores = _scores(play, visits + _TIE_BREAK * play.visits(self._starts, always_hit))
        for pair, split in self._splits.items():
            splits = self._starts[pair] * (moves[pair] == SPLIT)
            split_moves = _moves(split.first, cells)
            for part, starts in split.parts:
                scores += _scores(part, part.visits(starts * splits, split_moves))
        can_be_dealt = scores.any(axis=0)
        scores[np.equal(_OTHERWISE, SPLIT), :_PAIR_ROWS] = -np.inf
        best: Ints = np.where(can_be_dealt, scores.argmax(axis=0), cells)
        if not self._splits:
            best[_PAIR_ROWS:] = best[_total_rows(play)[play.hands.index(2 * ONE_CARD)]]
        return best


def _cells_of(chart: Chart) -> Ints:
    return np.array([[*map(_CELLS.index, chart[row])] for row in ROWS])


def _total_rows(play: Play) -> Ints:
    hands = play.hands
    return np.minimum(hands.total, 20) + np.where(hands.soft, _SOFT_ROWS, _HARD_ROWS)


def _rows(play: Play) -> Ints:
    """The row of a chart that each hand is played by."""
    pair_rows = _PAIR_ROWS + play.hands.counts.argmax(axis=1)
    return np.where(play.offered[SPLIT], pair_rows, _total_rows(play))


def _moves_by_cell(play: Play) -> Ints:
    """The move that each kind of cell comes to, for each hand."""
    otherwise = np.where(play.offered[_OTHERWISE], _OTHERWISE[:, None], STAND)
    return np.where(play.offered[_FIRST], _FIRST[:, None], otherwise)


def _moves(play: Play, cells: Ints) -> Ints:
    return np.take_along_axis(_moves_by_cell(play).T, cells[_rows(play)], axis=1)


def _scores(play: Play, weights: Floats) -> Floats:
    """By cell, row and upcard: what that cell would gain over all the hands of the row."""
    gains = play.gains[_moves_by_cell(play), np.arange(len(play.hands))]
    # A pair is always offered surrender, so only this tells Rp from Rh.
    gains += _TIE_BREAK * play.offered[SPLIT, :, None] * play.gains[_OTHERWISE]
    places = (_rows(play)[:, None] * len(RANKS) + RANKS).ravel()
    sums = [np.bincount(places, (gain * weights).ravel(), len(ROWS) * len(RANKS)) for gain in gains]
    return np.array(sums, dtype=float).reshape(len(_CELLS), len(ROWS), len(RANKS))
