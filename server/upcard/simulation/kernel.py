"""The compiled loop of the fast engine. It draws cards, and looks everything else up in `tables`.

Indexes are unsigned, since numba would otherwise test each one for counting from the end.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from upcard.odds.counting import MOST_COUNT
from upcard.odds.play import DOUBLE, HIT, SPLIT, STAND
from upcard.simulation.tables import EVEN_MONEY, MOST_HANDS, NO_CARDS

MOST_GAIN = 512  # In tenths of a stake, either way. Twenty doubled hands and insurance make 450.

_u: Any = np.uint64
_ZERO, _ONE = _u(0), _u(1)


@njit(cache=True, nogil=True, error_model="numpy")
def play(
    all_tables: NDArray[np.void],
    shoe: NDArray[np.uint8],
    random: NDArray[np.uint64],
    least: int,
    most: int,
    gains: NDArray[np.int64],
    side_returns: NDArray[np.int64],
) -> tuple[int, int]:
    """Play a chunk. Each round adds one to `gains[true count, gain]`, and to `side_returns`.

    The shoe is shuffled in place as it is dealt, by Fisher-Yates. `random` is the state of NumPy's
    SFC64. Gives the rounds played, and the place of the next card.
    """
    t: Any = all_tables[0]
    a, b, c, counter = random[0], random[1], random[2], random[3]
    size = _u(len(shoe))
    dealt, start, end = _ZERO, _ZERO, size  # A round starts at `start`, and draws up to `end`.
    running = running_at_start = 0
    first_cards = np.zeros(MOST_HANDS, np.uint8)
    dealt_states = np.zeros(MOST_HANDS, np.uint8)
    waiting = np.zeros(MOST_HANDS, np.uint8)  # The states of split hands that are still to play.
    last_moves = np.zeros(MOST_HANDS, np.uint8)
    last_states = np.zeros(MOST_HANDS, np.uint8)

    def draw() -> Any:
        nonlocal a, b, c, counter, dealt, end, running
        has_run_out = dealt == end  # Then the cards of earlier rounds come back.
        top = _ZERO if has_run_out else dealt
        end = start if has_run_out else end
        word = a + b + counter
        a, b, c = b ^ (b >> _u(11)), c + (c << _u(3)), ((c << _u(24)) | (c >> _u(40))) + word
        counter = counter + _ONE
        place = top + (((word >> _u(16)) * (end - top)) >> _u(48))
        card = shoe[place]
        shoe[place], shoe[top] = shoe[top], card
        dealt, running = top + _ONE, running + t.tag[card]
        return card

    def true_count(hole_tag: int, hidden: Any) -> Any:
        """The true count, as an index that is 0 for the lowest."""
        unseen = np.int64(max(end - dealt + hidden, _ONE))
        seen = running - hole_tag - (running_at_start if end != size else 0)
        count = max(52 * seen + MOST_COUNT * unseen, 0)
        return min(_u(count) // _u(unseen), _u(2 * MOST_COUNT))

    for rounds in range(most):
        if dealt >= t.cut or end != size:
            dealt, end, running = _ZERO, size, 0
        if dealt == _ZERO and rounds >= least:
            return rounds, dealt
        start, running_at_start = dealt, running
        count_at_bet = true_count(0, _ZERO) if running else _u(MOST_COUNT)

        for box in range(t.boxes):
            first_cards[box] = draw()
        upcard = draw()
        returned = (_ZERO, _ZERO)
        for box in range(t.boxes):
            first, second = first_cards[box], draw()
            dealt_states[box] = t.after[t.after[NO_CARDS, first], second]
            if t.side_bets:
                one, other = t.side_return[0], t.side_return[1]
                cards = first, second, upcard
                returned = returned[0] + one[cards], returned[1] + other[cards]
        dealer, hole_tag, hidden = t.dealer_after[NO_CARDS, upcard], 0, _u(t.has_hole_card)
        if t.has_hole_card:
            hole = draw()
            dealer, hole_tag = t.dealer_after[dealer, hole], t.tag[hole]

        insures = (
            t.insures_from <= 2 * MOST_COUNT
            and t.is_offered[upcard]
            and true_count(hole_tag, hidden) >= t.insures_from
        )
        insured = paid = 0
        hands, in_all, is_to_beat = _ZERO, t.boxes, False
        moves = t.move[0, t.rank[upcard]]
        for box in range(t.boxes):
            state, in_box, left = dealt_states[box], _ONE, _ZERO
            insured += insures and t.insurable[state]
            if t.ends_at_peek[dealer] or (insures and t.even_money[state]):
                takes_even_money = insures and t.even_money[state]
                last_moves[hands] = EVEN_MONEY if takes_even_money else STAND
                last_states[hands] = state
                hands, paid = hands + _ONE, paid + takes_even_money
                continue
            while True:
                if t.has_indices:
                    moves = t.move[true_count(hole_tag, hidden), t.rank[upcard]]
                move = moves[_u(t.may_split[in_box, in_all]), state]
                if move == HIT:
                    state = t.after[state, draw()]
                    continue
                if move == SPLIT:
                    half = t.after_split[state]
                    state = t.after[half, draw()]
                    waiting[left] = t.after[half, draw()]
                    left, in_box, in_all = left + _ONE, in_box + _ONE, in_all + _ONE
                    continue
                if move == DOUBLE:
                    state = t.after[state, draw()]
                last_moves[hands], last_states[hands] = move, state
                hands, is_to_beat = hands + _ONE, is_to_beat | t.is_to_beat[move, state]
                if left == _ZERO:
                    break
                left -= _ONE
                state = waiting[left]

        if not t.has_hole_card and paid < t.boxes:
            dealer = t.dealer_after[dealer, draw()]
        while is_to_beat & t.dealer_draws[dealer]:
            dealer = t.dealer_after[dealer, draw()]

        gain = MOST_GAIN + insured * t.insurance_gain[dealer]
        for hand in range(hands):
            gain += t.gain[last_moves[hand], last_states[hand], dealer]
        gains[count_at_bet, _u(gain)] += 1
        if t.side_bets:
            side_returns[0, returned[0]] += 1
            side_returns[1, returned[1]] += 1
    return most, dealt
